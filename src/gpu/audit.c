/* Conservation: of an SM's resources, loans, scheduler cycles and memory requests. */
#include "gpu/device.h"

static ws_status broken(const ws_gpu *gpu, const char *what, ws_error *err)
{
    return ws_fail(err, WS_EINTERNAL, WS_NOWHERE, "node %u: conservation failed: %s", gpu->node,
                   what);
}

/* A run that was stopped with kernels under way can be held only to the ledger's balance. */
ws_status ws_gpu_audit(const ws_gpu *gpu, ws_error *err)
{
    uint64_t lent = 0, borrowed = 0, open_loans = 0, holders = 0, charged = 0;

    for (uint32_t sm = 0; sm < gpu->view.sm_count; sm++) {
        const ws_sm_view *view = &gpu->sm_views[sm];
        if (!ws_resources_within(ws_resources_sum(view->used, view->lent), gpu->view.capacity) ||
            view->used.warps != ws_popcount(gpu->sms[sm].resident))
            return broken(gpu, "an SM's resources do not match its CTAs", err);
        lent += view->lent.registers * sizeof(uint32_t) + view->lent.shared_bytes;
        holders += view->lent.ctas;
    }
    for (const ws_gpu_job_state *job = gpu->jobs; job < gpu->jobs + gpu->view.job_count; job++) {
        borrowed += job->usage.levels[WS_USE_REGISTERS_BORROWED].now +
                    job->usage.levels[WS_USE_SHARED_BORROWED].now;
        open_loans += job->usage.loans - job->usage.returned;
        charged += ws_scheduler_cycles(&job->ended);
    }
    if (lent != borrowed || holders != open_loans || (!gpu->launches && open_loans))
        return broken(gpu, "a loan was not returned", err);
    if (gpu->launches)
        return WS_OK;
    if (charged != gpu->busy_cycles * gpu->view.sm_count * gpu->view.schedulers)
        return broken(gpu, "issued and stalled cycles do not add up to the schedulers' time", err);
    if (!gpu->memory.events && gpu->memory.pool.spare != gpu->memory.pool.total)
        return broken(gpu, "a memory request was lost", err);
    return WS_OK;
}

/* The ledger of loans. A loan is the part of one CTA that its own SM has no room for. */
#include "gpu/device.h"

enum { REGISTER_BYTES = sizeof(uint32_t) };

static uint32_t shortfall(uint32_t need, uint32_t taken, uint32_t room, uint32_t granule)
{
    uint32_t free = room - WS_MIN(taken, room);

    return (uint32_t)ws_round_up(need - WS_MIN(free, need), granule);
}

ws_loan ws_loan_find(ws_gpu *gpu, uint32_t sm, uint32_t job)
{
    const ws_sharing_config *config = &gpu->config->sharing;
    const ws_lending_policy *policy = (const ws_lending_policy *)config->policies[WS_STEER_LENDING];
    const ws_sm_view *on = &gpu->sm_views[sm];
    const ws_job_view *of = &gpu->job_views[job];
    ws_resources taken = ws_resources_sum(on->used, on->lent);

    /* Only a full SM borrows, and only if it has thread and CTA slots to spare. */
    if (!of->waiting || on->borrowers >= gpu->plan.jobs[job].extra_ctas ||
        on->ctas[job] != on->used.ctas || on->used.ctas < of->occupancy ||
        taken.ctas >= of->room.ctas || taken.warps + of->need.warps > of->room.warps)
        return (ws_loan){0};

    ws_resources size = {.ctas = 1,
                         .registers =
                             shortfall(of->need.registers, taken.registers, of->room.registers,
                                       (uint32_t)ws_ceil_div(config->loan_granule, REGISTER_BYTES)),
                         .shared_bytes = shortfall(of->need.shared_bytes, taken.shared_bytes,
                                                   of->room.shared_bytes, config->loan_granule)};
    if (!size.registers && !size.shared_bytes)
        return (ws_loan){0};

    uint32_t lender = policy->choose_lender(gpu->policies[WS_STEER_LENDING], &gpu->view, sm, size);
    if (lender == WS_NO_SM)
        return (ws_loan){0};
    if (lender < gpu->view.sm_count && ws_can_lend(&gpu->view, lender, sm, size))
        return (ws_loan){size, lender, gpu->plan.owners[lender]};
    ws_gpu_blame(gpu, WS_STEER_LENDING, "a lender must be another job's SM with that much unused");
    return (ws_loan){0};
}

static void enter(ws_gpu *gpu, uint32_t job, ws_loan loan, int64_t sign, uint64_t cycle)
{
    int64_t registers = sign * loan.size.registers * REGISTER_BYTES;
    int64_t shared = sign * loan.size.shared_bytes;

    ws_gpu_change(gpu, job, WS_USE_EXTRA_CTAS, sign, cycle);
    ws_gpu_change(gpu, job, WS_USE_REGISTERS_BORROWED, registers, cycle);
    ws_gpu_change(gpu, job, WS_USE_SHARED_BORROWED, shared, cycle);
    ws_gpu_change(gpu, loan.lender_job, WS_USE_REGISTERS_LENT, registers, cycle);
    ws_gpu_change(gpu, loan.lender_job, WS_USE_SHARED_LENT, shared, cycle);
    ws_gpu_carve(gpu, loan.lender);
}

void ws_loan_open(ws_gpu *gpu, uint32_t sm, uint32_t job, ws_loan loan, uint64_t cycle)
{
    ws_usage *usage = &gpu->jobs[job].usage;

    gpu->sm_views[sm].borrowers++;
    gpu->sm_views[loan.lender].lent = ws_resources_sum(gpu->sm_views[loan.lender].lent, loan.size);
    usage->loans++;
    usage->register_bytes_borrowed += (uint64_t)loan.size.registers * REGISTER_BYTES;
    usage->shared_bytes_borrowed += loan.size.shared_bytes;
    enter(gpu, job, loan, 1, cycle);
}

void ws_loan_close(ws_gpu *gpu, uint32_t sm, uint32_t job, ws_loan loan, uint64_t cycle)
{
    /* A lender that wanted its room back may now take a CTA. */
    gpu->offer_all |= !ws_can_lend(&gpu->view, loan.lender, sm, (ws_resources){0});
    gpu->sm_views[sm].borrowers--;
    gpu->sm_views[loan.lender].lent = ws_resources_less(gpu->sm_views[loan.lender].lent, loan.size);
    gpu->jobs[job].usage.returned++;
    enter(gpu, job, loan, -1, cycle);
}

static bool is_wanted(const ws_gpu *gpu, uint32_t sm, const ws_cta *cta)
{
    uint32_t job = cta->launch->job;

    return gpu->job_views[job].waiting && gpu->plan.owners[sm] == job &&
           gpu->sm_views[sm].borrowers <= gpu->plan.jobs[job].extra_ctas &&
           ws_can_lend(&gpu->view, cta->loan.lender, sm, (ws_resources){0});
}

void ws_loans_recall(ws_gpu *gpu, uint32_t sm, uint64_t cycle)
{
    ws_sm *borrower = &gpu->sms[sm];
    ws_sm_view *view = &gpu->sm_views[sm];

    for (uint64_t busy = borrower->busy_ctas; busy;) {
        ws_cta *cta = &borrower->ctas[ws_take_lowest(&busy)];
        ws_loan loan = cta->loan;
        ws_resources need = cta->launch->need;
        ws_resources remote = ws_resources_less(need, ws_local_part(need, loan));
        ws_resources used = ws_resources_sum(view->used, remote);

        if (!loan.size.ctas || !cta->issuing || is_wanted(gpu, sm, cta) ||
            !ws_resources_within(ws_resources_sum(used, view->lent),
                                 ws_sm_room(&gpu->config->sm, need)))
            continue;

        uint64_t bytes = (uint64_t)remote.registers * REGISTER_BYTES + remote.shared_bytes;
        uint64_t resume = gpu->config->memory.remote.free || cta->started > cycle
                              ? cycle
                              : ws_memory_move_home(&gpu->memory, sm, loan.lender, bytes, cycle);
        view->used = used;
        gpu->reusable_from[loan.lender] = WS_MAX(gpu->reusable_from[loan.lender], resume);
        gpu->jobs[cta->launch->job].usage.recalled++;
        ws_loan_close(gpu, sm, cta->launch->job, loan, cycle);
        ws_gpu_carve(gpu, sm);
        ws_sm_bring_home(borrower, cta, cycle, resume);
    }
}

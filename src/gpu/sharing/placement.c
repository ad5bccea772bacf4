/* Puts CTAs on SMs as the sharing policy chooses, and takes them off again. */
#include "gpu/device.h"

#include <math.h>

/* `sign` is 1 as a CTA starts and -1 as it ends. */
static void count_cta(ws_gpu *gpu, uint32_t sm, const ws_sm_launch *launch, int sign,
                      uint64_t cycle)
{
    uint32_t job = launch->job;
    uint8_t *on_sm = &gpu->sm_views[sm].ctas[job];
    bool was_there = *on_sm > 0;

    *on_sm = (uint8_t)(*on_sm + sign);
    gpu->job_views[job].resident += (uint32_t)sign;
    ws_gpu_change(gpu, job, WS_USE_SMS, (*on_sm > 0) - was_there, cycle);
    ws_gpu_change(gpu, job, WS_USE_CTAS, sign, cycle);
    ws_gpu_change(gpu, job, WS_USE_WARPS, sign * (int64_t)launch->need.warps, cycle);
    ws_gpu_change(gpu, job, WS_USE_REGISTER_BYTES,
                  sign * (int64_t)(launch->need.registers * sizeof(uint32_t)), cycle);
    ws_gpu_change(gpu, job, WS_USE_SHARED_BYTES, sign * (int64_t)launch->need.shared_bytes, cycle);
}

static void stir(ws_gpu *gpu, uint32_t sm)
{
    if (!WS_VEC_PUSH(gpu->arena, &gpu->stirred, sm))
        (void)ws_fail_memory(gpu->err);
}

/* SMs run in the order of their numbers, whichever got a CTA first. */
static void use(ws_gpu *gpu, uint32_t sm)
{
    uint32_t *list = gpu->in_use.items, at = gpu->in_use.count;

    while (at > 0 && list[at - 1] > sm)
        at--;
    if (at > 0 && list[at - 1] == sm)
        return;
    memmove(list + at + 1, list + at, (gpu->in_use.count++ - at) * sizeof *list);
    list[at] = sm;
}

static bool start_cta(ws_gpu *gpu, uint32_t sm, uint32_t job, ws_loan loan, uint32_t delay)
{
    const ws_gpu_config *config = gpu->config;
    ws_gpu_launch *launch = gpu->jobs[job].placing;
    uint64_t cycle = gpu->view.cycle;
    uint32_t slot;

    if (!ws_launch_next_cta(gpu, launch, &slot))
        return false;

    uint64_t tick = WS_MAX(gpu->next_cta_tick, cycle << WS_TICK_BITS);
    uint64_t start = WS_MAX(tick >> WS_TICK_BITS, gpu->reusable_from[sm]) + delay;
    gpu->next_cta_tick = tick + (uint64_t)llround(config->sm.cta_interval * WS_TICKS);
    gpu->sm_views[sm].used =
        ws_resources_sum(gpu->sm_views[sm].used, ws_local_part(launch->base.need, loan));
    count_cta(gpu, sm, &launch->base, 1, cycle);
    if (loan.size.ctas) {
        ws_loan_open(gpu, sm, job, loan, cycle);
        launch->base.account.counts.borrowing_ctas++;
        start = WS_MAX(start, gpu->reusable_from[loan.lender]) +
                (config->memory.remote.free ? 0 : config->sharing.loan_setup);
    }
    ws_gpu_carve(gpu, sm);
    if (!gpu->sms[sm].resident)
        use(gpu, sm);
    ws_sm_start_cta(&gpu->sms[sm], &launch->base, slot, loan, cycle, start);
    stir(gpu, sm);
    return !ws_gpu_failed(gpu);
}

/* Returns whether the SM took a CTA. */
static bool offer(ws_gpu *gpu, uint32_t sm, bool may_borrow, uint32_t delay)
{
    const ws_sharing_policy *policy =
        (const ws_sharing_policy *)gpu->config->sharing.policies[WS_STEER_SHARING];
    uint32_t owner = gpu->plan.owners[sm];
    uint32_t job = policy->place(gpu->policies[WS_STEER_SHARING], &gpu->view, sm);

    if (job == WS_NO_JOB) {
        ws_loan loan =
            may_borrow && owner != WS_NO_JOB ? ws_loan_find(gpu, sm, owner) : (ws_loan){0};
        return loan.size.ctas && start_cta(gpu, sm, owner, loan, delay);
    }
    if (job >= gpu->view.job_count || !gpu->job_views[job].waiting)
        ws_gpu_blame(gpu, WS_STEER_SHARING, "it may place only a job that has a CTA waiting");
    else if (owner != WS_NO_JOB && owner != job)
        ws_gpu_blame(gpu, WS_STEER_SHARING, "an SM with an owner takes only its owner's CTAs");
    else if (!ws_cta_fits(&gpu->view, sm, job))
        ws_gpu_blame(gpu, WS_STEER_SHARING, "a CTA must fit in what its SM has free");
    return !ws_gpu_failed(gpu) && start_cta(gpu, sm, job, (ws_loan){0}, delay);
}

static bool any_waiting(const ws_gpu *gpu)
{
    for (uint32_t job = 0; job < gpu->view.job_count; job++)
        if (gpu->job_views[job].waiting)
            return true;
    return false;
}

void ws_place_everywhere(ws_gpu *gpu, uint64_t cycle)
{
    uint32_t sms = gpu->view.sm_count;

    gpu->view.cycle = cycle;
    /* Every SM is filled before any borrows. */
    for (int may_borrow = 0; may_borrow < 2; may_borrow++)
        for (uint32_t sm = gpu->next_offer, refused = 0;
             refused < sms && any_waiting(gpu) && !ws_gpu_failed(gpu);) {
            bool took = offer(gpu, sm, may_borrow, 0);
            sm = (sm + 1) % sms;
            refused = took ? 0 : refused + 1;
            gpu->next_offer = took ? sm : gpu->next_offer;
        }
    gpu->offer_all = false;
}

void ws_replace_cta(ws_gpu *gpu, uint32_t sm, uint64_t cycle)
{
    const ws_cta *cta = ws_sm_retire_cta(&gpu->sms[sm]);
    ws_gpu_launch *launch = (ws_gpu_launch *)cta->launch;
    ws_sm_view *view = &gpu->sm_views[sm];

    gpu->view.cycle = cycle;
    view->used = ws_resources_less(view->used, ws_local_part(launch->base.need, cta->loan));
    count_cta(gpu, sm, &launch->base, -1, cycle);
    if (cta->loan.size.ctas)
        ws_loan_close(gpu, sm, launch->base.job, cta->loan, cycle);
    launch->resident--;
    launch->last_cta_end = cycle;
    launch->base.account.counts.ctas++;
    if (!WS_VEC_PUSH(gpu->arena, &launch->free_slots, cta->slot))
        (void)ws_fail_memory(gpu->err);
    if (view->borrowers)
        ws_loans_recall(gpu, sm, cycle);
    stir(gpu, sm);
    while (any_waiting(gpu) && offer(gpu, sm, true, gpu->config->sm.cta_turnaround))
        continue;
}

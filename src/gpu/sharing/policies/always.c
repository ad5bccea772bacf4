/* Borrows whatever can be had, whether it pays or not. */
#include "gpu/sharing/policies/policies.h"

uint32_t ws_least_burdened(const ws_gpu_view *gpu, uint32_t borrower, ws_resources loan,
                           uint64_t spared)
{
    uint32_t best = WS_NO_SM;

    for (uint32_t sm = 0; sm < gpu->sm_count; sm++)
        if ((best == WS_NO_SM || gpu->sms[sm].lent.ctas < gpu->sms[best].lent.ctas) &&
            ws_can_lend(gpu, sm, borrower, loan) && !(spared & ws_bit(gpu->plan->owners[sm])))
            best = sm;
    return best;
}

static uint32_t choose_lender(ws_policy_data self, const ws_gpu_view *gpu, uint32_t borrower,
                              ws_resources loan)
{
    (void)self;
    return ws_least_burdened(gpu, borrower, loan, 0);
}

static void steer(ws_policy_data self, const ws_gpu_view *gpu, ws_gpu_plan *plan)
{
    (void)self;
    for (uint32_t job = 0; job < gpu->job_count; job++)
        plan->jobs[job].extra_ctas = gpu->lending_limit;
}

const ws_lending_policy ws_lending_always = {
    .base = {{WS_LENDING_POLICY, "always",
              .doc = "Borrow up to the limit, whether it pays or not."},
             .steer = steer},
    .choose_lender = choose_lender,
};

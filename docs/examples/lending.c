/* A lending policy: every job may borrow for one more CTA on each SM, from the first SM that can
 * lend. Choose it with --set gpu.sharing.policy=nura --set gpu.sharing.lending.policy=first_fit. */
#include <weftsim/plugin.h>
#include <weftsim/policy/sharing.h>

static void steer(ws_policy_data self, const ws_gpu_view *gpu, ws_gpu_plan *plan)
{
    (void)self;
    for (uint32_t job = 0; job < gpu->job_count; job++) {
        plan->jobs[job].extra_ctas = 1;
        plan->jobs[job].lends = true;
    }
}

static uint32_t choose_lender(ws_policy_data self, const ws_gpu_view *gpu, uint32_t borrower,
                              ws_resources loan)
{
    (void)self;
    for (uint32_t sm = 0; sm < gpu->sm_count; sm++)
        if (ws_can_lend(gpu, sm, borrower, loan))
            return sm;
    return WS_NO_SM;
}

static const ws_lending_policy first_fit = {
    .base = {.policy = {WS_LENDING_POLICY, "first_fit", "One extra CTA, from the first lender.",
                        NULL},
             .steer = steer},
    .choose_lender = choose_lender,
};

WS_PLUGIN(&first_fit);

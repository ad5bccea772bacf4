/* What today's GPUs do with two streams: the earlier kernel takes all that it can, and the next
 * gets what is left over once the earlier has no CTA waiting. */
#include "gpu/sharing/policies/policies.h"

static uint32_t first_waiting(const ws_gpu_view *gpu)
{
    uint32_t first = WS_NO_JOB;

    for (uint32_t job = 0; job < gpu->job_count; job++)
        if (gpu->jobs[job].waiting &&
            (first == WS_NO_JOB || gpu->jobs[job].launch < gpu->jobs[first].launch))
            first = job;
    return first;
}

static uint32_t place(ws_policy_data self, const ws_gpu_view *gpu, uint32_t sm)
{
    uint32_t job = first_waiting(gpu);

    (void)self;
    return job != WS_NO_JOB && ws_cta_fits(gpu, sm, job) ? job : WS_NO_JOB;
}

static void steer(ws_policy_data self, const ws_gpu_view *gpu, ws_gpu_plan *plan)
{
    (void)self, (void)gpu;
    plan->jobs_queue = true;
}

const ws_sharing_policy ws_sharing_leftover = {
    .base.policy = {WS_SHARING_POLICY, "leftover",
                    .doc = "Kernels in launch order; a later one gets what is left over."},
    .base.steer = steer,
    .place = place,
};

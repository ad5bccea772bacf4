/* No sharing: kernels take the whole GPU in launch order, one job's at a time. */
#include "gpu/sharing/policies/policies.h"

static uint32_t place(ws_policy_data self, const ws_gpu_view *gpu, uint32_t sm)
{
    uint32_t job = ws_sharing_leftover.place(self, gpu, sm);

    for (uint32_t other = 0; other < gpu->job_count; other++)
        if (other != job && gpu->jobs[other].resident)
            return WS_NO_JOB;
    return job;
}

static void steer(ws_policy_data self, const ws_gpu_view *gpu, ws_gpu_plan *plan)
{
    ws_sharing_leftover.base.steer(self, gpu, plan);
}

const ws_sharing_policy ws_sharing_serial = {
    .base.policy = {WS_SHARING_POLICY, "serial", .doc = "One job's kernels at a time."},
    .base.steer = steer,
    .place = place,
};

/* A QoS policy: a job with a target never lends. Choose it with
 * --set gpu.sharing.qos.policy=never_lend. */
#include <weftsim/plugin.h>
#include <weftsim/policy/sharing.h>

static void steer(ws_policy_data self, const ws_gpu_view *gpu, ws_gpu_plan *plan)
{
    (void)self;
    for (uint32_t job = 0; job < gpu->job_count; job++)
        if (gpu->jobs[job].qos > 0)
            plan->jobs[job].lends = false;
}

static const ws_qos_policy never_lend = {
    .policy = {WS_QOS_POLICY, "never_lend", "Jobs with a target keep what they have.", NULL},
    .steer = steer,
};

WS_PLUGIN(&never_lend);

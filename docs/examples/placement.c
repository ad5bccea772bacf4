/* A sharing policy: any job may use any SM, but none may take more than a share of one while
 * another has CTAs to place. Choose it with --set gpu.sharing.policy=capped. */
#include <weftsim/plugin.h>
#include <weftsim/policy/sharing.h>

typedef struct {
    double share;
} settings;

static const ws_param params[] = {
    {"share", WS_FIELD(settings, share), .kind = WS_REAL, .fallback = "0.5", .min = "0", .max = "1",
     .doc = "Of the CTAs that would fill an SM, the share that a job may hold if others wait."},
};

static const ws_schema schema = WS_SCHEMA("gpu.sharing.capped", settings, params);

/* How much of the SM the job holds: 1 if it has all the CTAs that would fit there alone. */
static double held(const ws_gpu_view *gpu, uint32_t sm, uint32_t job)
{
    return (double)gpu->sms[sm].ctas[job] / gpu->jobs[job].occupancy;
}

static uint32_t place(ws_policy_data self, const ws_gpu_view *gpu, uint32_t sm)
{
    const settings *mine = self.params;
    uint32_t best = WS_NO_JOB, waiting = 0;

    for (uint32_t job = 0; job < gpu->job_count; job++) {
        waiting += gpu->jobs[job].waiting;
        if (ws_cta_fits(gpu, sm, job) &&
            (best == WS_NO_JOB || held(gpu, sm, job) < held(gpu, sm, best)))
            best = job;
    }
    if (best != WS_NO_JOB && waiting > 1 && held(gpu, sm, best) > mine->share)
        return WS_NO_JOB;
    return best;
}

static const ws_sharing_policy capped = {
    .base.policy = {WS_SHARING_POLICY, "capped", "Caps each job's share of every SM.", &schema},
    .place = place,
};

WS_PLUGIN(&capped);

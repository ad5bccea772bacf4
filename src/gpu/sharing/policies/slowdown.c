#include "gpu/sharing/policies/slowdown.h"

#include "gpu/sharing/policies/policies.h"

#include <math.h>

/* The cycles that the counted work would take on all the SMs, without its waits behind other
 * requests, for MSHRs or for quotas, and without the CTAs that loans added. */
static double sm_bound(const ws_gpu_view *gpu, const ws_job_counters *c)
{
    double busy = (double)(c->instructions + c->pipe_stalls);
    double waits = (double)c->latency_stalls + (double)c->memory_stalls * (1 - ws_queueing(c));
    double borrowed = ws_share(c->extra_cycles, c->cta_cycles - c->extra_cycles);
    double empty =
        (double)c->sm_cycles * gpu->schedulers - (double)(ws_live_cycles(c) + c->throttled_stalls);
    /* Fewer CTAs would hide less latency, but only to the extent that latency is what shows. */
    double exposed = busy + waits > 0 ? waits / (busy + waits) : 0;

    return ((busy + waits) * (1 + borrowed * sqrt(exposed)) +
            fmax(empty, 0) * (1 - ws_queueing(c))) /
           gpu->schedulers / gpu->sm_count;
}

void ws_speed_update(ws_speed *speed, const ws_gpu_view *gpu, uint32_t job, const ws_trend *trend,
                     double dram_efficiency)
{
    const ws_job_counters *recent = &trend->recent, *epoch = &trend->epoch;
    double on_sms = sm_bound(gpu, recent);
    double on_dram = (double)recent->dram_sectors / gpu->dram_peak / dram_efficiency;
    /* A soft maximum, since the two bounds never overlap perfectly. */
    double alone = sqrt(sqrt(pow(on_sms, 4) + pow(on_dram, 4)));
    uint64_t sm_cycles = epoch->busy_cycles * ws_sms_owned(gpu, job);

    if (!epoch->busy_cycles)
        return;
    speed->lately = fmin(alone / (double)recent->busy_cycles, 1);
    speed->per_sm = on_sms > 0 ? alone / on_sms / gpu->sm_count : 0;
    speed->alone_cycles += speed->lately * (double)epoch->busy_cycles;
    /* While a kernel is launched or runs out, SMs stand empty for as long as they would alone. */
    if (!gpu->jobs[job].waiting || !epoch->sm_cycles || epoch->busy_cycles == recent->busy_cycles)
        speed->alone_cycles += (double)epoch->busy_cycles *
                               fmax(1 - ws_share(ws_live_cycles(epoch) + epoch->throttled_stalls,
                                                 sm_cycles * gpu->schedulers),
                                    0) *
                               (1 - speed->lately);
    speed->overall = speed->alone_cycles / (double)gpu->jobs[job].counters.busy_cycles;
}

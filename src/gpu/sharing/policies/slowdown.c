/* Alone, a job is bound by all the SMs or by DRAM. The first bound is its scheduler time less the
 * waits that sharing caused; the second is its traffic over the peak. */
#include "gpu/sharing/policies/slowdown.h"

#include "gpu/sharing/policies/policies.h"

#include <math.h>

/* Calibrated on a third of the pairs of the sharing study. */
#define ROW_SECTORS 2.0       /* bus time lost to opening a row */
#define MISS_HITS 3.0         /* what an L2 miss adds, in hits */
#define THROTTLED_WAITING 0.3 /* of throttled time, the part that would be spent waiting anyway */
#define SOFTNESS 6.0          /* of the maximum of the two bounds, which never overlap perfectly */

/* Its memory latency alone over its latency now: no queueing, and no misses that others caused. */
static double latency_alone(const ws_job_counters *c)
{
    double missed = ws_share(c->sampled_misses, c->sampled_reads);
    double missed_alone = fmin(ws_share(c->shadow_misses, c->sampled_reads), missed);

    return (1 - ws_queueing(c)) * (1 + MISS_HITS * missed_alone) / (1 + MISS_HITS * missed);
}

static double sm_bound(const ws_gpu_view *gpu, const ws_job_counters *c)
{
    double for_memory = (double)c->memory_stalls + THROTTLED_WAITING * (double)c->throttled_stalls;
    double waits = (double)c->latency_stalls + for_memory * latency_alone(c);
    double borrowed = ws_share(c->extra_cycles, c->cta_cycles - c->extra_cycles);

    /* Without its loans, it would have fewer CTAs to wait side by side. */
    return ((double)(c->instructions + c->pipe_stalls) + waits * (1 + borrowed)) / gpu->schedulers /
           gpu->sm_count;
}

void ws_speed_update(ws_speed *speed, const ws_gpu_view *gpu, uint32_t job, const ws_trend *trend)
{
    const ws_job_counters *recent = &trend->recent, *epoch = &trend->epoch;
    double on_sms = sm_bound(gpu, recent);
    /* Alone it is spared the others' evictions, but twice the SMs cause more of its own. */
    double own_misses = recent->sampled_misses
                            ? fmin(ws_share(recent->shadow_misses, recent->sampled_misses), 1)
                            : 1;
    double on_dram = ((double)recent->dram_sectors + ROW_SECTORS * (double)recent->dram_rows) *
                     sqrt(own_misses) / gpu->dram_peak;
    double alone = pow(pow(on_sms, SOFTNESS) + pow(on_dram, SOFTNESS), 1 / SOFTNESS);
    double idle = 0;

    if (!epoch->busy_cycles)
        return;
    /* While a kernel starts or runs out, SMs stand empty for as long as they would alone. */
    if (!gpu->jobs[job].waiting || !epoch->sm_cycles || epoch->busy_cycles == recent->busy_cycles)
        idle = fmax(1 - ws_share(ws_live_cycles(epoch),
                                 epoch->busy_cycles * ws_sms_owned(gpu, job) * gpu->schedulers),
                    0);
    speed->lately = fmin(alone / (double)recent->busy_cycles, 1);
    speed->per_sm = on_sms > 0 ? alone / on_sms / gpu->sm_count : 0;
    speed->alone_cycles +=
        (speed->lately + idle * (1 - speed->lately)) * (double)epoch->busy_cycles;
}

/* Alone, a job is bound by all the SMs, by L2 or by DRAM. The first bound is its scheduler time
 * less the waits that sharing caused; the others are the time that its traffic would hold them.
 * Each epoch is judged by itself, since a kernel's phases have different bounds. */
#include "gpu/sharing/policies/slowdown.h"

#include "gpu/sharing/policies/policies.h"

#include <math.h>

/* Calibrated on half of the pairs of the sharing study. */
#define ROW_SECTORS 1.0 /* bus time lost to opening a row */
#define OWN_TURNS 0.65  /* of the bus's turns for the job, those that it would cause alone */
#define SOFTNESS 5.0    /* of the maximum of the bounds, which never overlap perfectly */

/* A few sampled misses say little about many. */
#define MOST_MISS_GROWTH 3.0

/* The weight of the past in a recent sum, as in ws_job_view. */
#define MEMORY 0.75

/* Alone it is spared the others' evictions, but more SMs cause more of its own. */
static uint64_t misses_alone(const ws_job_counters *c)
{
    return c->shadow_misses + c->fragile_hits;
}

static double miss_growth(const ws_job_counters *c)
{
    return c->sampled_misses ? fmin(ws_share(misses_alone(c), c->sampled_misses), MOST_MISS_GROWTH)
                             : 1;
}

/* Its memory latency alone over its latency now. A miss takes about twice as long as a hit. */
static double latency_alone(const ws_job_view *job)
{
    double missed = ws_share(job->recent.sampled_misses, job->recent.sampled_reads);
    double missed_alone = ws_share(misses_alone(&job->recent), job->recent.sampled_reads);

    return fmax(1 - ws_queueing(&job->latest), 0) * (1 + missed_alone) / (1 + missed);
}

static double sm_bound(const ws_gpu_view *gpu, const ws_job_view *job)
{
    const ws_job_counters *c = &job->latest;
    double waits = (double)c->latency_stalls + (double)c->memory_stalls * latency_alone(job);
    double borrowed = ws_share(c->extra_cycles, c->cta_cycles - c->extra_cycles);

    /* Without its loans, it would have fewer CTAs to wait side by side. */
    return ((double)(c->instructions + c->pipe_stalls) + waits * (1 + borrowed)) / gpu->schedulers /
           gpu->sm_count;
}

static double dram_bound(const ws_gpu_view *gpu, const ws_job_view *job)
{
    const ws_job_counters *c = &job->latest;
    double sectors =
        (double)c->dram_sectors + (double)c->dram_reads * (miss_growth(&job->recent) - 1);
    double lost = ROW_SECTORS * (double)c->dram_rows + OWN_TURNS * (double)c->dram_turn_sectors;

    return c->dram_sectors ? sectors * (1 + lost / (double)c->dram_sectors) / gpu->dram_peak : 0;
}

/* While a kernel starts or runs out, its SMs stand empty for as long as they would alone. */
static double idle_share(const ws_gpu_view *gpu, uint32_t job)
{
    const ws_job_view *of = &gpu->jobs[job];
    const ws_job_counters *c = &of->latest;

    if (of->waiting && c->sm_cycles && c->busy_cycles < of->recent.busy_cycles)
        return 0;
    return fmax(
        1 - ws_share(ws_live_cycles(c), c->busy_cycles * ws_sms_owned(gpu, job) * gpu->schedulers),
        0);
}

void ws_speed_update(ws_speed *speed, const ws_gpu_view *gpu, uint32_t job)
{
    double cycles = (double)gpu->jobs[job].latest.busy_cycles;

    if (cycles == 0)
        return;

    double on_sms = sm_bound(gpu, &gpu->jobs[job]);
    double on_l2 = (double)gpu->jobs[job].latest.l2_cycles;
    double on_dram = dram_bound(gpu, &gpu->jobs[job]);
    double alone =
        pow(pow(on_sms, SOFTNESS) + pow(on_l2, SOFTNESS) + pow(on_dram, SOFTNESS), 1 / SOFTNESS);
    double working = 1 - idle_share(gpu, job);
    speed->alone_cycles += working * alone + (1 - working) * cycles;

    /* An epoch counts towards the recent speed only as far as the job was at work in it. */
    double kept = 1 - working * (1 - MEMORY);
    speed->recent.alone = speed->recent.alone * kept + working * alone;
    speed->recent.on_sms = speed->recent.on_sms * kept + working * on_sms;
    speed->recent.on_memory = speed->recent.on_memory * kept + working * fmax(on_l2, on_dram);
    speed->recent.shared = speed->recent.shared * kept + working * working * cycles;
    if (speed->recent.on_sms > 0) {
        speed->lately = speed->recent.alone / speed->recent.shared;
        speed->per_sm = speed->recent.alone / speed->recent.on_sms / gpu->sm_count;
    }
}

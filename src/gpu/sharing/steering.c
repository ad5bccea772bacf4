/* Once an epoch, shows the policies what the hardware has counted and applies their plan. */
#include "gpu/device.h"

void ws_gpu_blame(ws_gpu *gpu, uint32_t steerer, const char *rule)
{
    const ws_policy *policy = gpu->config->sharing.policies[steerer];

    ws_error_set(gpu->err, WS_EINPUT, WS_NOWHERE, "%s policy '%s' broke a rule: %s", policy->kind,
                 policy->name, rule);
}

ws_kernel_counts ws_gpu_job_counts(const ws_gpu *gpu, uint32_t job)
{
    ws_kernel_counts counts = gpu->jobs[job].ended;

    for (const ws_gpu_launch *launch = gpu->launches; launch; launch = launch->next)
        if (launch->base.job == job)
            ws_kernel_counts_merge(&counts, &launch->base.account.counts);
    return counts;
}

static ws_job_counters read_counters(const ws_gpu *gpu, uint32_t job, uint64_t cycle)
{
    const ws_usage *usage = &gpu->jobs[job].usage;
    const ws_monitor *monitor = &gpu->memory.monitors[ws_job_space(job)];
    ws_kernel_counts counts = ws_gpu_job_counts(gpu, job);
    double sectors_a_tick = gpu->view.dram_peak / gpu->config->memory.dram.channels / WS_TICKS;

    return (ws_job_counters){
        .busy_cycles = (uint64_t)ws_usage_area(usage, WS_USE_BUSY, cycle),
        .sm_cycles = (uint64_t)ws_usage_area(usage, WS_USE_SMS, cycle),
        .cta_cycles = (uint64_t)ws_usage_area(usage, WS_USE_CTAS, cycle),
        .extra_cycles = (uint64_t)ws_usage_area(usage, WS_USE_EXTRA_CTAS, cycle),
        .instructions = counts.warp_instructions,
        .memory_stalls = counts.stalls[WS_STALL_MEMORY],
        .remote_stalls = counts.stalls[WS_STALL_REMOTE],
        .latency_stalls = counts.stalls[WS_STALL_DEPENDENCY] + counts.stalls[WS_STALL_BARRIER],
        .pipe_stalls = counts.stalls[WS_STALL_PIPE],
        .throttled_stalls = counts.stalls[WS_STALL_THROTTLED],
        .l1_accesses = counts.l1_accesses,
        .l1_misses = counts.l1_misses,
        .dram_sectors = monitor->sectors,
        .dram_reads = monitor->reads,
        .dram_rows = monitor->rows,
        .dram_turn_sectors = (uint64_t)((double)monitor->turn_ticks * sectors_a_tick),
        .l2_cycles = monitor->slice_ticks / gpu->config->memory.l2.slices / WS_TICKS,
        .sampled_reads = monitor->sampled_reads,
        .sampled_misses = monitor->sampled_misses,
        .shadow_misses = monitor->shadow_misses,
        .fragile_hits = monitor->fragile_hits,
        .replies = counts.replies,
        .reply_cycles = counts.reply_cycles,
        .queue_cycles = counts.queue_cycles,
    };
}

static uint64_t *field(ws_job_counters *counters, size_t offset)
{
    return (uint64_t *)((char *)counters + offset);
}

static void show_counters(ws_job_view *view, ws_job_counters now)
{
    /* Every counter is a uint64_t. */
    for (size_t at = 0; at < sizeof now; at += sizeof(uint64_t)) {
        uint64_t *latest = field(&view->latest, at), *recent = field(&view->recent, at);
        *latest = *field(&now, at) - *field(&view->counters, at);
        *recent = *recent * 3 / 4 + *latest;
    }
    view->counters = now;
}

static void show_job(ws_gpu *gpu, uint32_t job, uint64_t cycle)
{
    ws_monitor *monitor = &gpu->memory.monitors[ws_job_space(job)];
    uint64_t sms = gpu->jobs[job].usage.levels[WS_USE_SMS].now;

    monitor->safe_ways = (uint32_t)ws_ceil_div(monitor->shadow.ways * sms, gpu->view.sm_count);
    show_counters(&gpu->job_views[job], read_counters(gpu, job, cycle));
}

/* The rule that the plan breaks, or NULL. */
static const char *broken_rule(const ws_gpu *gpu, bool lends)
{
    for (uint32_t sm = 0; sm < gpu->view.sm_count; sm++)
        if (gpu->plan.owners[sm] != WS_NO_JOB && gpu->plan.owners[sm] >= gpu->view.job_count)
            return "an SM's owner must be a job, or WS_NO_JOB";
    for (uint32_t job = 0; job < gpu->view.job_count; job++)
        if (gpu->plan.jobs[job].extra_ctas > (lends ? gpu->view.lending_limit : 0))
            return "extra_ctas must be within the lending limit, under a sharing policy that lends";
    return NULL;
}

void ws_steer(ws_gpu *gpu, uint64_t cycle)
{
    const ws_sharing_config *config = &gpu->config->sharing;
    bool lends = ((const ws_sharing_policy *)config->policies[WS_STEER_SHARING])->lends;

    gpu->view.cycle = cycle;
    for (uint32_t job = 0; job < gpu->view.job_count; job++)
        show_job(gpu, job, cycle);
    gpu->next_steering = cycle + config->epoch;
    for (uint32_t i = 0; i < WS_STEERERS; i++) {
        const ws_steering_policy *policy = (const ws_steering_policy *)config->policies[i];
        if (!policy->steer || (i == WS_STEER_LENDING && !lends))
            continue;
        policy->steer(gpu->policies[i], &gpu->view, &gpu->plan);

        const char *rule = broken_rule(gpu, lends);
        if (rule) {
            ws_gpu_blame(gpu, i, rule);
            return;
        }
    }
    for (uint32_t sm = 0; sm < gpu->view.sm_count; sm++)
        ws_sm_apply_plan(&gpu->sms[sm], cycle);
    gpu->view.jobs_changed = false;
    gpu->issued_since_steering = false;
    gpu->offer_all = true;
}

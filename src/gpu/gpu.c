/* The GPU as one component of the engine. It advances a window at a time: every SM runs ahead
 * through the window, stopping only where a CTA ends so that CTAs are placed in time order; then
 * the memory system runs the same window. */
#include "gpu/device.h"

static void run_sm(ws_gpu *gpu, ws_sm *sm)
{
    ws_sm_run(sm);
    ws_tournament_set(&gpu->cta_ends, sm->id, sm->cta_end);
}

static void run_stirred(ws_gpu *gpu)
{
    for (uint32_t i = 0; i < gpu->stirred.count; i++) {
        ws_sm *sm = &gpu->sms[gpu->stirred.items[i]];
        sm->window_end = gpu->window_end;
        run_sm(gpu, sm);
    }
    gpu->stirred.count = 0;
}

/* Launches and CTAs start and end here, in time order. Returns the cycle of the last such event. */
static uint64_t run_front_end(ws_gpu *gpu, uint64_t cycle)
{
    while (!ws_gpu_failed(gpu)) {
        if (gpu->offer_all)
            ws_place_everywhere(gpu, cycle);
        run_stirred(gpu);
        ws_launches_check_ends(gpu);

        ws_entrant cta_end = ws_tournament_winner(&gpu->cta_ends);
        uint64_t timer = ws_launches_next(gpu);
        if (WS_MIN(timer, cta_end.time) >= gpu->window_end)
            break;
        cycle = WS_MAX(cycle, WS_MIN(timer, cta_end.time));
        if (timer <= cta_end.time)
            ws_launches_ring(gpu, cycle);
        else
            ws_replace_cta(gpu, cta_end.index, cycle);
    }
    return cycle;
}

static void run_window(ws_gpu *gpu, uint64_t start)
{
    if (start >= gpu->next_steering)
        ws_steer(gpu, start);

    uint64_t end = gpu->window_end = WS_MIN(start + gpu->config->window, gpu->next_steering);
    for (uint32_t i = 0; i < gpu->in_use.count; i++) {
        ws_sm *sm = &gpu->sms[gpu->in_use.items[i]];
        if (!sm->resident && !sm->port->inbox.count)
            continue;
        ws_sm_begin_window(sm, start, end);
        gpu->issued_since_steering |= sm->wake < end;
        run_sm(gpu, sm);
    }

    uint64_t last_event = run_front_end(gpu, start);
    bool is_idle = !gpu->launches && !gpu->memory.events;
    ws_memory_run(&gpu->memory, start, end);
    ws_dma_take_replies(gpu);
    if (!gpu->launches)
        gpu->in_use.count = 0;
    gpu->now = is_idle ? last_event : end;
}

static uint64_t next_window(const ws_gpu *gpu)
{
    uint64_t next = gpu->memory.events ? gpu->now : ws_launches_next(gpu);

    for (uint32_t i = 0; next > gpu->now && i < gpu->in_use.count; i++) {
        const ws_sm *sm = &gpu->sms[gpu->in_use.items[i]];
        next = sm->port->inbox.count ? gpu->now : WS_MIN(next, WS_MIN(sm->wake, sm->cta_end));
    }
    /* A new plan may free what is held back; if the last one freed nothing, this is a deadlock. */
    if (gpu->launches && gpu->issued_since_steering)
        next = WS_MIN(next, gpu->next_steering);
    return WS_MAX(next, gpu->now);
}

static void handle(ws_component *self, uint32_t kind, uint64_t argument)
{
    ws_gpu *gpu = (ws_gpu *)self;
    ws_clock clock = gpu->config->clock;
    uint64_t start = ws_clock_cycle(clock, ws_now(self));

    (void)kind, (void)argument;
    do {
        run_window(gpu, start);
        start = next_window(gpu);
    } while (start != WS_NO_CYCLE && ws_advance(self, ws_clock_time(clock, start)));
}

uint64_t ws_gpu_accept(ws_gpu *gpu)
{
    ws_clock clock = gpu->config->clock;
    uint64_t cycle = WS_MAX(ws_clock_cycle(clock, ws_now(&gpu->component)), gpu->now);

    ws_wake_at(&gpu->component, ws_clock_time(clock, cycle));
    return cycle;
}

static void describe_wait(const ws_component *self, ws_error *err)
{
    const ws_gpu *gpu = (const ws_gpu *)self;

    for (const ws_gpu_launch *launch = gpu->launches; launch; launch = launch->next) {
        ws_error_append(err, "\n  node %u: kernel '%.80s' of job '%s' waits for ", gpu->node,
                        launch->base.kernel->name, gpu->jobs[launch->base.job].is.name);
        if (launch->resident)
            ws_error_append(err, "barriers that cannot open, in %u CTAs", launch->resident);
        else
            ws_error_append(err, "sharing policy '%s' to place a CTA",
                            gpu->config->sharing.policies[WS_STEER_SHARING]->name);
    }
}

static const ws_component_type gpu_type = {.handle = handle, .describe_wait = describe_wait};

static ws_status check_jobs(const ws_gpu_config *config, const ws_gpu_job *jobs, uint32_t count,
                            ws_error *err)
{
    uint32_t weights = config->sharing.split.count;

    if (count > config->sm.sms)
        return ws_fail(err, WS_EINPUT, jobs[config->sm.sms].loc,
                       "more jobs than SMs: %u jobs share a GPU of %u SMs", count, config->sm.sms);
    if (count > WS_GPU_MAX_JOBS)
        return ws_fail(err, WS_EINPUT, jobs[WS_GPU_MAX_JOBS].loc,
                       "%u jobs share a GPU; the limit is %d", count, WS_GPU_MAX_JOBS);
    if (count > 1 && weights && weights != count)
        return ws_fail(err, WS_EINPUT, config->split_loc,
                       "gpu.sharing.split has %u entries, but %u jobs share a GPU", weights, count);
    return WS_OK;
}

static void set_up_views(ws_gpu *gpu, const ws_gpu_job *jobs, uint32_t count)
{
    const ws_gpu_config *config = gpu->config;
    gpu->view = (ws_gpu_view){.epoch = config->sharing.epoch,
                              .jobs_changed = true,
                              .schedulers = config->sm.schedulers,
                              .dram_peak = ws_dram_peak(&config->memory),
                              .memory_credits = config->sm.l1.mshrs,
                              .capacity = ws_sm_capacity(&config->sm),
                              .sm_count = config->sm.sms,
                              .job_count = count,
                              .split = &config->sharing.split,
                              .lending_limit = config->sharing.lending_limit,
                              .sms = gpu->sm_views,
                              .jobs = gpu->job_views,
                              .plan = &gpu->plan};
    for (uint32_t sm = 0; sm < config->sm.sms; sm++)
        gpu->plan.owners[sm] = WS_NO_JOB;
    for (uint32_t job = 0; job < WS_GPU_MAX_JOBS; job++)
        gpu->plan.jobs[job] = (ws_job_plan){
            .lends = true, .issue_quota = WS_UNLIMITED, .memory_credits = WS_UNLIMITED};
    for (uint32_t job = 0; job < count; job++) {
        uint64_t alone_cycles = ws_clock_cycle(config->clock, jobs[job].alone_busy);
        gpu->jobs[job].is = jobs[job];
        gpu->job_views[job] = (ws_job_view){
            .active = true,
            .qos = jobs[job].qos,
            .alone_ipc = alone_cycles ? ws_ratio(jobs[job].alone_instructions, alone_cycles) : 0};
    }
}

static bool allocate(ws_gpu *gpu, uint32_t job_count)
{
    const ws_gpu_config *config = gpu->config;
    uint32_t sms = config->sm.sms;

    gpu->sms = WS_NEW(gpu->arena, ws_sm, sms);
    gpu->sm_views = WS_NEW(gpu->arena, ws_sm_view, sms);
    gpu->reusable_from = WS_NEW(gpu->arena, uint64_t, sms);
    gpu->jobs = WS_NEW(gpu->arena, ws_gpu_job_state, job_count);
    gpu->job_views = WS_NEW(gpu->arena, ws_job_view, job_count);
    gpu->plan.owners = WS_NEW(gpu->arena, uint32_t, sms);
    gpu->plan.jobs = WS_NEW(gpu->arena, ws_job_plan, WS_GPU_MAX_JOBS);
    if (!gpu->sms || !gpu->sm_views || !gpu->reusable_from || !gpu->jobs || !gpu->job_views ||
        !gpu->plan.owners || !gpu->plan.jobs || !WS_VEC_RESERVE(gpu->arena, &gpu->in_use, sms) ||
        !ws_tournament_init(&gpu->cta_ends, gpu->arena, sms) ||
        !ws_memory_init(&gpu->memory, &config->memory, sms, job_count, gpu->arena, gpu->err))
        return false;
    for (uint32_t sm = 0; sm < sms; sm++)
        if (!ws_sm_init(&gpu->sms[sm], &config->sm, sm, &gpu->memory, &gpu->plan, job_count))
            return false;
    for (uint32_t i = 0; i < WS_STEERERS; i++) {
        const ws_steering_policy *policy = (const ws_steering_policy *)config->sharing.policies[i];
        gpu->policies[i] = (ws_policy_data){config->sharing.policy_params[i],
                                            ws_arena_alloc(gpu->arena, 1, policy->state_bytes + 1)};
        if (!gpu->policies[i].state)
            return false;
    }
    return ws_arena_defer(gpu->arena, ws_launches_abandon, gpu);
}

ws_status ws_gpu_create(const ws_gpu_config *config, ws_partition *partition, uint32_t node,
                        const ws_gpu_job *jobs, uint32_t job_count, ws_gpu **out, ws_error *err)
{
    ws_gpu *gpu = WS_NEW(ws_partition_arena(partition), ws_gpu, 1);

    WS_TRY(check_jobs(config, jobs, job_count, err));
    if (!gpu)
        return ws_fail_memory(err);
    WS_TRY(ws_component_init(&gpu->component, &gpu_type, partition, WS_RANK_GPU, node, err));
    gpu->config = config;
    gpu->arena = ws_partition_arena(partition);
    gpu->err = ws_component_error(&gpu->component);
    gpu->node = node;
    if (!allocate(gpu, job_count))
        return ws_fail_memory(err);
    set_up_views(gpu, jobs, job_count);
    *out = gpu;
    return WS_OK;
}

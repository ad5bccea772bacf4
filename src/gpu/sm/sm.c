/* An SM between windows: its set-up, its local clock, its carve-out and its quotas. */
#include "gpu/sm/warp.h"

/* Local time starts here, so that times a little in the past are positive too. Past the limit it is
 * wound back, long before a stamp could overflow. */
enum { FIRST_LOCAL_TIME = WS_SM_WHEEL, LOCAL_TIME_LIMIT = 1 << 26 };

static void set_up_scheduler(ws_sm *sm, uint32_t index)
{
    const ws_sm_config *config = sm->config;
    ws_scheduler *scheduler = &sm->schedulers[index];

    scheduler->view = (ws_warp_view){config->scheduler_params, sm->older, &sm->off_chip,
                                     .last = WS_SM_MAX_WARPS - 1};
    for (uint32_t slot = index; slot < WS_SM_MAX_WARPS; slot += config->schedulers)
        scheduler->warps |= ws_bit(slot);
    for (uint32_t kind = 0; kind < WS_OP_KINDS; kind++) {
        ws_pipe pipe = config->ops[kind].pipe;
        scheduler->pipes[kind] =
            (uint8_t)(pipe == WS_PIPE_LSU ? WS_LSU : index * WS_PIPE_LSU + pipe);
    }
}

bool ws_sm_init(ws_sm *sm, const ws_sm_config *config, uint32_t id, ws_memory *memory,
                const ws_gpu_plan *plan, uint32_t job_count)
{
    ws_arena *arena = memory->pool.arena;

    sm->wake = sm->cta_end = WS_NO_CYCLE;
    sm->epoch = -(uint64_t)FIRST_LOCAL_TIME;
    sm->config = config;
    sm->memory = memory;
    sm->port = &memory->ports[id];
    sm->err = memory->pool.err;
    sm->id = id;
    sm->plan = plan;
    sm->job_count = job_count;
    sm->off_chip = UINT64_MAX;
    sm->credit_limit = config->l1.mshrs;
    sm->starved_by = WS_STALL_MEMORY;
    for (uint32_t job = 0; job < WS_GPU_MAX_JOBS; job++)
        sm->quota_left[job] = INT64_MAX;
    for (uint32_t index = 0; index < config->schedulers; index++)
        set_up_scheduler(sm, index);
    sm->ctas = WS_NEW(arena, ws_cta, config->max_ctas);
    sm->warps = WS_NEW(arena, ws_warp, config->max_threads / WS_WARP_LANES);
    return sm->ctas && sm->warps &&
           ws_cache_init(&sm->l1, arena, config->l1_sets, WS_CACHE_MAX_WAYS);
}

static void wind_time(ws_local_time *time, uint64_t by)
{
    *time = (uint64_t)*time > by ? (ws_local_time)((uint64_t)*time - by) : 0;
}

static void wind_stamp(ws_stamp *stamp, uint64_t by)
{
    ws_local_time time = ws_stamp_time(*stamp);

    wind_time(&time, by);
    if (!(*stamp & WS_PENDING))
        *stamp = ws_stamp_of(time, ws_stamp_reason(*stamp));
}

static void wind_back(ws_sm *sm)
{
    /* Whole turns of the wheel, so that its slots stay where they are. */
    uint64_t by = (sm->now - sm->epoch - FIRST_LOCAL_TIME) / WS_SM_WHEEL * WS_SM_WHEEL;

    sm->epoch += by;
    wind_time(&sm->barrier_free, by);
    wind_time(&sm->replay_free, by);
    wind_time(&sm->starved_until, by);
    for (uint32_t pipe = 0; pipe < WS_SM_PIPES; pipe++) {
        wind_time(&sm->pipe_free[pipe], by);
        wind_time(&sm->pipe_open[pipe], by);
    }
    for (ws_scheduler *s = sm->schedulers; s < sm->schedulers + sm->config->schedulers; s++) {
        s->accounted -= (int64_t)by;
        for (uint32_t i = 0; i < sm->config->collectors; i++)
            wind_time(&s->collectors[i], by);
    }
    for (uint32_t i = 0; i < sm->l1.set_count.count * sm->l1.stride; i++)
        wind_time(&sm->l1.lines[i].filled_at, by);
    for (uint32_t slot = 0; slot < sm->config->max_threads / WS_WARP_LANES; slot++) {
        ws_warp *warp = &sm->warps[slot];
        for (uint32_t number = 0; number < WS_NO_REGISTER; number++)
            wind_stamp(&warp->scoreboard[number], by);
        wind_stamp(&warp->ready, by);
        wind_stamp(&warp->floor, by);
        wind_time(&warp->done, by);
        wind_time(&warp->stores_done, by);
    }
}

void ws_sm_catch_up(ws_sm *sm, uint64_t cycle)
{
    sm->now = WS_MAX(sm->now, WS_MIN(cycle, sm->wake));
    if (WS_UNLIKELY(sm->now - sm->epoch > LOCAL_TIME_LIMIT))
        wind_back(sm);
}

/* Borrowers' accesses of the last window hold up the lender's own in this one. */
static void yield_banks(ws_sm *sm)
{
    ws_port *port = sm->port;
    ws_local_time now = ws_local(sm, sm->now);
    uint32_t schedulers = sm->config->schedulers;
    uint32_t each = port->stolen_register / schedulers / sm->config->register_banks;

    if (port->stolen_shared)
        ws_book_pipe(sm, WS_LSU, now, port->stolen_shared);
    for (uint32_t i = 0; each && i < schedulers; i++)
        ws_book_pipe(sm, i * WS_PIPE_LSU + WS_PIPE_FMA, now, each);
    port->stolen_shared = 0;
    port->stolen_register -= each * schedulers * sm->config->register_banks;
}

void ws_sm_begin_window(ws_sm *sm, uint64_t start, uint64_t end)
{
    const ws_port *port = sm->port;

    sm->window_end = end;
    ws_sm_catch_up(sm, start);
    if (port->stolen_shared || port->stolen_register)
        yield_banks(sm);
    if (port->inbox.count) {
        ws_take_replies(sm);
        ws_sm_find_wake(sm);
    }
    ws_await_mshrs(sm);
}

void ws_sm_carve(ws_sm *sm, uint32_t bytes)
{
    const ws_l1_config *l1 = &sm->config->l1;
    uint64_t carveout = WS_MAX(sm->config->shared_size, bytes);

    for (uint32_t i = 0; i < l1->carveouts.count; i++)
        if (l1->carveouts.items[i] >= bytes)
            carveout = WS_MIN(carveout, l1->carveouts.items[i]);

    uint64_t ways = (l1->size - WS_MIN(carveout, l1->size)) / WS_LINE_BYTES / sm->config->l1_sets;
    ws_cache_resize(&sm->l1, (uint32_t)WS_MIN(ways, WS_CACHE_MAX_WAYS));
}

static void renew_quotas(ws_sm *sm, ws_local_time earliest)
{
    for (uint32_t job = 0; job < sm->job_count; job++) {
        uint32_t quota = sm->plan->jobs[job].issue_quota;
        sm->quota_left[job] = quota == WS_UNLIMITED ? INT64_MAX : WS_MAX(quota, 1);
    }
    for (uint64_t held = sm->resident & ~sm->enabled; held;) {
        ws_warp *warp = &sm->warps[ws_take_lowest(&held)];
        warp->ready = WS_MAX(warp->ready, ws_stamp_of(earliest, WS_STALL_THROTTLED));
    }
    sm->enabled = sm->resident;
}

void ws_sm_quota_spent(ws_sm *sm, uint32_t job, ws_local_time earliest)
{
    sm->enabled &= ~sm->job_warps[job];
    if (sm->plan->quotas_renew && !(sm->enabled & sm->resident))
        renew_quotas(sm, earliest - 1);
}

void ws_sm_apply_plan(ws_sm *sm, uint64_t now)
{
    uint32_t owner = sm->plan->owners[sm->id];

    ws_sm_catch_up(sm, now);
    renew_quotas(sm, ws_local(sm, sm->now));
    sm->credit_limit = sm->config->l1.mshrs;
    if (owner != WS_NO_JOB)
        sm->credit_limit =
            WS_MIN(sm->credit_limit, WS_MAX(sm->plan->jobs[owner].memory_credits, 1));
    sm->starved_by = sm->credit_limit < sm->config->l1.mshrs ? WS_STALL_THROTTLED : WS_STALL_MEMORY;
    if (sm->resident)
        ws_sm_find_wake(sm);
}

void ws_sm_charge_idle(ws_sm *sm, ws_kernel_counts *counts, uint64_t cycle)
{
    int64_t until = (int64_t)(cycle - sm->epoch);

    for (ws_scheduler *s = sm->schedulers; s < sm->schedulers + sm->config->schedulers; s++) {
        if (s->warps & sm->resident || s->accounted >= until)
            continue;
        if (counts)
            counts->stalls[WS_STALL_NO_WARP] += (uint64_t)(until - s->accounted);
        s->accounted = until;
    }
}

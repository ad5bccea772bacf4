/* The SM's cycle loop: each scheduler picks a ready warp and issues its next instruction. */
#include "gpu/sm/warp.h"

enum { NIBBLE_BITS = 4 };
#define NIBBLE_TOPS UINT32_C(0x88888888)

/* The first cycle from `from` on for which the wheel holds a warp, or INT32_MAX. */
WS_INLINE ws_local_time next_in_wheel(const ws_sm *sm, ws_local_time from)
{
    enum { WORDS = WS_SM_WHEEL / 64 };
    uint32_t slot = (uint32_t)from % WS_SM_WHEEL;
    uint64_t busy = sm->busy_slots[slot / 64] >> slot % 64;

    if (WS_LIKELY(busy))
        return from + (ws_local_time)ws_lowest(busy);
    for (uint32_t step = 1; step <= WORDS; step++)
        if ((busy = sm->busy_slots[(slot / 64 + step) % WORDS]))
            return from + (ws_local_time)(step * 64 - slot % 64 + ws_lowest(busy));
    return INT32_MAX;
}

void ws_sm_find_wake(ws_sm *sm)
{
    ws_local_time now = ws_local(sm, sm->now);
    ws_local_time wake = sm->ready & sm->enabled ? now : next_in_wheel(sm, now);

    sm->wake = wake == INT32_MAX ? WS_NO_CYCLE : ws_absolute(sm, wake);
}

/* The cycles beyond the first that the operands take to come out of the register banks. */
static uint32_t bank_conflict_cycles(const ws_sm_config *config, const ws_warp *warp)
{
    const uint8_t *sources = warp->op.sources;
    uint32_t reads = 0, most = 0;

    for (uint32_t i = 0; i < WS_OP_SOURCES; i++)
        if (sources[i] < warp->launch->kernel->registers && !memchr(sources, sources[i], i) &&
            !(config->operand_reuse && memchr(&warp->last_sources, sources[i], WS_OP_SOURCES)))
            reads += config->bank_weights[sources[i]];
    for (; reads; reads >>= NIBBLE_BITS)
        most = WS_MAX(most, reads % (1U << NIBBLE_BITS));
    return most ? (most - 1) / config->bank_ports : 0;
}

WS_INLINE void issue_fixed(ws_sm *sm, ws_warp *warp, uint32_t collectors, ws_local_time now)
{
    const ws_sm_config *config = sm->config;
    const uint32_t *weights = config->bank_weights;
    const uint8_t *sources = warp->op.sources;
    const ws_op_timing *timing = &config->ops[warp->op.kind];
    uint32_t conflicts = 0;

    if (WS_UNLIKELY((weights[sources[0]] + weights[sources[1]] + weights[sources[2]] +
                     weights[sources[3]] + config->bank_bias) &
                    NIBBLE_TOPS)) {
        conflicts = bank_conflict_cycles(config, warp);
        warp->launch->account.counts.register_conflicts += conflicts;
    }
    memcpy(&warp->last_sources, sources, sizeof warp->last_sources);

    ws_local_time start, entered;
    if (collectors) {
        start =
            ws_book_pipe(sm, warp->pipe, ws_collect(sm, warp, now, collectors, conflicts, &entered),
                         timing->interval + conflicts);
        sm->pipe_open[warp->pipe] = entered;
    } else {
        start = ws_book_pipe(sm, warp->pipe, now, timing->interval + conflicts) +
                (ws_local_time)conflicts;
    }
    ws_write_result(sm, warp, start + (ws_local_time)timing->latency, WS_STALL_DEPENDENCY);
    warp->floor = ws_stamp_of(now + (ws_local_time)timing->stall, WS_STALL_DEPENDENCY);
}

/* The cycles since the scheduler last issued are charged to what this warp was waiting for: first
 * its operands, then its pipe. */
WS_INLINE void charge(const ws_sm *sm, ws_scheduler *scheduler, const ws_warp *warp,
                      ws_local_time now)
{
    ws_kernel_counts *counts = &warp->launch->account.counts;
    int64_t gap = now - scheduler->accounted;
    int64_t for_pipe = WS_MIN(gap, now - ws_stamp_time(warp->ready));

    /* A load/store unit that is out of MSHRs is itself waiting for memory. */
    bool starved = (warp->pipe == WS_LSU) & (sm->starved_until > scheduler->accounted);

    scheduler->accounted = now + 1;
    counts->stalls[ws_stamp_reason(warp->ready)] += (uint64_t)(gap - for_pipe);
    counts->stalls[starved ? sm->starved_by : WS_STALL_PIPE] += (uint64_t)for_pipe;
    counts->warp_instructions++;
    counts->thread_instructions += warp->op.lanes;
}

WS_INLINE void issue(ws_sm *sm, ws_warp *warp, uint64_t bit, uint32_t collectors, ws_local_time now)
{
    uint32_t kind = warp->op.kind;

    sm->ready &= ~bit;
    sm->wants[warp->pipe] &= ~bit;
    if (WS_UNLIKELY(--sm->quota_left[warp->job] == 0))
        ws_sm_quota_spent(sm, warp->job, now + 1);
    if (WS_LIKELY(kind < WS_OP_FIXED_KINDS)) {
        issue_fixed(sm, warp, collectors, now);
    } else if (kind <= WS_OP_SHARED_ATOMIC) {
        ws_issue_shared(sm, warp, now);
    } else if (kind <= WS_OP_ATOMIC) {
        ws_issue_global(sm, warp, now);
        if (kind == WS_OP_ATOMIC && sm->config->atomics_block) {
            ws_warp_hold(sm, warp, true, now + 1);
            return;
        }
    } else {
        ws_issue_sync(sm, warp, now);
        return;
    }
    ws_warp_advance(sm, warp, bit, now + 1);
}

static void refuse_choice(ws_sm *sm, uint32_t slot)
{
    ws_error_set(sm->err, WS_EINPUT, WS_NOWHERE,
                 "warp scheduler '%s' broke a rule: it must pick a ready warp, and %u is not one",
                 sm->config->scheduler->name, slot);
    sm->enabled = 0;
}

/* The warps that want the pipe, if it takes no instruction this cycle. */
WS_INLINE uint64_t shut_out(const ws_sm *sm, uint32_t pipe, ws_local_time now)
{
    return sm->wants[pipe] & -(uint64_t)(sm->pipe_open[pipe] > now);
}

/* Has every ready warp that wants the pipe sleep until it opens. */
WS_INLINE void await_pipe(ws_sm *sm, uint32_t pipe, ws_local_time now)
{
    uint64_t held = sm->ready & sm->wants[pipe];

    sm->ready &= ~held;
    ws_sleep(sm, held, sm->pipe_open[pipe], now + 1);
}

WS_INLINE void schedule(ws_sm *sm, uint32_t index, uint32_t collectors, ws_local_time now)
{
    const ws_warp_scheduler *policy = (const ws_warp_scheduler *)sm->config->scheduler;
    ws_scheduler *scheduler = &sm->schedulers[index];
    /* The busiest pipes are ruled out beforehand, which saves most wasted picks. */
    uint64_t candidates =
        sm->ready & sm->enabled & scheduler->warps &
        ~(shut_out(sm, index * WS_PIPE_LSU + WS_PIPE_ALU, now) |
          shut_out(sm, index * WS_PIPE_LSU + WS_PIPE_FMA, now) | shut_out(sm, WS_LSU, now));

    for (; candidates; candidates &= sm->ready) {
        uint32_t slot = policy->pick(&scheduler->view, candidates);
        if (WS_UNLIKELY(slot >= WS_SM_MAX_WARPS || !(candidates & ws_bit(slot)))) {
            refuse_choice(sm, slot);
            return;
        }

        ws_warp *warp = &sm->warps[slot];
        if (WS_UNLIKELY(sm->pipe_open[warp->pipe] > now)) {
            await_pipe(sm, warp->pipe, now);
        } else if (WS_UNLIKELY(ws_stamp_time(warp->ready) > now)) {
            sm->ready &= ~ws_bit(slot);
            ws_sleep(sm, ws_bit(slot), ws_stamp_time(warp->ready), now + 1);
        } else {
            scheduler->view.last = slot;
            charge(sm, scheduler, warp, now);
            issue(sm, warp, ws_bit(slot), collectors, now);
            return;
        }
    }
}

WS_INLINE void run(ws_sm *sm, uint32_t schedulers, uint32_t collectors)
{
    uint64_t cycle = sm->wake;

    while (cycle < WS_MIN(sm->window_end, sm->cta_end)) {
        ws_local_time now = ws_local(sm, cycle);
        uint32_t slot = (uint32_t)now % WS_SM_WHEEL;

        sm->ready |= sm->wheel[slot];
        sm->wheel[slot] = 0;
        sm->busy_slots[slot / 64] &= ~ws_bit(slot % 64);
        /* The first turn goes to the scheduler after the last to get the load/store unit. */
        for (uint32_t turn = 0, at = sm->first_scheduler; turn < schedulers; turn++) {
            if (sm->ready & sm->schedulers[at].warps)
                schedule(sm, at, collectors, now);
            at = (at + 1) % schedulers;
        }
        if (sm->ready & shut_out(sm, WS_LSU, now + 1))
            await_pipe(sm, WS_LSU, now);
        sm->now = ++cycle;
        if (!(sm->ready & sm->enabled)) {
            ws_local_time wake = next_in_wheel(sm, now + 1);
            cycle = wake == INT32_MAX ? WS_NO_CYCLE : ws_absolute(sm, wake);
        }
    }
    sm->wake = cycle;
}

/* The presets' shapes get loops of their own, which the compiler unrolls. */
WS_MULTIVERSION void ws_sm_run(ws_sm *sm)
{
    uint32_t schedulers = sm->config->schedulers, collectors = sm->config->collectors;

    if (schedulers == 4 && collectors == 0)
        run(sm, 4, 0);
    else if (schedulers == 4 && collectors == 2)
        run(sm, 4, 2);
    else
        run(sm, schedulers, collectors);
}

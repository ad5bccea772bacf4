/* The load/store unit: shared memory, L1, and the replies from beyond. */
#include "gpu/sm/warp.h"

/* Odd, so that the warps' stacks do not all start in one set. */
#define LOCAL_STRIDE (WS_LOCAL_WARP_LINES + 67)

enum { REPLIES_AT_ONCE = 128 };

WS_INLINE bool is_followed_by_access(const ws_sm *sm, const ws_warp *warp)
{
    const ws_word *next = warp->next + (ws_op_has_lines(warp->op.kind) ? warp->op.count : 0);

    return next != warp->end && sm->config->ops[next->op.kind].pipe == WS_PIPE_LSU;
}

/* Returns when the warp's instruction reaches the unit. The next scheduler gets the first turn. */
WS_INLINE ws_local_time enter(ws_sm *sm, ws_warp *warp, ws_local_time now)
{
    uint32_t after = (uint32_t)(warp->scheduler - sm->schedulers) + 1;
    ws_local_time entered;

    if (sm->config->lsu_stall > 1 && is_followed_by_access(sm, warp))
        warp->floor = ws_stamp_of(now + (ws_local_time)sm->config->lsu_stall, WS_STALL_PIPE);
    sm->first_scheduler = after < sm->config->schedulers ? after : 0;
    return sm->config->collectors ? ws_collect(sm, warp, now, sm->config->collectors, 0, &entered)
                                  : now;
}

void ws_issue_shared(ws_sm *sm, ws_warp *warp, ws_local_time now)
{
    const ws_sm_config *config = sm->config;
    uint32_t passes = WS_MAX(warp->op.count, 1U);
    ws_local_time start = ws_book_pipe(sm, WS_LSU, enter(sm, warp, now), passes);

    warp->launch->account.counts.shared_conflicts += passes - 1;
    if (WS_UNLIKELY(warp->remote_share) && ws_remote_shared(sm, warp, start))
        return;
    ws_write_result(
        sm, warp,
        start + (ws_local_time)(config->shared_latency + (passes - 1) * config->conflict_latency),
        WS_STALL_MEMORY);
}

void ws_await_mshrs(ws_sm *sm)
{
    /* Until the window's end, unless a reply that will do is already known. */
    uint64_t open = sm->in_flight >= sm->credit_limit ? sm->window_end : 0;

    while (sm->in_flight >= sm->credit_limit && sm->credits.count) {
        ws_credit credit = WS_RING_FRONT(&sm->credits);
        WS_RING_POP(&sm->credits);
        sm->in_flight -= credit.sectors;
        if (sm->in_flight < sm->credit_limit)
            open = credit.cycle;
    }
    if (WS_UNLIKELY(sm->crowded) && sm->crowded->pending) {
        open = WS_MAX(open, sm->window_end);
    } else if (WS_UNLIKELY(sm->crowded)) {
        /* The stalled load is already at the far end of L1's pipeline. */
        ws_book_pipe(sm, WS_LSU, sm->crowded->filled_at - (ws_local_time)sm->config->l1.latency, 0);
        sm->crowded = NULL;
    }
    if (open <= sm->now)
        return;
    sm->starved_until = ws_local(sm, open);
    sm->pipe_open[WS_LSU] = WS_MAX(sm->pipe_open[WS_LSU], sm->starved_until);
}

WS_INLINE uint32_t mshr_charge(const ws_sm *sm, uint32_t sectors)
{
    return sm->config->l1.line_mshrs ? WS_LINE_SECTORS : ws_sector_count(sectors);
}

/* One instruction on its way through L1. */
typedef struct {
    ws_sm *sm;
    ws_warp *warp;
    ws_op op;
    uint32_t extra_dest;
    ws_local_time time;     /* at which the current line is looked up */
    ws_local_time hits_end; /* when the last hit's data is there */
    uint64_t port_free;
    uint32_t misses;
} passage;

WS_INLINE void send(passage *p, ws_request_kind kind, uint64_t number, uint32_t sectors,
                    ws_line line, ws_cache_line *fills)
{
    ws_request *request = ws_warp_request(p->sm, p->warp, kind, p->op.destination, p->extra_dest);

    request->line = number;
    request->owner = fills;
    request->sectors = (uint8_t)sectors;
    request->missing = line.full;
    request->passes = kind == WS_REQUEST_ATOMIC ? (uint8_t)(line.repeats + 1) : line.repeats;
    p->sm->in_flight += mshr_charge(p->sm, sectors);
    p->port_free = ws_memory_send(p->sm->memory, request, ws_absolute(p->sm, p->time));
}

WS_INLINE ws_cache_line *look_up(ws_cache *l1, uint64_t number, bool allocate)
{
    ws_cache_place place = ws_cache_locate(l1, number);
    ws_cache_line *cached = ws_cache_find(place, number);
    ws_cache_line evicted;

    return cached || !allocate || !l1->ways ? cached
                                            : ws_cache_allocate(l1, place, number, &evicted);
}

/* When a load that waited for a fill gets its sectors. */
static ws_local_time replay(ws_sm *sm, ws_local_time filled_at, uint32_t sectors)
{
    if (!sm->config->l1.replay)
        return filled_at;
    sm->replay_free = WS_MAX(sm->replay_free, filled_at) +
                      (ws_local_time)(ws_sector_count(sectors) * sm->config->l1.replay);
    return sm->replay_free;
}

/* Joins the misses that fetch `pending`, and those whose fills of `coming` are on their way. */
static void merge(passage *p, ws_cache_line *cached, uint32_t pending, uint32_t coming)
{
    if (coming) {
        ws_local_time arrives = replay(p->sm, cached->filled_at, coming);
        p->hits_end = WS_MAX(p->hits_end, arrives);
    }
    if (pending) {
        ws_request *waiter =
            ws_warp_request(p->sm, p->warp, WS_REQUEST_READ, p->op.destination, p->extra_dest);
        waiter->sectors = (uint8_t)pending;
        ws_cache_await(cached, waiter, pending);
    }
    if (p->sm->config->l1.merges && ++cached->merges >= p->sm->config->l1.merges)
        p->sm->crowded = cached;
}

WS_INLINE void load(passage *p, uint64_t number, ws_line line)
{
    ws_cache_line *cached = look_up(&p->sm->l1, number, true);
    uint32_t missing = line.sectors;

    if (WS_LIKELY(cached)) {
        uint32_t absent = missing & ~(uint32_t)cached->valid;
        uint32_t coming = cached->filled_at > p->time + (ws_local_time)p->sm->config->l1.latency
                              ? missing & cached->fresh
                              : 0;
        if ((absent & cached->pending) | coming)
            merge(p, cached, absent & cached->pending, coming);
        missing = absent & ~(uint32_t)cached->pending;
        cached->pending |= (uint8_t)missing;
        cached->merges = missing ? 0 : cached->merges;
    }
    p->misses += ws_sector_count(missing);
    if (missing)
        send(p, WS_REQUEST_READ, number, missing, line, cached);
}

WS_INLINE void store(passage *p, uint64_t number, ws_line line)
{
    ws_l1_write_policy policy = p->sm->config->l1.write_policy;
    ws_cache_line *cached = look_up(&p->sm->l1, number, policy == WS_L1_ALLOCATE);

    p->misses += ws_sector_count(line.sectors & ~(uint32_t)(cached ? cached->valid : 0));
    if (cached)
        cached->valid = (uint8_t)(policy == WS_L1_EVICT ? cached->valid & ~line.sectors
                                                        : cached->valid | line.full);
    send(p, WS_REQUEST_WRITE, number, line.sectors, line, NULL);
}

WS_INLINE uint64_t line_number(const ws_sm *sm, const ws_warp *warp, uint64_t number)
{
    if (WS_UNLIKELY(number - WS_LOCAL_FIRST_LINE < WS_LOCAL_WARP_LINES))
        number += (sm->id * WS_SM_MAX_WARPS + ws_warp_slot(sm, warp)) * LOCAL_STRIDE;
    return number % ws_bit(WS_JOB_LINE_BITS) | ws_job_first_line(warp->job);
}

/* Overlaps the host's cache misses for a scattered access. */
WS_INLINE void expect_lines(const ws_sm *sm, const ws_warp *warp, const ws_word *lines,
                            uint32_t count)
{
    ws_cache_place places[WS_OP_MAX_LINES];

    for (uint32_t i = 0; i < count; i++) {
        places[i] = ws_cache_locate(&sm->l1, line_number(sm, warp, lines[i].line.number));
        __builtin_prefetch(places[i].set);
    }
    for (uint32_t i = 0; i < count; i++)
        ws_cache_expect(&sm->l1, places[i]);
}

WS_MULTIVERSION void ws_issue_global(ws_sm *sm, ws_warp *warp, ws_local_time now)
{
    const ws_l1_config *l1 = &sm->config->l1;
    ws_op op = warp->op;
    ws_local_time arrival = enter(sm, warp, now);
    ws_local_time start = WS_MAX(arrival, sm->pipe_free[WS_LSU]);
    passage p = {sm, warp, op, ws_extra_dest(sm, warp), .time = start};
    const ws_word *lines = warp->next;
    uint32_t busy_banks = 0, lookups = 0, accesses = 0;

    warp->next += op.count;
    if (!ws_requests_reserve(&sm->memory->pool))
        return;
    if (op.count > 2)
        expect_lines(sm, warp, lines, op.count);
    for (const ws_word *word = lines; word < warp->next; word++) {
        ws_line line = word->line;
        uint64_t number = line_number(sm, warp, line.number);
        bool next_cycle = (busy_banks & line.sectors) | (lookups == l1->lines_per_cycle);

        p.time += next_cycle;
        busy_banks = l1->sector_banks ? (next_cycle ? 0 : busy_banks) | line.sectors : 0;
        lookups = next_cycle ? 1 : lookups + 1;
        accesses += ws_sector_count(line.sectors);
        if (op.kind == WS_OP_LOAD || op.kind == WS_OP_LOAD_ASYNC)
            load(&p, number, line);
        else if (op.kind == WS_OP_STORE)
            store(&p, number, line);
        else
            send(&p, op.kind == WS_OP_ATOMIC ? WS_REQUEST_ATOMIC : WS_REQUEST_READ, number,
                 line.sectors, line, NULL);
    }

    if (!l1->sector_banks && accesses > 0) {
        uint32_t passes = (accesses + WS_LINE_SECTORS - 1) / WS_LINE_SECTORS;
        if (op.destination != WS_NO_REGISTER)
            passes = WS_MIN(passes, op.extra_dest + 1U);
        p.time = WS_MAX(p.time, start + (ws_local_time)passes - 1);
    }

    ws_kernel_counts *counts = &warp->launch->account.counts;
    counts->l1_accesses += op.kind == WS_OP_LOAD_L2 || op.kind == WS_OP_ATOMIC ? 0 : accesses;
    counts->l1_misses += p.misses;
    ws_write_result(sm, warp,
                    op.count ? WS_MAX(p.hits_end, p.time + (ws_local_time)l1->latency)
                             : start + (ws_local_time)sm->config->ops[WS_OP_INT].latency,
                    WS_STALL_MEMORY);
    if (p.port_free > ws_absolute(sm, p.time) + l1->miss_queue)
        p.time = ws_local(sm, p.port_free - l1->miss_queue);
    ws_book_pipe(sm, WS_LSU, start, (uint32_t)(p.time - start) + 1);
    ws_await_mshrs(sm);
}

/* Gives a request's registers their time, and says which warp that concerns. */
WS_INLINE uint64_t complete(ws_sm *sm, ws_request *request, ws_local_time time, ws_stall reason)
{
    ws_warp *warp = &sm->warps[request->warp];
    ws_account *account = request->account;
    ws_stamp *stamps = &warp->scoreboard[request->destination];

    account->in_flight--;
    account->last_reply = WS_MAX(account->last_reply, ws_absolute(sm, time));
    if (request->destination == WS_NO_REGISTER) {
        warp->stores--;
        warp->stores_done = WS_MAX(warp->stores_done, time);
    } else {
        warp->loads--;
        warp->done = WS_MAX(warp->done, time);
        for (uint32_t i = 0; i <= request->extra_dest; i++) {
            ws_stamp left = stamps[i] - (1U << WS_REASON_BITS);
            stamps[i] = left == WS_PENDING ? ws_stamp_of(time, reason) : left;
        }
    }
    uint64_t bit = ws_bit(request->warp);
    ws_request_give(&sm->memory->pool, request);
    return bit;
}

WS_INLINE uint64_t take_reply(ws_sm *sm, ws_request *reply)
{
    const ws_sm_config *config = sm->config;
    ws_local_time time = ws_local(sm, reply->cycle);
    ws_cache_line *cached = reply->owner;
    uint64_t warps = 0;

    if (WS_UNLIKELY(reply->kind >= WS_REQUEST_REMOTE_REGISTER))
        return complete(sm, reply,
                        time + (ws_local_time)(reply->kind == WS_REQUEST_REMOTE_SHARED
                                                   ? config->shared_latency
                                                   : 0),
                        WS_STALL_REMOTE);
    time += (ws_local_time)(cached || reply->kind == WS_REQUEST_WRITE ? config->l1.latency
                                                                      : config->l1.bypass_latency);
    if (!WS_RING_PUSH(sm->memory->pool.arena, &sm->credits,
                      (ws_credit){reply->cycle, mshr_charge(sm, reply->sectors)}))
        (void)ws_fail_memory(sm->err);
    if (reply->destination != WS_NO_REGISTER) {
        ws_kernel_counts *counts = &reply->account->counts;
        counts->replies++;
        counts->reply_cycles += (uint32_t)reply->cycle - reply->sent + config->l1.latency;
        counts->queue_cycles += reply->queued;
    }
    if (cached) {
        bool earlier_arrived = cached->filled_at <= ws_local(sm, sm->now);
        cached->fresh = (uint8_t)((earlier_arrived ? 0 : cached->fresh) | reply->sectors);
        cached->filled_at = time;
        /* The load that missed has its turn first, while its sectors arrive. */
        time =
            replay(sm, time - (ws_local_time)(ws_sector_count(reply->sectors) * config->l1.replay),
                   reply->sectors);
        for (ws_request *merged = ws_cache_fill(cached, reply->sectors), *next; merged;
             merged = next) {
            next = merged->next;
            warps |= complete(sm, merged, replay(sm, time, merged->sectors), WS_STALL_MEMORY);
        }
    }
    return warps | complete(sm, reply, time, WS_STALL_MEMORY);
}

/* Has the host fetch some replies, their lines and those lines' waiters, a link of each at a time
 * so that its misses overlap. */
static void expect_replies(ws_request *const *replies, uint32_t count)
{
    const ws_request *waiters[REPLIES_AT_ONCE];
    uint32_t chains = 0;

    for (uint32_t i = 0; i < count; i++)
        __builtin_prefetch(replies[i]->owner);
    for (uint32_t i = 0; i < count; i++) {
        const ws_cache_line *cached =
            replies[i]->kind == WS_REQUEST_READ ? replies[i]->owner : NULL;
        if (cached && cached->waiters)
            __builtin_prefetch(waiters[chains++] = cached->waiters);
    }
    while (chains > 0) {
        uint32_t left = 0;
        for (uint32_t i = 0; i < chains; i++)
            if (waiters[i]->next)
                __builtin_prefetch(waiters[left++] = waiters[i]->next);
        chains = left;
    }
}

void ws_take_replies(ws_sm *sm)
{
    ws_local_time now = ws_local(sm, sm->now);
    ws_request *const *replies = sm->port->inbox.items;
    uint32_t count = sm->port->inbox.count;
    uint64_t answered = 0;

    for (uint32_t i = 0; i < count; i++) {
        if (i % REPLIES_AT_ONCE == 0)
            expect_replies(replies + i, WS_MIN(count - i, REPLIES_AT_ONCE));
        answered |= take_reply(sm, replies[i]);
    }
    sm->port->inbox.count = 0;
    for (answered &= sm->resident; answered;) {
        uint32_t slot = ws_take_lowest(&answered);
        ws_warp *warp = &sm->warps[slot];
        if (sm->blocked & ws_bit(slot)) {
            sm->blocked &= ~ws_bit(slot);
            sm->off_chip &= ~ws_bit(slot);
            ws_await_operands(sm, warp, ws_bit(slot), now);
        } else if (warp->held) {
            ws_warp_settle(sm, warp, now);
        }
    }
}

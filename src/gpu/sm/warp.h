/* How a warp moves from one instruction to the next: shared by the parts of an SM. */
#ifndef WS_GPU_SM_WARP_H
#define WS_GPU_SM_WARP_H

#include "gpu/sm/sm.h"

static inline ws_local_time ws_local(const ws_sm *sm, uint64_t cycle)
{
    return (ws_local_time)(cycle - sm->epoch);
}

static inline uint64_t ws_absolute(const ws_sm *sm, ws_local_time time)
{
    return sm->epoch + (uint64_t)time;
}

static inline ws_stamp ws_stamp_of(ws_local_time time, ws_stall reason)
{
    return (ws_stamp)time << WS_REASON_BITS | reason;
}

static inline ws_local_time ws_stamp_time(ws_stamp stamp)
{
    return (ws_local_time)(stamp >> WS_REASON_BITS);
}

static inline ws_stall ws_stamp_reason(ws_stamp stamp)
{
    return (ws_stall)(stamp & ((1U << WS_REASON_BITS) - 1));
}

/* Has warps looked at again at `time`, or at `earliest` if that is later. One that must wait longer
 * than the wheel reaches comes up early, and goes back to sleep. */
WS_INLINE void ws_sleep(ws_sm *sm, uint64_t warps, ws_local_time time, ws_local_time earliest)
{
    enum { REACH = WS_SM_WHEEL - 2 };
    uint32_t slot = (uint32_t)WS_MIN(WS_MAX(time, earliest), earliest + REACH) % WS_SM_WHEEL;

    sm->wheel[slot] |= warps;
    sm->busy_slots[slot / 64] |= ws_bit(slot % 64);
}

/* Books a pipe for `cycles`, and returns when that starts. */
WS_INLINE ws_local_time ws_book_pipe(ws_sm *sm, uint32_t pipe, ws_local_time now, uint32_t cycles)
{
    ws_local_time start = WS_MAX(now, sm->pipe_free[pipe]);
    uint32_t queue = pipe == WS_LSU ? sm->config->lsu_queue : sm->config->pipe_queue;

    sm->pipe_free[pipe] = start + (ws_local_time)cycles;
    sm->pipe_open[pipe] = sm->pipe_free[pipe] - (ws_local_time)queue;
    return start;
}

/* Takes an instruction through its scheduler's operand collectors, which it leaves once its
 * operands are read and its pipe has room. Returns when it left. */
WS_INLINE ws_local_time ws_collect(ws_sm *sm, const ws_warp *warp, ws_local_time now,
                                   uint32_t collectors, uint32_t conflicts, ws_local_time *entered)
{
    ws_local_time *free = warp->scheduler->collectors;

    *entered = WS_MAX(now, free[0]);

    ws_local_time left = WS_MAX(*entered + (ws_local_time)conflicts,
                                sm->pipe_free[warp->pipe] - (ws_local_time)sm->config->pipe_queue);
    ws_local_time release = WS_MAX(left + 1, *entered + 2); /* a cycle to fill, one to empty */
    for (uint32_t i = 1; i < collectors; i++, free++) {
        free[0] = WS_MIN(free[1], release);
        release = WS_MAX(free[1], release);
    }
    free[0] = release;
    return left;
}

/* The registers after the destination that the scoreboard tracks. */
WS_INLINE uint32_t ws_extra_dest(const ws_sm *sm, const ws_warp *warp)
{
    return sm->config->wide_registers && warp->op.destination + warp->op.extra_dest < WS_NO_REGISTER
               ? warp->op.extra_dest
               : 0;
}

/* Notes a result whose time is known. Registers that await replies go on doing so. */
WS_INLINE void ws_write_result(const ws_sm *sm, ws_warp *warp, ws_local_time time, ws_stall reason)
{
    ws_stamp stamp = ws_stamp_of(time, reason);
    ws_stamp *first = &warp->scoreboard[warp->op.destination];

    first[0] = WS_MAX(first[0], stamp);
    if (WS_UNLIKELY(warp->op.extra_dest))
        for (uint32_t i = ws_extra_dest(sm, warp); i > 0; i--)
            first[i] = WS_MAX(first[i], stamp);
    warp->scoreboard[WS_NO_REGISTER] = 0;
    warp->done = WS_MAX(warp->done, time);
}

WS_INLINE ws_stamp ws_sources_ready(const ws_warp *warp)
{
    const ws_stamp *board = warp->scoreboard;
    const uint8_t *sources = warp->op.sources;

    return WS_MAX(WS_MAX(WS_MAX(board[sources[0]], board[sources[1]]),
                         WS_MAX(board[sources[2]], board[sources[3]])),
                  warp->floor);
}

/* Finds when the warp's next instruction has its operands, and sleeps until then. */
WS_INLINE void ws_await_operands(ws_sm *sm, ws_warp *warp, uint64_t bit, ws_local_time earliest)
{
    ws_stamp sources = ws_sources_ready(warp);
    ws_stamp ready = WS_MAX(sources, warp->scoreboard[warp->op.destination]);

    if (ready & WS_PENDING) {
        /* Asynchronous copies join their group without waiting for it. */
        if (warp->op.kind != WS_OP_LOAD_ASYNC || sources & WS_PENDING) {
            sm->blocked |= bit;
            sm->off_chip |= bit;
            return;
        }
        ready = sources;
    }
    warp->ready = ready;
    ws_sleep(sm, bit, ws_stamp_time(ready), earliest);
}

/* Takes the warp's next run from its source. Returns false if it has ended instead. */
bool ws_warp_refill(ws_sm *sm, ws_warp *warp, ws_local_time earliest);

/* Fetches the borrowed registers that the next instructions need. */
void ws_remote_operands(ws_sm *sm, ws_warp *warp, ws_local_time now);

/* Moves on to the warp's next instruction, which cannot issue before `earliest`. */
WS_INLINE void ws_warp_advance(ws_sm *sm, ws_warp *warp, uint64_t bit, ws_local_time earliest)
{
    if (WS_UNLIKELY(warp->next == warp->end) && !ws_warp_refill(sm, warp, earliest))
        return;

    warp->op = warp->next++->op;
    __builtin_prefetch(warp->next + 8);
    warp->pipe = warp->scheduler->pipes[warp->op.kind];
    sm->wants[warp->pipe] |= bit;
    if (WS_UNLIKELY(warp->borrows_registers))
        ws_remote_operands(sm, warp, earliest);
    ws_await_operands(sm, warp, bit, earliest);
}

static inline uint32_t ws_warp_slot(const ws_sm *sm, const ws_warp *warp)
{
    return (uint32_t)(warp - sm->warps);
}

/* Makes a request on the warp's behalf. Unless `destination` is WS_NO_REGISTER, that register and
 * `extra_dest` more await the reply. */
WS_INLINE ws_request *ws_warp_request(ws_sm *sm, ws_warp *warp, ws_request_kind kind,
                                      uint32_t destination, uint32_t extra_dest)
{
    ws_request *request = ws_request_take(&sm->memory->pool);

    *request = (ws_request){.account = &warp->launch->account,
                            .port = (uint16_t)sm->id,
                            .kind = (uint8_t)kind,
                            .warp = (uint8_t)ws_warp_slot(sm, warp),
                            .destination = (uint8_t)destination,
                            .extra_dest = (uint8_t)extra_dest};
    request->account->in_flight++;
    if (destination == WS_NO_REGISTER) {
        warp->stores++;
        return request;
    }
    warp->loads++;
    for (ws_stamp *stamp = &warp->scoreboard[destination];
         stamp <= &warp->scoreboard[destination + extra_dest]; stamp++)
        *stamp = WS_MAX(*stamp, WS_PENDING) + (1U << WS_REASON_BITS);
    return request;
}

/* These issue one instruction of their kind. The first two leave the warp to be advanced. */
void ws_issue_shared(ws_sm *sm, ws_warp *warp, ws_local_time now);
void ws_issue_global(ws_sm *sm, ws_warp *warp, ws_local_time now);
void ws_issue_sync(ws_sm *sm, ws_warp *warp, ws_local_time now);

/* Takes the inbox, and wakes the warps that were waiting for it. */
void ws_take_replies(ws_sm *sm);

/* Closes the load/store unit for as long as the SM is out of MSHRs, or of merges. */
void ws_await_mshrs(ws_sm *sm);

/* Holds a warp until its loads, and perhaps its stores, have been answered. Then it goes on or, if
 * it has no instructions left, frees its slot. */
void ws_warp_hold(ws_sm *sm, ws_warp *warp, bool for_stores, ws_local_time earliest);

/* A reply has come for a warp that is held. */
void ws_warp_settle(ws_sm *sm, ws_warp *warp, ws_local_time earliest);

/* Sends a shared-memory access to the lender if it is that access's turn; false if it is local. */
bool ws_remote_shared(ws_sm *sm, ws_warp *warp, ws_local_time start);

/* Sets a warp up for its CTA's loan, or for having none. */
void ws_remote_attach(ws_sm *sm, ws_warp *warp, const ws_cta *cta);

/* Moves `now` up to a cycle before which nothing is left to do. */
void ws_sm_catch_up(ws_sm *sm, uint64_t cycle);

/* Sets `wake` from the wheel. */
void ws_sm_find_wake(ws_sm *sm);

/* The job has issued its quota on this SM. */
void ws_sm_quota_spent(ws_sm *sm, uint32_t job, ws_local_time earliest);

#endif

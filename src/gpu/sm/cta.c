/* A CTA's life on an SM: its start, its barriers and fences, and its end. */
#include "gpu/sm/warp.h"

static ws_cta *cta_of(ws_sm *sm, const ws_warp *warp)
{
    return &sm->ctas[warp->cta];
}

static void open_if_complete(ws_sm *sm, ws_cta *cta, uint32_t id, ws_local_time earliest)
{
    uint32_t issuing = ws_popcount(cta->issuing);
    uint32_t expected = cta->barriers[id].expected;
    uint64_t waiting = cta->barriers[id].waiting;

    if (cta->barriers[id].arrived < (expected == WS_NO_REGISTER ? issuing : expected))
        return;
    cta->barriers[id].waiting = 0;
    cta->barriers[id].arrived = 0;
    cta->open_barriers &= ~(1U << id);

    ws_local_time release =
        WS_MAX(earliest - 1, sm->barrier_free) + (ws_local_time)sm->config->barrier_latency;
    while (waiting) {
        uint32_t slot = ws_take_lowest(&waiting);
        ws_warp *warp = &sm->warps[slot];
        warp->floor = WS_MAX(warp->floor, ws_stamp_of(release, WS_STALL_BARRIER));
        ws_warp_advance(sm, warp, ws_bit(slot), earliest);
    }
}

void ws_issue_sync(ws_sm *sm, ws_warp *warp, ws_local_time now)
{
    ws_op op = warp->op;
    ws_cta *cta = cta_of(sm, warp);
    uint64_t bit = ws_bit(ws_warp_slot(sm, warp));
    uint32_t id = op.count % WS_BARRIERS;
    ws_op_timing timing = sm->config->ops[op.kind];

    ws_write_result(sm, warp,
                    ws_book_pipe(sm, warp->pipe, now, timing.interval) +
                        (ws_local_time)timing.latency,
                    WS_STALL_DEPENDENCY);
    if (op.kind == WS_OP_FENCE) {
        if (sm->config->fence == WS_FENCE_INVALIDATE)
            ws_cache_flush(&sm->l1);
        ws_warp_hold(sm, warp, sm->config->fence == WS_FENCE_DRAIN, now + 1);
        return;
    }
    sm->barrier_free = WS_MAX(sm->barrier_free, now) + (ws_local_time)sm->config->barrier_interval;
    cta->open_barriers |= 1U << id;
    cta->barriers[id].arrived++;
    cta->barriers[id].expected = op.sources[WS_OP_SOURCES - 1];
    if (op.kind == WS_OP_BARRIER)
        cta->barriers[id].waiting |= bit;
    open_if_complete(sm, cta, id, now + 1);
    if (op.kind == WS_OP_BARRIER_ARRIVE)
        ws_warp_advance(sm, warp, bit, now + 1);
}

void ws_warp_settle(ws_sm *sm, ws_warp *warp, ws_local_time earliest)
{
    ws_cta *cta = cta_of(sm, warp);
    uint64_t bit = ws_bit(ws_warp_slot(sm, warp));
    bool has_ended = cta->draining & bit;
    bool needs_stores = warp->held_for_stores;

    if (warp->loads || (needs_stores && warp->stores))
        return;

    ws_local_time done = WS_MAX(WS_MAX(warp->done, earliest), needs_stores ? warp->stores_done : 0);
    warp->held = false;
    if (!has_ended) {
        warp->floor = WS_MAX(warp->floor, ws_stamp_of(done, WS_STALL_MEMORY));
        ws_warp_advance(sm, warp, bit, earliest);
        return;
    }
    cta->draining &= ~bit;
    cta->ends = WS_MAX(cta->ends, ws_absolute(sm, done));
    warp->launch->account.counts.warp_cycles +=
        WS_MAX(ws_absolute(sm, done), cta->started) - cta->started;
    if (!cta->issuing && !cta->draining) {
        sm->ended_ctas |= ws_bit(warp->cta);
        sm->cta_end = WS_MIN(sm->cta_end, cta->ends);
    }
}

void ws_warp_hold(ws_sm *sm, ws_warp *warp, bool for_stores, ws_local_time earliest)
{
    warp->held = true;
    warp->held_for_stores = for_stores;
    ws_warp_settle(sm, warp, earliest);
}

static void end_warp(ws_sm *sm, ws_warp *warp, ws_local_time earliest)
{
    ws_cta *cta = cta_of(sm, warp);
    uint64_t bit = ws_bit(ws_warp_slot(sm, warp));

    cta->issuing &= ~bit;
    cta->draining |= bit;
    sm->off_chip |= bit;
    ws_warp_hold(sm, warp, sm->config->exit_waits_for_stores, earliest);
    /* A barrier does not wait for warps that have ended. */
    for (uint64_t open = cta->open_barriers; open;)
        open_if_complete(sm, cta, ws_take_lowest(&open), earliest);
}

bool ws_warp_refill(ws_sm *sm, ws_warp *warp, ws_local_time earliest)
{
    ws_launch *source = warp->launch->source;

    while (!warp->last_run) {
        ws_op_run run;
        if (sm->err->status != WS_OK ||
            source->kernel->source->fetch(source, cta_of(sm, warp)->slot, warp->index, &run,
                                          sm->err) != WS_OK)
            return false;
        warp->next = run.next;
        warp->end = run.end;
        warp->last_run = run.last;
        warp->scouted = 0;
        if (run.next != run.end)
            return true;
    }
    end_warp(sm, warp, earliest);
    return false;
}

static void place_warp(ws_sm *sm, ws_cta *cta, uint32_t index, ws_local_time start)
{
    uint32_t slot = ws_lowest(~sm->resident);
    ws_warp *warp = &sm->warps[slot];

    /* The scoreboard needs no clearing: the slot's last warp left only past times in it. */
    warp->next = warp->end = NULL;
    warp->launch = cta->launch;
    warp->floor = ws_stamp_of(start, WS_STALL_NO_WARP);
    warp->done = start;
    warp->last_sources = UINT32_MAX;
    warp->scheduler = &sm->schedulers[slot % sm->config->schedulers];
    warp->job = (uint8_t)cta->launch->job;
    warp->cta = (uint8_t)(cta - sm->ctas);
    warp->index = (uint8_t)index;
    warp->last_run = false;
    ws_remote_attach(sm, warp, cta);
    sm->older[slot] = sm->resident;
    sm->resident |= ws_bit(slot);
    cta->warps |= ws_bit(slot);
}

void ws_sm_start_cta(ws_sm *sm, ws_sm_launch *launch, uint32_t slot, ws_loan loan, uint64_t now,
                     uint64_t start)
{
    uint32_t index = ws_lowest(~sm->busy_ctas);
    ws_cta *cta = &sm->ctas[index];

    ws_sm_catch_up(sm, now);
    start = WS_MAX(start, sm->now);
    if (!sm->busy_ctas && sm->l1_launch != launch->serial) {
        ws_cache_flush(&sm->l1); /* L1 is not coherent, so each kernel starts it empty */
        sm->l1_launch = launch->serial;
    }
    sm->busy_ctas |= ws_bit(index);
    *cta = (ws_cta){.launch = launch, .slot = slot, .loan = loan, .started = start, .ends = start};
    for (uint32_t i = 0; i < launch->need.warps; i++)
        place_warp(sm, cta, i, ws_local(sm, start + (uint64_t)i * sm->config->warp_interval));
    cta->issuing = cta->warps;
    sm->off_chip &= ~cta->warps;
    sm->job_warps[launch->job] |= cta->warps;
    sm->enabled =
        sm->quota_left[launch->job] > 0 ? sm->enabled | cta->warps : sm->enabled & ~cta->warps;
    for (uint64_t warps = cta->warps; warps;) {
        uint32_t at = ws_take_lowest(&warps);
        ws_warp_advance(sm, &sm->warps[at], ws_bit(at), ws_local(sm, sm->now));
    }
    ws_sm_find_wake(sm);
}

const ws_cta *ws_sm_retire_cta(ws_sm *sm)
{
    uint64_t ended = sm->ended_ctas;
    uint32_t index;

    do
        index = ws_take_lowest(&ended);
    while (sm->ctas[index].ends != sm->cta_end);

    const ws_cta *cta = &sm->ctas[index];
    sm->busy_ctas &= ~ws_bit(index);
    sm->ended_ctas &= ~ws_bit(index);
    sm->resident &= ~cta->warps;
    sm->job_warps[cta->launch->job] &= ~cta->warps;
    for (uint32_t slot = 0; slot < WS_SM_MAX_WARPS; slot++)
        sm->older[slot] &= ~cta->warps;
    sm->cta_end = WS_NO_CYCLE;
    for (ended = sm->ended_ctas; ended;) {
        uint64_t ends = sm->ctas[ws_take_lowest(&ended)].ends;
        sm->cta_end = WS_MIN(sm->cta_end, ends);
    }
    return cta;
}

void ws_sm_bring_home(ws_sm *sm, ws_cta *cta, uint64_t now, uint64_t resume)
{
    ws_sm_catch_up(sm, now);
    cta->loan = (ws_loan){0};
    for (uint64_t warps = cta->issuing; warps;) {
        ws_warp *warp = &sm->warps[ws_take_lowest(&warps)];
        warp->floor = WS_MAX(warp->floor, ws_stamp_of(ws_local(sm, resume), WS_STALL_REMOTE));
        warp->ready = WS_MAX(warp->ready, warp->floor);
        ws_remote_attach(sm, warp, cta);
    }
}

/* The memory system's set-up and its timing wheel. */
#include "gpu/memory/memory.h"

#include <math.h>

/* With fewer events than BUSY_EVENTS, what they touch stays in the host's cache. */
enum { LISTS_AT_ONCE = 16, BUSY_EVENTS = 512 };

static uint32_t sector_ticks(double bytes_per_cycle)
{
    return (uint32_t)lround(WS_TICKS * WS_SECTOR_BYTES / bytes_per_cycle);
}

static void tabulate_sectors(ws_memory *memory, const ws_l2_config *l2)
{
    for (uint32_t mask = 0; mask < WS_LENGTH(memory->slice_ticks); mask++) {
        memory->slice_ticks[mask] = (uint32_t)ws_round_up(ws_sector_count(mask), l2->port_sectors) *
                                    sector_ticks(l2->bytes_per_cycle);
        for (uint32_t group = (1U << l2->fetch_sectors) - 1; group < WS_LENGTH(memory->slice_ticks);
             group <<= l2->fetch_sectors)
            memory->fetched_with[mask] |= (uint8_t)(mask & group ? group : 0);
    }
}

bool ws_memory_init(ws_memory *memory, const ws_memory_config *config, uint32_t sms, uint32_t jobs,
                    ws_arena *arena, ws_error *err)
{
    const ws_l2_config *l2 = &config->l2;
    uint32_t sets = (uint32_t)(l2->size / WS_LINE_BYTES / l2->slices / l2->ways);
    uint32_t groups = config->crossbar.groups;
    uint64_t *group_free = WS_NEW(arena, uint64_t, groups);

    memory->config = config;
    memory->pool = (ws_request_pool){.arena = arena, .err = err};
    memory->ports = WS_NEW(arena, ws_port, sms + 1);
    memory->dma_port = sms;
    memory->slices = WS_NEW(arena, ws_slice, l2->slices);
    memory->dram = ws_dram_create(config, arena);
    memory->slice_count = ws_divisor_of(l2->slices);
    memory->partition_slices = ws_divisor_of(l2->slices / l2->partitions);
    memory->interleave_bits = ws_highest(l2->interleave / WS_LINE_BYTES);
    memory->request_ticks = sector_ticks(config->crossbar.request_bytes_per_cycle);
    memory->reply_ticks = sector_ticks(config->crossbar.reply_bytes_per_cycle);
    memory->group_ticks = sector_ticks(config->crossbar.group_bytes_per_cycle);
    tabulate_sectors(memory, l2);
    memory->atomic_ticks = (uint32_t)lround(l2->atomic_cycles * WS_TICKS);
    if (!memory->ports || !memory->slices || !memory->dram || !group_free)
        return false;
    for (uint32_t sm = 0; sm < sms; sm++) {
        memory->ports[sm].partition = sm % l2->partitions;
        memory->ports[sm].group_free = groups ? &group_free[sm % groups] : NULL;
    }
    for (uint32_t slice = 0; slice < l2->slices; slice++)
        if (!ws_cache_init(&memory->slices[slice].cache, arena, sets, l2->ways) ||
            !(memory->slices[slice].dirty_ways = WS_NEW(arena, uint32_t, sets)))
            return false;
    return ws_monitors_init(memory, jobs);
}

static void handle(ws_memory *memory, ws_request *request)
{
    uint32_t target = request->target;

    switch ((ws_request_step)request->step) {
    case WS_STEP_LEAVE_GROUP:
        ws_leave_group(memory, request);
        break;
    case WS_STEP_CROSS_OUT:
        ws_crossbar_out(memory, request);
        break;
    case WS_STEP_CROSS_BACK:
        ws_crossbar_back(memory, request);
        break;
    case WS_STEP_REACH_SLICE:
        ws_l2_arrive(memory, request);
        break;
    case WS_STEP_REACH_LENDER:
        ws_reach_lender(memory, request);
        break;
    case WS_STEP_FILL:
        ws_l2_fill(memory, request);
        break;
    case WS_STEP_WAKE_SLICE:
        ws_request_give(&memory->pool, request);
        ws_l2_wake(memory, target);
        break;
    case WS_STEP_BATCH_DUE:
        ws_request_give(&memory->pool, request);
        ws_dram_batch_due(memory, target);
        break;
    case WS_STEP_WAKE_CHANNEL:
        ws_request_give(&memory->pool, request);
        ws_dram_wake(memory, target);
        break;
    }
}

/* A slice with a long queue looks ahead for itself. */
static bool is_served_soon(const ws_memory *memory, const ws_request *request)
{
    return request->step <= WS_STEP_LEAVE_GROUP && memory->slices[request->target].waiting < 8;
}

/* Walks several lists of events at once, so that the host's misses on their links overlap. */
static void fetch_lists(const ws_memory *memory, uint64_t first)
{
    const ws_request *at[LISTS_AT_ONCE];

    for (uint32_t i = 0; i < LISTS_AT_ONCE; i++)
        at[i] = memory->wheel[(first + i) % WS_MEMORY_WHEEL];
    for (uint32_t lists = LISTS_AT_ONCE; lists > 0;) {
        uint32_t left = 0;
        for (uint32_t i = 0; i < lists; i++)
            if (at[i])
                __builtin_prefetch(at[left++] = at[i]->next);
        lists = left;
    }
}

/* Has the host fetch what the events of the next two cycles will need, a step in each. */
static void look_ahead(const ws_memory *memory, uint64_t cycle)
{
    if (cycle % LISTS_AT_ONCE == 0)
        fetch_lists(memory, cycle + 2);
    for (const ws_request *r = memory->wheel[(cycle + 2) % WS_MEMORY_WHEEL]; r; r = r->next)
        if (r->step == WS_STEP_FILL)
            __builtin_prefetch(r->owner);
        else if (is_served_soon(memory, r))
            __builtin_prefetch(ws_memory_place(memory, r).set);
    for (const ws_request *r = memory->wheel[(cycle + 1) % WS_MEMORY_WHEEL]; r; r = r->next)
        if (r->step == WS_STEP_FILL && r->owner)
            __builtin_prefetch(((const ws_cache_line *)r->owner)->waiters);
        else if (is_served_soon(memory, r))
            ws_cache_expect(&memory->slices[r->target].cache, ws_memory_place(memory, r));
}

void ws_memory_run(ws_memory *memory, uint64_t start, uint64_t end)
{
    for (uint64_t cycle = start; cycle < end && memory->events; cycle++) {
        ws_request **slot = &memory->wheel[cycle % WS_MEMORY_WHEEL];
        ws_request *due = *slot;

        *slot = NULL;
        memory->now = cycle;
        if (memory->events >= BUSY_EVENTS)
            look_ahead(memory, cycle);
        while (due && ws_requests_reserve(&memory->pool)) {
            ws_request *request = due;
            due = request->next;
            __builtin_prefetch(due);
            memory->events--;
            if (WS_LIKELY(request->cycle == cycle))
                handle(memory, request);
            else /* due on a later turn of the wheel */
                ws_memory_post(memory, request, request->step, request->cycle);
        }
    }
}

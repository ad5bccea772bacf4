/* The memory system's timing wheel, and the ports that join it to the SMs. */
#include "gpu/memory/memory.h"

#include <math.h>

static uint32_t sector_ticks(double bytes_per_cycle)
{
    return (uint32_t)lround(WS_TICKS * WS_SECTOR_BYTES / bytes_per_cycle);
}

bool ws_memory_init(ws_memory *memory, const ws_memory_config *config, uint32_t sms,
                    ws_arena *arena, ws_error *err)
{
    const ws_l2_config *l2 = &config->l2;
    uint32_t sets = (uint32_t)(l2->size / WS_LINE_BYTES / l2->slices / l2->ways);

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
    memory->slice_ticks = sector_ticks(l2->bytes_per_cycle);
    memory->atomic_ticks = (uint32_t)lround(l2->atomic_cycles * WS_TICKS);
    if (!memory->ports || !memory->slices || !memory->dram)
        return false;
    for (uint32_t sm = 0; sm < sms; sm++)
        memory->ports[sm].partition = sm % l2->partitions;
    for (uint32_t slice = 0; slice < l2->slices; slice++)
        if (!ws_cache_init(&memory->slices[slice].cache, arena, sets, l2->ways))
            return false;
    return true;
}

/* Books a port for `ticks`, not before `cycle`, and returns the tick at which that starts. */
static uint64_t book(uint64_t *free, uint64_t cycle, uint64_t ticks)
{
    uint64_t start = WS_MAX(*free, cycle << WS_TICK_BITS);

    *free = start + ticks;
    return start;
}

static bool is_far(const ws_memory *memory, const ws_request *request)
{
    return ws_memory_partition(memory, request->target) != memory->ports[request->port].partition;
}

uint64_t ws_memory_send(ws_memory *memory, ws_request *request, uint64_t cycle)
{
    ws_port *port = &memory->ports[request->port];
    bool is_read = request->kind == WS_REQUEST_READ;
    uint64_t ticks = memory->request_ticks * (is_read ? 1 : ws_sector_count(request->sectors));
    uint64_t index, detour = 0;

    request->sent = (uint32_t)cycle;
    request->queued = 0;
    request->target = (uint16_t)ws_memory_home(memory, request->line, &index);
    if (is_far(memory, request)) {
        /* Reads go through the near partition; writes and atomics go to the line's home. */
        uint32_t slices = memory->partition_slices.count;
        if (is_read)
            request->target = (uint16_t)(request->target % slices + port->partition * slices);
        else
            detour = memory->config->l2.partition_latency / 2;
    }
    cycle = book(&port->request_free, cycle, ticks) >> WS_TICK_BITS;
    ws_memory_post(memory, request, WS_STEP_REACH_SLICE, cycle + detour);
    return port->request_free >> WS_TICK_BITS;
}

void ws_memory_reply(ws_memory *memory, ws_request *request)
{
    const ws_l2_config *l2 = &memory->config->l2;
    ws_port *port = &memory->ports[request->port];
    uint32_t sectors = request->kind == WS_REQUEST_WRITE ? 0 : ws_sector_count(request->sectors);
    uint64_t ticks = (uint64_t)sectors * memory->reply_ticks;
    uint64_t start = book(&port->reply_free, memory->now, ticks);

    /* The latency is that of one sector; the others follow it. */
    request->cycle = ((start + ticks - WS_MIN(ticks, memory->reply_ticks)) >> WS_TICK_BITS) +
                     l2->latency + (is_far(memory, request) ? l2->partition_latency / 2 : 0);
    ws_queue_push(&port->inbox, request);
}

static uint64_t remote_ticks(const ws_memory *memory, uint64_t bytes)
{
    return (uint64_t)((double)(bytes * WS_TICKS) / memory->config->remote.bytes_per_cycle);
}

void ws_memory_send_remote(ws_memory *memory, ws_request *request, uint64_t cycle)
{
    bool is_write = request->destination == WS_NO_REGISTER;
    uint64_t start = book(&memory->ports[request->port].remote_free[is_write], cycle,
                          remote_ticks(memory, request->line));

    ws_memory_post(memory, request, WS_STEP_REACH_LENDER, start >> WS_TICK_BITS);
}

uint64_t ws_memory_move_home(ws_memory *memory, uint32_t borrower, uint32_t lender, uint64_t bytes,
                             uint64_t cycle)
{
    uint64_t ticks = remote_ticks(memory, bytes);

    cycle = book(&memory->ports[borrower].remote_free[0], cycle, ticks) >> WS_TICK_BITS;
    return ((book(&memory->ports[lender].lender_free[0], cycle, ticks) + ticks) >> WS_TICK_BITS) +
           memory->config->remote.latency;
}

static void reach_lender(ws_memory *memory, ws_request *request)
{
    ws_port *lender = &memory->ports[request->target];
    bool is_write = request->destination == WS_NO_REGISTER;
    uint64_t ticks =
        WS_MAX(remote_ticks(memory, request->line), (uint64_t)request->passes * WS_TICKS);
    uint64_t done = book(&lender->lender_free[is_write], memory->now, ticks) + ticks;

    *(request->kind == WS_REQUEST_REMOTE_SHARED ? &lender->stolen_shared
                                                : &lender->stolen_register) += request->passes;
    request->cycle = (done >> WS_TICK_BITS) + memory->config->remote.latency;
    ws_queue_push(&memory->ports[request->port].inbox, request);
}

static void handle(ws_memory *memory, ws_request *request)
{
    uint32_t target = request->target;

    switch ((ws_request_step)request->step) {
    case WS_STEP_REACH_SLICE:
        ws_l2_arrive(memory, request);
        break;
    case WS_STEP_REACH_LENDER:
        reach_lender(memory, request);
        break;
    case WS_STEP_FILL:
        ws_l2_fill(memory, request);
        break;
    case WS_STEP_WAKE_SLICE:
        ws_pool_give(&memory->pool, request);
        ws_l2_wake(memory, target);
        break;
    case WS_STEP_WAKE_CHANNEL:
        ws_pool_give(&memory->pool, request);
        ws_dram_wake(memory, target);
        break;
    }
}

void ws_memory_run(ws_memory *memory, uint64_t start, uint64_t end)
{
    for (uint64_t cycle = start; cycle < end && memory->events; cycle++) {
        ws_request **slot = &memory->wheel[cycle % WS_MEMORY_WHEEL];
        ws_request *due = *slot;

        *slot = NULL;
        memory->now = cycle;
        while (due && ws_pool_reserve(&memory->pool)) {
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

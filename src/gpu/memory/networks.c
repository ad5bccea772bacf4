/* The crossbar between SMs and L2 slices, and the network from borrowers to lenders. */
#include "gpu/memory/memory.h"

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

static uint64_t request_ticks(const ws_memory *memory, const ws_request *request)
{
    bool is_short = request->kind == WS_REQUEST_READ && !memory->config->crossbar.sector_packets;

    return (uint64_t)memory->request_ticks * (is_short ? 1 : ws_sector_count(request->sectors));
}

static uint64_t reply_ticks(const ws_memory *memory, const ws_request *request)
{
    bool is_short = request->kind == WS_REQUEST_WRITE && !memory->config->crossbar.sector_packets;

    return (uint64_t)memory->reply_ticks * (is_short ? 0 : ws_sector_count(request->sectors));
}

/* A packet gets to the front of its input at `cycle`, or once those before it have crossed. */
static void join(ws_memory *memory, ws_crossbar_input *input, ws_request *request,
                 ws_request_step step, uint64_t cycle)
{
    request->cycle = cycle;
    if (input->busy)
        ws_queue_push(&input->queue, request);
    else
        ws_memory_post(memory, request, step, WS_MAX(cycle, input->free));
    input->busy = true;
}

/* The input's first packet has its output until the tick `until`; the next may then come forward.
 */
static void pass(ws_memory *memory, ws_crossbar_input *input, ws_request_step step, uint64_t until)
{
    input->free = WS_MAX(until >> WS_TICK_BITS, memory->now + 1);
    input->busy = input->queue.first;
    if (!input->busy)
        return;

    ws_request *next = ws_queue_pop(&input->queue);
    next->queued += (uint32_t)(input->free - WS_MIN(next->cycle, input->free));
    ws_memory_post(memory, next, step, WS_MAX(next->cycle, input->free));
}

void ws_crossbar_out(ws_memory *memory, ws_request *request)
{
    uint64_t ticks = request_ticks(memory, request);

    pass(memory, &memory->ports[request->port].outgoing, WS_STEP_CROSS_OUT,
         book(&memory->slices[request->target].arrival_free, memory->now, ticks) + ticks);
    ws_l2_arrive(memory, request);
}

void ws_leave_group(ws_memory *memory, ws_request *request)
{
    uint64_t cycle = book(memory->ports[request->port].group_free, memory->now,
                          (uint64_t)ws_sector_count(request->sectors) * memory->group_ticks) >>
                     WS_TICK_BITS;

    request->queued += (uint32_t)(cycle - memory->now);
    if (cycle == memory->now)
        ws_l2_arrive(memory, request);
    else
        ws_memory_post(memory, request, WS_STEP_REACH_SLICE, cycle);
}

uint64_t ws_memory_send(ws_memory *memory, ws_request *request, uint64_t cycle)
{
    ws_port *port = &memory->ports[request->port];
    bool is_read = request->kind == WS_REQUEST_READ;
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
    const ws_cache *cache = &memory->slices[request->target].cache;
    ws_cache_place place = ws_cache_locate(cache, index);
    request->set = (uint16_t)(place.set - cache->sets);
    request->print = place.print;
    cycle = book(&port->request_free, cycle, request_ticks(memory, request)) >> WS_TICK_BITS;
    if (memory->config->crossbar.input_queued)
        join(memory, &port->outgoing, request, WS_STEP_CROSS_OUT, cycle + detour);
    else
        ws_memory_post(memory, request,
                       !is_read && port->group_free ? WS_STEP_LEAVE_GROUP : WS_STEP_REACH_SLICE,
                       cycle + detour);
    return port->request_free >> WS_TICK_BITS;
}

static void put_in_inbox(ws_memory *memory, ws_request *reply)
{
    if (!WS_VEC_PUSH(memory->pool.arena, &memory->ports[reply->port].inbox, reply))
        (void)ws_fail_memory(memory->pool.err);
}

/* Returns the tick until which the reply holds its SM's port. */
static uint64_t deliver(ws_memory *memory, ws_request *request)
{
    const ws_l2_config *l2 = &memory->config->l2;
    ws_port *port = &memory->ports[request->port];
    uint64_t ticks = reply_ticks(memory, request);
    uint64_t start = book(&port->reply_free, memory->now, ticks);

    /* The latency is that of one sector; the others follow it. */
    request->cycle = ((start + ticks - WS_MIN(ticks, memory->reply_ticks)) >> WS_TICK_BITS) +
                     l2->latency + (is_far(memory, request) ? l2->partition_latency / 2 : 0);
    put_in_inbox(memory, request);
    return start + ticks;
}

void ws_crossbar_back(ws_memory *memory, ws_request *request)
{
    ws_crossbar_input *input = &memory->slices[request->target].replies;

    pass(memory, input, WS_STEP_CROSS_BACK, deliver(memory, request));
}

void ws_memory_reply(ws_memory *memory, ws_request *request)
{
    ws_crossbar_input *input = &memory->slices[request->target].replies;

    if (!memory->config->crossbar.input_queued)
        deliver(memory, request);
    else if (!input->busy && input->free <= memory->now)
        ws_crossbar_back(memory, request);
    else
        join(memory, input, request, WS_STEP_CROSS_BACK, memory->now);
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

void ws_reach_lender(ws_memory *memory, ws_request *request)
{
    ws_port *lender = &memory->ports[request->target];
    bool is_write = request->destination == WS_NO_REGISTER;
    uint64_t ticks =
        WS_MAX(remote_ticks(memory, request->line), (uint64_t)request->passes * WS_TICKS);
    uint64_t done = book(&lender->lender_free[is_write], memory->now, ticks) + ticks;

    *(request->kind == WS_REQUEST_REMOTE_SHARED ? &lender->stolen_shared
                                                : &lender->stolen_register) += request->passes;
    request->cycle = (done >> WS_TICK_BITS) + memory->config->remote.latency;
    put_in_inbox(memory, request);
}

#include "fabric/terminal/terminal.h"

#include "fabric/block.h"
#include "fabric/study/traffic.h"
#include "fabric/switch/lanes.h"
#include "fabric/switch/trees.h"
#include "fabric/terminal/streams.h"

ws_status ws_terminals_create(ws_fabric *fabric, ws_error *err)
{
    uint32_t nodes = fabric->config->grid.node_count;

    if (!(fabric->terminals = ws_arena_alloc_dense(fabric->arena, nodes, sizeof(ws_terminal))))
        return ws_fail_memory(err);
    for (uint32_t node = 0; node < nodes; node++)
        fabric->terminals[node] = (ws_terminal){
            .block = ws_block_of(fabric, node),
            .random = ws_random_stream(fabric->seed, (uint64_t)'F' << 32 | node),
            .node = node,
        };
    return WS_OK;
}

void ws_terminal_enqueue(ws_terminal *terminal, ws_worm worm)
{
    ws_block *block = terminal->block;

    worm.coins = (uint8_t)ws_random_next(&terminal->random);

    uint32_t index = ws_block_store(block, &block->worms, &worm, sizeof worm);

    if (!index)
        return;
    ws_worms_append(ws_worm_at(block, 0), &terminal->queue, index);
    terminal->queued++;
}

/* Closing the ejection channels is how a full endpoint holds flits in the network. */
static void set_closed(ws_terminal *terminal, bool closed)
{
    ws_block *block = terminal->block;
    const ws_fabric *fabric = block->fabric;

    if (terminal->closed == closed || !fabric->links)
        return;
    terminal->closed = closed;
    if (!closed)
        ws_wake_heads(block, terminal->node);
    for (uint32_t channel = 0; channel < block->config->ejection_width; channel++) {
        uint32_t link = ws_node_link(fabric, terminal->node, WS_FIRST_SINK_LINK + channel);

        fabric->links[link].closed = closed;
        if (fabric->tree_ports)
            ws_trees_rouse(block, link);
    }
}

static bool hand_over(ws_terminal *terminal, const ws_packet *packet, uint64_t cycle)
{
    const ws_endpoint *endpoint = &terminal->endpoint;

    if (terminal->room_used && terminal->room_used + packet->bytes > endpoint->receive_bytes)
        return false;
    terminal->room_used += packet->bytes;
    endpoint->deliver(endpoint->component, packet, ws_block_time(terminal->block, cycle));
    return true;
}

void ws_terminal_deliver(ws_terminal *terminal, const ws_packet *packet, uint64_t cycle)
{
    ws_block *block = terminal->block;

    if (!terminal->undelivered.count && hand_over(terminal, packet, cycle))
        return;
    ws_block_grew(block, WS_RING_PUSH(block->wheel.arena, &terminal->undelivered, *packet));
    set_closed(terminal, true);
}

static void deliver_backlog(ws_terminal *terminal)
{
    while (terminal->undelivered.count &&
           hand_over(terminal, &WS_RING_FRONT(&terminal->undelivered), terminal->block->cycle))
        WS_RING_POP(&terminal->undelivered);
    set_closed(terminal, terminal->undelivered.count > 0);
}

static void arrive(ws_block *block, uint32_t index)
{
    ws_worm worm = *ws_worm_at(block, index);
    ws_fabric_counts *counts = block->counts;

    ws_pool_give(&block->worms, index);
    counts->last_arrival = WS_MAX(counts->last_arrival, block->cycle);
    if (worm.kind == WS_MEASURED || worm.kind == WS_MESSAGE) {
        ws_count_latency(counts, block->cycle - worm.created, block->cycle - worm.injected);
        counts->hops += worm.hops;
        counts->packets++;
        counts->traffic_owed -= worm.kind == WS_MEASURED;
    }
    if (worm.kind == WS_MESSAGE) {
        ws_terminal_deliver(&block->fabric->terminals[worm.destination],
                            ws_pool_at(&block->messages, worm.cargo), block->cycle);
        ws_pool_give(&block->messages, worm.cargo);
    } else if (worm.kind == WS_CHUNK) {
        ws_relay(block, worm.cargo);
    }
}

/* No two packets reach a node in one cycle with the same number. */
static uint32_t arrival_order(const ws_worm *worm)
{
    return 2U * worm->channel + (worm->kind == WS_CHUNK);
}

void ws_terminals_land(ws_block *block)
{
    ws_queue arrivals = ws_wheel_take(&block->wheel, block->cycle, WS_Q_ARRIVALS);
    uint32_t *worms = arrivals.items, count = arrivals.count;

    for (uint32_t order = 0; count; order++) {
        uint32_t left = 0;

        for (uint32_t i = 0; i < count; i++) {
            if (arrival_order(ws_worm_at(block, worms[i])) == order)
                arrive(block, worms[i]);
            else
                worms[left++] = worms[i];
        }
        count = left;
    }
}

static uint32_t start_next(ws_terminal *terminal)
{
    ws_block *block = terminal->block;
    uint32_t index = ws_worms_pop(ws_worm_at(block, 0), &terminal->queue);
    ws_worm *worm = ws_worm_at(block, index);

    terminal->started++;
    worm->injected = block->cycle;
    if (worm->kind == WS_MESSAGE) {
        ws_packet packet = *(const ws_packet *)ws_pool_at(&block->messages, worm->cargo);

        terminal->leaving = ws_block_store(block, &block->messages, &packet, sizeof packet);
    }
    return index;
}

static void report_sent(ws_terminal *terminal)
{
    ws_block *block = terminal->block;

    if (!terminal->leaving)
        return;
    terminal->endpoint.sent(terminal->endpoint.component,
                            ws_pool_at(&block->messages, terminal->leaving),
                            ws_now(&block->component));
    ws_pool_give(&block->messages, terminal->leaving);
    terminal->leaving = 0;
}

/* A packet takes the first VC with a credit after the one last used. */
static void inject(ws_terminal *terminal, uint32_t source)
{
    ws_block *block = terminal->block;
    const ws_fabric *fabric = block->fabric;
    uint32_t link = ws_node_link(fabric, terminal->node, WS_TERMINAL_PORT),
             first = link << fabric->vc_bits;
    uint64_t credited = 0;

    for (uint32_t vc = 0; vc < block->config->vcs; vc++)
        credited |= (uint64_t)(fabric->lanes[first + vc].credits > 0) << vc;
    if (!credited) {
        for (uint32_t vc = 0; vc < block->config->vcs; vc++)
            fabric->lanes[first + vc].waiter = WS_TERMINAL_WAITS;
        return;
    }

    uint32_t vc = ws_round_robin(credited, terminal->next_vc), index = start_next(terminal);
    const ws_worm *worm = ws_worm_at(block, index);
    ws_lane *lane = &fabric->lanes[source];

    terminal->next_vc = vc + 1;
    lane->count = lane->remaining = worm->flits;
    lane->out = first + vc;
    if (block->config->arbitration->rank)
        lane->rank = ws_rank_worm(block, worm, terminal->node);
    fabric->links[link].takers++;
    fabric->links[source >> fabric->vc_bits].senders++;
    ws_worms_append(ws_worm_at(block, 0), &fabric->lanes[lane->out].packets, index);
    ws_wheel_add(&block->wheel, block->cycle, WS_Q_BIDS, source);
}

static void send_over_links(ws_terminal *terminal)
{
    const ws_fabric *fabric = terminal->block->fabric;
    uint32_t source = ws_node_link(fabric, terminal->node, WS_SOURCE_LINK) << fabric->vc_bits;

    if (fabric->lanes[source].remaining)
        return;
    report_sent(terminal);
    if (fabric->traffic && !terminal->queue)
        ws_traffic_generate(terminal);
    if (terminal->queue)
        inject(terminal, source);
}

static void send_at_once(ws_terminal *terminal)
{
    ws_block *block = terminal->block;

    while (terminal->queue) {
        uint32_t worm = start_next(terminal);

        report_sent(terminal);
        arrive(block, worm);
    }
    if (terminal->streams)
        ws_wheel_add(&block->wheel, block->cycle, WS_Q_TERMINALS, terminal->node);
}

void ws_terminal_serve(ws_block *block, uint32_t node)
{
    ws_terminal *terminal = &block->fabric->terminals[node];

    if (terminal->undelivered.count)
        deliver_backlog(terminal);
    if (terminal->streams)
        ws_streams_advance(terminal);
    if (block->fabric->links)
        send_over_links(terminal);
    else
        send_at_once(terminal);
}

static void port_send(void *self, const ws_packet *packet)
{
    ws_terminal *terminal = self;
    ws_block *block = terminal->block;
    uint64_t cycle = ws_block_coming_cycle(block);

    if (packet->collective != WS_UNICAST) {
        ws_block_interrupt(block, cycle, WS_Q_STREAMS, ws_stream_supply(terminal, packet));
        return;
    }

    uint32_t cargo = ws_block_store(block, &block->messages, packet, sizeof *packet);

    WS_ASSERT(packet->destination < block->config->grid.node_count);
    if (!cargo)
        return;
    ws_terminal_enqueue(terminal, (ws_worm){.flits = ws_packet_flits(block->config, packet->bytes),
                                            .created = cycle,
                                            .cargo = cargo,
                                            .destination = (uint16_t)packet->destination,
                                            .kind = WS_MESSAGE});
    ws_block_interrupt(block, cycle, WS_Q_TERMINALS, terminal->node);
}

static void port_release(void *self, uint32_t bytes)
{
    ws_terminal *terminal = self;

    WS_ASSERT(bytes <= terminal->room_used);
    terminal->room_used -= bytes;
    if (terminal->undelivered.count)
        ws_block_interrupt(terminal->block, ws_block_coming_cycle(terminal->block), WS_Q_TERMINALS,
                           terminal->node);
}

ws_packet_port ws_fabric_attach(ws_fabric *fabric, uint32_t node, const ws_endpoint *endpoint)
{
    fabric->terminals[node].endpoint = *endpoint;
    return (ws_packet_port){
        .terminal = &fabric->terminals[node], .send = port_send, .release = port_release};
}

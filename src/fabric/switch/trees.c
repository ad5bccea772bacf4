#include "fabric/switch/trees.h"

#include "fabric/block.h"
#include "fabric/dataflow.h"
#include "fabric/switch/lanes.h"
#include "fabric/terminal/streams.h"

/* A turn is the inverted rank, and then the cycle since which the arc has waited. */
enum { CYCLE_BITS = 48 };

static bool goes_before(const ws_offer *a, const ws_offer *b)
{
    return ((ws_u128)a->turn << 32 | a->arc) < ((ws_u128)b->turn << 32 | b->arc);
}

static void sift_up(ws_offer *heap, uint32_t at, ws_offer offer)
{
    for (; at > 0 && goes_before(&offer, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = offer;
}

static void remove_first(ws_offer_heap *heap)
{
    uint32_t count = --heap->count, at = 0;

    for (uint32_t child = 1; child < count; at = child, child = 2 * child + 1) {
        child += child + 1 < count && goes_before(&heap->items[child + 1], &heap->items[child]);
        heap->items[at] = heap->items[child];
    }
    sift_up(heap->items, at, heap->items[count]);
}

static bool has_offer(const ws_fabric *fabric, ws_offer_heap *heap)
{
    while (heap->count && heap->items[0].ticket != fabric->arcs.items[heap->items[0].arc].ticket)
        remove_first(heap);
    return heap->count;
}

void ws_trees_rouse(ws_block *block, uint32_t link)
{
    ws_tree_port *port = &block->fabric->tree_ports[link];

    if (!port->busy && (port->reserved.count || port->shared.count))
        port->busy =
            ws_block_grew(block, WS_VEC_PUSH(block->wheel.arena, &block->busy_ports, link));
}

static void offer(ws_block *block, uint32_t arc)
{
    ws_arc_state *state = &block->fabric->arcs.items[arc];
    ws_tree_port *port = &block->fabric->tree_ports[state->link];
    ws_offer_heap *heap = state->outstanding ? &port->shared : &port->reserved;

    if (state->outstanding == block->config->pool_window ||
        !ws_block_grew(block, WS_VEC_RESERVE(block->wheel.arena, heap, 1)))
        return;
    sift_up(heap->items, heap->count++, (ws_offer){state->turn, arc, ++state->ticket});
    ws_trees_rouse(block, state->link);
}

static void present(ws_block *block, uint32_t arc, uint32_t token)
{
    ws_arc_state *state = &block->fabric->arcs.items[arc];
    uint64_t rank = 0;

    if (block->config->arbitration->rank)
        rank = ws_rank_contender(
            block,
            (ws_contender){.hops_left = block->fabric->graph.arcs.items[arc].height,
                           .age = (uint32_t)block->cycle - ws_token_at(block, token)->created,
                           .collective = true});
    state->next = token;
    state->turn = (WS_PRIORITY_MAX - rank) << CYCLE_BITS | block->cycle % ws_bit(CYCLE_BITS);
    offer(block, arc);
}

void ws_trees_inject(ws_block *block, uint32_t token)
{
    present(block, ws_token_at(block, token)->arc, token);
}

static void land_slot(ws_block *block, uint32_t arc)
{
    ws_arc_state *state = &block->fabric->arcs.items[arc];
    bool window_was_full = state->outstanding-- == block->config->pool_window;

    if (state->outstanding) {
        block->fabric->tree_ports[state->link].shared_in_use--;
        ws_trees_rouse(block, state->link);
    }
    if (state->next && (window_was_full || !state->outstanding))
        offer(block, arc);
}

static void land_token(ws_block *block, uint32_t token)
{
    const ws_fabric *fabric = block->fabric;
    uint32_t arc = ws_token_at(block, token)->arc, v = fabric->graph.arcs.items[arc].to;
    const ws_vertex *vertex = &fabric->graph.vertices.items[v];
    ws_vertex_state *state = &fabric->vertices.items[v];
    ws_tree_port *port = &fabric->tree_ports[fabric->arcs.items[arc].link];

    port->held++;
    port->peak = WS_MAX(port->peak, port->held);

    /* Links keep order, so one arrival completes at most one chunk. */
    ws_dataflow_accept(block, token);
    token = ws_dataflow_fire(block, v);
    if (!token)
        return;
    ws_token_at(block, token)->copies = vertex->outs;
    if (state->last)
        ws_token_at(block, state->last)->next = token;
    state->last = token;
    for (uint32_t out = vertex->first_out; out < vertex->first_out + vertex->outs; out++)
        if (!fabric->arcs.items[out].next)
            present(block, out, token);
}

void ws_trees_land(ws_block *block)
{
    ws_queue slots = ws_wheel_take(&block->wheel, block->cycle, WS_Q_SLOTS);
    ws_queue tokens = ws_wheel_take(&block->wheel, block->cycle, WS_Q_TOKENS);

    for (uint32_t i = 0; i < slots.count; i++)
        land_slot(block, slots.items[i]);
    for (uint32_t i = 0; i < tokens.count; i++)
        land_token(block, tokens.items[i]);
}

static void free_slots(ws_block *block, uint32_t v, uint32_t token)
{
    const ws_fabric *fabric = block->fabric;
    const ws_graph *graph = &fabric->graph;
    const ws_vertex *vertex = &graph->vertices.items[v];
    const ws_fabric_delays *delays = &block->config->delays;

    if (fabric->vertices.items[v].last == token)
        fabric->vertices.items[v].last = 0;
    for (uint32_t i = 0; i < vertex->ins; i++) {
        uint32_t arc = graph->inputs.items[vertex->first_in + i],
                 from = graph->arcs.items[arc].from;
        uint32_t link = fabric->arcs.items[arc].link;

        fabric->tree_ports[link].held--;
        if (fabric->links[link].backward == WS_Q_FAR_CREDITS)
            ws_cross_event(block, graph->vertices.items[from].node,
                           block->cycle + delays->hop_credit, WS_Q_SLOTS, arc);
        else
            ws_wheel_add(&block->wheel,
                         block->cycle +
                             (from == WS_TERMINAL ? delays->terminal : delays->hop_credit),
                         WS_Q_SLOTS, arc);
    }
}

/* The arc's next token, for it to keep: the last output to send one takes the original. */
static uint32_t take_token(ws_block *block, uint32_t arc)
{
    ws_arc_state *state = &block->fabric->arcs.items[arc];
    uint32_t token = state->next, from = block->fabric->graph.arcs.items[arc].from;
    ws_token *original = ws_token_at(block, token);

    state->next = original->next;
    if (from == WS_TERMINAL) {
        original->injected = (uint32_t)block->cycle;
        ws_wheel_add(&block->wheel, block->cycle + 1, WS_Q_STREAMS, state->stream);
        return token;
    }
    if (--original->copies)
        return ws_dataflow_copy(block, token, arc);
    original->arc = arc;
    free_slots(block, from, token);
    return token;
}

static void send(ws_block *block, uint32_t index)
{
    const ws_fabric *fabric = block->fabric;
    const ws_fabric_delays *delays = &block->config->delays;
    const ws_arc *arc = &fabric->graph.arcs.items[index];
    ws_arc_state *state = &fabric->arcs.items[index];
    uint32_t token = take_token(block, index);

    if (!token)
        return;
    state->ticket++;
    if (arc->to == WS_TERMINAL) {
        block->counts->flits_accepted++;
        ws_stream_receive(block, token, block->cycle + delays->eject);
    } else {
        uint64_t arrival =
            block->cycle + (arc->from == WS_TERMINAL ? delays->tree_inject : delays->tree_hop);

        fabric->tree_ports[state->link].shared_in_use += state->outstanding++ > 0;
        if (fabric->links[state->link].forward == WS_Q_FAR_FLITS)
            ws_cross_token(block, state->link / fabric->links_per_node, arrival, token);
        else
            ws_wheel_add(&block->wheel, arrival, WS_Q_TOKENS, token);
    }
    if (state->next)
        present(block, index, state->next);
}

/* The heap that holds the port's next flit, or NULL if none can go. */
static ws_offer_heap *choose(const ws_block *block, ws_tree_port *port)
{
    bool reserved = has_offer(block->fabric, &port->reserved);
    bool shared =
        has_offer(block->fabric, &port->shared) && port->shared_in_use < block->config->pool_slots;

    if (shared && (!reserved || goes_before(port->shared.items, port->reserved.items)))
        return &port->shared;
    return reserved ? &port->reserved : NULL;
}

void ws_trees_send(ws_block *block)
{
    const ws_fabric *fabric = block->fabric;
    uint32_t still_busy = 0;

    for (uint32_t i = 0; i < block->busy_ports.count; i++) {
        uint32_t index = block->busy_ports.items[i];
        ws_link *link = &fabric->links[index];
        ws_tree_port *port = &fabric->tree_ports[index];
        ws_offer_heap *heap = link->closed ? NULL : choose(block, port);

        if (heap &&
            link->out_bid < ws_bid(WS_PRIORITY_MAX - (uint32_t)(heap->items[0].turn >> CYCLE_BITS),
                                   ws_turns_away(WS_POOL_PORT, link->last_in))) {
            uint32_t arc = heap->items[0].arc;

            link->out_bid = 0;
            link->last_in = WS_POOL_PORT;
            link->flits++;
            remove_first(heap);
            send(block, arc);
        }
        port->busy = heap && (port->reserved.count || port->shared.count);
        if (port->busy)
            block->busy_ports.items[still_busy++] = index;
    }
    block->busy_ports.count = still_busy;
}

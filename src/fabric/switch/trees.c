#include "fabric/switch/trees.h"

#include "fabric/block.h"
#include "fabric/dataflow.h"
#include "fabric/switch/lanes.h"
#include "fabric/switch/prefetch.h"
#include "fabric/switch/runs.h"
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

WS_INLINE void remove_first(ws_offer_heap *heap)
{
    uint32_t count = --heap->count, at = 0;

    if (!count)
        return;

    for (uint32_t child = 1; child < count; at = child, child = 2 * child + 1) {
        child += child + 1 < count && goes_before(&heap->items[child + 1], &heap->items[child]);
        heap->items[at] = heap->items[child];
    }
    sift_up(heap->items, at, heap->items[count]);
}

WS_INLINE void insert(ws_block *block, ws_offer_heap *heap, ws_offer offer)
{
    if (ws_block_grew(block, WS_VEC_RESERVE(block->wheel.arena, heap, 1)))
        sift_up(heap->items, heap->count++, offer);
}

WS_INLINE void make_busy(ws_block *block, ws_tree_port *port, uint32_t link)
{
    port->busy = ws_block_grew(block, WS_VEC_PUSH(block->wheel.arena, &block->busy_ports, link));
    if (block->fabric->links[link].takers++ && block->runs)
        ws_runs_yield_output(block, link);
}

void ws_trees_rouse(ws_block *block, uint32_t link)
{
    ws_tree_port *port = &block->fabric->tree_ports[link];

    if (!port->busy && (port->ready.count || port->starved.count))
        make_busy(block, port, link);
}

WS_INLINE void offer(ws_block *block, uint32_t arc)
{
    const ws_arc_state *state = &block->fabric->arcs.items[arc];
    ws_tree_port *port = &block->fabric->tree_ports[state->link];

    if (state->outstanding == block->config->pool_window)
        return;
    insert(block, &port->ready, (ws_offer){.turn = state->turn, .arc = arc});
    if (!port->busy)
        make_busy(block, port, state->link);
}

/* Offers the arc's next flit, ranked as one that was `created` then. */
WS_INLINE void present(ws_block *block, uint32_t arc, uint32_t created)
{
    ws_arc_state *state = &block->fabric->arcs.items[arc];
    uint64_t rank = 0;

    if (block->config->arbitration->rank)
        rank = ws_rank_contender(block, &(ws_contender){.hops_left = state->height,
                                                        .age = (uint32_t)block->cycle - created,
                                                        .collective = true});
    state->turn = (WS_PRIORITY_MAX - rank) << CYCLE_BITS | block->cycle % ws_bit(CYCLE_BITS);
    offer(block, arc);
}

WS_INLINE void queue_on(ws_block *block, uint32_t arc, uint32_t token)
{
    ws_arc_state *state = &block->fabric->arcs.items[arc];

    if (state->next)
        return;
    state->next = token;
    present(block, arc, ws_token_at(block, token)->created);
}

void ws_trees_inject(ws_block *block, uint32_t token)
{
    queue_on(block, ws_token_at(block, token)->arc, token);
}

WS_INLINE void land_slot(ws_block *block, uint32_t arc)
{
    ws_arc_state *state = &block->fabric->arcs.items[arc];
    ws_tree_port *port = &block->fabric->tree_ports[state->link];
    bool window_was_full = state->outstanding-- == block->config->pool_window;
    bool is_fed = !state->outstanding && state->ticket % 2;

    if (state->outstanding && port->shared_in_use-- == block->config->pool_slots)
        ws_trees_rouse(block, state->link);
    state->ticket += is_fed;
    if (is_fed || (window_was_full && state->next))
        offer(block, arc);
}

WS_INLINE void land_token(ws_block *block, uint32_t token)
{
    const ws_fabric *fabric = block->fabric;
    uint32_t arc = ws_token_at(block, token)->arc, v = fabric->arcs.items[arc].to;
    ws_vertex_state *state = &fabric->vertices.items[v];
    const ws_vertex *vertex = &state->fixed;
    ws_tree_port *port = &fabric->tree_ports[fabric->arcs.items[arc].link];

    port->held++;
    port->peak = WS_MAX(port->peak, port->held);

    /* Links keep order, so one arrival completes at most one chunk. */
    if (vertex->ins > 1) {
        ws_dataflow_accept(block, token);
        if (!(token = ws_dataflow_fire(block, v)))
            return;
    }
    ws_token_at(block, token)->next = 0;
    ws_token_at(block, token)->copies = vertex->outs;
    if (state->last)
        ws_token_at(block, state->last)->next = token;
    state->last = token;
    for (uint32_t out = vertex->first_out; out < vertex->first_out + vertex->outs; out++)
        queue_on(block, out, token);
}

void ws_trees_land(ws_block *block)
{
    ws_queue slots = ws_wheel_take(&block->wheel, block->cycle, WS_Q_SLOTS);
    ws_queue tokens = ws_wheel_take(&block->wheel, block->cycle, WS_Q_TOKENS);
    bool prefetch = ws_prefetch_pays(block->fabric);

    for (uint32_t i = 0; i < slots.count; i++) {
        if (prefetch)
            ws_prefetch_slots(block, slots, i);
        land_slot(block, slots.items[i]);
    }
    for (uint32_t i = 0; i < tokens.count; i++) {
        if (prefetch)
            ws_prefetch_tokens(block, tokens, i);
        land_token(block, tokens.items[i]);
    }
}

WS_INLINE void free_slot(ws_block *block, uint32_t arc)
{
    const ws_fabric *fabric = block->fabric;
    const ws_fabric_delays *delays = &block->config->delays;
    const ws_arc_state *state = &fabric->arcs.items[arc];
    uint64_t due =
        block->cycle + (state->from == WS_TERMINAL ? delays->terminal : delays->hop_credit);

    fabric->tree_ports[state->link].held--;
    if (fabric->block_count > 1 && fabric->links[state->link].backward == WS_Q_FAR_CREDITS)
        ws_cross_event(block, fabric->graph.vertices.items[state->from].node, due, WS_Q_SLOTS, arc);
    else
        ws_wheel_add(&block->wheel, due, WS_Q_SLOTS, arc);
}

/* Until a token leaves, its `arc` is its vertex's first input. */
WS_INLINE void free_slots(ws_block *block, ws_vertex_state *vertex, uint32_t token)
{
    if (vertex->last == token)
        vertex->last = 0;
    free_slot(block, ws_token_at(block, token)->arc);
    for (uint32_t i = 1; i < vertex->fixed.ins; i++)
        free_slot(block, block->fabric->graph.inputs.items[vertex->fixed.first_in + i]);
}

/* The arc's next token, for it to keep: the last output to send one takes the original. */
WS_INLINE uint32_t take_token(ws_block *block, uint32_t arc)
{
    ws_arc_state *state = &block->fabric->arcs.items[arc];
    uint32_t token = state->next, from = state->from;
    ws_token *original = ws_token_at(block, token);

    state->next = original->next;
    if (from == WS_TERMINAL) {
        original->injected = (uint32_t)block->cycle;
        ws_wheel_add(&block->wheel, block->cycle + 1, WS_Q_STREAMS, state->stream);
        return token;
    }
    if (--original->copies)
        return ws_dataflow_copy(block, token, arc);
    free_slots(block, &block->fabric->vertices.items[from], token);
    original->arc = arc;
    return token;
}

WS_INLINE void send(ws_block *block, uint32_t index)
{
    const ws_fabric *fabric = block->fabric;
    const ws_fabric_delays *delays = &block->config->delays;

    ws_arc_state *state = &fabric->arcs.items[index];
    uint32_t token = take_token(block, index);

    if (!token)
        return;

    uint32_t created = ws_token_at(block, token)->created;

    state->ticket += state->ticket % 2;
    if (state->to == WS_TERMINAL) {
        block->counts->flits_accepted++;
        ws_stream_receive(block, token, block->cycle + delays->eject);
    } else {
        uint64_t arrival =
            block->cycle + (state->from == WS_TERMINAL ? delays->tree_inject : delays->tree_hop);

        fabric->tree_ports[state->link].shared_in_use += state->outstanding++ > 0;
        if (fabric->links[state->link].forward == WS_Q_FAR_FLITS)
            ws_cross_token(block, fabric->links[state->link].node, arrival, token);
        else
            ws_wheel_add(&block->wheel, arrival, WS_Q_TOKENS, token);
    }
    if (state->next)
        present(block, index, created);
}

/* The heap that holds the port's next flit, or NULL if none can go. */
WS_INLINE ws_offer_heap *choose(ws_block *block, ws_tree_port *port)
{
    ws_arc_state *arcs = block->fabric->arcs.items;
    ws_offer_heap *ready = &port->ready, *starved = &port->starved;

    if (port->shared_in_use == block->config->pool_slots) {
        for (; ready->count && arcs[ready->items->arc].outstanding; remove_first(ready)) {
            ws_offer offer = *ready->items;

            offer.ticket = ++arcs[offer.arc].ticket;
            insert(block, starved, offer);
        }
        return ready->count ? ready : NULL;
    }
    while (starved->count && starved->items->ticket != arcs[starved->items->arc].ticket)
        remove_first(starved);
    if (starved->count && (!ready->count || goes_before(starved->items, ready->items)))
        return starved;
    return ready->count ? ready : NULL;
}

void ws_trees_send(ws_block *block)
{
    const ws_fabric *fabric = block->fabric;
    bool prefetch = ws_prefetch_pays(fabric);
    uint32_t still_busy = 0;

    for (uint32_t i = 0; i < block->busy_ports.count; i++) {
        if (prefetch)
            ws_prefetch_ports(block, i);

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
            fabric->link_flits[index]++;
            remove_first(heap);
            send(block, arc);
        }
        port->busy = heap && (port->ready.count || port->starved.count);
        if (port->busy)
            block->busy_ports.items[still_busy++] = index;
        else
            link->takers--;
    }
    block->busy_ports.count = still_busy;
}

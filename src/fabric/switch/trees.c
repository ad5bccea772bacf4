#include "fabric/switch/trees.h"

#include "fabric/block.h"
#include "fabric/dataflow.h"
#include "fabric/switch/lanes.h"
#include "fabric/switch/prefetch.h"
#include "fabric/switch/runs.h"
#include "fabric/terminal/streams.h"

/* Where the parts of an offer start. */
enum { CYCLE_SHIFT = 48, RANK_SHIFT = CYCLE_SHIFT + 64 };

/* Copies of what the loops read, so that their stores cannot be taken to change it. */
typedef struct {
    ws_block *block;
    ws_arc_state *arcs;
    ws_vertex_state *vertices;
    ws_tree_port *ports;
    ws_link *links;
    uint32_t window, shared_slots;
    ws_offer last_turn; /* of a flit that has the lowest rank and begins to wait now */
    bool ages_count;
} pools;

/* Where a cycle's flits and freed slots go: over a link, and to or from the terminal. */
typedef struct {
    ws_queue *tokens[2], *slots[2];
    bool partitioned;
} destinations;

WS_INLINE pools pools_of(ws_block *block)
{
    const ws_fabric *fabric = block->fabric;

    return (pools){.block = block,
                   .arcs = fabric->arcs.items,
                   .vertices = fabric->vertices.items,
                   .ports = fabric->tree_ports,
                   .links = fabric->links,
                   .window = block->config->pool_window,
                   .shared_slots = block->config->pool_slots,
                   .last_turn = ((ws_offer)WS_PRIORITY_MAX << 64 | block->cycle) << CYCLE_SHIFT,
                   .ages_count = block->config->ages_count};
}

WS_INLINE void sift_up(ws_offer *heap, size_t at, ws_offer offer)
{
    for (; at > 0 && offer < heap[(at - 1) / 2]; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = offer;
}

WS_INLINE void remove_first(ws_offer_heap *heap)
{
    ws_offer *items = heap->items;
    size_t count = --heap->count, at = 0;

    if (!count)
        return;
    /* The last offer is still in its place, so every child has a sibling to be compared with. */
    for (size_t child = 1; child < count; at = child, child = 2 * child + 1) {
        child += items[child + 1] < items[child];
        items[at] = items[child];
    }
    if (at < count)
        sift_up(items, at, items[count]);
}

WS_INLINE void insert(ws_block *block, ws_offer_heap *heap, ws_offer offer)
{
    if (WS_LIKELY(heap->count < heap->capacity) ||
        ws_block_grew(block, WS_VEC_RESERVE(block->wheel.arena, heap, 1)))
        sift_up(heap->items, heap->count++, offer);
}

WS_INLINE void make_busy(const pools *p, uint32_t link)
{
    ws_block *block = p->block;

    p->ports[link].busy = true;
    ws_queue_push(&block->wheel, &block->busy_ports, link);
    if (p->links[link].takers++ && block->runs)
        ws_runs_yield_output(block, link);
}

WS_INLINE void rouse(const pools *p, uint32_t link)
{
    const ws_tree_port *port = &p->ports[link];

    if (!port->busy && (port->ready.count | port->starved.count))
        make_busy(p, link);
}

void ws_trees_rouse(ws_block *block, uint32_t link)
{
    pools p = pools_of(block);

    rouse(&p, link);
}

WS_INLINE void offer(const pools *p, uint32_t arc, ws_offer turn)
{
    uint32_t link = p->arcs[arc].link;

    insert(p->block, &p->ports[link].ready, turn);
    if (!p->ports[link].busy)
        make_busy(p, link);
}

static uint64_t rank_by_age(ws_block *block, uint32_t height, uint64_t created)
{
    return ws_rank_contender(
        block,
        &(ws_contender){.hops_left = height, .age = block->cycle - created, .collective = true});
}

/* Offers the arc's next flit, ranked as one that was `created` then. */
WS_INLINE void present(const pools *p, uint32_t arc, uint64_t created)
{
    uint64_t rank = p->arcs[arc].rank;

    if (WS_UNLIKELY(p->ages_count))
        rank = rank_by_age(p->block, (uint32_t)rank, created);

    ws_offer turn = (p->last_turn | arc) ^ (ws_offer)rank << RANK_SHIFT;

    if (WS_UNLIKELY(p->arcs[arc].outstanding == p->window))
        p->block->fabric->set_aside.items[arc] = turn;
    else
        offer(p, arc, turn);
}

WS_INLINE void queue_on(const pools *p, uint32_t arc, uint32_t token, uint64_t created)
{
    if (p->arcs[arc].next)
        return;
    p->arcs[arc].next = token;
    present(p, arc, created);
}

void ws_trees_inject(ws_block *block, uint32_t token)
{
    pools p = pools_of(block);

    queue_on(&p, ws_token_at(block, token)->arc, token, ws_token_at(block, token)->created);
}

WS_INLINE void land_slot(const pools *p, uint32_t index)
{
    ws_arc_state *arc = &p->arcs[index];
    uint32_t left = --arc->outstanding;

    if (left && p->ports[arc->link].shared_in_use-- == p->shared_slots)
        rouse(p, arc->link);
    /* It has its reserved slot back, or room in its window. */
    if (WS_UNLIKELY((arc->starved & !left) || (left + 1 == p->window && arc->next))) {
        arc->starved = false;
        offer(p, index, p->block->fabric->set_aside.items[index]);
    }
}

WS_INLINE void land_token(const pools *p, uint32_t index)
{
    ws_block *block = p->block;
    ws_token *token = ws_token_at(block, index);
    ws_arc_state *arc = &p->arcs[token->arc];
    ws_vertex_state *vertex = &p->vertices[arc->to];
    ws_tree_port *port = &p->ports[arc->link];

    if (++port->held > port->peak)
        port->peak = port->held;

    /* Links keep order, so one arrival completes at most one chunk. */
    if (vertex->ins > 1) {
        ws_dataflow_accept(block, arc, vertex, index);
        if (!ws_dataflow_is_ready(vertex))
            return;
        index = ws_dataflow_fire(block, vertex);
        token = ws_token_at(block, index);
    }
    token->next = 0;
    token->copies = vertex->outs;
    if (vertex->last)
        ws_token_at(block, vertex->last)->next = index;
    vertex->last = index;
    for (uint32_t out = vertex->first_out, end = out + vertex->outs; out < end; out++)
        queue_on(p, out, index, token->created);
}

WS_MULTIVERSION void ws_trees_land(ws_block *block)
{
    ws_queue slots = ws_wheel_take(&block->wheel, block->cycle, WS_Q_SLOTS);
    ws_queue tokens = ws_wheel_take(&block->wheel, block->cycle, WS_Q_TOKENS);
    bool prefetch = ws_prefetch_pays(block->fabric);
    pools p = pools_of(block);

    for (uint32_t i = 0; i < slots.count; i++) {
        if (prefetch)
            ws_prefetch_slots(block, slots, i);
        land_slot(&p, slots.items[i]);
    }
    for (uint32_t i = 0; i < tokens.count; i++) {
        if (prefetch)
            ws_prefetch_tokens(block, tokens, i);
        land_token(&p, tokens.items[i]);
    }
}

WS_INLINE void free_slot(const pools *p, const destinations *to, uint32_t index)
{
    ws_block *block = p->block;
    const ws_arc_state *arc = &p->arcs[index];

    p->ports[arc->link].held--;
    if (WS_UNLIKELY(to->partitioned) && p->links[arc->link].backward == WS_Q_FAR_CREDITS)
        ws_cross_event(block, p->vertices[arc->from].node,
                       block->cycle + block->config->delays.hop_credit, WS_Q_SLOTS, index);
    else
        ws_queue_push(&block->wheel, to->slots[arc->from == WS_TERMINAL], index);
}

/* The arc's next token, for it to keep: the last output to send one takes the original, and frees
 * its slots. Until then, the token's `arc` is its vertex's first input. */
WS_INLINE uint32_t take_token(const pools *p, const destinations *to, uint32_t arc)
{
    ws_block *block = p->block;
    ws_arc_state *state = &p->arcs[arc];
    uint32_t token = state->next;
    ws_token *original = ws_token_at(block, token);

    state->next = original->next;
    if (state->from == WS_TERMINAL) {
        original->injected = block->cycle;
        ws_wheel_add(&block->wheel, block->cycle + 1, WS_Q_STREAMS, state->stream);
        return token;
    }
    if (--original->copies)
        return ws_dataflow_copy(block, token, arc);

    ws_vertex_state *vertex = &p->vertices[state->from];

    if (vertex->last == token)
        vertex->last = 0;
    free_slot(p, to, original->arc);
    for (uint32_t i = 1; i < vertex->ins; i++)
        free_slot(p, to, block->fabric->graph.inputs.items[vertex->first_in + i]);
    original->arc = arc;
    return token;
}

WS_INLINE void send(const pools *p, const destinations *to, uint32_t index)
{
    ws_block *block = p->block;
    ws_arc_state *arc = &p->arcs[index];
    uint32_t token = take_token(p, to, index);

    if (!token)
        return;

    uint64_t created = ws_token_at(block, token)->created;

    arc->starved = false;
    if (arc->to == WS_TERMINAL) {
        block->counts->flits_accepted++;
        ws_stream_receive(block, token, block->cycle + block->config->delays.eject);
    } else {
        p->ports[arc->link].shared_in_use += arc->outstanding++ > 0;
        if (WS_UNLIKELY(p->links[arc->link].forward == WS_Q_FAR_FLITS))
            ws_cross_token(block, p->links[arc->link].node,
                           block->cycle + block->config->delays.tree_hop, token);
        else
            ws_queue_push(&block->wheel, to->tokens[arc->from == WS_TERMINAL], token);
    }
    if (arc->next)
        present(p, index, created);
}

/* With no shared slot left, only an arc whose reserved slot is free can send. */
static ws_offer_heap *choose_reserved(ws_block *block, ws_tree_port *port)
{
    for (; port->ready.count; remove_first(&port->ready)) {
        ws_offer first = *port->ready.items;
        ws_arc_state *arc = &block->fabric->arcs.items[(uint32_t)first];

        if (!arc->outstanding)
            return &port->ready;
        arc->starved = true;
        block->fabric->set_aside.items[(uint32_t)first] = first;
        insert(block, &port->starved, first);
    }
    return NULL;
}

/* An arc that got its reserved slot back has left a void offer among the starved. */
static ws_offer_heap *choose_with_starved(const ws_fabric *fabric, ws_tree_port *port)
{
    for (; port->starved.count; remove_first(&port->starved)) {
        ws_offer first = *port->starved.items;

        if (fabric->arcs.items[(uint32_t)first].starved &&
            fabric->set_aside.items[(uint32_t)first] == first)
            return port->ready.count && *port->ready.items < first ? &port->ready : &port->starved;
    }
    return port->ready.count ? &port->ready : NULL;
}

/* The heap that holds the port's next flit, or NULL if none can go. */
WS_INLINE ws_offer_heap *choose(const pools *p, ws_tree_port *port)
{
    if (WS_UNLIKELY(port->shared_in_use == p->shared_slots))
        return choose_reserved(p->block, port);
    if (WS_UNLIKELY(port->starved.count))
        return choose_with_starved(p->block->fabric, port);
    return port->ready.count ? &port->ready : NULL;
}

WS_INLINE bool beats_unicast(const ws_link *link, ws_offer offer)
{
    return WS_LIKELY(!link->out_bid) ||
           link->out_bid < ws_bid(WS_PRIORITY_MAX - (uint32_t)(offer >> RANK_SHIFT),
                                  ws_turns_away(WS_POOL_PORT, link->last_in));
}

WS_INLINE ws_queue *queue_after(const ws_block *block, uint32_t cycles, ws_queue_kind kind)
{
    ws_wheel_mark(&block->wheel, block->cycle + cycles);
    return ws_wheel_at(&block->wheel, block->cycle + cycles, kind);
}

WS_MULTIVERSION void ws_trees_send(ws_block *block)
{
    const ws_fabric_delays *delays = &block->config->delays;
    const destinations to = {.tokens = {queue_after(block, delays->tree_hop, WS_Q_TOKENS),
                                        queue_after(block, delays->tree_inject, WS_Q_TOKENS)},
                             .slots = {queue_after(block, delays->hop_credit, WS_Q_SLOTS),
                                       queue_after(block, delays->terminal, WS_Q_SLOTS)},
                             .partitioned = block->fabric->block_count > 1};
    const ws_queue busy = block->busy_ports; /* sending makes no other port busy */
    bool prefetch = ws_prefetch_pays(block->fabric);
    pools p = pools_of(block);
    uint32_t still_busy = 0;

    for (uint32_t i = 0; i < busy.count; i++) {
        if (prefetch)
            ws_prefetch_ports(block, i);

        uint32_t index = busy.items[i];
        ws_link *link = &p.links[index];
        ws_tree_port *port = &p.ports[index];
        ws_offer_heap *heap = link->closed ? NULL : choose(&p, port);

        if (heap && beats_unicast(link, *heap->items)) {
            uint32_t arc = (uint32_t)*heap->items;

            link->out_bid = 0;
            link->last_in = WS_POOL_PORT;
            port->flits++;
            remove_first(heap);
            send(&p, &to, arc);
        }
        /* A port that has just sent will most likely have another flit in the next cycle. */
        if (heap) {
            busy.items[still_busy++] = index;
        } else {
            port->busy = false;
            link->takers--;
        }
    }
    block->busy_ports.count = still_busy;
}

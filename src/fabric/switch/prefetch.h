/* With thousands of trees, each flit follows a chain of records that all miss the host's cache.
 * These are called for each item of a list, and fetch one link of that chain for each of several
 * items ahead, so that the misses overlap. They change nothing. */
#ifndef WS_FABRIC_SWITCH_PREFETCH_H
#define WS_FABRIC_SWITCH_PREFETCH_H

#include "fabric/switch/trees.h"

/* Items between one link of the chain and the next. */
enum { WS_STRIDE = 3 };

/* A smaller graph stays in the cache. */
static inline bool ws_prefetch_pays(const ws_fabric *fabric)
{
    return fabric->arcs.count > 1024;
}

WS_INLINE void ws_prefetch_slots(const ws_block *block, ws_queue slots, uint32_t i)
{
    const ws_arc_state *arcs = block->fabric->arcs.items;

    if (i + 6 * WS_STRIDE >= slots.count)
        return;
    __builtin_prefetch(&arcs[slots.items[i + 6 * WS_STRIDE]]);
    __builtin_prefetch(&block->fabric->tree_ports[arcs[slots.items[i + WS_STRIDE]].link]);
}

WS_INLINE void ws_prefetch_tokens(const ws_block *block, ws_queue tokens, uint32_t i)
{
    const ws_fabric *fabric = block->fabric;
    const ws_arc_state *arcs = fabric->arcs.items, *in[3];

    if (i + 5 * WS_STRIDE >= tokens.count)
        return;
    for (uint32_t k = 0; k < WS_LENGTH(in); k++)
        in[k] = &arcs[ws_token_at(block, tokens.items[i + (k + 1) * WS_STRIDE])->arc];

    const ws_vertex_state *near = &fabric->vertices.items[in[0]->to];
    const ws_vertex_state *far = &fabric->vertices.items[in[1]->to];

    __builtin_prefetch(ws_token_at(block, tokens.items[i + 5 * WS_STRIDE]));
    __builtin_prefetch(&arcs[ws_token_at(block, tokens.items[i + 4 * WS_STRIDE])->arc]);
    __builtin_prefetch(&fabric->vertices.items[in[2]->to]);
    __builtin_prefetch(&fabric->tree_ports[in[2]->link]);
    __builtin_prefetch(&arcs[far->first_out]);
    __builtin_prefetch(&arcs[far->first_out + far->outs - 1]);
    __builtin_prefetch(&fabric->graph.inputs.items[far->first_in]);
    __builtin_prefetch(&fabric->tree_ports[arcs[near->first_out].link]);
    __builtin_prefetch(&fabric->tree_ports[arcs[near->first_out + near->outs - 1].link]);
}

/* The arc that the port at this place in the list will most likely serve, or NULL. */
WS_INLINE const ws_arc_state *ws_likely_arc(const ws_block *block, uint32_t i)
{
    const ws_tree_port *port = &block->fabric->tree_ports[block->busy_ports.items[i]];

    return port->ready.count ? &block->fabric->arcs.items[(uint32_t)*port->ready.items] : NULL;
}

WS_INLINE void ws_prefetch_ports(const ws_block *block, uint32_t i)
{
    const ws_fabric *fabric = block->fabric;
    const uint32_t *links = block->busy_ports.items + i;

    if (i + 5 * WS_STRIDE >= block->busy_ports.count)
        return;

    const ws_arc_state *near = ws_likely_arc(block, i + WS_STRIDE);
    const ws_arc_state *far = ws_likely_arc(block, i + 2 * WS_STRIDE);
    const ws_arc_state *farthest = ws_likely_arc(block, i + 3 * WS_STRIDE);

    __builtin_prefetch(&fabric->tree_ports[links[5 * WS_STRIDE]]);
    __builtin_prefetch(&fabric->links[links[5 * WS_STRIDE]]);
    __builtin_prefetch(fabric->tree_ports[links[4 * WS_STRIDE]].ready.items);
    if (farthest)
        __builtin_prefetch(farthest);
    if (far && far->from != WS_TERMINAL) {
        __builtin_prefetch(ws_token_at(block, far->next));
        __builtin_prefetch(&ws_token_at(block, far->next)->data[1]);
        __builtin_prefetch(&fabric->vertices.items[far->from]);
    }
    if (near && near->to != WS_TERMINAL)
        __builtin_prefetch(&fabric->arcs.items[ws_token_at(block, near->next)->arc]);
}

#endif

/* The largest of four bounds, each of which holds for any trees and any timing: the longest path,
 * the flits through one node's terminal, those over one node's links, and those along one
 * dimension. */
#include "fabric/schedule/compile.h"

#include <stdlib.h>

typedef struct {
    uint64_t injected, ejected, sent, received;
} node_flits;

typedef struct {
    const ws_fabric_config *config;
    node_flits *nodes;
    uint64_t along[WS_DIMENSIONS];
    uint64_t cycles;
} tally;

static void raise_to(tally *t, uint64_t flits, uint64_t per_cycle)
{
    if (per_cycle)
        t->cycles = WS_MAX(t->cycles, ws_ceil_div(flits, per_cycle));
}

static void add_flow(tally *t, ws_flow_kind kind, const ws_flow *flow, uint64_t flits)
{
    const ws_grid *grid = &t->config->grid;
    const ws_fabric_delays *delays = &t->config->delays;
    uint64_t inward = kind != WS_SPREAD ? flits : 0, outward = kind != WS_GATHER ? flits : 0;
    uint32_t reach[WS_DIMENSIONS] = {0}, hops = 0;
    node_flits *root = &t->nodes[flow->root];

    for (uint32_t i = 0; i < flow->count; i++) {
        node_flits *node = &t->nodes[flow->nodes[i]];

        node->injected += inward;
        if (node == root)
            continue;
        node->sent += inward;
        node->received += outward;
        node->ejected += outward;
        hops = WS_MAX(hops, ws_grid_hops(grid, flow->root, flow->nodes[i]));
        for (uint32_t d = 0; d < WS_DIMENSIONS; d++)
            reach[d] = WS_MAX(reach[d],
                              (uint32_t)abs(ws_grid_offset(grid, flow->root, flow->nodes[i], d)));
    }
    root->injected += flits - inward;
    root->ejected += inward;
    root->sent += hops ? outward : 0;
    root->received += hops ? inward : 0;
    for (uint32_t d = 0; d < WS_DIMENSIONS; d++)
        t->along[d] += flits * reach[d];
    raise_to(t, flits - 1 + delays->tree_inject + (uint64_t)hops * delays->tree_hop + delays->eject,
             1);
}

ws_status ws_lower_bound(const ws_fabric_config *config, const ws_plan *plan, uint64_t *cycles,
                         ws_error *err)
{
    const ws_demand *demand = &plan->demand;
    tally t = {.config = config, .nodes = calloc(config->grid.node_count, sizeof *t.nodes)};
    uint64_t links_along[WS_DIMENSIONS] = {0};

    if (!t.nodes)
        return ws_fail_memory(err);
    for (const ws_flow *flow = demand->flows; flow < demand->flows + demand->flow_count; flow++)
        add_flow(&t, demand->kind, flow, ws_flow_chunks(flow, plan->chunk_bytes));
    for (uint32_t node = 0; node < config->grid.node_count; node++) {
        uint32_t links = 0;

        for (uint32_t port = 0; port < WS_LINK_PORTS; port++) {
            bool works = config->grid.nodes[node].neighbor[port] != WS_NO_LINK;

            links += works;
            links_along[port / 2] += works;
        }
        raise_to(&t, t.nodes[node].injected, 1);
        raise_to(&t, t.nodes[node].ejected, config->ejection_width);
        raise_to(&t, WS_MAX(t.nodes[node].sent, t.nodes[node].received), links);
    }
    for (uint32_t d = 0; d < WS_DIMENSIONS; d++)
        raise_to(&t, t.along[d], links_along[d]);
    free(t.nodes);
    *cycles = t.cycles;
    return WS_OK;
}

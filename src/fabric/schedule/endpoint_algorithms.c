/* Collectives as endpoints run them, from unicast packets: binomial trees and recursive doubling
 * for small data, and pipelined rings for large. Members are ordered along a snake through the
 * grid, so that neighbours in the order are neighbours in the network. */
#include "fabric/schedule/compile.h"

#include <stdlib.h>

typedef struct {
    uint32_t place; /* along the snake, counting on from the root */
    uint32_t node, rank;
} member;

typedef struct {
    ws_draft *draft;
    member *members; /* the root, then the rest of the flow's group */
    uint32_t count;
    ws_branch *inward, *outward;
    uint32_t *before; /* in recursive doubling, each member's vertex of the last step */
} group;

static uint32_t snake_place(const ws_grid *grid, uint32_t node)
{
    int32_t place = 0;

    for (uint32_t d = WS_DIMENSIONS; d-- > 0;) {
        int32_t at = grid->nodes[node].at[d];

        place = place * grid->radix[d] + (place % 2 ? grid->radix[d] - 1 - at : at);
    }
    return (uint32_t)place;
}

static int by_place(const void *a, const void *b)
{
    const member *one = a, *two = b;

    return (one->place > two->place) - (one->place < two->place);
}

static void line_up(group *g, const ws_flow *flow)
{
    const ws_grid *grid = &g->draft->graph->config->grid;
    uint32_t start = snake_place(grid, flow->root);

    g->members[0] = (member){.node = flow->root};
    g->count = 1;
    for (uint32_t rank = 0; rank < flow->count; rank++) {
        uint32_t node = flow->nodes[rank];
        uint32_t place = (snake_place(grid, node) + grid->node_count - start) % grid->node_count;

        g->members[place ? g->count++ : 0] = (member){place, node, rank};
    }
    qsort(g->members, g->count, sizeof *g->members, by_place);
}

static ws_branch branch(const group *g, uint32_t parent, uint32_t child)
{
    return (ws_branch){g->members[parent % g->count].node, g->members[child % g->count].node,
                       WS_TERMINAL_PORT};
}

/* The longest jumps come first, while few packets are under way. */
static void draft_binomial(group *g, const ws_flow *flow)
{
    uint32_t count = 0;

    for (uint32_t span = (uint32_t)ws_ceil_pow2(g->count) / 2; span; span /= 2)
        for (uint32_t child = span; child < g->count; child += 2 * span)
            g->outward[count++] = branch(g, child - span, child);
    ws_draft_flow(g->draft, flow, g->outward, g->outward, count);
}

/* Data goes the same way round the ring as it is gathered and as it is spread. */
static void draft_ring(group *g, const ws_flow *flow, uint32_t root)
{
    ws_flow turned = *flow;

    turned.root = g->members[root].node;
    for (uint32_t i = 0; i + 1 < g->count; i++) {
        g->inward[i] = branch(g, root + g->count - i, root + g->count - i - 1);
        g->outward[i] = branch(g, root + i, root + i + 1);
    }
    ws_draft_flow(g->draft, &turned, g->inward, g->outward, g->count - 1);
}

/* Partners combine in the same order, so that all get the same bits. Members beyond the largest
 * power of two hand their data to a neighbour, and get the result back from it. */
static void draft_doubling(group *g)
{
    ws_draft *draft = g->draft;
    uint32_t core = (uint32_t)ws_bit(ws_highest(g->count)), extra = g->count - core;
    const uint32_t *at = draft->vertex_at;

    for (uint32_t i = g->count; i-- > 0;)
        ws_draft_contribution(draft, ws_draft_vertex(draft, g->members[i].node),
                              g->members[i].rank);
    for (uint32_t i = 0; i < extra; i++)
        ws_draft_link(draft, at[g->members[2 * i + 1].node], at[g->members[2 * i].node],
                      WS_TERMINAL_PORT, 0);
    for (uint32_t span = 1; span < core; span *= 2) {
        for (uint32_t i = 0; i < core; i++)
            g->before[i] = at[g->members[i + WS_MIN(i, extra)].node];
        for (uint32_t i = 0; i < core; i++) {
            uint32_t vertex = ws_draft_vertex(draft, g->members[i + WS_MIN(i, extra)].node);

            ws_draft_link(draft, g->before[i], vertex, WS_TERMINAL_PORT, i);
            ws_draft_link(draft, g->before[i ^ span], vertex, WS_TERMINAL_PORT, i ^ span);
        }
    }
    for (uint32_t i = 0; i < extra; i++)
        ws_draft_link(draft, at[g->members[2 * i].node],
                      ws_draft_vertex(draft, g->members[2 * i + 1].node), WS_TERMINAL_PORT, 0);
    for (uint32_t i = 0; i < g->count; i++)
        ws_draft_result(draft, at[g->members[i].node]);
}

/* A flit's way to a neighbour, through both switches, until that can act on it. */
static uint64_t step_cycles(const ws_fabric_config *config)
{
    const ws_fabric_delays *delays = &config->delays;

    return delays->terminal + 2 * (config->route_cycles + config->allocate_cycles) + delays->hop +
           delays->eject + config->relay_cycles;
}

/* Compares the usual latency-plus-bandwidth estimates. A tree's root sends its data once for each
 * level; when every member is a root that evens out, but the long jumps share links. */
static bool ring_is_faster(const ws_fabric_config *config, const ws_demand *demand)
{
    const ws_flow *flow = demand->flows;
    uint64_t members = flow->count, levels = ws_highest(ws_ceil_pow2(members));
    uint64_t passes = demand->kind == WS_GATHER_AND_SPREAD ? 2 : 1;
    uint64_t step = step_cycles(config);
    uint64_t flits = ws_ceil_div(flow->bytes, config->flit_payload);
    uint64_t packet =
        WS_MIN(passes == 2 ? flits / members : flits,
               demand->single_flits ? 1 : config->segment_bytes / config->flit_payload);
    uint64_t work = flits * WS_MIN(demand->flow_count, members);
    uint64_t tree = levels * step + (demand->flow_count == 1 ? levels : 2) * work;

    return passes * ((members - 1) * (step + packet) + work) < tree &&
           (passes == 1 || 2 * members * members <= WS_TREE_NODES_MAX);
}

static ws_status draft_flow(group *g, uint32_t number, bool ring, ws_error *err)
{
    const ws_plan *plan = g->draft->plan;
    const ws_flow *flow = &plan->demand.flows[number];
    bool everyone = plan->demand.kind == WS_GATHER_AND_SPREAD;

    line_up(g, flow);

    uint32_t stripes =
        ring && everyone ? WS_MIN(g->count, ws_flow_chunks(flow, plan->chunk_bytes)) : 1;

    WS_TRY(ws_demand_check_size(&plan->demand, 2 * (uint64_t)stripes * g->count, err));
    for (uint32_t stripe = 0; stripe < stripes; stripe++) {
        if (ring)
            draft_ring(g, flow, stripe);
        else if (everyone)
            draft_doubling(g);
        else
            draft_binomial(g, flow);
        WS_TRY(ws_draft_commit(g->draft, number, stripe, stripes, err));
    }
    return WS_OK;
}

/* A ring all-reduce gives each member an equal number of chunks to gather. */
static uint32_t ring_chunk_bytes(const ws_fabric_config *config, const ws_flow *flow)
{
    uint64_t share = WS_MAX(ws_ceil_div(flow->bytes, flow->count), 1);

    return (uint32_t)ws_round_up(ws_ceil_div(share, ws_ceil_div(share, config->segment_bytes)),
                                 sizeof(uint64_t));
}

ws_status ws_draft_at_endpoints(ws_draft *draft, ws_error *err)
{
    const ws_fabric_config *config = draft->graph->config;
    const ws_demand *demand = &draft->plan->demand;
    uint32_t nodes = config->grid.node_count;
    group g = {.draft = draft,
               .members = WS_NEW(draft->arena, member, nodes),
               .inward = WS_NEW(draft->arena, ws_branch, nodes),
               .outward = WS_NEW(draft->arena, ws_branch, nodes),
               .before = WS_NEW(draft->arena, uint32_t, nodes)};
    bool ring = config->algorithm == WS_RING_ALGORITHM ||
                (config->algorithm == WS_BEST_ALGORITHM && config->topology != WS_IDEAL &&
                 ring_is_faster(config, demand));

    if (!g.members || !g.inward || !g.outward || !g.before)
        return ws_fail_memory(err);
    if (!demand->single_flits)
        draft->plan->chunk_bytes = ring && demand->kind == WS_GATHER_AND_SPREAD
                                       ? ring_chunk_bytes(config, demand->flows)
                                       : config->segment_bytes;
    for (uint32_t number = 0; number < demand->flow_count; number++)
        WS_TRY(draft_flow(&g, number, ring, err));
    return WS_OK;
}

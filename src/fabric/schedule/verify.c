#include "fabric/schedule/verify.h"

#include "base/random.h"

enum { OUTPUTS = 2 * WS_PORTS }; /* of a node: links, injection, and ejection channels */

typedef struct {
    const ws_graph *graph;
    const ws_fabric_config *config;
    const ws_plan *plan;
    ws_error *err;
    uint64_t *content;   /* of each vertex: the sum of a hash of each contribution in it */
    uint32_t *delivered; /* at each node: the last tree that left a result there, plus 1 */
    uint64_t *carried;   /* of each flow: chunks */
    uint8_t *granted;    /* a bit for each slot of each output */
    uint64_t end;
} checker;

static ws_status fault(const checker *c, const ws_vertex *vertex, const char *what)
{
    return ws_fail(c->err, WS_EINTERNAL, c->plan->demand.loc,
                   "%s: the schedule is wrong at node %u, in tree %u: %s", c->plan->demand.name,
                   vertex->node, vertex->tree - c->plan->trees.first, what);
}

static bool is_link(const ws_grid *grid, uint32_t from, uint32_t port, uint32_t to)
{
    if (port >= WS_LINK_PORTS || grid->nodes[from].neighbor[port] == WS_NO_LINK)
        return false;
    for (uint32_t d = 0; d < WS_DIMENSIONS; d++) {
        int32_t step = d != port / 2 ? 0 : port % 2 ? -1 : 1;
        int32_t slip = grid->nodes[from].at[d] + step - grid->nodes[to].at[d];

        if (slip && !(grid->wraps && step && slip == step * grid->radix[d]))
            return false;
    }
    return true;
}

static uint32_t entry_port(const ws_arc *arc)
{
    return arc->from == WS_TERMINAL ? WS_TERMINAL_PORT : arc->port ^ 1U;
}

static ws_status grant(checker *c, const ws_vertex *vertex, uint32_t output, uint32_t time)
{
    uint64_t bit =
        ((uint64_t)vertex->node * OUTPUTS + output) * c->plan->period + time % c->plan->period;

    if (c->granted[bit / 8] >> bit % 8 & 1)
        return fault(c, vertex, "two flits take one port in the same cycle");
    c->granted[bit / 8] |= (uint8_t)(1U << bit % 8);
    return WS_OK;
}

static ws_status check_timing(checker *c, const ws_vertex *vertex)
{
    const ws_fabric_config *config = c->config;
    const ws_arc *arcs = c->graph->arcs.items;
    const uint32_t *inputs = c->graph->inputs.items + vertex->first_in;
    uint64_t last_wave =
        (c->graph->trees.items[vertex->tree].chunks - UINT64_C(1)) * c->plan->period;
    uint64_t arrived = 0;

    for (uint32_t i = 0; i < vertex->ins; i++) {
        const ws_arc *in = &arcs[inputs[i]];
        uint64_t flight = in->from == WS_TERMINAL ? config->terminal_latency
                                                  : config->traverse_cycles + config->link_latency;

        arrived = WS_MAX(arrived, in->time + flight);
        if (in->from == WS_TERMINAL)
            WS_TRY(grant(c, vertex, WS_TERMINAL_PORT, in->time));
    }
    for (const ws_arc *out = arcs + vertex->first_out;
         out < arcs + vertex->first_out + vertex->outs; out++) {
        uint32_t output = out->port;

        if (out->time < arrived + config->lookup_cycles)
            return fault(c, vertex, "a flit leaves before it has arrived");
        if (out->to == WS_TERMINAL) {
            output = WS_PORTS + entry_port(&arcs[inputs[0]]) % config->ejection_width;
            c->end = WS_MAX(c->end, out->time + last_wave + config->traverse_cycles +
                                        config->terminal_latency);
        } else if (!is_link(&config->grid, vertex->node, out->port,
                            c->graph->vertices.items[out->to].node)) {
            return fault(c, vertex, "a flit takes a link that is absent or has failed");
        }
        WS_TRY(grant(c, vertex, output, out->time));
    }
    return WS_OK;
}

static ws_status find_content(checker *c, uint32_t v)
{
    const ws_vertex *vertex = &c->graph->vertices.items[v];
    uint64_t *content = c->content;
    uint32_t first = c->plan->vertices.first;

    if (!vertex->ins || !vertex->outs)
        return fault(c, vertex, "a branch leads nowhere");
    for (uint32_t i = 0; i < vertex->ins; i++) {
        uint32_t a = c->graph->inputs.items[vertex->first_in + i];
        const ws_arc *in = &c->graph->arcs.items[a];

        if (in->to != v)
            return fault(c, vertex, "it waits for a flit that goes elsewhere");
        if (in->from == WS_TERMINAL) {
            content[v - first] += ws_splitmix64(vertex->node);
            continue;
        }

        const ws_vertex *from = &c->graph->vertices.items[in->from];

        if (in->from >= v || from->tree != vertex->tree || a - from->first_out >= from->outs)
            return fault(c, vertex, "it waits for a flit that is never sent");
        content[v - first] += content[in->from - first];
    }
    return WS_OK;
}

/* Follows the tree whose first vertex is `*v`, and moves that on to the next tree's. */
static ws_status check_tree(checker *c, uint32_t *v)
{
    const ws_vertex *first = &c->graph->vertices.items[*v];
    const ws_tree *tree = &c->graph->trees.items[first->tree];
    const ws_flow *flow = &c->plan->demand.flows[tree->flow];
    ws_flow_kind kind = c->plan->demand.kind;
    uint64_t whole = kind == WS_SPREAD ? ws_splitmix64(flow->root) : 0;
    uint32_t results = 0;

    for (uint32_t i = 0; kind != WS_SPREAD && i < flow->count; i++)
        whole += ws_splitmix64(flow->nodes[i]);
    for (; *v < c->plan->vertices.end && c->graph->vertices.items[*v].tree == first->tree; ++*v) {
        const ws_vertex *vertex = &c->graph->vertices.items[*v];

        WS_TRY(find_content(c, *v));
        if (c->config->in_switches)
            WS_TRY(check_timing(c, vertex));
        for (uint32_t i = 0; i < vertex->outs; i++) {
            if (c->graph->arcs.items[vertex->first_out + i].to != WS_TERMINAL)
                continue;
            if (c->content[*v - c->plan->vertices.first] != whole)
                return fault(c, vertex, "a result does not hold each contribution once");
            c->delivered[vertex->node] = first->tree + 1;
            results++;
        }
    }
    for (uint32_t i = 0; i < (kind == WS_GATHER ? 1 : flow->count); i++) {
        uint32_t node = kind == WS_GATHER ? flow->root : flow->nodes[i];

        if (kind == WS_SPREAD && node == flow->root)
            continue;
        if (c->delivered[node] != first->tree + 1)
            return fault(c, first, "a member gets no result");
        results--;
    }
    c->carried[tree->flow] += tree->chunks;
    return results ? fault(c, first, "a result is delivered where none is due") : WS_OK;
}

static ws_status check_plan(checker *c)
{
    const ws_plan *plan = c->plan;

    for (uint32_t v = plan->vertices.first; v < plan->vertices.end;)
        WS_TRY(check_tree(c, &v));
    for (uint32_t i = 0; i < plan->demand.flow_count; i++) {
        uint64_t bytes = WS_MAX(plan->demand.flows[i].bytes, 1),
                 room = c->carried[i] * plan->chunk_bytes;

        if (room < bytes || room - bytes >= plan->chunk_bytes)
            return ws_fail(c->err, WS_EINTERNAL, plan->demand.loc,
                           "%s: the schedule does not carry flow %u's data once", plan->demand.name,
                           i);
    }
    if (c->end != plan->cycles)
        return ws_fail(c->err, WS_EINTERNAL, plan->demand.loc,
                       "%s: the schedule does not take as long as it says", plan->demand.name);
    return WS_OK;
}

ws_status ws_verify_plan(const ws_graph *graph, const ws_plan *plan, ws_error *err)
{
    ws_arena arena = {0};
    size_t nodes = graph->config->grid.node_count;
    checker c = {
        .graph = graph,
        .config = graph->config,
        .plan = plan,
        .err = err,
        .content = WS_NEW(&arena, uint64_t, plan->vertices.end - plan->vertices.first),
        .delivered = WS_NEW(&arena, uint32_t, nodes),
        .carried = WS_NEW(&arena, uint64_t, plan->demand.flow_count),
        .granted = WS_NEW(&arena, uint8_t, nodes * OUTPUTS * plan->period / 8 + 1),
    };
    ws_status status =
        c.content && c.delivered && c.carried && c.granted ? check_plan(&c) : ws_fail_memory(err);

    ws_arena_free(&arena);
    return status;
}

ws_status ws_verify_capacity(const ws_graph *graph, ws_error *err)
{
    ws_arena arena = {0};
    const uint32_t *room = graph->config->table_entries;
    uint32_t(*used)[WS_TABLES][WS_PORTS] =
        ws_arena_alloc(&arena, graph->config->grid.node_count, sizeof *used);
    bool fits = true;

    if (!used)
        return ws_fail_memory(err);
    for (uint32_t v = 0; v < graph->vertices.count; v++) {
        const ws_vertex *vertex = &graph->vertices.items[v];
        uint32_t(*at)[WS_PORTS] = used[vertex->node];
        uint32_t port = WS_TERMINAL_PORT;

        for (uint32_t i = 0; i < vertex->ins; i++) {
            port = entry_port(&graph->arcs.items[graph->inputs.items[vertex->first_in + i]]);
            fits &= ++at[WS_ROUTING_TABLE][port] <= room[WS_ROUTING_TABLE];
        }
        if (vertex->ins > 1) {
            uint32_t output = graph->arcs.items[vertex->first_out].port;

            fits &= ++at[WS_REDUCTION_TABLE][output] <= room[WS_REDUCTION_TABLE];
            port = WS_TERMINAL_PORT;
        }
        if (vertex->outs > 1)
            fits &= ++at[WS_MULTICAST_TABLE][port] <= room[WS_MULTICAST_TABLE];
    }
    ws_arena_free(&arena);
    return fits ? WS_OK : ws_fail(err, WS_EINTERNAL, WS_NOWHERE, "the schedules overflow a table");
}

#include "fabric/schedule/draft.h"

void ws_draft_restart(ws_draft *draft)
{
    ws_graph *graph = draft->graph;
    ws_plan *plan = draft->plan;

    if (plan->vertices.end > plan->vertices.first)
        graph->inputs.count = graph->vertices.items[plan->vertices.first].first_in;
    graph->trees.count = plan->trees.end = plan->trees.first;
    graph->vertices.count = plan->vertices.end = plan->vertices.first;
    graph->arcs.count = plan->arcs.end = plan->arcs.first;
}

uint32_t ws_draft_vertex(ws_draft *draft, uint32_t node)
{
    draft->vertex_at[node] = draft->vertices.count;
    draft->exhausted |= !WS_VEC_PUSH(draft->arena, &draft->vertices, (ws_vertex){.node = node});
    return draft->vertex_at[node];
}

static void add_arc(ws_draft *draft, ws_arc arc, uint32_t order)
{
    draft->exhausted |= !WS_VEC_PUSH(draft->arena, &draft->arcs, (ws_draft_arc){arc, order});
}

void ws_draft_link(ws_draft *draft, uint32_t from, uint32_t to, uint32_t port, uint32_t order)
{
    add_arc(draft, (ws_arc){.from = from, .to = to, .port = (uint8_t)port}, order);
}

void ws_draft_contribution(ws_draft *draft, uint32_t to, uint32_t rank)
{
    add_arc(
        draft,
        (ws_arc){.from = WS_TERMINAL, .to = to, .rank = (uint16_t)rank, .port = WS_TERMINAL_PORT},
        WS_TERMINAL_PORT);
}

void ws_draft_result(ws_draft *draft, uint32_t from)
{
    ws_draft_link(draft, from, WS_TERMINAL, WS_TERMINAL_PORT, 0);
}

static void gather(ws_draft *draft, const ws_flow *flow, const ws_branch *branches, uint32_t count)
{
    const uint32_t *at = draft->vertex_at;

    for (uint32_t i = count; i-- > 0;)
        ws_draft_vertex(draft, branches[i].child);
    ws_draft_vertex(draft, flow->root);
    for (const ws_branch *b = branches; b < branches + count; b++)
        ws_draft_link(draft, at[b->child], at[b->parent],
                      b->port == WS_TERMINAL_PORT ? b->port : b->port ^ 1, b->port);
    for (uint32_t rank = 0; rank < flow->count; rank++)
        ws_draft_contribution(draft, at[flow->nodes[rank]], rank);
}

static void spread(ws_draft *draft, const ws_flow *flow, const ws_branch *branches, uint32_t count)
{
    const uint32_t *at = draft->vertex_at;

    for (const ws_branch *b = branches; b < branches + count; b++)
        ws_draft_link(draft, at[b->parent], ws_draft_vertex(draft, b->child), b->port, 0);
    for (uint32_t i = 0; i < flow->count; i++)
        if (flow->nodes[i] != flow->root)
            ws_draft_result(draft, at[flow->nodes[i]]);
}

void ws_draft_flow(ws_draft *draft, const ws_flow *flow, const ws_branch *inward,
                   const ws_branch *outward, uint32_t count)
{
    ws_flow_kind kind = draft->plan->demand.kind;

    if (kind == WS_SPREAD) {
        ws_draft_contribution(draft, ws_draft_vertex(draft, flow->root), 0);
    } else {
        gather(draft, flow, inward, count);
        ws_draft_result(draft, draft->vertex_at[flow->root]);
    }
    if (kind != WS_GATHER)
        spread(draft, flow, outward, count);
}

/* Gives each vertex its ranges, still empty. Returns where contributions go: after the outputs. */
static uint32_t lay_out_vertices(ws_draft *draft)
{
    ws_graph *graph = draft->graph;
    ws_vertex *vertices = draft->vertices.items;
    uint32_t next_out = graph->arcs.count;

    for (uint32_t i = 0; i < draft->arcs.count; i++) {
        const ws_arc *arc = &draft->arcs.items[i].arc;

        if (arc->from != WS_TERMINAL)
            vertices[arc->from].outs++;
        if (arc->to != WS_TERMINAL)
            vertices[arc->to].ins++;
    }
    for (uint32_t i = 0; i < draft->vertices.count; i++) {
        graph->vertices.items[graph->vertices.count++] = (ws_vertex){
            .node = vertices[i].node,
            .tree = graph->trees.count,
            .first_out = next_out,
            .first_in = graph->inputs.count,
        };
        next_out += vertices[i].outs;
        graph->inputs.count += vertices[i].ins;
    }
    return next_out;
}

static void add_input(ws_draft *draft, ws_vertex *vertex, uint32_t arc, uint32_t order)
{
    uint32_t *inputs = draft->graph->inputs.items + vertex->first_in;
    uint32_t *orders = draft->orders.items, base = draft->graph->arcs.count;
    uint32_t at = vertex->ins++;

    for (; at > 0 && orders[inputs[at - 1] - base] > order; at--)
        inputs[at] = inputs[at - 1];
    inputs[at] = arc;
    orders[arc - base] = order;
}

static void place_arcs(ws_draft *draft, uint32_t first_vertex, uint32_t next_contribution)
{
    ws_graph *graph = draft->graph;

    for (uint32_t i = 0; i < draft->arcs.count; i++) {
        ws_arc arc = draft->arcs.items[i].arc;
        uint32_t at;

        if (arc.from == WS_TERMINAL) {
            at = next_contribution++;
        } else {
            ws_vertex *from = &graph->vertices.items[arc.from += first_vertex];

            at = from->first_out + from->outs++;
        }
        if (arc.to != WS_TERMINAL)
            add_input(draft, &graph->vertices.items[arc.to += first_vertex], at,
                      draft->arcs.items[i].order);
        graph->arcs.items[at] = arc;
    }
    graph->arcs.count += draft->arcs.count;
}

static void measure_heights(ws_graph *graph, uint32_t first_vertex)
{
    for (uint32_t v = graph->vertices.count; v-- > first_vertex;) {
        const ws_vertex *vertex = &graph->vertices.items[v];
        uint32_t height = 0;

        for (uint32_t i = 0; i < vertex->outs; i++)
            height = WS_MAX(height, graph->arcs.items[vertex->first_out + i].height);
        for (uint32_t i = 0; i < vertex->ins; i++) {
            ws_arc *arc = &graph->arcs.items[graph->inputs.items[vertex->first_in + i]];

            arc->height = (uint16_t)WS_MIN(height + (arc->from != WS_TERMINAL), UINT16_MAX);
        }
    }
}

ws_status ws_draft_commit(ws_draft *draft, uint32_t flow, uint32_t stripe, uint32_t stripes,
                          ws_error *err)
{
    ws_graph *graph = draft->graph;
    ws_plan *plan = draft->plan;
    uint32_t first_vertex = graph->vertices.count;
    uint32_t chunks = ws_flow_chunks(&plan->demand.flows[flow], plan->chunk_bytes);

    WS_TRY(
        ws_demand_check_size(&plan->demand, (uint64_t)first_vertex + draft->vertices.count, err));
    if (draft->exhausted || !WS_VEC_RESERVE(graph->arena, &graph->trees, 1) ||
        !WS_VEC_RESERVE(graph->arena, &graph->vertices, draft->vertices.count) ||
        !WS_VEC_RESERVE(graph->arena, &graph->arcs, draft->arcs.count) ||
        !WS_VEC_RESERVE(graph->arena, &graph->inputs, draft->arcs.count) ||
        !WS_VEC_RESERVE(draft->arena, &draft->orders, draft->arcs.count))
        return ws_fail_memory(err);
    place_arcs(draft, first_vertex, lay_out_vertices(draft));
    measure_heights(graph, first_vertex);
    graph->trees.items[graph->trees.count++] = (ws_tree){
        .plan = graph->plans.count - 1,
        .flow = flow,
        .stripe = stripe,
        .stripes = stripes,
        .chunks = (uint32_t)ws_ceil_div(chunks - stripe, stripes),
    };
    plan->trees.end = graph->trees.count;
    plan->vertices.end = graph->vertices.count;
    plan->arcs.end = graph->arcs.count;
    draft->vertices.count = draft->arcs.count = 0;
    return WS_OK;
}

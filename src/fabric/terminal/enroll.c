/* Prepares a compiled plan to run. */
#include "fabric/switch/lanes.h"
#include "fabric/switch/trees.h"
#include "fabric/terminal/streams.h"

#include <stdlib.h>

uint32_t ws_stream_find(const ws_fabric *fabric, uint32_t plan, uint32_t node)
{
    ws_range range = fabric->rosters.items[plan].streams;

    while (range.end - range.first > 1) {
        uint32_t middle = range.first + (range.end - range.first) / 2;

        *(fabric->streams.items[middle].node <= node ? &range.first : &range.end) = middle;
    }
    WS_ASSERT(fabric->streams.items[range.first].node == node);
    return range.first;
}

static int by_node(const void *a, const void *b)
{
    const ws_stream *one = a, *two = b;

    return (one->node > two->node) - (one->node < two->node);
}

static int by_time(const void *a, const void *b)
{
    const ws_injection *one = a, *two = b;

    if (one->time != two->time)
        return one->time > two->time ? 1 : -1;
    return (one->arc > two->arc) - (one->arc < two->arc);
}

static uint64_t tree_bytes(const ws_plan *plan, const ws_tree *tree)
{
    uint64_t bytes = plan->demand.flows[tree->flow].bytes;
    uint64_t last =
        ((tree->chunks - UINT64_C(1)) * tree->stripes + tree->stripe) * plan->chunk_bytes;

    return (tree->chunks - UINT64_C(1)) * plan->chunk_bytes +
           WS_MIN(bytes - last, plan->chunk_bytes);
}

static uint32_t link_of(const ws_fabric *fabric, const ws_arc *arc, const ws_vertex *vertex)
{
    if (arc->to == WS_TERMINAL)
        return ws_node_link(fabric, vertex->node,
                            WS_FIRST_SINK_LINK + ws_vertex_channel(&fabric->graph, vertex));
    if (arc->from == WS_TERMINAL)
        return ws_node_link(fabric, vertex->node, WS_TERMINAL_PORT);
    return ws_output_link(fabric, vertex->node, arc->port);
}

static uint16_t rank_of(const ws_fabric *fabric, const ws_arc *arc)
{
    if (fabric->config->ages_count)
        return arc->height;
    if (!fabric->config->arbitration->rank)
        return 0;
    return ws_rank_contender(fabric->blocks[0],
                             &(ws_contender){.hops_left = arc->height, .collective = true});
}

static void connect_arcs(ws_fabric *fabric, uint32_t id, const uint32_t *stream_at)
{
    const ws_graph *graph = &fabric->graph;
    const ws_plan *plan = &graph->plans.items[id];
    uint32_t tallest = 0, widest = 0;

    WS_EACH_IN (a, plan->arcs) {
        const ws_arc *arc = &graph->arcs.items[a];
        const ws_vertex *vertex = ws_arc_vertex(graph, arc);
        const ws_tree *tree = &graph->trees.items[vertex->tree];

        fabric->arcs.items[a] =
            (ws_arc_state){.from = arc->from, .to = arc->to, .rank = rank_of(fabric, arc)};
        if (fabric->config->in_switches)
            fabric->arcs.items[a].link = link_of(fabric, arc, vertex);
        if (arc->from != WS_TERMINAL && arc->to != WS_TERMINAL)
            continue;

        ws_stream *stream = &fabric->streams.items[stream_at[vertex->node]];
        ws_amount *amount = arc->from == WS_TERMINAL ? &stream->sends : &stream->receives;

        fabric->arcs.items[a].stream = stream_at[vertex->node];
        amount->bytes += tree_bytes(plan, tree);
        amount->chunks += tree->chunks;
        if (arc->from == WS_TERMINAL) {
            stream->step_count++;
            stream->waves = WS_MAX(stream->waves, tree->chunks);
            tallest = WS_MAX(tallest, arc->height);
        }
    }
    WS_EACH_IN (v, plan->vertices) {
        const ws_vertex *vertex = &graph->vertices.items[v];

        fabric->vertices.items[v] = (ws_vertex_state){.node = vertex->node,
                                                      .tree = vertex->tree,
                                                      .first_out = vertex->first_out,
                                                      .first_in = vertex->first_in,
                                                      .outs = (uint8_t)vertex->outs,
                                                      .ins = (uint8_t)vertex->ins};
        widest = WS_MAX(widest, vertex->ins);
    }
    fabric->rosters.items[id].additions = (tallest + 1) * widest;
}

/* In switches the timetable gives the order. At endpoints, what has the farthest to go goes first.
 */
static bool order_steps(ws_fabric *fabric, uint32_t id)
{
    ws_range streams = fabric->rosters.items[id].streams;

    WS_EACH_IN (s, streams) {
        ws_stream *stream = &fabric->streams.items[s];

        if (!(stream->steps = WS_NEW(fabric->arena, ws_injection, stream->step_count)))
            return false;
        stream->step_count = 0;
    }
    WS_EACH_IN (a, fabric->graph.plans.items[id].arcs) {
        const ws_arc *arc = &fabric->graph.arcs.items[a];

        if (arc->from != WS_TERMINAL)
            continue;

        ws_stream *stream = &fabric->streams.items[fabric->arcs.items[a].stream];

        stream->steps[stream->step_count++] = (ws_injection){
            .arc = a,
            .tree = fabric->vertices.items[arc->to].tree,
            .time = fabric->config->in_switches ? arc->time : UINT16_MAX - (uint32_t)arc->height,
            .rank = arc->rank};
    }
    WS_EACH_IN (s, streams)
        qsort(fabric->streams.items[s].steps, fabric->streams.items[s].step_count,
              sizeof(ws_injection), by_time);
    return true;
}

/* No token has been taken yet, since plans are made before the run. */
static void widen_tokens(ws_fabric *fabric, const ws_plan *plan)
{
    uint64_t largest = 0;

    for (uint32_t i = 0; i < plan->demand.flow_count; i++)
        largest = WS_MAX(largest, WS_MIN(plan->demand.flows[i].bytes, plan->chunk_bytes));

    uint32_t size = (uint32_t)(sizeof(ws_token) + ws_round_up(largest, WS_TOKEN_STRIDE));

    for (uint32_t i = 0; i < fabric->block_count; i++) {
        ws_pool *tokens = &fabric->blocks[i]->tokens;

        WS_ASSERT(!tokens->capacity);
        tokens->size = WS_MAX(tokens->size, size);
    }
}

static bool make_room(ws_fabric *fabric, uint32_t members)
{
    const ws_graph *graph = &fabric->graph;
    ws_arena *arena = fabric->arena;

    if (fabric->config->in_switches && !fabric->tree_ports &&
        !(fabric->tree_ports = WS_NEW(arena, ws_tree_port,
                                      fabric->config->grid.node_count * fabric->links_per_node)))
        return false;
    if (!WS_VEC_RESERVE(arena, &fabric->arcs, graph->arcs.count - fabric->arcs.count) ||
        !WS_VEC_RESERVE(arena, &fabric->set_aside, graph->arcs.count) ||
        !WS_VEC_RESERVE(arena, &fabric->vertices, graph->vertices.count - fabric->vertices.count))
        return false;
    fabric->arcs.count = graph->arcs.count;
    fabric->vertices.count = graph->vertices.count;
    return WS_VEC_RESERVE(arena, &fabric->streams, members) &&
           WS_VEC_RESERVE(arena, &fabric->rosters, 1);
}

ws_status ws_streams_enroll(ws_fabric *fabric, const uint32_t *members, uint32_t count,
                            ws_error *err)
{
    uint32_t id = fabric->rosters.count;
    ws_range streams = {fabric->streams.count, fabric->streams.count + count};
    uint32_t *copy = WS_NEW(fabric->arena, uint32_t, count);
    bool in_step = fabric->config->topology == WS_IDEAL &&
                   fabric->graph.plans.items[id].demand.kind != WS_SPREAD;

    if (!copy || !make_room(fabric, count))
        return ws_fail_memory(err);
    memcpy(copy, members, count * sizeof *copy);
    fabric->rosters.items[fabric->rosters.count++] = (ws_roster){
        .streams = streams, .members = copy, .horizon = in_step ? WS_ENDPOINT_WINDOW : UINT64_MAX};
    for (uint32_t i = 0; i < count; i++)
        fabric->streams.items[fabric->streams.count++] =
            (ws_stream){.plan = id, .node = members[i]};
    qsort(fabric->streams.items + streams.first, count, sizeof(ws_stream), by_node);

    uint32_t *stream_at = calloc(fabric->config->grid.node_count, sizeof *stream_at);

    if (!stream_at)
        return ws_fail_memory(err);
    WS_EACH_IN (s, streams)
        stream_at[fabric->streams.items[s].node] = s;
    connect_arcs(fabric, id, stream_at);
    free(stream_at);
    widen_tokens(fabric, &fabric->graph.plans.items[id]);
    return order_steps(fabric, id) ? WS_OK : ws_fail_memory(err);
}

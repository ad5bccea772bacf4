#include "workload/graph.h"

#include "base/bits.h"

#include <stdlib.h>
#include <string.h>

enum { CYCLE_STEPS_NAMED = 12, STEPS_MAX = 1 << 23, EDGES_MAX = 1 << 26 };

ws_status ws_step_graph_add_step(ws_step_graph_builder *builder, ws_step step, ws_error *err)
{
    if (builder->steps.count == STEPS_MAX)
        return ws_fail(err, WS_EINPUT, ((ws_loc){builder->file, step.line, step.column}),
                       "a rank can have at most %d operations", STEPS_MAX);
    return WS_VEC_PUSH(&builder->scratch, &builder->steps, step) ? WS_OK : ws_fail_memory(err);
}

ws_status ws_step_graph_add_edge(ws_step_graph_builder *builder, ws_step_edge edge, ws_error *err)
{
    if (builder->edges.count == EDGES_MAX)
        return ws_fail(err, WS_EINPUT, ((ws_loc){.file = builder->file}),
                       "a rank can have at most %d dependencies", EDGES_MAX);
    return WS_VEC_PUSH(&builder->scratch, &builder->edges, edge) ? WS_OK : ws_fail_memory(err);
}

static int compare_edges(const void *left, const void *right)
{
    const ws_step_edge *a = left;
    const ws_step_edge *b = right;

    if (a->from != b->from)
        return a->from < b->from ? -1 : 1;
    return (a->to > b->to) - (a->to < b->to);
}

/* Each step that can never start waits for another such step, so following those leads into a
 * cycle within as many moves as there are steps. */
static ws_status refuse_cycle(const ws_step_graph *graph, uint32_t edge_count,
                              const uint32_t *waits, uint32_t *blocker, ws_error *err)
{
    uint32_t start = 0;

    for (uint32_t i = 0; i < edge_count; i++) {
        if (waits[graph->edges[i].from]) {
            start = graph->edges[i].to;
            blocker[start] = graph->edges[i].from;
        }
    }
    for (uint32_t i = 0; i < graph->step_count; i++)
        start = blocker[start];

    ws_error_set(err, WS_EINPUT, ws_step_loc(graph, &graph->steps[start]), "dependency cycle: '%s'",
                 graph->steps[start].name);
    uint32_t at = start;
    uint32_t named = 0;
    do {
        at = blocker[at];
        ws_error_append(err, "%s waits for '%s'", named ? ", which" : "", graph->steps[at].name);
    } while (at != start && ++named < CYCLE_STEPS_NAMED);
    if (at != start)
        ws_error_append(err, ", and so on");
    return WS_EINPUT;
}

/* Kahn's algorithm. `work` has room for two numbers a step. */
static ws_status check_acyclic(const ws_step_graph *graph, uint32_t edge_count, uint32_t *work,
                               ws_error *err)
{
    uint32_t *waits = work;
    uint32_t *ready = work + graph->step_count;
    uint32_t found = 0;

    for (uint32_t i = 0; i < graph->step_count; i++) {
        waits[i] = graph->steps[i].waits;
        if (!waits[i])
            ready[found++] = i;
    }
    for (uint32_t next = 0; next < found; next++) {
        const ws_step *step = &graph->steps[ready[next]];
        for (uint32_t i = 0; i < step->edge_count; i++) {
            uint32_t to = graph->edges[step->first_edge + i].to;
            if (--waits[to] == 0)
                ready[found++] = to;
        }
    }
    return found == graph->step_count ? WS_OK : refuse_cycle(graph, edge_count, waits, ready, err);
}

ws_status ws_step_graph_build(ws_step_graph_builder *builder, ws_arena *arena, ws_step_graph *out,
                              ws_error *err)
{
    uint32_t step_count = builder->steps.count;
    uint32_t edge_count = builder->edges.count;

    *out = (ws_step_graph){.file = builder->file};
    if (!step_count)
        return WS_OK;

    ws_step *steps = WS_NEW(arena, ws_step, step_count);
    ws_step_edge *edges = WS_NEW(arena, ws_step_edge, edge_count);
    if (!steps || !edges || !WS_VEC_RESERVE(&builder->scratch, &builder->counts, 2 * step_count))
        return ws_fail_memory(err);
    memcpy(steps, builder->steps.items, step_count * sizeof *steps);
    if (edge_count)
        memcpy(edges, builder->edges.items, edge_count * sizeof *edges);
    builder->steps.count = builder->edges.count = 0;

    qsort(edges, edge_count, sizeof *edges, compare_edges);
    for (uint32_t i = 0; i < edge_count; i++) {
        if (steps[edges[i].from].edge_count++ == 0)
            steps[edges[i].from].first_edge = i;
        steps[edges[i].to].waits++;
    }
    *out = (ws_step_graph){builder->file, steps, edges, step_count, 0};
    for (uint32_t i = 0; i < step_count; i++) {
        if (steps[i].cpu != WS_NO_CPU)
            out->cpu_count = WS_MAX(out->cpu_count, steps[i].cpu + 1);
    }
    return check_acyclic(out, edge_count, builder->counts.items, err);
}

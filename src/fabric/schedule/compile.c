#include "fabric/schedule/compile.h"

#include "fabric/schedule/tables.h"
#include "fabric/schedule/verify.h"

enum {
    STRIPES_MAX = 8,
    /* Alternatives are tried while they have at most this many vertices. Larger plans put so many
     * trees on each link that one more or less no longer matters. */
    SEARCH_VERTICES = 1 << 16,
    /* More stripes take more table entries, so they must save a part in this many. */
    WORTHWHILE_GAIN = 100,
};

static ws_status build(ws_draft *draft, const ws_tree_policy *policy, uint32_t stripes,
                       ws_error *err)
{
    ws_draft_restart(draft);
    WS_TRY(ws_draft_forest(draft, policy, stripes, err));
    return ws_timetable(draft->arena, draft->graph, draft->plan, err);
}

static bool fits_tables(ws_graph *graph, const ws_plan *plan)
{
    ws_error ignored;

    ws_tables_claim(graph, plan);

    bool fits = ws_tables_check(graph, plan, &ignored) == WS_OK;

    ws_tables_release(graph, plan);
    return fits;
}

/* Whole trees load links unevenly when there are few of them: 15 cannot be shared out over 6 links.
 * Splitting each flow over several trees makes the grain finer. */
static ws_status build_best(ws_draft *draft, const ws_tree_policy *policy, ws_error *err)
{
    const ws_plan *plan = draft->plan;
    uint32_t best = 1, last = 1;

    WS_TRY(build(draft, policy, best, err));
    if (!plan->paced || plan->period == 1)
        return WS_OK;

    uint64_t shortest = plan->cycles, vertices = plan->vertices.end - plan->vertices.first;
    uint32_t most = WS_MIN(STRIPES_MAX, ws_flow_chunks(plan->demand.flows, plan->chunk_bytes));

    while (last * 2 <= most && vertices * last * 2 <= SEARCH_VERTICES) {
        last *= 2;
        WS_TRY(build(draft, policy, last, err));
        if (plan->cycles + shortest / WORTHWHILE_GAIN < shortest &&
            fits_tables(draft->graph, plan)) {
            shortest = plan->cycles;
            best = last;
        }
    }
    return best == last ? WS_OK : build(draft, policy, best, err);
}

/* A tree has a vertex for each member, and for each switch on the way to one. Taking that much at
 * once saves moving it, and refuses what is too large before any work is done. */
static ws_status reserve(ws_graph *graph, const ws_demand *demand, ws_error *err)
{
    uint64_t members = 0;

    for (const ws_flow *flow = demand->flows; flow < demand->flows + demand->flow_count; flow++) {
        uint32_t path = graph->config->in_switches
                            ? ws_grid_hops(&graph->config->grid, flow->root, flow->nodes[0])
                            : 0;

        members += WS_MAX(flow->count, path);
    }
    WS_TRY(ws_demand_check_size(demand, graph->vertices.count + members, err));
    if (!WS_VEC_RESERVE(graph->arena, &graph->vertices, members) ||
        !WS_VEC_RESERVE(graph->arena, &graph->arcs, 2 * members) ||
        !WS_VEC_RESERVE(graph->arena, &graph->inputs, 2 * members) ||
        !WS_VEC_RESERVE(graph->arena, &graph->plans, 1))
        return ws_fail_memory(err);
    if (!graph->entries)
        graph->entries =
            ws_arena_alloc(graph->arena, graph->config->grid.node_count, sizeof *graph->entries);
    return graph->entries ? WS_OK : ws_fail_memory(err);
}

static ws_status compile(ws_draft *draft, const ws_tree_policy *policy, ws_error *err)
{
    ws_graph *graph = draft->graph;
    const ws_fabric_config *config = graph->config;

    if (!(draft->vertex_at = WS_NEW(draft->arena, uint32_t, config->grid.node_count)))
        return ws_fail_memory(err);
    WS_TRY(config->in_switches ? build_best(draft, policy, err)
                               : ws_draft_at_endpoints(draft, err));

    /* An online switch works a flit's way out from its header, so it has no tables to fill. */
    if (config->in_switches && config->collectives == WS_STATIC) {
        ws_tables_claim(graph, draft->plan);
        WS_TRY(ws_tables_check(graph, draft->plan, err));
    }
    return ws_verify_plan(graph, draft->plan, err);
}

ws_status ws_compile(ws_graph *graph, const ws_demand *demand, const ws_tree_policy *policy,
                     ws_error *err)
{
    const ws_fabric_config *config = graph->config;
    ws_arena scratch = {0};

    WS_TRY(reserve(graph, demand, err));

    ws_plan *plan = &graph->plans.items[graph->plans.count++];

    *plan = (ws_plan){
        .demand = *demand,
        .trees = {graph->trees.count, graph->trees.count},
        .vertices = {graph->vertices.count, graph->vertices.count},
        .arcs = {graph->arcs.count, graph->arcs.count},
        .chunk_bytes = config->flit_payload,
        .paced = config->in_switches && policy->timed,
    };

    ws_status status =
        compile(&(ws_draft){.arena = &scratch, .graph = graph, .plan = plan}, policy, err);

    ws_arena_free(&scratch);
    return status;
}

#include "fabric/planner.h"

#include "fabric/block.h"
#include "fabric/schedule/compile.h"
#include "fabric/schedule/tables.h"
#include "fabric/terminal/streams.h"

/* A rehearsal may cost this many flit-hops, a few milliseconds; setting up a node costs a few. */
enum { REHEARSAL_FLIT_HOPS = 1 << 16, FLIT_HOPS_PER_NODE = 16 };

typedef struct {
    const ws_demand *demand;
    const uint32_t *members;
    uint32_t count;
} request;

void ws_supply_all(ws_fabric *fabric)
{
    for (uint32_t s = 0; s < fabric->streams.count; s++) {
        ws_stream *stream = &fabric->streams.items[s];

        stream->supplied = stream->sends.chunks ? WS_MAX(stream->sends.bytes, 1) : 0;
        ws_block_interrupt(ws_block_of(fabric, stream->node), 0, WS_Q_STREAMS, s);
    }
}

static ws_status add_plan(ws_fabric *fabric, const request *r, const ws_tree_policy *policy,
                          ws_error *err)
{
    WS_TRY(ws_compile(&fabric->graph, r->demand, policy, err));
    return ws_streams_enroll(fabric, r->members, r->count, err);
}

static bool is_drained(void *fabric)
{
    return ws_fabric_is_drained(fabric);
}

static ws_status run_alone(ws_arena *arena, const ws_fabric_config *config, const request *r,
                           const ws_tree_policy *policy, ws_time *end, ws_error *err)
{
    ws_fabric_layout layout = {.partitions = 1};
    ws_fabric *fabric;

    WS_TRY(ws_engine_create(arena, 1, WS_TIME_MAX, &layout.engine, err));
    WS_TRY(ws_fabric_create(arena, config, &layout, &fabric, err));
    WS_TRY(add_plan(fabric, r, policy, err));
    ws_supply_all(fabric);
    WS_TRY(ws_engine_run(layout.engine, &(ws_supervisor){.context = fabric, .finished = is_drained},
                         err));
    *end = ws_fabric_end_time(fabric);
    return WS_OK;
}

/* How long a policy's plan takes by itself, in the table space that is left; WS_NEVER if it fails.
 */
static ws_time rehearse(const ws_fabric *fabric, const request *r, const ws_tree_policy *policy)
{
    ws_fabric_config config = *fabric->config;
    ws_arena arena = {0};
    ws_time end = WS_NEVER;
    ws_error ignored;

    for (ws_table_kind kind = 0; fabric->graph.entries && kind < WS_TABLES; kind++)
        config.table_entries[kind] -= ws_tables_fullest(&fabric->graph, kind);
    (void)run_alone(&arena, &config, r, policy, &end, &ignored);
    ws_arena_free(&arena);
    return end;
}

static bool is_short(const ws_fabric_config *config, const ws_demand *demand)
{
    uint64_t flit_hops = (uint64_t)config->grid.node_count * FLIT_HOPS_PER_NODE;

    for (const ws_flow *flow = demand->flows; flow < demand->flows + demand->flow_count; flow++)
        flit_hops += (uint64_t)flow->count * ws_flow_chunks(flow, config->flit_payload);
    return flit_hops <= REHEARSAL_FLIT_HOPS;
}

/* With only a few flits on each tree, which of them happen to meet matters more than the links'
 * load does, and only a run can tell. */
static const ws_tree_policy *choose_policy(const ws_fabric *fabric, const request *r)
{
    const ws_fabric_config *config = fabric->config;
    const ws_tree_policy *best = config->trees;

    if (!config->in_switches || !best->rivals || r->demand->flow_count < 2 ||
        !is_short(config, r->demand))
        return best;

    ws_time shortest = rehearse(fabric, r, best);

    for (const ws_tree_policy *const *rival = best->rivals; *rival; rival++) {
        ws_time time = rehearse(fabric, r, *rival);

        if (time < shortest) {
            shortest = time;
            best = *rival;
        }
    }
    return best;
}

ws_status ws_plan_demand(ws_fabric *fabric, const ws_demand *demand, const uint32_t *members,
                         uint32_t count, ws_error *err)
{
    request r = {demand, members, count};

    return add_plan(fabric, &r, choose_policy(fabric, &r), err);
}

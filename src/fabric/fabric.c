/* Puts the fabric together, and gives it work. */
#include "fabric/block.h"
#include "fabric/planner.h"
#include "fabric/report.h"
#include "fabric/study/batch.h"
#include "fabric/study/traffic.h"
#include "fabric/switch/lanes.h"
#include "fabric/terminal/streams.h"

static const ws_schema *const schemas[] = {&ws_fabric_schema, NULL};

static const ws_policy *const policies[] = {
    &ws_routing_dor.base,
    &ws_routing_adaptive.base,
    &ws_arbitration_round_robin.base,
    &ws_arbitration_priority.base,
    &ws_arbitration_oldest.base,
    &ws_tree_balanced.base,
    &ws_tree_ocr.base,
    &ws_tree_rpm.base,
    NULL,
};

static const ws_stat_table *const stats[] = {&ws_fabric_stats, NULL};

const ws_model ws_fabric_model = {schemas, policies, stats};

ws_status ws_fabric_create(ws_arena *arena, const ws_fabric_config *config,
                           const ws_fabric_layout *layout, ws_fabric **out, ws_error *err)
{
    uint32_t nodes = config->grid.node_count;
    ws_fabric *fabric = WS_NEW(arena, ws_fabric, 1);

    WS_ASSERT(config->topology != WS_IDEAL || layout->partitions == 1);
    if (!fabric)
        return ws_fail_memory(err);
    *fabric = (ws_fabric){.arena = arena,
                          .config = config,
                          .seed = layout->seed,
                          .blocks = WS_NEW(arena, ws_block *, layout->partitions),
                          .block_count = layout->partitions,
                          .block_of = WS_NEW(arena, uint32_t, nodes),
                          .graph = {.arena = arena, .config = config},
                          .measure_until = UINT64_MAX};
    if (!fabric->blocks || !fabric->block_of)
        return ws_fail_memory(err);
    if (layout->partition_of)
        memcpy(fabric->block_of, layout->partition_of, nodes * sizeof *fabric->block_of);
    for (uint32_t i = 0; i < layout->partitions; i++)
        WS_TRY(ws_block_create(fabric, ws_engine_partition(layout->engine, i), i, err));
    if (config->topology != WS_IDEAL)
        WS_TRY(ws_lanes_create(fabric, err));
    *out = fabric;
    return ws_terminals_create(fabric, err);
}

ws_status ws_fabric_plan(ws_fabric *fabric, const ws_collective *collective, uint32_t *id,
                         ws_error *err)
{
    ws_demand demand;

    WS_TRY(ws_demand_of(fabric->arena, &fabric->config->grid, collective, &demand, err));
    *id = fabric->graph.plans.count;
    return ws_plan_demand(fabric, &demand, collective->members, collective->member_count, err);
}

ws_collective_role ws_fabric_role(const ws_fabric *fabric, uint32_t id, uint32_t member)
{
    uint32_t node = fabric->rosters.items[id].members[member];
    const ws_stream *stream = &fabric->streams.items[ws_stream_find(fabric, id, node)];

    return (ws_collective_role){.sends = stream->sends.chunks > 0,
                                .receives = stream->receives.chunks > 0,
                                .send_bytes = stream->sends.bytes,
                                .receive_bytes = stream->receives.bytes};
}

ws_status ws_fabric_load_study(ws_fabric *fabric, const ws_node *workload, ws_error *err)
{
    const ws_node *traffic = ws_node_find(workload, "traffic"),
                  *batch = ws_node_find(workload, "batch");

    if (!traffic == !batch)
        return ws_fail(err, WS_EINPUT, batch ? batch->key_loc : workload->loc,
                       "a network study has either a `traffic` or a `batch` section");
    if (fabric->config->topology == WS_IDEAL)
        return ws_fail(err, WS_EINPUT, (traffic ? traffic : batch)->key_loc,
                       "a network study needs links to measure, but fabric.topology is ideal");
    return traffic ? ws_traffic_load(fabric, traffic, err) : ws_batch_load(fabric, batch, err);
}

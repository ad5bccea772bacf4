#include "fabric/study/batch.h"

#include "fabric/planner.h"
#include "fabric/terminal/terminal.h"

#include <math.h>

typedef enum { ALL_TO_ALL, NEIGHBOR, BIT_ROTATION, RANDOM } batch_pattern;

enum { PACKETS_MAX = 1 << 26 }; /* over all sources */

struct ws_batch {
    ws_collective_kind op;
    batch_pattern pattern;
    uint32_t packets, radius;
    double fraction, rate;
    uint32_t flow_count;
};

static const ws_param params[] = {
    {"op", WS_FIELD(ws_batch, op), .kind = WS_CHOICE, .choices = "multicast|reduce",
     .fallback = "multicast", .doc = "A reduction runs the pattern backwards, summing f32 values."},
    {"pattern", WS_FIELD(ws_batch, pattern), .kind = WS_CHOICE,
     .choices = "all_to_all|neighbor|bit_rotation|random", .fallback = "all_to_all",
     .doc = "Whom each source reaches."},
    {"packets", WS_FIELD(ws_batch, packets), .kind = WS_COUNT, .fallback = "64", .min = "1",
     .max = "1000000", .doc = "One-flit packets on each source's tree."},
    {"radius", WS_FIELD(ws_batch, radius), .kind = WS_COUNT, .fallback = "1", .min = "1",
     .max = "4096", .doc = "Of the cube of `neighbor`: 1 is 3x3x3, and 2 is 5x5x5."},
    {"fraction", WS_FIELD(ws_batch, fraction), .kind = WS_REAL, .fallback = "0.5", .min = "0",
     .max = "1",
     .doc =
         "In `random`, the chance that a node is a source, and that another is its destination."},
    {"rate", WS_FIELD(ws_batch, rate), .kind = WS_REAL, .fallback = "1", .min = "1e-6", .max = "1",
     .doc = "Packets that each node creates in a cycle."},
};

const ws_schema ws_batch_schema = WS_SCHEMA("batch", ws_batch, params);

uint64_t ws_batch_creation(const ws_batch *batch, uint64_t packet)
{
    return (uint64_t)llround((double)packet / batch->rate);
}

double ws_batch_rate(const ws_batch *batch)
{
    return batch->rate;
}

void ws_batch_count(ws_block *block, uint32_t flow, uint32_t packet, ws_batch_latency latency)
{
    ws_batch_latency *longest =
        &block->counts->batch[flow * block->fabric->batch->packets + packet];

    longest->since_created = WS_MAX(longest->since_created, latency.since_created);
    longest->since_injected = WS_MAX(longest->since_injected, latency.since_injected);
}

void ws_batch_conclude(const ws_fabric *fabric, ws_fabric_counts *into)
{
    for (uint32_t i = 0; i < fabric->batch->flow_count * fabric->batch->packets; i++) {
        uint64_t since_created = 0, since_injected = 0;

        for (uint32_t b = 0; b < fabric->block_count; b++) {
            since_created =
                WS_MAX(since_created, fabric->blocks[b]->counts->batch[i].since_created);
            since_injected =
                WS_MAX(since_injected, fabric->blocks[b]->counts->batch[i].since_injected);
        }
        ws_count_latency(into, since_created, since_injected);
    }
}

static bool is_rotation(int32_t from, int32_t to, int32_t radix)
{
    for (int32_t turned = 1; turned < radix && from != to; turned *= 2)
        from = 2 * from % radix + 2 * from / radix;
    return from == to;
}

/* Every pattern but `random` picks coordinates in each dimension, and takes all their combinations.
 */
static bool picks(const ws_batch *batch, const ws_grid *grid, uint32_t d, int32_t from, int32_t to)
{
    int32_t away = from > to ? from - to : to - from;

    if (batch->pattern == BIT_ROTATION)
        return is_rotation(from, to, grid->radix[d]);
    if (grid->wraps)
        away = WS_MIN(away, grid->radix[d] - away);
    return batch->pattern != NEIGHBOR || away <= (int32_t)batch->radius;
}

static uint32_t list_destinations(const ws_fabric *fabric, uint32_t source, uint32_t *nodes)
{
    const ws_batch *batch = fabric->batch;
    const ws_grid *grid = &fabric->config->grid;
    const int32_t *from = grid->nodes[source].at;
    ws_random random = ws_random_stream(fabric->seed, (uint64_t)'B' << 32 | source);
    double chance = batch->pattern == RANDOM ? batch->fraction : 1;
    uint32_t count = 0;
    int32_t at[WS_DIMENSIONS];

    if (ws_random_unit(&random) >= chance)
        return 0;
    for (at[2] = 0; at[2] < grid->radix[2]; at[2]++)
        for (at[1] = 0; at[1] < grid->radix[1] && picks(batch, grid, 2, from[2], at[2]); at[1]++)
            for (at[0] = 0; at[0] < grid->radix[0] && picks(batch, grid, 1, from[1], at[1]);
                 at[0]++) {
                uint32_t node =
                    (uint32_t)(at[0] + grid->radix[0] * (at[1] + grid->radix[1] * at[2]));
                /* The authors' all-to-all reduction, alone, takes in the root's own value. */
                bool own = batch->op == WS_REDUCE && batch->pattern == ALL_TO_ALL;

                if ((node != source || own) && picks(batch, grid, 0, from[0], at[0]) &&
                    ws_random_unit(&random) < chance)
                    nodes[count++] = node;
            }
    return count;
}

/* `scratch` has room for every node. */
static ws_status list_flows(ws_fabric *fabric, uint32_t *scratch, ws_demand *demand, ws_error *err)
{
    uint32_t nodes = fabric->config->grid.node_count;
    ws_flow *flows = WS_NEW(fabric->arena, ws_flow, nodes);
    uint64_t members = 0;

    if (!flows)
        return ws_fail_memory(err);
    demand->flows = flows;
    for (uint32_t source = 0; source < nodes; source++) {
        uint32_t count = list_destinations(fabric, source, scratch);

        if (!count)
            continue;
        WS_TRY(ws_demand_check_size(demand, members += count, err));

        uint32_t *group = WS_NEW(fabric->arena, uint32_t, count);

        if (!group)
            return ws_fail_memory(err);
        flows[demand->flow_count++] =
            (ws_flow){source, count, memcpy(group, scratch, count * sizeof *group),
                      (uint64_t)fabric->batch->packets * fabric->config->flit_payload};
    }
    return WS_OK;
}

static ws_status check_batch(const ws_fabric *fabric, ws_loc loc, ws_error *err)
{
    const ws_grid *grid = &fabric->config->grid;

    if (fabric->batch->pattern == BIT_ROTATION && ws_popcount(grid->node_count) != 1)
        return ws_fail(err, WS_EINPUT, loc,
                       "batch.pattern: bit_rotation needs every radix to be a power of 2");
    if ((uint64_t)fabric->batch->packets * grid->node_count > PACKETS_MAX)
        return ws_fail(err, WS_EINPUT, loc,
                       "batch.packets: %u from each of %u nodes is past the limit of %d in all",
                       fabric->batch->packets, grid->node_count, PACKETS_MAX);
    return WS_OK;
}

static ws_status start(ws_fabric *fabric, ws_error *err)
{
    for (uint32_t b = 0; b < fabric->block_count; b++) {
        ws_block *block = fabric->blocks[b];

        block->counts->batch = WS_NEW(block->wheel.arena, ws_batch_latency,
                                      fabric->batch->flow_count * fabric->batch->packets);
        if (!block->counts->batch)
            return ws_fail_memory(err);
    }
    ws_supply_all(fabric);
    return WS_OK;
}

ws_status ws_batch_load(ws_fabric *fabric, const ws_node *section, ws_error *err)
{
    uint32_t nodes = fabric->config->grid.node_count;
    ws_batch *batch = fabric->batch = WS_NEW(fabric->arena, ws_batch, 1);
    uint32_t *members = WS_NEW(fabric->arena, uint32_t, nodes);

    if (!batch || !members)
        return ws_fail_memory(err);
    WS_TRY(ws_params_read(&ws_batch_schema, section, batch, err));
    WS_TRY(check_batch(fabric, section->loc, err));

    ws_demand demand = {.name = "batch",
                        .loc = section->loc,
                        .kind = batch->op == WS_REDUCE ? WS_GATHER : WS_SPREAD,
                        .single_flits = true};

    WS_TRY(list_flows(fabric, members, &demand, err));
    if (!demand.flow_count)
        return ws_fail(err, WS_EINPUT, section->loc,
                       "batch: on this fabric the pattern gives no node a destination");
    batch->flow_count = demand.flow_count;
    for (uint32_t node = 0; node < nodes; node++)
        members[node] = node;
    WS_TRY(ws_plan_demand(fabric, &demand, members, nodes, err));
    return start(fabric, err);
}

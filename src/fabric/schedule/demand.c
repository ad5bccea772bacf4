#include "fabric/schedule/demand.h"

#include <stdlib.h>
#include <string.h>

#define BYTES_MAX (UINT64_C(16) << 30)

ws_status ws_demand_check_size(const ws_demand *demand, uint64_t tree_nodes, ws_error *err)
{
    if (tree_nodes > WS_TREE_NODES_MAX)
        return ws_fail(err, WS_EINPUT, demand->loc,
                       "%s: its trees would visit switches %llu times or more, but the limit is %u",
                       demand->name, (unsigned long long)tree_nodes, WS_TREE_NODES_MAX);
    return WS_OK;
}

/* Member i's part of `bytes`, in whole units as far as they go. */
static uint64_t share(uint64_t bytes, uint32_t unit, uint32_t members, uint32_t i)
{
    uint64_t units = ws_ceil_div(bytes, unit);

    return WS_MIN(bytes, units * (i + 1) / members * unit) -
           WS_MIN(bytes, units * i / members * unit);
}

/* The member with the least way to go to the farthest coordinates that the group holds. */
static ws_status find_center(ws_arena *arena, const ws_grid *grid, ws_flow *group, ws_error *err)
{
    uint32_t *reach[WS_DIMENSIONS];
    uint32_t least = UINT32_MAX;

    for (uint32_t d = 0; d < WS_DIMENSIONS; d++) {
        size_t radix = (size_t)grid->radix[d];
        uint32_t *sample = WS_NEW(arena, uint32_t, radix); /* a member there, plus 1 */

        if (!sample || !(reach[d] = WS_NEW(arena, uint32_t, radix)))
            return ws_fail_memory(err);
        for (uint32_t i = 0; i < group->count; i++)
            sample[grid->nodes[group->nodes[i]].at[d]] = group->nodes[i] + 1;
        for (size_t from = 0; from < radix; from++)
            for (size_t to = 0; sample[from] && to < radix; to++) {
                int32_t way =
                    sample[to] ? ws_grid_offset(grid, sample[from] - 1, sample[to] - 1, d) : 0;

                reach[d][from] = WS_MAX(reach[d][from], (uint32_t)abs(way));
            }
    }
    for (uint32_t i = 0; i < group->count; i++) {
        const int32_t *at = grid->nodes[group->nodes[i]].at;
        uint32_t farthest = reach[0][at[0]] + reach[1][at[1]] + reach[2][at[2]];

        if (farthest < least) {
            least = farthest;
            group->root = group->nodes[i];
        }
    }
    return WS_OK;
}

static uint32_t list_flows(const ws_collective *collective, ws_flow whole, ws_flow *flows)
{
    uint32_t count = 0;

    for (uint32_t i = 0; i < whole.count; i++) {
        ws_flow flow = {whole.nodes[i], whole.count, whole.nodes, whole.bytes};

        if (collective->kind == WS_REDUCE_SCATTER)
            flow.bytes = share(whole.bytes, ws_value_bytes(collective->type), whole.count, i);
        if (collective->kind != WS_ALLTOALL) {
            flows[count++] = flow;
            continue;
        }
        for (uint32_t j = 0; j < whole.count; j++)
            if (j != i)
                flows[count++] =
                    (ws_flow){flow.root, 1, whole.nodes + j, share(whole.bytes, 1, whole.count, j)};
    }
    return count;
}

ws_status ws_demand_of(ws_arena *arena, const ws_grid *grid, const ws_collective *collective,
                       ws_demand *demand, ws_error *err)
{
    static const struct {
        ws_flow_kind kind;
        bool from_each; /* every member is a root */
    } shapes[] = {
        [WS_MULTICAST] = {WS_SPREAD, false},
        [WS_REDUCE] = {WS_GATHER, false},
        [WS_ALLREDUCE] = {WS_GATHER_AND_SPREAD, false},
        [WS_ALLGATHER] = {WS_SPREAD, true},
        [WS_REDUCE_SCATTER] = {WS_GATHER, true},
        [WS_ALLTOALL] = {WS_SPREAD, true},
        [WS_BARRIER] = {WS_GATHER_AND_SPREAD, false},
    };
    uint32_t members = collective->member_count;
    uint64_t roots = shapes[collective->kind].from_each ? members : 1;

    *demand = (ws_demand){.name = collective->name,
                          .loc = collective->loc,
                          .kind = shapes[collective->kind].kind,
                          .op = collective->op,
                          .type = collective->type};
    if (collective->bytes > BYTES_MAX)
        return ws_fail(err, WS_EINPUT, demand->loc,
                       "%s: a collective moves at most 16 GiB from each node", demand->name);
    WS_TRY(ws_demand_check_size(demand, roots * members, err));

    uint32_t *nodes = WS_NEW(arena, uint32_t, members);
    ws_flow *flows =
        WS_NEW(arena, ws_flow, collective->kind == WS_ALLTOALL ? roots * members : roots);

    if (!nodes || !flows)
        return ws_fail_memory(err);
    memcpy(nodes, collective->members, members * sizeof *nodes);
    flows[0] = (ws_flow){collective->root, members, nodes,
                         collective->kind == WS_BARRIER ? 0 : collective->bytes};
    demand->flows = flows;
    if (demand->kind == WS_SPREAD && members == 1)
        return WS_OK;
    demand->flow_count = roots > 1 ? list_flows(collective, flows[0], flows) : 1;
    if (collective->kind == WS_MULTICAST || collective->kind == WS_REDUCE || roots > 1)
        return WS_OK;
    return find_center(arena, grid, flows, err);
}

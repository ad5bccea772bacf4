/* What a collective asks for, whatever way it is then run: a set of flows, each of which moves data
 * between one root and a group of nodes. */
#ifndef WS_FABRIC_SCHEDULE_DEMAND_H
#define WS_FABRIC_SCHEDULE_DEMAND_H

#include "fabric/config.h"

/* The most that a schedule may hold, counted in visits of a tree to a node. */
#define WS_TREE_NODES_MAX (UINT32_C(1) << 24)

typedef enum {
    WS_SPREAD,            /* the root's data reaches each of the group, other than the root */
    WS_GATHER,            /* the group's data, combined, reaches the root */
    WS_GATHER_AND_SPREAD, /* the group's data, combined, reaches all of it; the root is among them
                           */
} ws_flow_kind;

typedef struct {
    uint32_t root;
    uint32_t count;
    const uint32_t *nodes;
    uint64_t bytes;
} ws_flow;

typedef struct {
    const char *name;
    ws_loc loc;
    ws_flow_kind kind;
    const ws_flow *flows;
    uint32_t flow_count;
    ws_reduce_op op;
    ws_value_type type;
    bool single_flits; /* unicast packets too hold one flit each, as in a batch */
} ws_demand;

ws_status ws_demand_of(ws_arena *arena, const ws_grid *grid, const ws_collective *collective,
                       ws_demand *demand, ws_error *err);

/* Refuses a demand whose trees would visit more than WS_TREE_NODES_MAX nodes. */
ws_status ws_demand_check_size(const ws_demand *demand, uint64_t tree_nodes, ws_error *err);

/* The pieces in which a flow travels. An empty flow is one empty piece. */
static inline uint32_t ws_flow_chunks(const ws_flow *flow, uint32_t chunk_bytes)
{
    return flow->bytes ? (uint32_t)ws_ceil_div(flow->bytes, chunk_bytes) : 1;
}

static inline uint32_t ws_value_bytes(ws_value_type type)
{
    return type == WS_F64 || type == WS_I64 ? 8 : 4;
}

#endif

/* The `fabric` section, read and checked, and the delays and sizes that follow from it. */
#ifndef WS_FABRIC_CONFIG_H
#define WS_FABRIC_CONFIG_H

#include "fabric/fabric.h"
#include "fabric/policies/policies.h"

enum { WS_FABRIC_NODES_MAX = 65536, WS_VC_BITS_MAX = 4 };

typedef enum { WS_TORUS, WS_MESH, WS_IDEAL } ws_topology;
typedef enum { WS_STATIC, WS_ONLINE, WS_BY_UNICAST } ws_collective_mode;
typedef enum { WS_BEST_ALGORITHM, WS_TREE_ALGORITHM, WS_RING_ALGORITHM } ws_endpoint_algorithm;
typedef enum { WS_COUNT_TOTALS, WS_COUNT_LINKS, WS_COUNT_BUFFERS } ws_counter_detail;
typedef enum { WS_ROUTING_TABLE, WS_MULTICAST_TABLE, WS_REDUCTION_TABLE, WS_TABLES } ws_table_kind;

/* Cycles from a switch or a source granting a flit its output to what follows from that. */
typedef struct {
    uint32_t hop;          /* the flit is in the next switch */
    uint32_t hop_credit;   /* the switch before can use the slot that it freed */
    uint32_t terminal;     /* a source's flit is in the switch, or its credit back at the source */
    uint32_t eject;        /* the flit is in the sink */
    uint32_t eject_credit; /* the switch can use the sink's slot again */
    uint32_t tree_hop;     /* a table-routed flit can bid in the next switch */
    uint32_t tree_inject;  /* one from a terminal can bid in the first */
} ws_fabric_delays;

/* The parameter table in config.c describes the fields. */
struct ws_fabric_config {
    uint64_t clock_hz;
    ws_topology topology;
    ws_list shape;
    const ws_node *failed_links;
    uint32_t vcs, vc_depth;
    uint32_t link_latency, credit_delay, terminal_latency;
    uint32_t route_cycles, allocate_cycles, lookup_cycles, traverse_cycles;
    uint32_t ejection_width;
    uint32_t flit_payload, header_flits, footer_flits;
    const ws_policy *routing_choice, *arbitration_choice, *scheduler_choice;
    ws_collective_mode collectives;
    uint32_t pool_slots, pool_window;
    uint32_t table_entries[WS_TABLES];
    ws_endpoint_algorithm algorithm;
    uint32_t segment_bytes, relay_cycles;
    ws_counter_detail counters;

    ws_clock clock;
    ws_grid grid;
    ws_fabric_delays delays;
    bool in_switches; /* collectives travel on trees, not as unicast packets */
    bool ages_count;  /* a rank may depend on age, and so cannot be worked out before the run */
    const ws_routing_policy *routing;
    const ws_arbitration_policy *arbitration;
    const ws_tree_policy *trees;
    const void *routing_params, *arbitration_params, *tree_params;
    ws_loc routing_loc, arbitration_loc, collectives_loc;
};

extern const ws_schema ws_fabric_schema;

/* `+x` to `-z`, or `terminal`. */
const char *ws_port_name(uint32_t port);

/* Fills `grid` from the topology, the shape and the failed links. */
ws_status ws_grid_build(const ws_config *source, ws_fabric_config *config, ws_error *err);

/* The node at these coordinates, wrapped round a torus; WS_FABRIC_NO_NODE outside a mesh. */
uint32_t ws_grid_node_at(const ws_grid *grid, const int32_t at[WS_DIMENSIONS]);

/* The flits of a unicast packet. */
static inline uint32_t ws_packet_flits(const ws_fabric_config *config, uint32_t bytes)
{
    uint32_t flits = (uint32_t)ws_ceil_div(bytes, config->flit_payload) + config->header_flits +
                     config->footer_flits;

    return WS_MAX(flits, 1);
}

/* The ejection channel that serves an input port. */
static inline uint32_t ws_ejection_channel(const ws_fabric_config *config, uint32_t in_port)
{
    return in_port % config->ejection_width;
}

#endif

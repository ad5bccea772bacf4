/* Lays out the links and lanes, and tells each link when and where what it carries arrives. */
#include "fabric/switch/lanes.h"
#include "fabric/switch/runs.h"

static uint32_t after(uint32_t cycles, ws_queue_kind kind)
{
    return cycles * WS_QUEUES + kind;
}

static ws_link wire(const ws_fabric *fabric, uint32_t node, uint32_t number)
{
    const ws_fabric_delays *delays = &fabric->config->delays;

    if (number == WS_SOURCE_LINK)
        return (ws_link){.backward = after(0, WS_Q_NOWHERE)};
    if (number == WS_TERMINAL_PORT)
        return (ws_link){.forward = after(delays->terminal, WS_Q_FLITS),
                         .backward = after(delays->terminal, WS_Q_CREDITS),
                         .in_port = WS_TERMINAL_PORT};
    /* A sink takes every flit, so all that comes of one is its credit. */
    if (number >= WS_FIRST_SINK_LINK)
        return (ws_link){.forward = after(delays->eject_credit, WS_Q_SINK_CREDITS),
                         .out_port = (uint8_t)(WS_TERMINAL_PORT + number - WS_FIRST_SINK_LINK)};

    uint32_t sender = fabric->config->grid.nodes[node].neighbor[number];
    bool far = sender != WS_NO_LINK && fabric->block_of[sender] != fabric->block_of[node];

    return (ws_link){
        .forward = far ? after(0, WS_Q_FAR_FLITS) : after(delays->hop, WS_Q_FLITS),
        .backward = far ? after(0, WS_Q_FAR_CREDITS) : after(delays->hop_credit, WS_Q_CREDITS),
        .out_port = (uint8_t)(number ^ 1),
        .in_port = (uint8_t)number,
    };
}

static void wire_node(const ws_fabric *fabric, uint32_t node)
{
    uint32_t vcs = fabric->config->vcs;

    for (uint32_t number = 0; number < fabric->links_per_node; number++) {
        uint32_t index = ws_node_link(fabric, node, number);
        ws_link *link = &fabric->links[index];

        *link = wire(fabric, node, number);
        link->last_in = link->last_out = link->last_lane = UINT8_MAX;
        link->node = node;
        link->free_vcs = (uint16_t)((1U << vcs) - 1);
        for (uint32_t vc = 0; vc < vcs; vc++)
            fabric->lanes[index << fabric->vc_bits | vc].credits =
                (uint16_t)fabric->config->vc_depth;
    }
}

ws_status ws_lanes_create(ws_fabric *fabric, ws_error *err)
{
    const ws_fabric_config *config = fabric->config;
    ws_arena *arena = fabric->arena;

    fabric->links_per_node = WS_FIRST_SINK_LINK + config->ejection_width;
    fabric->vc_bits = ws_highest(ws_ceil_pow2(config->vcs));

    uint32_t links = config->grid.node_count * fabric->links_per_node;
    uint32_t lanes = links << fabric->vc_bits;

    if (!(fabric->links = ws_arena_alloc_dense(arena, links, sizeof(ws_link))) ||
        !(fabric->lanes = ws_arena_alloc_dense(arena, lanes, sizeof(ws_lane))) ||
        !(fabric->link_flits = WS_NEW(arena, uint64_t, links)) ||
        !(fabric->parked_at = WS_NEW(arena, uint32_t, config->grid.node_count)) ||
        !(fabric->runs = WS_NEW(arena, ws_run, lanes)))
        return ws_fail_memory(err);
    for (uint32_t node = 0; node < config->grid.node_count; node++)
        wire_node(fabric, node);
    return WS_OK;
}

/* Lays out the links and lanes, and tells each link when and where what it carries arrives. */
#include "fabric/switch/lanes.h"
#include "fabric/switch/runs.h"

static uint32_t after(uint32_t cycles, ws_queue_kind kind)
{
    return cycles * WS_QUEUES + kind;
}

bool ws_link_exists(const ws_fabric *fabric, uint32_t link)
{
    uint32_t node = link / fabric->links_per_node, number = link % fabric->links_per_node;

    if (number < WS_LINK_PORTS)
        return fabric->config->grid.nodes[node].neighbor[number] != WS_NO_LINK;
    return number != WS_SOURCE_LINK;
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

ws_status ws_lanes_create(ws_fabric *fabric, ws_error *err)
{
    const ws_fabric_config *config = fabric->config;

    fabric->links_per_node = WS_FIRST_SINK_LINK + config->ejection_width;
    fabric->vc_bits = ws_highest(ws_ceil_pow2(config->vcs));

    uint32_t links = config->grid.node_count * fabric->links_per_node;

    if (!(fabric->links = WS_NEW(fabric->arena, ws_link, links)) ||
        !(fabric->link_flits = WS_NEW(fabric->arena, uint64_t, links)) ||
        !(fabric->parked_at = WS_NEW(fabric->arena, uint32_t, config->grid.node_count)) ||
        !(fabric->runs = WS_NEW(fabric->arena, ws_run, links << fabric->vc_bits)) ||
        !(fabric->lanes = WS_NEW(fabric->arena, ws_lane, links << fabric->vc_bits)))
        return ws_fail_memory(err);
    for (uint32_t link = 0; link < links; link++) {
        fabric->links[link] =
            wire(fabric, link / fabric->links_per_node, link % fabric->links_per_node);
        fabric->links[link].last_in = fabric->links[link].last_out = fabric->links[link].last_lane =
            UINT8_MAX;
        fabric->links[link].node = link / fabric->links_per_node;
        fabric->links[link].free_vcs = (uint16_t)((1U << config->vcs) - 1);
        for (uint32_t vc = 0; vc < config->vcs; vc++)
            fabric->lanes[link << fabric->vc_bits | vc].credits = (uint16_t)config->vc_depth;
    }
    return WS_OK;
}

/* Route computation, and a separable input-first VC allocator. */
#include "fabric/block.h"
#include "fabric/switch/lanes.h"
#include "fabric/switch/runs.h"

uint16_t ws_rank_contender(ws_block *block, const ws_contender *contender)
{
    const ws_fabric_config *config = block->config;
    uint32_t rank = config->arbitration->rank(config->arbitration_params, contender);

    if (rank > WS_PRIORITY_MAX)
        ws_error_set(block->wheel.error, WS_EINPUT, config->arbitration_loc,
                     "arbitration policy '%s' gave rank %u, but the highest is %d",
                     config->arbitration->base.name, rank, WS_PRIORITY_MAX);
    return (uint16_t)rank;
}

uint16_t ws_rank_worm(ws_block *block, const ws_worm *worm, uint32_t node)
{
    return ws_rank_contender(
        block,
        &(ws_contender){.hops_left = ws_grid_hops(&block->config->grid, node, worm->destination),
                        .age = block->cycle - worm->created});
}

static uint32_t room_beyond(const ws_route_view *view, uint32_t port)
{
    const ws_block *block = view->simulator;
    const ws_fabric *fabric = block->fabric;
    uint32_t room = 0;

    if (port >= WS_LINK_PORTS || view->grid->nodes[view->node].neighbor[port] == WS_NO_LINK)
        return 0;
    for (uint32_t vc = 0; vc < view->vcs; vc++)
        room += ws_true_credits(block,
                                ws_output_link(fabric, view->node, port) << fabric->vc_bits | vc);
    return room;
}

static bool is_way_out(const ws_route_view *view, uint32_t port, uint32_t vcs)
{
    return port < WS_LINK_PORTS && view->grid->nodes[view->node].neighbor[port] != WS_NO_LINK &&
           vcs - 1 < (1U << view->vcs) - 1;
}

__attribute__((cold)) static void refuse_route(ws_block *block, const ws_route_view *view,
                                               ws_route route, const ws_worm *worm)
{
    ws_error *err = block->wheel.error;

    if (is_way_out(view, route.port, route.vcs) && route.adaptive_vcs) {
        route.port = route.adaptive_port;
        route.vcs = route.adaptive_vcs;
    }
    ws_error_set(err, WS_EINPUT, block->config->routing_loc,
                 "routing policy '%s', for a packet at node %u on its way to node %u, ",
                 block->config->routing->base.name, view->node, view->destination);
    if (worm->hops == UINT16_MAX)
        ws_error_append(err, "has gone round in circles for %u hops", worm->hops);
    else if (route.port >= WS_LINK_PORTS)
        ws_error_append(err, "chose port %u, but links are on ports 0 to 5", route.port);
    else if (!is_way_out(view, route.port, 1))
        ws_error_append(err, "chose the %s link, which is absent or has failed",
                        ws_port_name(route.port));
    else
        ws_error_append(err, "chose the VCs 0x%x, but must name some of the %u there are",
                        route.vcs, view->vcs);
}

/* Returns false if the policy's choice is illegal, which fails the run. */
WS_INLINE bool route_head(ws_block *block, const ws_fabric *fabric, ws_route_view *view,
                          ws_vc_request *request)
{
    const ws_fabric_config *config = block->config;
    ws_worm *worm = ws_worm_at(block, request->worm);
    uint32_t lane = request->lane, node = request->node, in_port = request->in_port;

    if (config->arbitration->rank)
        fabric->lanes[lane].rank = ws_rank_worm(block, worm, node);
    if (node == worm->destination) {
        worm->channel = (uint8_t)ws_ejection_channel(config, in_port);
        request->link = ws_node_link(fabric, node, WS_FIRST_SINK_LINK + worm->channel);
        request->vcs = UINT16_MAX;
        return true;
    }
    view->node = node;
    view->destination = worm->destination;
    view->in_port = in_port;
    view->in_vc = lane & ((1U << fabric->vc_bits) - 1);
    view->coins = worm->coins;

    ws_route route = config->routing->route(config->routing_params, view);

    if (++worm->hops == UINT16_MAX || !is_way_out(view, route.port, route.vcs) ||
        (route.adaptive_vcs && !is_way_out(view, route.adaptive_port, route.adaptive_vcs))) {
        refuse_route(block, view, route, worm);
        return false;
    }
    request->link = ws_output_link(fabric, node, route.port);
    request->vcs = (uint16_t)route.vcs;
    if (route.adaptive_vcs) {
        request->adaptive_link = ws_output_link(fabric, node, route.adaptive_port);
        request->adaptive_vcs = (uint16_t)route.adaptive_vcs;
    }
    return true;
}

static uint32_t free_adaptive_vcs(const ws_block *block, const ws_vc_request *request)
{
    const ws_fabric *fabric = block->fabric;
    uint32_t first = request->adaptive_link << fabric->vc_bits;
    uint32_t needed = WS_MIN(ws_worm_at(block, request->worm)->flits, fabric->config->vc_depth),
             roomy = 0;

    for (uint64_t left = request->adaptive_vcs & fabric->links[request->adaptive_link].free_vcs;
         left;) {
        uint32_t vc = ws_take_lowest(&left);

        roomy |= (uint32_t)(ws_true_credits(block, first + vc) >= needed) << vc;
    }
    return roomy;
}

/* A VC's place round an arbiter that spans all of a switch's VCs. */
static uint32_t place_of(uint32_t port, uint32_t lane, uint32_t vc_bits)
{
    return port << WS_VC_BITS_MAX | (lane & ((1U << vc_bits) - 1));
}

WS_INLINE void choose_vc(const ws_block *block, const ws_fabric *fabric, ws_vc_request *request)
{
    uint32_t bits = fabric->vc_bits, link = request->adaptive_link;
    uint32_t vcs = request->adaptive_vcs ? free_adaptive_vcs(block, request) : 0;

    if (!vcs) {
        link = request->link;
        vcs = fabric->links[link].closed ? 0 : request->vcs & fabric->links[link].free_vcs;
    }

    request->bid = 0;
    if (!vcs)
        return;

    const ws_lane *in = &fabric->lanes[request->lane];
    uint32_t into_port = in->out_vc_pointer - place_of(fabric->links[link].out_port, 0, 0);

    request->out = link << bits | ws_round_robin(vcs, WS_MIN(into_port, 1U << WS_VC_BITS_MAX));

    const ws_lane *out = &fabric->lanes[request->out];
    uint32_t place = place_of(request->in_port, request->lane, bits);

    request->bid = ws_bid(in->rank, (place - out->in_vc_pointer) & UINT8_MAX);
}

WS_INLINE void grant_vc(ws_block *block, const ws_fabric *fabric, const ws_vc_request *request)
{
    uint32_t bits = fabric->vc_bits;
    ws_lane *in = &fabric->lanes[request->lane], *out = &fabric->lanes[request->out];
    ws_link *input = &fabric->links[request->lane >> bits],
            *link = &fabric->links[request->out >> bits];
    uint32_t worm = request->worm, flits = ws_worm_at(block, worm)->flits;

    ws_worms_pop(block, &in->packets);

    in->out = request->out;
    in->remaining = flits;
    in->out_vc_pointer = (uint8_t)(place_of(link->out_port, request->out, bits) + 1);
    out->in_vc_pointer = (uint8_t)(place_of(request->in_port, request->lane, bits) + 1);
    out->vc_bid = 0;
    link->free_vcs &= (uint16_t) ~(1U << place_of(0, request->out, bits));
    fabric->link_flits[request->out >> bits] += flits;
    link->takers++;
    input->senders++;
    if (block->runs && link->takers > 1)
        ws_runs_yield_output(block, request->out >> bits);
    if (block->runs && input->senders > 1)
        ws_runs_yield_input(block, request->lane >> bits);

    /* The VC is this packet's until its tail has left, so it can join the next queue already. */
    if (link->forward == WS_Q_FAR_FLITS)
        ws_cross_worm(block, request->out, worm);
    else
        ws_worms_append(block, &out->packets, worm);
}

WS_MULTIVERSION bool ws_allocate_vcs(ws_block *block)
{
    const ws_fabric *fabric = block->fabric;
    const ws_wheel *wheel = &block->wheel;
    ws_queue heads = ws_wheel_take(wheel, block->cycle, WS_Q_HEADS);
    ws_queue *granted =
        ws_wheel_at(wheel, block->cycle + block->config->allocate_cycles, WS_Q_BIDS);
    ws_route_view view = {.grid = &block->config->grid,
                          .vcs = block->config->vcs,
                          .room = room_beyond,
                          .simulator = block};

    if (!ws_block_grew(block, WS_VEC_RESERVE(wheel->arena, &block->requests, heads.count)))
        return false;

    ws_vc_request *requests = block->requests.items;
    uint32_t count = block->requests.count, waiting = 0;

    for (uint32_t i = 0; i < heads.count; i++) {
        uint32_t lane = heads.items[i];

        requests[count + i] =
            (ws_vc_request){.lane = lane,
                            .worm = ws_worm_at(block, fabric->lanes[lane].packets)->next,
                            .node = (uint16_t)ws_lane_node(fabric, lane),
                            .in_port = fabric->links[lane >> fabric->vc_bits].in_port};
    }
    for (uint32_t i = 0; i < heads.count; i++)
        if (!route_head(block, fabric, &view, &requests[count++]))
            return false;
    for (uint32_t i = 0; i < count; i++)
        choose_vc(block, fabric, &requests[i]);
    for (const ws_vc_request *r = requests; r < requests + count; r++)
        if (r->bid)
            fabric->lanes[r->out].vc_bid = WS_MAX(fabric->lanes[r->out].vc_bid, r->bid);
    for (uint32_t i = 0; i < count; i++) {
        if (requests[i].bid && requests[i].bid == fabric->lanes[requests[i].out].vc_bid) {
            grant_vc(block, fabric, &requests[i]);
            ws_queue_push(wheel, granted, requests[i].lane);
        } else {
            requests[waiting++] = requests[i];
        }
    }
    block->requests.count = waiting;
    return waiting < count;
}

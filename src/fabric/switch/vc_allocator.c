/* Route computation, and a separable input-first VC allocator. */
#include "fabric/block.h"
#include "fabric/switch/lanes.h"
#include "fabric/switch/runs.h"

/* Most heads get a VC within this many tries, and trying is cheaper than sleeping and waking. */
enum { PATIENCE = 16 };

void ws_refuse_rank(ws_block *block, uint32_t rank)
{
    ws_error_set(block->wheel.error, WS_EINPUT, block->config->arbitration_loc,
                 "arbitration policy '%s' gave rank %u, but the highest is %d",
                 block->config->arbitration->base.name, rank, WS_PRIORITY_MAX);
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

/* Copies of what the loops read, so that their stores cannot be taken to change it. */
typedef struct {
    ws_block *block;
    ws_lane *lanes;
    ws_link *links;
    ws_worm *worms;
    uint32_t bits;
} allocator;

/* A VC's place round an arbiter that spans all of a switch's VCs. */
WS_INLINE uint32_t place_of(const allocator *a, uint32_t port, uint32_t lane)
{
    return port << WS_VC_BITS_MAX | (lane & ((1U << a->bits) - 1));
}

/* Returns false if the policy's choice is illegal, which fails the run. */
WS_INLINE bool ask_policy(ws_block *block, const ws_route_view *view, ws_vc_request *request,
                          ws_worm *worm)
{
    ws_route route = block->config->routing->route(block->config->routing_params, view);

    if (WS_UNLIKELY(
            ++worm->hops == UINT16_MAX || !is_way_out(view, route.port, route.vcs) ||
            (route.adaptive_vcs && !is_way_out(view, route.adaptive_port, route.adaptive_vcs)))) {
        refuse_route(block, view, route, worm);
        return false;
    }

    const uint32_t *neighbor = view->grid->nodes[view->node].neighbor;

    request->link = ws_node_link(block->fabric, neighbor[route.port], route.port ^ 1);
    request->vcs = (uint16_t)route.vcs;
    if (route.adaptive_vcs) {
        request->adaptive_link = ws_output_link(block->fabric, view->node, route.adaptive_port);
        request->adaptive_vcs = (uint16_t)route.adaptive_vcs;
    }
    return true;
}

WS_INLINE bool route_heads(const allocator *a, ws_queue heads, ws_vc_request *requests)
{
    ws_block *block = a->block;
    const ws_fabric_config *config = block->config;
    bool ranks = config->arbitration->rank;
    ws_route_view view = {
        .grid = &config->grid, .vcs = config->vcs, .room = room_beyond, .simulator = block};

    for (uint32_t i = 0; i < heads.count; i++) {
        requests[i].lane = heads.items[i];
        requests[i].worm = a->worms[a->lanes[heads.items[i]].packets].next;
    }
    for (ws_vc_request *request = requests; request < requests + heads.count; request++) {
        const ws_link *input = &a->links[request->lane >> a->bits];
        ws_worm *worm = &a->worms[request->worm];

        view.node = input->node;
        view.destination = worm->destination;
        view.in_port = input->in_port;
        view.in_vc = place_of(a, 0, request->lane);
        view.coins = worm->coins;
        request->place = (uint8_t)place_of(a, view.in_port, request->lane);
        request->waited = 0;
        request->adaptive_vcs = 0;
        if (ranks)
            a->lanes[request->lane].rank = ws_rank_worm(block, worm, view.node);
        if (view.node == view.destination) {
            worm->channel = (uint8_t)ws_ejection_channel(config, view.in_port);
            request->link =
                ws_node_link(block->fabric, view.node, WS_FIRST_SINK_LINK + worm->channel);
            request->vcs = UINT16_MAX;
        } else if (!ask_policy(block, &view, request, worm)) {
            return false;
        }
    }
    return true;
}

static uint32_t free_adaptive_vcs(const ws_block *block, const ws_vc_request *request)
{
    const ws_fabric *fabric = block->fabric;
    uint32_t first = request->adaptive_link << fabric->vc_bits, roomy = 0;
    uint32_t needed = WS_MIN(ws_worm_at(block, request->worm)->flits, fabric->config->vc_depth);

    for (uint64_t left = request->adaptive_vcs & fabric->links[request->adaptive_link].free_vcs;
         left;) {
        uint32_t vc = ws_take_lowest(&left);

        roomy |= (uint32_t)(ws_true_credits(block, first + vc) >= needed) << vc;
    }
    return roomy;
}

/* A head picks one of the free VCs that it may take, and bids for it. If there is none, it bids 0.
 */
WS_INLINE void bid_for_vc(const allocator *a, ws_vc_request *request)
{
    uint32_t link = request->link;
    uint32_t vcs = request->vcs & a->links[link].free_vcs & (a->links[link].closed - 1U);

    if (WS_UNLIKELY(request->adaptive_vcs)) {
        uint32_t adaptive = free_adaptive_vcs(a->block, request);

        link = adaptive ? request->adaptive_link : link;
        vcs = adaptive ? adaptive : vcs;
    }
    request->bid = 0;
    if (!vcs)
        return;

    const ws_lane *in = &a->lanes[request->lane];
    uint32_t into_port = in->out_vc_pointer - place_of(a, a->links[link].out_port, 0);
    uint32_t index = link << a->bits | ws_round_robin(vcs, WS_MIN(into_port, 1U << WS_VC_BITS_MAX));
    ws_lane *out = &a->lanes[index];
    uint32_t bid = ws_bid(in->rank, (uint8_t)(request->place - out->in_vc_pointer));

    request->out = index;
    request->bid = bid;
    out->vc_bid = WS_MAX(out->vc_bid, bid);
}

WS_INLINE void grant_vc(const allocator *a, const ws_vc_request *request)
{
    uint32_t lane = request->lane, index = request->out, worm = request->worm,
             flits = a->worms[worm].flits;
    ws_lane *in = &a->lanes[lane], *out = &a->lanes[index];
    ws_link *output = &a->links[index >> a->bits];

    ws_worms_pop(a->worms, &in->packets);
    in->out = index;
    in->remaining = flits;
    in->out_vc_pointer = (uint8_t)(place_of(a, output->out_port, index) + 1);
    out->in_vc_pointer = (uint8_t)(request->place + 1);
    out->vc_bid = 0;
    output->free_vcs ^= (uint16_t)(1U << place_of(a, 0, index));
    output->takers++;
    a->links[lane >> a->bits].senders++;
    a->block->fabric->link_flits[index >> a->bits] += flits;

    /* The VC is this packet's until its tail has left, so it can join the next queue already. */
    if (WS_UNLIKELY(output->forward == WS_Q_FAR_FLITS))
        ws_cross_worm(a->block, index, worm);
    else
        ws_worms_append(a->worms, &out->packets, worm);
}

/* Credits that arrive in a run do so with no event, so a head that needs them must keep looking. */
static bool awaits_run(const ws_fabric *fabric, const ws_vc_request *request)
{
    uint64_t left = request->adaptive_vcs & fabric->links[request->adaptive_link].free_vcs;

    while (left)
        if (fabric->runs[request->adaptive_link << fabric->vc_bits | ws_take_lowest(&left)]
                .credits.open)
            return true;
    return false;
}

/* Returns whether it has gone to sleep, which one that waits for credits cannot. */
static bool park(ws_block *block, ws_vc_request *request)
{
    const ws_fabric *fabric = block->fabric;
    uint32_t *list = &fabric->parked_at[ws_lane_node(fabric, request->lane)];

    request->waited = 0;
    if (request->bid || (request->adaptive_vcs &&
                         request->adaptive_vcs & fabric->links[request->adaptive_link].free_vcs))
        return false;
    *list = ws_block_store(block, &block->parked, &(ws_parked_head){*list, *request},
                           sizeof(ws_parked_head));
    return true;
}

void ws_wake_heads(ws_block *block, uint32_t node)
{
    for (uint32_t *list = &block->fabric->parked_at[node]; *list;) {
        ws_parked_head head = *(const ws_parked_head *)ws_pool_at(&block->parked, *list);

        ws_pool_give(&block->parked, *list);
        ws_block_grew(block, WS_VEC_PUSH(block->wheel.arena, &block->requests, head.request));
        *list = head.next;
    }
}

/* A run must end once another packet can want one of its ports. Ending one may add to `granted`. */
static void end_opposed_runs(ws_block *block, const ws_queue *granted, uint32_t first)
{
    const ws_fabric *fabric = block->fabric;

    for (uint32_t i = first, end = granted->count; i < end; i++) {
        uint32_t input = granted->items[i] >> fabric->vc_bits;
        uint32_t output = fabric->lanes[granted->items[i]].out >> fabric->vc_bits;

        if (fabric->links[input].senders > 1)
            ws_runs_yield_input(block, input);
        if (fabric->links[output].takers > 1)
            ws_runs_yield_output(block, output);
    }
}

WS_INLINE bool allocate(ws_block *block, uint32_t vc_bits)
{
    const ws_wheel *wheel = &block->wheel;
    const allocator a = {block, block->fabric->lanes, block->fabric->links, ws_worm_at(block, 0),
                         vc_bits};
    ws_queue heads = ws_wheel_take(wheel, block->cycle, WS_Q_HEADS);
    ws_queue *granted =
        ws_wheel_at(wheel, block->cycle + block->config->allocate_cycles, WS_Q_BIDS);
    uint32_t count = block->requests.count + heads.count, first = granted->count;

    if (!ws_block_grew(block, WS_VEC_RESERVE(wheel->arena, &block->requests, heads.count)) ||
        !ws_queue_reserve(wheel, granted, count) ||
        !route_heads(&a, heads, block->requests.items + block->requests.count))
        return false;

    ws_vc_request *requests = block->requests.items, *waiting = requests;
    uint32_t *winners = granted->items + first;
    bool hopeful = false;

    for (ws_vc_request *request = requests; request < requests + count; request++)
        bid_for_vc(&a, request);
    for (ws_vc_request *request = requests; request < requests + count; request++) {
        if (WS_LIKELY(request->bid && request->bid == a.lanes[request->out].vc_bid)) {
            grant_vc(&a, request);
            *winners++ = request->lane;
        } else if (request->waited < PATIENCE || !park(block, request)) {
            hopeful = hopeful || (request->adaptive_vcs && awaits_run(block->fabric, request));
            *waiting = *request;
            waiting++->waited++;
        }
    }
    block->requests.count = (uint32_t)(waiting - requests);
    granted->count = (uint32_t)(winners - granted->items);
    hopeful |= granted->count > first;
    ws_wheel_mark(wheel, block->cycle + block->config->allocate_cycles);
    if (block->runs)
        end_opposed_runs(block, granted, first);
    return hopeful;
}

WS_MULTIVERSION bool ws_allocate_vcs(ws_block *block)
{
    return WS_FOR_VC_BITS(allocate, block);
}

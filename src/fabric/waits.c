/* Says who waits for what, once the watchdog has found that nothing can move. */
#include "fabric/block.h"
#include "fabric/switch/lanes.h"
#include "fabric/terminal/streams.h"

enum { LINES_OF_A_KIND = 4, CHAIN_MAX = 12 };

static void describe_full_endpoints(const ws_block *block, ws_error *err)
{
    uint32_t lines = 0;

    for (uint32_t node = 0; node < block->config->grid.node_count && lines < LINES_OF_A_KIND;
         node++) {
        const ws_terminal *terminal = &block->fabric->terminals[node];

        if (terminal->block != block || !terminal->undelivered.count)
            continue;
        lines++;
        ws_error_append(err,
                        "\n  node %u: a packet of %u bytes waits for room in the receive buffer",
                        node, WS_RING_FRONT(&terminal->undelivered).bytes);
    }
}

static void describe_late_members(const ws_block *block, uint32_t plan, ws_error *err)
{
    const ws_fabric *fabric = block->fabric;
    ws_range streams = fabric->rosters.items[plan].streams;
    uint64_t begun = 0;
    uint32_t lines = 0;

    WS_EACH_IN (s, streams) {
        const ws_stream *stream = &fabric->streams.items[s];

        begun = WS_MAX(begun, ws_ceil_div(stream->supplied, WS_MAX(stream->sends.bytes, 1)));
    }
    WS_EACH_IN (s, streams) {
        const ws_stream *stream = &fabric->streams.items[s];
        uint64_t whole = stream->supplied / WS_MAX(stream->sends.bytes, 1);

        if (stream->sends.chunks && whole < begun && ws_block_of(fabric, stream->node) == block &&
            lines++ < LINES_OF_A_KIND)
            ws_error_append(err, "\n  %s: round %llu waits for node %u's contribution",
                            fabric->graph.plans.items[plan].demand.name, (unsigned long long)whole,
                            stream->node);
    }
}

/* The request of the lane's head, whether it is awake or parked; or NULL. */
static const ws_vc_request *request_of(const ws_fabric *fabric, uint32_t lane)
{
    uint32_t node = ws_lane_node(fabric, lane);
    const ws_block *block = ws_block_of(fabric, node);

    for (uint32_t i = 0; i < block->requests.count; i++)
        if (block->requests.items[i].lane == lane)
            return &block->requests.items[i];
    for (uint32_t at = fabric->parked_at[node]; at;) {
        const ws_parked_head *head = ws_pool_at(&block->parked, at);

        if (head->request.lane == lane)
            return &head->request;
        at = head->next;
    }
    return NULL;
}

/* The lane that must move before this one can, or itself if there is none to name. */
static uint32_t blocker_of(const ws_fabric *fabric, uint32_t lane)
{
    if (fabric->lanes[lane].remaining)
        return fabric->lanes[lane].out;

    const ws_vc_request *request = request_of(fabric, lane);

    return request ? request->link << fabric->vc_bits | ws_lowest(request->vcs) : lane;
}

static uint32_t count_lanes(const ws_fabric *fabric)
{
    return fabric->config->grid.node_count * fabric->links_per_node << fabric->vc_bits;
}

/* Follows the waits far enough to be on the cycle, if there is one, and then prints it. */
static void describe_chain(const ws_fabric *fabric, uint32_t lane, ws_error *err)
{
    uint32_t start = lane;

    for (uint32_t i = 0, ahead = lane; i < count_lanes(fabric); i++) {
        lane = blocker_of(fabric, lane);
        ahead = blocker_of(fabric, blocker_of(fabric, ahead));
        if (lane == ahead)
            break;
    }
    lane = start = blocker_of(fabric, lane) == lane ? start : lane;
    ws_error_append(err, "\n  unicast packets wait for each other's VCs:");
    for (uint32_t i = 0; i < CHAIN_MAX; i++) {
        uint32_t number = (lane >> fabric->vc_bits) % fabric->links_per_node,
                 next = blocker_of(fabric, lane);

        ws_error_append(err, "%s node %u %s VC %u", i ? " ->" : "", ws_lane_node(fabric, lane),
                        number < WS_PORTS ? ws_port_name(number) : "sink",
                        lane & ((1U << fabric->vc_bits) - 1));
        if (next == lane || (i && lane == start))
            return;
        lane = next;
    }
    ws_error_append(err, " -> ...");
}

static void describe_first_chain(const ws_block *block, ws_error *err)
{
    const ws_fabric *fabric = block->fabric;

    for (uint32_t lane = 0; lane < count_lanes(fabric); lane++) {
        if (fabric->lanes[lane].count && ws_block_of(fabric, ws_lane_node(fabric, lane)) == block &&
            request_of(fabric, lane)) {
            describe_chain(fabric, lane, err);
            return;
        }
    }
}

void ws_block_describe_wait(const ws_component *component, ws_error *err)
{
    const ws_block *block = (const ws_block *)component;

    describe_full_endpoints(block, err);
    for (uint32_t plan = 0; plan < block->fabric->rosters.count; plan++)
        describe_late_members(block, plan, err);
    describe_first_chain(block, err);
}

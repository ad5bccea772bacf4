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

    WS_EACH_IN(s, streams)
    {
        const ws_stream *stream = &fabric->streams.items[s];

        begun = WS_MAX(begun, ws_ceil_div(stream->supplied, WS_MAX(stream->sends.bytes, 1)));
    }
    WS_EACH_IN(s, streams)
    {
        const ws_stream *stream = &fabric->streams.items[s];
        uint64_t whole = stream->supplied / WS_MAX(stream->sends.bytes, 1);

        if (stream->sends.chunks && whole < begun && ws_block_of(fabric, stream->node) == block &&
            lines++ < LINES_OF_A_KIND)
            ws_error_append(err, "\n  %s: round %llu waits for node %u's contribution",
                            fabric->graph.plans.items[plan].demand.name, (unsigned long long)whole,
                            stream->node);
    }
}

/* The lane that must move before this one can, or itself if there is none to name. */
static uint32_t blocker_of(const ws_fabric *fabric, uint32_t lane)
{
    const ws_block *block = ws_block_of(fabric, ws_lane_node(fabric, lane));

    if (fabric->lanes[lane].remaining)
        return fabric->lanes[lane].out;
    for (uint32_t i = 0; i < block->requests.count; i++) {
        const ws_vc_request *request = &block->requests.items[i];

        if (request->lane == lane)
            return request->link << fabric->vc_bits | ws_lowest(request->vcs);
    }
    return lane;
}

/* Follows the waits far enough to be on the cycle, if there is one, and then prints it. */
static void describe_chain(const ws_fabric *fabric, uint32_t lane, ws_error *err)
{
    uint32_t lanes = fabric->config->grid.node_count * fabric->links_per_node << fabric->vc_bits;
    uint32_t start = lane;

    for (uint32_t i = 0, ahead = lane; i < lanes; i++) {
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

void ws_block_describe_wait(const ws_component *component, ws_error *err)
{
    const ws_block *block = (const ws_block *)component;

    describe_full_endpoints(block, err);
    for (uint32_t plan = 0; plan < block->fabric->rosters.count; plan++)
        describe_late_members(block, plan, err);
    if (block->requests.count)
        describe_chain(block->fabric, block->requests.items[0].lane, err);
}

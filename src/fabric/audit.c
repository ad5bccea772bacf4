/* The conservation checks at the end of a run. */
#include "fabric/block.h"
#include "fabric/switch/lanes.h"
#include "fabric/switch/runs.h"
#include "fabric/switch/trees.h"
#include "fabric/terminal/streams.h"

bool ws_fabric_is_drained(const ws_fabric *fabric)
{
    for (uint32_t i = 0; i < fabric->block_count; i++) {
        const ws_block *block = fabric->blocks[i];

        if (block->worms.live || block->tokens.live || block->messages.live)
            return false;
    }
    for (uint32_t node = 0; node < fabric->config->grid.node_count; node++)
        if (fabric->terminals[node].undelivered.count)
            return false;
    for (uint32_t s = 0; s < fabric->streams.count; s++) {
        const ws_stream *stream = &fabric->streams.items[s];

        if (stream->supplied != stream->consumed || stream->arrived.count)
            return false;
    }
    return true;
}

static ws_status broken(ws_error *err, uint32_t node, const char *what)
{
    return ws_fail(err, WS_EINTERNAL, WS_NOWHERE, "fabric: at node %u, %s", node, what);
}

/* Credits whatever is still on a wire to its sender. Returns the pool slots that it stood for. */
static uint64_t clear_wires(const ws_block *block)
{
    const ws_wheel *wheel = &block->wheel;
    const ws_fabric *fabric = block->fabric;
    uint64_t slots = 0;

    for (uint32_t index = 0; index <= wheel->mask; index++) {
        ws_queue_kind kind = index % WS_QUEUES;
        ws_queue queue = ws_wheel_take(wheel, index / WS_QUEUES, kind);
        bool runs = kind == WS_Q_FLIT_RUNS || kind == WS_Q_CREDIT_RUNS;

        if (kind == WS_Q_SLOTS || kind == WS_Q_TOKENS)
            slots += queue.count;
        if (kind == WS_Q_SINK_CREDITS && !fabric->traffic)
            block->counts->flits_accepted += queue.count;
        for (uint32_t i = 0; kind <= WS_Q_CREDIT_RUNS && i < queue.count; i++)
            fabric->lanes[ws_run_lane(queue.items[i])].credits +=
                (uint16_t)(runs ? ws_run_change(queue.items[i]) : 1);
    }
    return slots;
}

/* What the runs out of a lane and into it have promised, beyond what they have taken. */
static uint32_t promised(const ws_fabric *fabric, uint32_t lane)
{
    return WS_RUN_PROMISE *
           (uint32_t)(fabric->runs[lane].running + (fabric->runs[lane].feeder != 0));
}

static ws_status check_link(const ws_fabric *fabric, uint32_t link, bool drained, ws_error *err)
{
    uint32_t node = fabric->links[link].node;

    for (uint32_t vc = 0; vc < fabric->config->vcs; vc++) {
        uint32_t index = link << fabric->vc_bits | vc;
        const ws_lane *lane = &fabric->lanes[index];

        if ((uint16_t)(lane->credits + lane->count - (drained ? 0 : promised(fabric, index))) !=
            fabric->config->vc_depth)
            return broken(err, node, "a VC's flits and credits do not add up to its depth");
        if (drained &&
            (lane->count || lane->remaining || !(fabric->links[link].free_vcs >> vc & 1)))
            return broken(err, node, "a VC is still in use after every packet has arrived");
    }
    return WS_OK;
}

static ws_status check_buffers(const ws_fabric *fabric, bool drained, ws_error *err)
{
    uint64_t slots = 0, taken = 0;

    for (uint32_t i = 0; i < fabric->block_count; i++)
        slots += clear_wires(fabric->blocks[i]);
    for (uint32_t link = 0; link < fabric->config->grid.node_count * fabric->links_per_node;
         link++) {
        if (fabric->links[link].backward != WS_Q_NOWHERE) /* a source's queue has no credits */
            WS_TRY(check_link(fabric, link, drained, err));
        slots += fabric->tree_ports ? fabric->tree_ports[link].held : 0;
    }
    for (uint32_t arc = 0; fabric->tree_ports && arc < fabric->arcs.count; arc++)
        taken += fabric->arcs.items[arc].outstanding;
    if (slots != taken)
        return ws_fail(err, WS_EINTERNAL, WS_NOWHERE,
                       "fabric: trees have taken %llu slots, but fill %llu",
                       (unsigned long long)taken, (unsigned long long)slots);
    return WS_OK;
}

/* Once nothing is under way, a node has a result for each round that all the others have sent. */
static ws_status check_rounds(const ws_fabric *fabric, const ws_roster *roster, ws_error *err)
{
    uint32_t least = UINT32_MAX, most = 0;

    WS_EACH_IN (s, roster->streams) {
        const ws_stream *stream = &fabric->streams.items[s];

        if (stream->sends.chunks) {
            least = WS_MIN(least, stream->round);
            most = WS_MAX(most, stream->round + (stream->wave || stream->step));
        }
    }
    WS_EACH_IN (s, roster->streams) {
        const ws_stream *stream = &fabric->streams.items[s];

        if (stream->receives.chunks &&
            (stream->receive_round < least || stream->receive_round > most))
            return broken(err, stream->node,
                          "a collective's results do not match its contributions");
    }
    return WS_OK;
}

ws_status ws_fabric_finish(ws_fabric *fabric, ws_error *err)
{
    bool drained = ws_fabric_is_drained(fabric);

    if (fabric->links)
        WS_TRY(check_buffers(fabric, drained, err));
    for (uint32_t i = 0; drained && i < fabric->rosters.count; i++)
        WS_TRY(check_rounds(fabric, &fabric->rosters.items[i], err));
    return WS_OK;
}

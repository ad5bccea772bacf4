#include "fabric/switch/runs.h"

#include "fabric/block.h"
#include "fabric/switch/lanes.h"

static uint32_t not_yet_come(const ws_block *block, const ws_inflow *inflow)
{
    return inflow->open ? WS_RUN_PROMISE - 1 - (uint32_t)(block->cycle - inflow->since) : 0;
}

uint32_t ws_credits_not_in_hand(const ws_block *block, uint32_t lane)
{
    const ws_run *runs = block->fabric->runs, *run = &runs[lane];
    uint32_t spent = run->feeder ? (uint32_t)(block->cycle - runs[run->feeder - 1].start) : 0;

    return not_yet_come(block, &run->credits) + spent;
}

uint32_t ws_true_count(const ws_block *block, uint32_t lane)
{
    return block->fabric->lanes[lane].count - not_yet_come(block, &block->fabric->runs[lane].flits);
}

/* Tells both neighbours, by the same ways that single flits and their credits take. */
static void announce(ws_block *block, uint32_t lane, uint32_t length)
{
    const ws_fabric *fabric = block->fabric;
    const ws_fabric_delays *delays = &block->config->delays;
    uint32_t out = fabric->lanes[lane].out, mark = length << WS_RUN_LANE_BITS;
    const ws_link *input = &fabric->links[lane >> fabric->vc_bits],
                  *output = &fabric->links[out >> fabric->vc_bits];

    if (output->forward == WS_Q_FAR_FLITS)
        ws_cross_event(block, output->node, block->cycle + delays->hop, WS_Q_FLIT_RUNS, out | mark);
    else
        ws_wheel_add(&block->wheel, block->cycle + output->forward / WS_QUEUES,
                     output->out_port < WS_TERMINAL_PORT ? WS_Q_FLIT_RUNS : WS_Q_CREDIT_RUNS,
                     out | mark);
    if (input->backward == WS_Q_FAR_CREDITS)
        ws_cross_event(block, block->config->grid.nodes[input->node].neighbor[input->in_port],
                       block->cycle + delays->hop_credit, WS_Q_CREDIT_RUNS, lane | mark);
    else if (input->backward != WS_Q_NOWHERE)
        ws_wheel_add(&block->wheel, block->cycle + input->backward / WS_QUEUES, WS_Q_CREDIT_RUNS,
                     lane | mark);
}

/* The first cycle in which, from what is known so far, the run has no flit to move. It leaves the
 * tail to move by itself. */
static uint64_t end_of(const ws_fabric *fabric, uint32_t index)
{
    const ws_lane *lane = &fabric->lanes[index];
    uint32_t in_hand = WS_MIN(lane->count, fabric->lanes[lane->out].credits);
    uint32_t longest = WS_MIN(lane->remaining, WS_RUN_PROMISE) - 1;

    return fabric->runs[index].start + WS_MIN(in_hand, longest);
}

static void set_alarm(ws_block *block, uint32_t lane, uint64_t cycle)
{
    ws_run *run = &block->fabric->runs[lane];

    if (run->alarm <= block->cycle || cycle < run->alarm)
        ws_block_schedule(block, run->alarm = cycle, WS_Q_RUN_ALARMS, lane);
}

void ws_run_start(ws_block *block, uint32_t lane)
{
    const ws_fabric *fabric = block->fabric;

    fabric->runs[lane].running = true;
    fabric->runs[lane].start = block->cycle;
    fabric->runs[fabric->lanes[lane].out].feeder = lane + 1;
    block->runs++;
    block->has_seen_runs = true;
    announce(block, lane, 0);
    set_alarm(block, lane, end_of(fabric, lane));
}

static void end_run(ws_block *block, uint32_t index)
{
    const ws_fabric *fabric = block->fabric;
    ws_lane *lane = &fabric->lanes[index];
    ws_run *run = &fabric->runs[index];
    uint32_t length = (uint32_t)(block->cycle - run->start);

    lane->count -= length;
    lane->remaining -= length;
    fabric->lanes[lane->out].credits -= (uint16_t)length;
    fabric->runs[lane->out].feeder = 0;
    run->running = false;
    block->runs--;
    announce(block, index, length);
    ws_wheel_add(&block->wheel, block->cycle, WS_Q_BIDS, index);
    if (fabric->links[lane->out >> fabric->vc_bits].out_port >= WS_TERMINAL_PORT)
        ws_count_accepted(block, run->start + block->config->delays.eject, length, 1);
}

static void review(ws_block *block, uint32_t lane)
{
    if (!block->fabric->runs[lane].running)
        return;

    uint64_t end = end_of(block->fabric, lane);

    if (end > block->cycle)
        set_alarm(block, lane, end);
    else
        end_run(block, lane);
}

/* Returns whether it is a start. */
static bool note(const ws_block *block, ws_inflow *inflow, uint32_t message)
{
    bool starts = message == ws_run_lane(message);

    inflow->open += starts ? 1 : UINT32_MAX;
    if (starts)
        inflow->since = block->cycle;
    return starts;
}

/* Starts come first, so that a lane which is due to bid never looks empty to one. */
static void land_flits(ws_block *block, ws_queue messages, bool starts)
{
    for (uint32_t i = 0; i < messages.count; i++) {
        uint32_t message = messages.items[i], index = ws_run_lane(message);
        ws_lane *lane = &block->fabric->lanes[index];

        if ((message == index) != starts)
            continue;
        if (note(block, &block->fabric->runs[index].flits, message) && !lane->count)
            ws_wheel_add(&block->wheel,
                         block->cycle + (lane->remaining ? 0 : block->config->route_cycles),
                         lane->remaining ? WS_Q_BIDS : WS_Q_HEADS, index);
        lane->count += ws_run_change(message);
    }
}

void ws_runs_land(ws_block *block)
{
    const ws_fabric *fabric = block->fabric;
    ws_queue flits = ws_wheel_take(&block->wheel, block->cycle, WS_Q_FLIT_RUNS);
    ws_queue credits = ws_wheel_take(&block->wheel, block->cycle, WS_Q_CREDIT_RUNS);
    ws_queue alarms = ws_wheel_take(&block->wheel, block->cycle, WS_Q_RUN_ALARMS);

    block->has_seen_runs = true;
    land_flits(block, flits, true);
    land_flits(block, flits, false);
    for (uint32_t i = 0; i < credits.count; i++) {
        uint32_t index = ws_run_lane(credits.items[i]);

        fabric->lanes[index].credits += (uint16_t)ws_run_change(credits.items[i]);
        if (note(block, &fabric->runs[index].credits, credits.items[i]) &&
            fabric->lanes[index].waiter)
            ws_wake_waiter(block, index);
    }
    for (uint32_t i = 0; i < flits.count; i++)
        review(block, ws_run_lane(flits.items[i]));
    for (uint32_t i = 0; i < credits.count; i++)
        if (fabric->runs[ws_run_lane(credits.items[i])].feeder)
            review(block, fabric->runs[ws_run_lane(credits.items[i])].feeder - 1);
    for (uint32_t i = 0; i < alarms.count; i++)
        review(block, alarms.items[i]);
}

void ws_runs_yield_input(ws_block *block, uint32_t link)
{
    uint32_t first = link << block->fabric->vc_bits;

    for (uint32_t lane = first; lane < first + block->config->vcs; lane++)
        if (block->fabric->runs[lane].running)
            end_run(block, lane);
}

void ws_runs_yield_output(ws_block *block, uint32_t link)
{
    uint32_t first = link << block->fabric->vc_bits;

    for (uint32_t lane = first; lane < first + block->config->vcs; lane++)
        if (block->fabric->runs[lane].feeder)
            end_run(block, block->fabric->runs[lane].feeder - 1);
}

/* Long packets at the cost of short ones. A lane that has both its ports to itself, and flits and
 * credits in hand, moves a flit in every cycle until one of those ends. That is a run, and only its
 * start and its end are simulated.
 *
 * The start tells the next buffer of WS_RUN_PROMISE flits, and the one before of as many credits;
 * the end takes back those that did not come. Neither can be misled meanwhile: they come one a
 * cycle, and nothing uses them faster. So the timing is exactly that of moving each flit. */
#ifndef WS_FABRIC_SWITCH_RUNS_H
#define WS_FABRIC_SWITCH_RUNS_H

#include "fabric/state.h"

enum {
    WS_RUN_PROMISE = 256,
    WS_RUN_SHORTEST = 24, /* packets with fewer flits left are cheaper to move one by one */
    /* A run's message is a lane, and above it the run's length, or 0 for its start. */
    WS_RUN_LANE_BITS = 24,
};

/* Flits or credits that are arriving in a run. */
typedef struct {
    uint64_t since;
    uint32_t open; /* 2 for a moment, if one run starts as another ends */
} ws_inflow;

/* What a lane has for runs. While it is in one, its counts stand as they were at the start. */
typedef struct ws_run {
    /* The receiver's. */
    uint64_t start, alarm;
    ws_inflow flits;
    bool running;
    /* The sender's. */
    uint32_t feeder; /* the lane that is running into this one, plus 1 */
    ws_inflow credits;
} ws_run;

static inline uint32_t ws_run_lane(uint32_t message)
{
    return message % (1U << WS_RUN_LANE_BITS);
}

/* What a message adds to a count of flits or credits, modulo 2^32. */
static inline uint32_t ws_run_change(uint32_t message)
{
    uint32_t length = message >> WS_RUN_LANE_BITS;

    return length ? length - WS_RUN_PROMISE : WS_RUN_PROMISE;
}

/* For a lane that is about to move a flit unopposed. */
void ws_run_start(ws_block *block, uint32_t lane);

/* Takes in this cycle's starts and ends, after single flits and credits, and ends runs that must.
 */
void ws_runs_land(ws_block *block);

/* Before the switch is allocated: ends any run out of this link, or into it. */
void ws_runs_yield_input(ws_block *block, uint32_t link);
void ws_runs_yield_output(ws_block *block, uint32_t link);

/* What a lane really holds in this cycle, before the switch is allocated. */
uint32_t ws_true_count(const ws_block *block, uint32_t lane);
uint32_t ws_credits_not_in_hand(const ws_block *block, uint32_t lane);

static inline uint32_t ws_true_credits(const ws_block *block, uint32_t lane)
{
    return block->fabric->lanes[lane].credits -
           (block->has_seen_runs ? ws_credits_not_in_hand(block, lane) : 0);
}

#endif

/* The switch's wormhole pipeline. Each stage is one loop over the lanes that have work in it,
 * whatever their switch, so idle switches and blocked flits cost nothing.
 *
 * An arbiter is a word that keeps the best bid. A bid is the bidder's rank and then how soon the
 * round-robin pointer would reach it, so one pass bids, the next finds who won, and the order of
 * the passes' lists never matters. */
#ifndef WS_FABRIC_SWITCH_LANES_H
#define WS_FABRIC_SWITCH_LANES_H

#include "fabric/state.h"

/* A lane's `waiter` is 0, a lane plus 1, or this for the terminal that wants to start a packet. */
#define WS_TERMINAL_WAITS UINT32_MAX

/* Table-routed flits bid for an output as one more input. */
enum { WS_POOL_PORT = WS_PORTS };

/* `distance` is from the arbiter's pointer, round a circle of at most 256. A bid is never 0. */
static inline uint32_t ws_bid(uint32_t rank, uint32_t distance)
{
    return rank << 16 | (0x1ff - distance);
}

/* How far after the last winner a place is, round a circle of 16: enough for any switch's ports. */
static inline uint32_t ws_turns_away(uint32_t place, uint32_t last)
{
    return (place - last - 1) & 15;
}

typedef struct ws_vc_request {
    uint32_t lane, worm;
    uint8_t place;  /* of its lane, round the arbiter of an output VC */
    uint8_t waited; /* cycles in which it has tried, up to a few */
    uint32_t link, adaptive_link;
    uint16_t vcs, adaptive_vcs;
    uint32_t out, bid; /* in this cycle; the bid is 0 if no VC is free */
} ws_vc_request;

/* A head that has long found no VC free sleeps, in its switch's list, until one is. */
typedef struct {
    uint32_t next;
    ws_vc_request request;
} ws_parked_head;

typedef struct ws_switch_bid {
    uint32_t lane, out, bid;
} ws_switch_bid;

/* Calls `function(block, vc_bits)`, with a version compiled for the usual two VCs. */
#define WS_FOR_VC_BITS(function, block)                                                            \
    ((block)->fabric->vc_bits == 1 ? function(block, 1) : function(block, (block)->fabric->vc_bits))

/* wiring.c */
ws_status ws_lanes_create(ws_fabric *fabric, ws_error *err);

/* vc_allocator.c: routes new heads and hands out VCs. Returns whether a head that is left may
 * fare better in the next cycle, even if nothing arrives in it. */
bool ws_allocate_vcs(ws_block *block);

/* For a switch at which a VC has become free, or the ejection channels have opened. */
void ws_wake_heads(ws_block *block, uint32_t node);

void ws_refuse_rank(ws_block *block, uint32_t rank) __attribute__((cold));

/* The arbitration policy's rank for a packet, checked. The policy has a `rank`. */
WS_INLINE uint16_t ws_rank_contender(ws_block *block, const ws_contender *contender)
{
    uint32_t rank = block->config->arbitration->rank(block->config->arbitration_params, contender);

    if (rank > WS_PRIORITY_MAX)
        ws_refuse_rank(block, rank);
    return (uint16_t)rank;
}

uint16_t ws_rank_worm(ws_block *block, const ws_worm *worm, uint32_t node);

/* crossbar.c: takes in this cycle's flits and credits. */
void ws_lanes_land(ws_block *block);

/* For a lane that has got a credit and has a `waiter`. */
void ws_wake_waiter(ws_block *block, uint32_t index);

/* Moves a flit through each port that is wanted. Returns whether a VC became free. */
bool ws_allocate_switch(ws_block *block);

#endif

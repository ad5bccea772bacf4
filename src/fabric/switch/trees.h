/* The switch's table-driven path, for multicast and reduction. Its flits wait in a pool at each
 * input, where every tree has one slot of its own and may take shared ones too. A flit frees its
 * slot once all its outputs have sent it, or the sum that it went into. docs/fabric.md shows why
 * this cannot deadlock. */
#ifndef WS_FABRIC_SWITCH_TREES_H
#define WS_FABRIC_SWITCH_TREES_H

#include "fabric/state.h"

/* An arc's bid for its port; the lowest goes first. From the top: the inverted rank, the cycle
 * since which it has waited, and its index. */
typedef ws_u128 ws_offer;

typedef WS_VEC(ws_offer) ws_offer_heap;

/* What a link has for trees. */
typedef struct ws_tree_port {
    /* The sender's: arcs with a flit to send, and apart, those that found no slot left for it. */
    ws_offer_heap ready, starved;
    uint64_t flits; /* sent so far */
    uint32_t shared_in_use;
    bool busy; /* listed in `busy_ports` */
    /* The receiver's: flits in the pool. */
    uint32_t held, peak;
    uint64_t padding; /* to a line of the host's cache */
} ws_tree_port;

/* Takes in this cycle's flits and freed slots. */
void ws_trees_land(ws_block *block);

/* Each busy port sends a flit, unless a unicast flit's bid for it is better. */
void ws_trees_send(ws_block *block);

/* Offers a contribution to the injection port. Its stream is woken once it has left. */
void ws_trees_inject(ws_block *block, uint32_t token);

/* Has a port look again at what it was offered. */
void ws_trees_rouse(ws_block *block, uint32_t link);

#endif

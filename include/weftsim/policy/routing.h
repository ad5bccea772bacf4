/* Routing: which way a unicast packet leaves a switch. Chosen by `fabric.routing`. */
#ifndef WEFTSIM_POLICY_ROUTING_H
#define WEFTSIM_POLICY_ROUTING_H

#include "weftsim/policy.h"
#include "weftsim/policy/grid.h"

#define WS_ROUTING_POLICY "routing"

typedef struct ws_route_view {
    const ws_grid *grid;
    uint32_t vcs;               /* on each link */
    uint32_t node, destination; /* never the same: the switch ejects by itself */
    uint32_t in_port, in_vc;    /* where the packet's head waits */
    uint32_t coins;             /* eight random bits that the packet keeps for its life */
    /* The free flit slots beyond a port, over all its VCs. */
    uint32_t (*room)(const struct ws_route_view *view, uint32_t port);
    const void *simulator;
} ws_route_view;

/* Sets of VCs are bit masks. Each port must have a working link. */
typedef struct {
    uint32_t port, vcs; /* where the packet waits until one of these VCs is free; not empty */
    /* Optional VCs that it takes in preference. One counts as free only if it is empty or has room
     * for the whole packet, so a packet never waits in it with its way to `port` cut off. */
    uint32_t adaptive_port, adaptive_vcs;
} ws_route;

typedef struct {
    ws_policy base;
    /* Optional. Why the policy could deadlock with so many VCs, or NULL if it cannot. */
    const char *(*refuse)(const void *params, const ws_grid *grid, uint32_t vcs);
    ws_route (*route)(const void *params, const ws_route_view *view);
} ws_routing_policy;

/* The port of a shortest path along a dimension in which the packet has yet to move. Half-way round
 * a ring, the packet's coin for that dimension decides. */
static inline uint32_t ws_route_port(const ws_route_view *view, uint32_t dimension)
{
    const ws_grid *grid = view->grid;
    int32_t radix = grid->radix[dimension], coin = (int32_t)(view->coins >> dimension & 1);
    int32_t up =
        grid->nodes[view->destination].at[dimension] - grid->nodes[view->node].at[dimension];
    int32_t round_the_ring = up + (up < 0 ? radix : 0);

    return 2 * dimension + (grid->wraps ? 2 * round_the_ring + coin > radix : up < 0);
}

/* The lowest dimension in which the packet has yet to move. */
static inline uint32_t ws_route_dimension(const ws_route_view *view)
{
    const int32_t *here = view->grid->nodes[view->node].at;
    const int32_t *there = view->grid->nodes[view->destination].at;
    uint32_t past_x = here[0] == there[0];

    return past_x + (past_x & (here[1] == there[1]));
}

/* Whether the destination's coordinate is below this node's. In either direction round a ring, this
 * tells the packets that will cross its seam from those that will not. */
static inline bool ws_route_descends(const ws_route_view *view, uint32_t dimension)
{
    const ws_grid_node *nodes = view->grid->nodes;

    return nodes[view->destination].at[dimension] < nodes[view->node].at[dimension];
}

#endif

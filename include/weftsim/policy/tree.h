/* Tree building: which links carry a multicast or, run backwards, a reduction. Chosen by
 * `fabric.scheduler`. A collective's trees are built one at a time, each seeing the others' load.
 */
#ifndef WEFTSIM_POLICY_TREE_H
#define WEFTSIM_POLICY_TREE_H

#include "weftsim/policy.h"
#include "weftsim/policy/grid.h"

#define WS_TREE_POLICY "tree"

typedef struct {
    const ws_grid *grid;
    uint32_t number; /* of this tree in its collective */
    uint32_t root;
    const uint32_t *members; /* to be reached, nearest first; the root is not among them */
    uint32_t member_count;
    const uint32_t *distance;              /* each node's hops from the root, over working links */
    const uint32_t (*load)[WS_LINK_PORTS]; /* other trees that leave each node by each port */
} ws_tree_view;

typedef struct {
    uint32_t node, port;
} ws_tree_edge;

typedef struct ws_tree_policy {
    ws_policy base;
    size_t scratch_per_node; /* bytes; zeroed once for each collective */
    uint32_t rebuilds;       /* how often each tree is taken out and built again among the rest */
    /* Whether the scheduler goes on to split data over several trees where that evens out the
     * links, and to choose injection times. Otherwise nodes inject as fast as they can. */
    bool timed;
    /* Optional: other policies, without parameters, ending with NULL. A short collective is
     * simulated under each, and takes a rival's schedule if that is faster. */
    const struct ws_tree_policy *const *rivals;
    /* Fills `edges`, which has room for one per node, and returns how many. Each edge leaves a node
     * that is already in the tree, by a working link, for one that is not. Every member must be
     * reached, and every leaf must be a member. */
    uint32_t (*build)(const void *params, void *scratch, const ws_tree_view *view,
                      ws_tree_edge *edges);
    /* Optional: a promise that `distance` may be UINT32_MAX for any node that is no nearer than the
     * farthest member, other than a member. A small tree then costs no search of the whole grid. */
    bool stays_near;
} ws_tree_policy;

#endif

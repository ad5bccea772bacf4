/* Shortest-path trees that even out the links. Members join nearest first, each by the cheapest
 * path back to the tree, where a link's price rises steeply with its load. Rebuilding each tree
 * among all the others then moves it off the busiest links. Paths are shortest over the links that
 * work, so failed ones are routed around. */
#include "fabric/policies/policies.h"

/* Marks count up through a collective, so that nothing needs clearing between trees. */
typedef struct {
    uint64_t joined; /* the mark of the last tree that held this node */
    uint64_t priced; /* the mark of the last search that reached it */
    double price;    /* of the cheapest path from the tree */
    uint32_t back;   /* the port by which that path arrives */
    uint64_t marks;  /* in the first node's only: the last mark given out */
} node_state;

typedef struct {
    const ws_tree_view *view;
    node_state *nodes;
    uint64_t tree, search;
    ws_tree_edge *edges;
    uint32_t edge_count;
} builder;

static double link_price(uint32_t load)
{
    double square = (load + 1.0) * (load + 1.0);

    return square * square;
}

static double price_path(builder *b, uint32_t node)
{
    const ws_tree_view *view = b->view;
    node_state *state = &b->nodes[node];

    if (state->joined == b->tree)
        return 0;
    if (state->priced == b->search)
        return state->price;
    state->priced = b->search;
    state->back = WS_TERMINAL_PORT;
    for (uint32_t port = 0; port < WS_LINK_PORTS; port++) {
        uint32_t from = view->grid->nodes[node].neighbor[port];

        if (from == WS_NO_LINK || view->distance[from] >= view->distance[node])
            continue;

        double price = price_path(b, from) + link_price(view->load[from][port ^ 1]);

        if (state->back == WS_TERMINAL_PORT || price < state->price) {
            state->price = price;
            state->back = port;
        }
    }
    return state->price;
}

static void join(builder *b, uint32_t node)
{
    node_state *state = &b->nodes[node];

    if (state->joined == b->tree)
        return;

    uint32_t from = b->view->grid->nodes[node].neighbor[state->back];

    join(b, from);
    state->joined = b->tree;
    b->edges[b->edge_count++] = (ws_tree_edge){from, state->back ^ 1};
}

static uint32_t build(const void *params, void *scratch, const ws_tree_view *view,
                      ws_tree_edge *edges)
{
    node_state *nodes = scratch;
    builder b = {.view = view, .nodes = nodes, .tree = ++nodes->marks, .edges = edges};

    (void)params;
    nodes[view->root].joined = b.tree;
    for (uint32_t i = 0; i < view->member_count; i++) {
        b.search = ++nodes->marks;
        price_path(&b, view->members[i]);
        join(&b, view->members[i]);
    }
    return b.edge_count;
}

const ws_tree_policy ws_tree_balanced = {
    .base = {WS_TREE_POLICY, "balanced",
             "Shortest-path trees and injection times that even out the links.", NULL},
    .scratch_per_node = sizeof(node_state),
    .rebuilds = 2,
    .timed = true,
    .rivals = (const ws_tree_policy *const[]){&ws_tree_ocr, &ws_tree_rpm, NULL},
    .build = build,
    .stays_near = true,
};

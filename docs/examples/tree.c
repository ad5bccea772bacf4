/* A tree builder that joins each member to the tree along a shortest path, by the least used links.
 * Choose it with --set fabric.scheduler=least_loaded. */
#include <weftsim/plugin.h>
#include <weftsim/policy/tree.h>

#include <string.h>

/* The least used link into `node` from a neighbour that is nearer the root. */
static ws_tree_edge edge_into(const ws_tree_view *view, uint32_t node)
{
    ws_tree_edge best = {WS_NO_LINK, 0};

    for (uint32_t port = 0; port < WS_LINK_PORTS; port++) {
        ws_tree_edge edge = {view->grid->nodes[node].neighbor[port], port ^ 1};

        if (edge.node != WS_NO_LINK && view->distance[edge.node] < view->distance[node] &&
            (best.node == WS_NO_LINK ||
             view->load[edge.node][edge.port] < view->load[best.node][best.port]))
            best = edge;
    }
    return best;
}

/* Adds the way from the tree to `node`, nearest edge first. Returns the new number of edges. */
static uint32_t join(const ws_tree_view *view, bool *in_tree, uint32_t node, ws_tree_edge *edges,
                     uint32_t count)
{
    if (in_tree[node])
        return count;

    ws_tree_edge edge = edge_into(view, node);
    count = join(view, in_tree, edge.node, edges, count);
    in_tree[node] = true;
    edges[count] = edge;
    return count + 1;
}

static uint32_t build(const void *params, void *scratch, const ws_tree_view *view,
                      ws_tree_edge *edges)
{
    bool *in_tree = memset(scratch, 0, view->grid->node_count * sizeof(bool));
    uint32_t count = 0;

    (void)params;
    in_tree[view->root] = true;
    for (uint32_t i = 0; i < view->member_count; i++)
        count = join(view, in_tree, view->members[i], edges, count);
    return count;
}

static const ws_tree_policy least_loaded = {
    .base = {WS_TREE_POLICY, "least_loaded", "Shortest paths over the least used links.", NULL},
    .scratch_per_node = sizeof(bool),
    .build = build,
};

WS_PLUGIN(&least_loaded);

/* Runs a tree policy over a demand's flows, keeping count of the links' load. */
#include "fabric/schedule/compile.h"

#include <string.h>

#define UNREACHED UINT32_MAX

typedef struct {
    ws_tree_edge *edges;
    uint32_t count, capacity;
} built_tree;

typedef struct {
    ws_draft *draft;
    const ws_grid *grid;
    const ws_demand *demand;
    const ws_tree_policy *policy;
    void *scratch;
    ws_tree_view view;
    uint32_t (*load)[WS_LINK_PORTS];
    /* A breadth-first search from view.root, which has left `expanded` of the nodes `reached`. */
    uint32_t *distance, *by_distance, reached, expanded;
    uint32_t *members;
    uint64_t mark, *in_tree, *needed; /* each node's is `mark` if that holds of it */
    ws_tree_edge *edges;
    ws_branch *branches;
} forest;

static void start_search(forest *f, uint32_t root)
{
    if (f->reached && f->view.root == root)
        return;
    while (f->reached)
        f->distance[f->by_distance[--f->reached]] = UNREACHED;
    f->view.root = f->by_distance[0] = root;
    f->distance[root] = f->expanded = 0;
    f->reached = 1;
}

/* Going no farther than a member keeps a tree's cost from growing with the machine. */
static void search_for(forest *f, uint32_t member)
{
    while (f->expanded < f->reached &&
           (!f->policy->stays_near || f->distance[member] == UNREACHED)) {
        uint32_t node = f->by_distance[f->expanded++];

        for (uint32_t port = 0; port < WS_LINK_PORTS; port++) {
            uint32_t next = f->grid->nodes[node].neighbor[port];

            if (next != WS_NO_LINK && f->distance[next] == UNREACHED) {
                f->distance[next] = f->distance[node] + 1;
                f->by_distance[f->reached++] = next;
            }
        }
    }
}

static ws_status view_flow(forest *f, const ws_flow *flow, ws_error *err)
{
    uint32_t count = 0;

    start_search(f, flow->root);
    f->mark++;
    for (uint32_t i = 0; i < flow->count; i++) {
        uint32_t node = flow->nodes[i];

        search_for(f, node);
        if (f->distance[node] == UNREACHED)
            return ws_fail(err, WS_EINPUT, f->demand->loc,
                           "%s: the failed links cut node %u off from node %u", f->demand->name,
                           node, flow->root);
        if (node != flow->root)
            f->needed[f->members[count++] = node] = f->mark;
    }
    f->view.member_count = count;
    for (uint32_t at = 1, sorted = 0; count > 1 && sorted < count; at++)
        if (f->needed[f->by_distance[at]] == f->mark)
            f->members[sorted++] = f->by_distance[at];
    return WS_OK;
}

static ws_status refuse(const forest *f, const char *fault, uint32_t node, ws_error *err)
{
    return ws_fail(err, WS_EINPUT, f->demand->loc, "%s: tree policy '%s' %s (node %u, root %u)",
                   f->demand->name, f->policy->base.name, fault, node, f->view.root);
}

static ws_status check_tree(forest *f, uint32_t count, ws_error *err)
{
    if (count > f->grid->node_count)
        return refuse(f, "returned more edges than there are nodes", f->view.root, err);
    f->in_tree[f->view.root] = f->mark;
    for (const ws_tree_edge *edge = f->edges; edge < f->edges + count; edge++) {
        if (edge->node >= f->grid->node_count || f->in_tree[edge->node] != f->mark)
            return refuse(f, "branched from a node that is not in the tree", edge->node, err);

        uint32_t next = edge->port < WS_LINK_PORTS ? f->grid->nodes[edge->node].neighbor[edge->port]
                                                   : WS_NO_LINK;

        if (next == WS_NO_LINK)
            return refuse(f,
                          "took a link that is absent or has failed; the static scheduler "
                          "'balanced' routes around those",
                          edge->node, err);
        if (f->in_tree[next] == f->mark)
            return refuse(f, "reached a node twice", next, err);
        f->in_tree[next] = f->needed[edge->node] = f->mark;
    }
    for (uint32_t i = 0; i < f->view.member_count; i++)
        if (f->in_tree[f->members[i]] != f->mark)
            return refuse(f, "left out a member", f->members[i], err);
    for (const ws_tree_edge *edge = f->edges; edge < f->edges + count; edge++) {
        uint32_t next = f->grid->nodes[edge->node].neighbor[edge->port];

        if (f->needed[next] != f->mark)
            return refuse(f, "ended a branch at a node that is no member", next, err);
    }
    return WS_OK;
}

static ws_status rebuild(forest *f, const ws_flow *flow, built_tree *tree, ws_error *err)
{
    const ws_fabric_config *config = f->draft->graph->config;

    for (uint32_t i = 0; i < tree->count; i++)
        f->load[tree->edges[i].node][tree->edges[i].port]--;
    WS_TRY(view_flow(f, flow, err));
    tree->count = f->policy->build(f->policy == config->trees ? config->tree_params : NULL,
                                   f->scratch, &f->view, f->edges);
    WS_TRY(check_tree(f, tree->count, err));
    if (tree->count > tree->capacity) {
        tree->capacity = tree->count;
        if (!(tree->edges = WS_NEW(f->draft->arena, ws_tree_edge, tree->count)))
            return ws_fail_memory(err);
    }
    for (uint32_t i = 0; i < tree->count; i++) {
        tree->edges[i] = f->edges[i];
        f->load[f->edges[i].node][f->edges[i].port]++;
    }
    return WS_OK;
}

static void draft_tree(forest *f, const ws_flow *flow, const built_tree *tree)
{
    for (uint32_t i = 0; i < tree->count; i++) {
        ws_tree_edge edge = tree->edges[i];

        f->branches[i] =
            (ws_branch){edge.node, f->grid->nodes[edge.node].neighbor[edge.port], edge.port};
    }
    ws_draft_flow(f->draft, flow, f->branches, f->branches, tree->count);
}

static bool allocate(forest *f)
{
    ws_arena *arena = f->draft->arena;
    uint32_t nodes = f->grid->node_count;

    f->scratch = ws_arena_alloc(arena, nodes, f->policy->scratch_per_node);
    f->load = ws_arena_alloc(arena, nodes, sizeof *f->load);
    f->distance = WS_NEW(arena, uint32_t, nodes);
    f->by_distance = WS_NEW(arena, uint32_t, nodes);
    f->members = WS_NEW(arena, uint32_t, nodes);
    f->in_tree = WS_NEW(arena, uint64_t, nodes);
    f->needed = WS_NEW(arena, uint64_t, nodes);
    f->edges = WS_NEW(arena, ws_tree_edge, nodes);
    f->branches = WS_NEW(arena, ws_branch, nodes);
    f->view = (ws_tree_view){.grid = f->grid,
                             .members = f->members,
                             .distance = f->distance,
                             .load = (const uint32_t(*)[WS_LINK_PORTS])f->load};
    return f->scratch && f->load && f->distance && f->by_distance && f->members && f->in_tree &&
           f->needed && f->edges && f->branches;
}

ws_status ws_draft_forest(ws_draft *draft, const ws_tree_policy *policy, uint32_t stripes,
                          ws_error *err)
{
    const ws_demand *demand = &draft->plan->demand;
    forest f = {
        .draft = draft, .grid = &draft->graph->config->grid, .demand = demand, .policy = policy};
    built_tree *trees = WS_NEW(draft->arena, built_tree, (size_t)demand->flow_count * stripes);
    uint32_t last_pass = demand->flow_count > 1 ? policy->rebuilds : 0;

    if (!trees || !allocate(&f))
        return ws_fail_memory(err);
    memset(f.distance, 0xff, f.grid->node_count * sizeof *f.distance);
    for (uint32_t pass = 0; pass <= last_pass; pass++)
        for (uint32_t number = 0; number < demand->flow_count * stripes; number++) {
            const ws_flow *flow = &demand->flows[number / stripes];
            uint32_t used = WS_MIN(stripes, ws_flow_chunks(flow, draft->plan->chunk_bytes));

            if (number % stripes >= used)
                continue;
            f.view.number = number;
            WS_TRY(rebuild(&f, flow, &trees[number], err));
            if (pass < last_pass)
                continue;
            draft_tree(&f, flow, &trees[number]);
            WS_TRY(ws_draft_commit(draft, number / stripes, number % stripes, used, err));
        }
    return WS_OK;
}

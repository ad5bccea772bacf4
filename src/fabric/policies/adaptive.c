/* Minimal adaptive routing with escape channels (Duato, 1993). The first VC of a mesh, or the first
 * two of a torus, form a dimension-order network that cannot deadlock, and a packet can always fall
 * back on it. The other VCs take any shortest path. */
#include "fabric/policies/policies.h"

static uint32_t escape_vcs(const ws_grid *grid)
{
    return grid->wraps ? 2 : 1;
}

static const char *refuse(const void *params, const ws_grid *grid, uint32_t vcs)
{
    (void)params;
    if (vcs > escape_vcs(grid))
        return NULL;
    return grid->wraps ? "a torus needs two escape VCs beside an adaptive one; use 3 or more"
                       : "a mesh needs an escape VC beside an adaptive one; use 2 or more";
}

static ws_route route(const void *params, const ws_route_view *view)
{
    const ws_grid *grid = view->grid;
    uint32_t first = ws_route_dimension(view);
    uint32_t escapes = escape_vcs(grid);
    ws_route choice = {
        .port = ws_route_port(view, first),
        .vcs = 1U << (grid->wraps && ws_route_descends(view, first)),
        .adaptive_vcs = (1U << view->vcs) - (1U << escapes),
    };
    int64_t most_room = -1;

    (void)params;
    for (uint32_t dimension = first; dimension < WS_DIMENSIONS; dimension++) {
        if (ws_grid_offset(grid, view->node, view->destination, dimension) == 0)
            continue;

        uint32_t port = ws_route_port(view, dimension);

        if (grid->nodes[view->node].neighbor[port] == WS_NO_LINK)
            continue;

        uint32_t room = view->room(view, port);

        if (room > most_room) {
            most_room = room;
            choice.adaptive_port = port;
        }
    }
    return choice;
}

const ws_routing_policy ws_routing_adaptive = {
    .base = {WS_ROUTING_POLICY, "adaptive",
             "The shortest way with the most free buffers, over dimension-order escape VCs.", NULL},
    .refuse = refuse,
    .route = route,
};

/* Dimension-order routing from the highest dimension down. Choose it with
 * --set fabric.routing=zyx. */
#include <weftsim/plugin.h>
#include <weftsim/policy/routing.h>

static const char *refuse(const void *params, const ws_grid *grid, uint32_t vcs)
{
    (void)params;
    return grid->wraps && vcs % 2 ? "a ring needs two equal classes of VCs" : NULL;
}

static ws_route route(const void *params, const ws_route_view *view)
{
    uint32_t all = (1U << view->vcs) - 1, lower = (1U << view->vcs / 2) - 1;
    uint32_t dimension = WS_DIMENSIONS - 1;

    (void)params;
    while (ws_grid_offset(view->grid, view->node, view->destination, dimension) == 0)
        dimension--;

    /* A packet keeps its class along a ring, so neither class can close a cycle of waits. */
    bool upper = view->in_port / 2 == dimension ? view->in_vc >= view->vcs / 2
                                                : ws_route_descends(view, dimension);
    return (ws_route){.port = ws_route_port(view, dimension),
                      .vcs = !view->grid->wraps ? all
                             : upper            ? all & ~lower
                                                : lower};
}

static const ws_routing_policy zyx = {
    .base = {WS_ROUTING_POLICY, "zyx", "Dimension order, z first.", NULL},
    .refuse = refuse,
    .route = route,
};

WS_PLUGIN(&zyx);

/* Dimension-order routing, as in BookSim. On a torus a packet picks the lower or the upper half of
 * the VCs as it enters a dimension, and keeps to it. In each direction one half then holds the
 * packets that cross the ring's seam and the other those that do not, and neither closes a cycle.
 */
#include "fabric/policies/policies.h"

static const char *refuse(const void *params, const ws_grid *grid, uint32_t vcs)
{
    (void)params;
    if (!grid->wraps || grid->node_count == 1 || vcs % 2 == 0)
        return NULL;
    if (vcs == 1)
        return "a torus needs two classes of VC to break the cycle round each ring; use 2 or more";
    return "the two classes of VC that break the cycle round each ring would overlap; use an even "
           "number";
}

static ws_route route(const void *params, const ws_route_view *view)
{
    uint32_t dimension = ws_route_dimension(view);
    uint32_t port = ws_route_port(view, dimension);
    uint32_t half = view->vcs / 2;

    (void)params;
    if (!view->grid->wraps)
        return (ws_route){.port = port, .vcs = (1U << view->vcs) - 1};

    uint32_t entering = view->in_port / 2 != dimension;
    uint32_t upper =
        (entering & ws_route_descends(view, dimension)) | (!entering & (view->in_vc >= half));

    return (ws_route){.port = port, .vcs = ((1U << half) - 1) << (upper * half)};
}

const ws_routing_policy ws_routing_dor = {
    .base = {WS_ROUTING_POLICY, "dor", "Dimension order: x, then y, then z, the shorter way.",
             NULL},
    .refuse = refuse,
    .route = route,
};

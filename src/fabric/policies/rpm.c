/* Recursive partitioning multicast, the online baseline of Sheng et al. It goes along z first. In a
 * plane each quadrant has a port that it prefers, and takes its other one only to join traffic that
 * is going that way anyhow. Load is ignored, so a switch can do this as flits arrive. */
#include "fabric/policies/policies.h"
#include "fabric/policies/zones.h"

enum { Z = 2 };

static ws_split split_at(const ws_tree_view *view, uint32_t node, uint32_t zones)
{
    ws_split split = ws_split_begin(zones, Z);

    (void)view;
    (void)node;
    for (uint32_t quadrant = 0; quadrant < WS_QUADRANTS; quadrant++) {
        uint32_t preferred = ws_quadrant_port(Z, quadrant, 0);
        uint32_t other = ws_quadrant_port(Z, quadrant, 1);
        bool joins = (split.ports >> other & 1) && !(split.ports >> preferred & 1);

        if (split.occupied >> quadrant & 1)
            ws_split_send(&split, quadrant, joins ? other : preferred);
    }
    return split;
}

static uint32_t build(const void *params, void *scratch, const ws_tree_view *view,
                      ws_tree_edge *edges)
{
    (void)params;
    return ws_zones_build(split_at, scratch, view, edges);
}

const ws_tree_policy ws_tree_rpm = {
    .base = {WS_TREE_POLICY, "rpm", "The online trees: z first, then by zone, blind to load.",
             NULL},
    .scratch_per_node = sizeof(ws_zone_scratch),
    .build = build,
    .stays_near = true,
};

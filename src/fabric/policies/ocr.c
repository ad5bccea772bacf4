/* The offline collective routing of Sheng et al. Each node splits its region by the plane that
 * needs the fewest links and then leaves its six links' use the most even; planes that tie take
 * turns. In a plane, a quadrant shares a link if it can, and otherwise takes the less used. */
#include "base/bits.h"
#include "fabric/policies/policies.h"
#include "fabric/policies/zones.h"

/* Higher is better: a link that is needed anyway, then one that another quadrant could share. */
static uint32_t sharing(const ws_split *split, uint32_t quadrant, uint32_t side)
{
    uint32_t beside = (quadrant + (side ? WS_QUADRANTS - 1 : 1)) % WS_QUADRANTS;

    if (split->ports >> ws_quadrant_port(split->normal, quadrant, side) & 1)
        return 2;
    return beside > quadrant && (split->occupied >> beside & 1);
}

static ws_split split_by(uint32_t zones, uint32_t normal, const uint32_t *load)
{
    ws_split split = ws_split_begin(zones, normal);

    for (uint64_t left = split.occupied; left;) {
        uint32_t quadrant = ws_take_lowest(&left);
        uint32_t one = ws_quadrant_port(normal, quadrant, 0),
                 one_shares = sharing(&split, quadrant, 0);
        uint32_t two = ws_quadrant_port(normal, quadrant, 1),
                 two_shares = sharing(&split, quadrant, 1);
        bool second = one_shares == two_shares ? load[two] < load[one] : two_shares > one_shares;

        ws_split_send(&split, quadrant, second ? two : one);
    }
    return split;
}

/* Orders splits by links, then by variance: with equally many links added, that grows with the use
 * of those links. */
static uint64_t cost(const ws_split *split, const uint32_t *load)
{
    uint64_t total = (uint64_t)ws_popcount(split->ports) << 40;

    for (uint64_t ports = split->ports; ports;)
        total += load[ws_take_lowest(&ports)];
    return total;
}

static ws_split split_at(const ws_tree_view *view, uint32_t node, uint32_t zones)
{
    ws_split best = {0};
    uint64_t least = UINT64_MAX;

    for (uint32_t turn = 0; turn < WS_DIMENSIONS; turn++) {
        uint32_t normal = (view->number + view->distance[node] + turn) % WS_DIMENSIONS;
        ws_split split = split_by(zones, normal, view->load[node]);
        bool flat = !(split.ports >> 2 * normal & 3);

        if (flat)
            return split;
        if (cost(&split, view->load[node]) < least) {
            least = cost(&split, view->load[node]);
            best = split;
        }
    }
    return best;
}

static uint32_t build(const void *params, void *scratch, const ws_tree_view *view,
                      ws_tree_edge *edges)
{
    (void)params;
    return ws_zones_build(split_at, scratch, view, edges);
}

const ws_tree_policy ws_tree_ocr = {
    .base = {WS_TREE_POLICY, "ocr",
             "The paper's offline trees: split by the plane with the fewest, least used links.",
             NULL},
    .scratch_per_node = sizeof(ws_zone_scratch),
    .build = build,
    .stays_near = true,
};

#include "fabric/policies/zones.h"

#include "base/bits.h"

/* A zone's number has a base-3 digit for each dimension: level, up or down. */
enum { LEVEL, UP, DOWN };
static const uint32_t digit_weight[WS_DIMENSIONS] = {1, 3, 9};

static uint32_t digit(uint32_t zone, uint32_t dimension)
{
    return zone / digit_weight[dimension] % 3;
}

static uint32_t axis_port(uint32_t zone, uint32_t dimension)
{
    return 2 * dimension + (digit(zone, dimension) == DOWN);
}

static uint32_t east_of(uint32_t normal)
{
    return (normal + 1) % WS_DIMENSIONS;
}

static uint32_t north_of(uint32_t normal)
{
    return (normal + 2) % WS_DIMENSIONS;
}

uint32_t ws_quadrant_port(uint32_t normal, uint32_t quadrant, uint32_t side)
{
    uint32_t east = 2 * east_of(normal), north = 2 * north_of(normal);
    const uint32_t compass[] = {east, north, east + 1, north + 1, east};

    return compass[quadrant + 1 - side];
}

/* The port that a zone must take or, counting on from WS_LINK_PORTS, its quadrant. */
static uint32_t classify(uint32_t zone, uint32_t normal)
{
    uint32_t east = digit(zone, east_of(normal)), north = digit(zone, north_of(normal));

    if (digit(zone, normal) != LEVEL)
        return axis_port(zone, normal);
    if (east == LEVEL || north == LEVEL)
        return axis_port(zone, east == LEVEL ? north_of(normal) : east_of(normal));
    return WS_LINK_PORTS + (north == UP ? east == DOWN : 2U + (east == UP));
}

ws_split ws_split_begin(uint32_t zones, uint32_t normal)
{
    uint32_t classes = 0;

    for (uint64_t left = zones; left;)
        classes |= 1U << classify(ws_take_lowest(&left), normal);
    return (ws_split){.normal = normal,
                      .ports = classes % (1U << WS_LINK_PORTS),
                      .occupied = classes >> WS_LINK_PORTS};
}

void ws_split_send(ws_split *split, uint32_t quadrant, uint32_t port)
{
    split->quadrant_port[quadrant] = port;
    split->ports |= 1U << port;
}

/* Notes each target's zone, and returns the set of those that are not the node itself. */
static uint32_t find_zones(ws_zone_scratch *targets, uint32_t count)
{
    uint32_t zones = 0;

    for (uint32_t i = 0; i < count; i++) {
        uint32_t zone = 0;

        for (uint32_t d = 0; d < WS_DIMENSIONS; d++) {
            int32_t offset = targets[i].target.offset[d];

            zone += digit_weight[d] * (uint32_t)((offset > 0) * UP + (offset < 0) * DOWN);
        }
        targets[i].target.zone = (uint16_t)zone;
        zones |= 1U << zone;
    }
    return zones & ~1U;
}

static uint32_t zones_by_port(const ws_split *split, uint32_t zones, uint32_t port)
{
    uint32_t chosen = 0;

    for (uint64_t left = zones; left;) {
        uint32_t zone = ws_take_lowest(&left);
        uint32_t way = classify(zone, split->normal);

        if ((way < WS_LINK_PORTS ? way : split->quadrant_port[way - WS_LINK_PORTS]) == port)
            chosen |= 1U << zone;
    }
    return chosen;
}

/* Moves the targets in `zones` to the front, as seen from beyond `port`, and returns how many. */
static uint32_t hand_on(ws_zone_scratch *targets, uint32_t count, uint32_t zones, uint32_t port)
{
    uint32_t taken = 0;

    for (uint32_t i = 0; i < count; i++) {
        ws_zone_scratch moved = targets[i];

        if (!(zones >> moved.target.zone & 1))
            continue;
        moved.target.offset[port / 2] =
            (int16_t)(moved.target.offset[port / 2] + (port % 2 ? 1 : -1));
        targets[i].target = targets[taken].target;
        targets[taken++].target = moved.target;
    }
    return taken;
}

uint32_t ws_zones_build(ws_split_rule *rule, ws_zone_scratch *scratch, const ws_tree_view *view,
                        ws_tree_edge *edges)
{
    uint32_t edge_count = 0;

    for (uint32_t i = 0; i < view->member_count; i++)
        for (uint32_t d = 0; d < WS_DIMENSIONS; d++)
            scratch[i].target.offset[d] =
                (int16_t)ws_grid_offset(view->grid, view->root, view->members[i], d);
    scratch[0].branch.node = view->root;
    scratch[0].branch.first = 0;
    scratch[0].branch.count = view->member_count;

    for (uint32_t at = 0; at <= edge_count; at++) {
        uint32_t node = scratch[at].branch.node, first = scratch[at].branch.first;
        uint32_t end = first + scratch[at].branch.count;
        uint32_t zones = find_zones(scratch + first, end - first);
        ws_split split = zones ? rule(view, node, zones) : (ws_split){0};

        for (uint64_t ports = split.ports; ports;) {
            uint32_t port = ws_take_lowest(&ports);
            uint32_t next = view->grid->nodes[node].neighbor[port];
            uint32_t count =
                hand_on(scratch + first, end - first, zones_by_port(&split, zones, port), port);

            edges[edge_count++] = (ws_tree_edge){node, port};
            if (next == WS_NO_LINK) /* it has failed, which the scheduler will report */
                return edge_count;
            scratch[edge_count].branch.node = next;
            scratch[edge_count].branch.first = first;
            scratch[edge_count].branch.count = count;
            first += count;
        }
    }
    return edge_count;
}

/* Builds a tree by recursive partitioning, for `rpm` and `ocr`. At each node the members still to
 * be reached fall into 27 zones, by the sign of their offset in each dimension. A rule sends each
 * zone out of a port, and the next node does the same with those that it is handed. */
#ifndef WS_FABRIC_POLICIES_ZONES_H
#define WS_FABRIC_POLICIES_ZONES_H

#include "weftsim/policy/tree.h"

enum { WS_QUADRANTS = 4 };

/* How a node's zones are sent on. Those off one plane leave along its normal, and those on an axis
 * along the axis. That leaves a choice of two ports for each of the plane's four quadrants. */
typedef struct {
    uint32_t normal;
    uint32_t ports;    /* the set that is used */
    uint32_t occupied; /* the set of quadrants that hold members */
    uint32_t quadrant_port[WS_QUADRANTS];
} ws_split;

/* The two ports that lead into a quadrant. Quadrants go round as north-east, north-west, south-west
 * and south-east do; side 0 of the first is north, and side 0 of each is side 1 of the next. */
uint32_t ws_quadrant_port(uint32_t normal, uint32_t quadrant, uint32_t side);

/* The split of a set of zones by a plane, with the quadrants' ports yet to be chosen. */
ws_split ws_split_begin(uint32_t zones, uint32_t normal);

void ws_split_send(ws_split *split, uint32_t quadrant, uint32_t port);

typedef ws_split ws_split_rule(const ws_tree_view *view, uint32_t node, uint32_t zones);

/* A policy's scratch for each node. */
typedef struct {
    struct {
        int16_t offset[WS_DIMENSIONS];
        uint16_t zone;
    } target;
    struct {
        uint32_t node, first, count;
    } branch;
} ws_zone_scratch;

uint32_t ws_zones_build(ws_split_rule *rule, ws_zone_scratch *scratch, const ws_tree_view *view,
                        ws_tree_edge *edges);

#endif

/* Mapping policies: on which node each rank of a GOAL or Chakra trace runs. */
#ifndef WEFTSIM_POLICY_MAPPING_H
#define WEFTSIM_POLICY_MAPPING_H

#include "weftsim/policy.h"

#define WS_MAPPING_POLICY "mapping"

typedef struct {
    const uint32_t *nodes; /* those that the job may use, in the order that it lists them */
    uint32_t node_count;
    uint32_t rank_count; /* at most node_count */
    uint32_t radix[3];   /* node id = x + radix[0] * (y + radix[1] * z) */
    uint64_t seed;
} ws_mapping_view;

typedef struct {
    ws_policy policy;
    /* Reorders `nodes`, a copy of the view's. Rank r then runs on nodes[r]. */
    void (*arrange)(const void *params, const ws_mapping_view *view, uint32_t *nodes);
} ws_mapping_policy;

#endif

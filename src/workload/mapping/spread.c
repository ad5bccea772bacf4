/* Ranks at even steps through the job's nodes: longer routes, but more links for each rank. */
#include "workload/mapping/mappings.h"

static void arrange(const void *params, const ws_mapping_view *view, uint32_t *nodes)
{
    (void)params;
    for (uint64_t rank = 0; rank < view->rank_count; rank++)
        nodes[rank] = view->nodes[rank * view->node_count / view->rank_count];
}

const ws_mapping_policy ws_mapping_spread = {
    .policy = {WS_MAPPING_POLICY, "spread", "Ranks at even steps through the job's nodes.", NULL},
    .arrange = arrange,
};

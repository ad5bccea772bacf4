/* Rank r on the job's r-th node, as an MPI launcher would place it. */
#include "workload/mapping/mappings.h"

static void arrange(const void *params, const ws_mapping_view *view, uint32_t *nodes)
{
    (void)params;
    for (uint32_t rank = 0; rank < view->rank_count; rank++)
        nodes[rank] = view->nodes[rank];
}

const ws_mapping_policy ws_mapping_linear = {
    .policy = {WS_MAPPING_POLICY, "linear", "Rank r on the job's r-th node.", NULL},
    .arrange = arrange,
};

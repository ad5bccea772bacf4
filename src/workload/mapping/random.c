/* A Fisher-Yates shuffle: what a job gets on a fragmented cluster. */
#include "base/random.h"
#include "workload/mapping/mappings.h"

static void arrange(const void *params, const ws_mapping_view *view, uint32_t *nodes)
{
    ws_random random = {view->seed};

    (void)params;
    for (uint32_t rank = 0; rank < view->rank_count; rank++) {
        uint64_t other = rank + ws_random_below(&random, view->node_count - rank);
        uint32_t chosen = nodes[other];
        nodes[other] = nodes[rank];
        nodes[rank] = chosen;
    }
}

const ws_mapping_policy ws_mapping_random = {
    .policy = {WS_MAPPING_POLICY, "random", "Ranks on nodes drawn from the seed.", NULL},
    .arrange = arrange,
};

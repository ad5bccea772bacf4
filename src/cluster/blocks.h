/* Decides how many threads a run gets, and which block of nodes each takes. */
#ifndef WS_CLUSTER_BLOCKS_H
#define WS_CLUSTER_BLOCKS_H

#include "cluster/cluster.h"

/* Fills `block_of`, which is zeroed, for each node and returns the number of blocks. */
uint32_t ws_blocks_assign(const ws_cluster_plan *plan, uint32_t *block_of);

#endif

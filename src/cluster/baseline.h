/* What a job's run alone tells the shared run. A plain value, so a cache may keep its bytes. */
#ifndef WS_CLUSTER_BASELINE_H
#define WS_CLUSTER_BASELINE_H

#include "cluster/critical_path.h"

typedef struct {
    ws_breakdown path; /* adds up to its time */
    /* On its busiest GPU: warp instructions, and the time with kernels there. */
    uint64_t gpu_instructions;
    ws_time gpu_busy;
} ws_baseline;

#endif

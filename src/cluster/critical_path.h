/* How the time along a chain of steps divides. Each step carries the breakdown of the chain that
 * ends in it, through whichever step it waited for last, so the parts always add up to the time
 * since the job arrived. */
#ifndef WS_CLUSTER_CRITICAL_PATH_H
#define WS_CLUSTER_CRITICAL_PATH_H

#include "nic/path.h"
#include "stats/stats.h"

typedef struct {
    ws_time kernel, gpu_wait, compute, translation, pcie, links, queueing, peers;
} ws_breakdown;

extern const ws_stat_table ws_breakdown_stats;

ws_time ws_breakdown_total(const ws_breakdown *breakdown);

/* The name of the largest part, such as "gpu_wait"; NULL if all are 0. */
const char *ws_breakdown_largest(const ws_breakdown *breakdown);

/* Adds the time from `since` to the end of a message's path. A peer that began the path later was
 * waited for; if it began earlier, the parts shrink in proportion. `ready` is when the last member
 * of a collective joined it, or 0: until then, what looks like time in the network is a wait. */
void ws_breakdown_add_path(ws_breakdown *breakdown, const ws_path *path, ws_time since,
                           ws_time ready);

#endif

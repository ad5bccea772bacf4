/* For `cluster.reuse_kernels`: stands in for a node's GPU. Each kernel step advances at the pace
 * that was measured for it in the mix that is now running, and changes pace when the mix does. */
#ifndef WS_CLUSTER_REUSE_H
#define WS_CLUSTER_REUSE_H

#include "cluster/timings.h"

typedef struct ws_replay ws_replay;

/* `jobs` holds, in order, the run's index of each job with kernels here; both it and the result
 * live in the partition's arena. Below, as in gpu/gpu.h, a job is its index in that list. */
ws_status ws_replay_create(ws_timings *timings, ws_partition *partition, uint32_t node,
                           const uint32_t *jobs, uint32_t job_count, ws_replay **out,
                           ws_error *err);

/* `repeated`: the step has run on this node before. No kernel runs, so no outputs are given. */
void ws_replay_submit(ws_replay *replay, const ws_gpu_work *work, uint32_t kernel_step,
                      bool repeated);
void ws_replay_presence(ws_replay *replay, uint32_t job, bool present);

#endif

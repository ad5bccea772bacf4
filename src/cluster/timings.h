/* For `cluster.reuse_kernels`: simulates each distinct mix of kernels once, on a GPU of its own,
 * and remembers how long each took. A timing depends on its mix alone, so threads may share them.
 */
#ifndef WS_CLUSTER_TIMINGS_H
#define WS_CLUSTER_TIMINGS_H

#include "cluster/cluster.h"

typedef struct ws_timings ws_timings;

/* A job that holds its share of the GPU while it runs nothing. */
#define WS_IDLE UINT32_MAX

typedef struct {
    uint32_t job;
    uint32_t kernel_step; /* or WS_IDLE */
} ws_mix_member;

typedef struct {
    ws_time duration; /* from submission to the end, at least 1 */
    ws_time wait;     /* the part of it before the first kernel began */
    ws_kernel_counts **counts;
} ws_launch_timing;

/* A step's first launch meets cold caches; its second stands for all later ones. */
typedef struct {
    ws_launch_timing cold, warm;
} ws_step_timing;

/* Each mix adds its GPU's counts to `sharing`. The result lives in `arena`. */
ws_status ws_timings_create(ws_arena *arena, const ws_cluster_plan *plan, const ws_gpu_config *gpu,
                            ws_sharing_counts *sharing, ws_timings **out, ws_error *err);

/* The first of the job's steps that runs the same kernels, under which to look it up. */
uint32_t ws_timings_same_step(const ws_timings *timings, uint32_t job, uint32_t kernel_step);

/* `members` are sorted by job and step. Gives a timing for each, which lasts. */
ws_status ws_timings_find(ws_timings *timings, const ws_mix_member *members, uint32_t count,
                          const ws_step_timing **out, ws_error *err);

uint32_t ws_timings_count(const ws_timings *timings);

/* The job's warp instructions and busy time, summed over the mixes simulated. */
void ws_timings_usage(const ws_timings *timings, uint32_t job, uint64_t *instructions,
                      ws_time *busy);

#endif

/* A job's counters over its last few epochs, and what controllers read from them. */
#ifndef WS_GPU_SHARING_TREND_H
#define WS_GPU_SHARING_TREND_H

#include "weftsim/policy/sharing.h"

/* Zeroed at the start. */
typedef struct {
    ws_job_counters seen;   /* at the last update */
    ws_job_counters epoch;  /* since the update before */
    ws_job_counters recent; /* a sum in which each epoch weighs three quarters of the next */
} ws_trend;

/* Brings an array with one for each job up to date. */
void ws_trends_update(ws_trend *trends, const ws_gpu_view *gpu);

/* The job's part of all recent DRAM traffic. */
double ws_dram_share(const ws_trend *trends, const ws_gpu_view *gpu, uint32_t job);

/* part / whole, or 0 if there is no whole. */
static inline double ws_share(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

/* The share of its loads' latency that was spent behind other requests. */
static inline double ws_queueing(const ws_job_counters *counters)
{
    return ws_share(counters->queue_cycles, counters->reply_cycles);
}

/* Its scheduler cycles while it had warps. */
static inline uint64_t ws_live_cycles(const ws_job_counters *c)
{
    return c->instructions + c->memory_stalls + c->latency_stalls + c->pipe_stalls +
           c->remote_stalls + c->throttled_stalls;
}

#endif

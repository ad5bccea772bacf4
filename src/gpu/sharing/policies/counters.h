/* What controllers read from a job's counters. */
#ifndef WS_GPU_SHARING_COUNTERS_H
#define WS_GPU_SHARING_COUNTERS_H

#include "weftsim/policy/sharing.h"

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

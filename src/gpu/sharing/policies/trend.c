#include "gpu/sharing/policies/trend.h"

static uint64_t *field(ws_job_counters *counters, size_t offset)
{
    return (uint64_t *)((char *)counters + offset);
}

void ws_trends_update(ws_trend *trends, const ws_gpu_view *gpu)
{
    for (uint32_t job = 0; job < gpu->job_count; job++) {
        ws_trend *trend = &trends[job];
        ws_job_counters now = gpu->jobs[job].counters;

        /* Every counter is a uint64_t. */
        for (size_t at = 0; at < sizeof now; at += sizeof(uint64_t)) {
            uint64_t *recent = field(&trend->recent, at);
            *field(&trend->epoch, at) = *field(&now, at) - *field(&trend->seen, at);
            *recent = *recent * 3 / 4 + *field(&trend->epoch, at);
        }
        trend->seen = now;
    }
}

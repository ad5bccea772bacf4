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

double ws_dram_share(const ws_trend *trends, const ws_gpu_view *gpu, uint32_t job)
{
    uint64_t all = 0;

    for (uint32_t other = 0; other < gpu->job_count; other++)
        all += trends[other].recent.dram_sectors;
    return ws_share(trends[job].recent.dram_sectors, all);
}

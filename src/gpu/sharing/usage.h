/* What each job holds of a GPU over time. */
#ifndef WS_GPU_SHARING_USAGE_H
#define WS_GPU_SHARING_USAGE_H

#include "stats/stats.h"

typedef enum {
    WS_USE_BUSY, /* 1 while it has a kernel launched */
    WS_USE_SMS,  /* that hold its CTAs */
    WS_USE_CTAS,
    WS_USE_EXTRA_CTAS,
    WS_USE_WARPS,
    WS_USE_REGISTER_BYTES, /* wherever they are */
    WS_USE_SHARED_BYTES,
    WS_USE_REGISTERS_BORROWED, /* bytes, like the next three */
    WS_USE_SHARED_BORROWED,
    WS_USE_REGISTERS_LENT,
    WS_USE_SHARED_LENT,
    WS_USE_KINDS
} ws_usage_kind;

typedef struct {
    struct {
        uint64_t now, peak;
        uint64_t since; /* cycle */
        ws_u128 area;   /* the level summed over the cycles before `since` */
    } levels[WS_USE_KINDS];
    uint64_t loans, returned, recalled;
    uint64_t register_bytes_borrowed, shared_bytes_borrowed; /* summed over loans */
} ws_usage;

/* The level summed over the cycles before `cycle`. */
static inline ws_u128 ws_usage_area(const ws_usage *usage, ws_usage_kind kind, uint64_t cycle)
{
    uint64_t since = usage->levels[kind].since;

    return usage->levels[kind].area +
           (ws_u128)usage->levels[kind].now * (WS_MAX(cycle, since) - since);
}

extern const ws_stat_table ws_sharing_stats, ws_sharing_job_stats;

#endif

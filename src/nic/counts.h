/* What the NICs of one partition count. */
#ifndef WS_NIC_COUNTS_H
#define WS_NIC_COUNTS_H

#include "nic/nic.h"

typedef enum {
    WS_TASK_SEARCH,
    WS_TASK_WALK, /* with the TLB fill that follows it */
    WS_TASK_DMA_SETUP,
    WS_TASK_COMPLETION,
    WS_TASK_GPU_READ,
    WS_TASK_REQUEST,
    WS_TASK_REGISTRATION,
    WS_TASKS,
} ws_task;

typedef enum { WS_MISS_COMPULSORY, WS_MISS_CAPACITY, WS_MISS_CONFLICT, WS_MISS_KINDS } ws_miss_kind;

struct ws_nic_counts {
    uint32_t job_count;
    ws_nic_job_counts *jobs;
    ws_histogram *translation_ps;
    uint64_t nics, packets;
    uint64_t tlb_hits, tlb_misses[WS_MISS_KINDS];
    ws_u128 task_time[WS_TASKS]; /* picoseconds, over all NICs */
    /* Each is the most on one NIC. */
    ws_time processor_busy, pcie_busy;
    ws_time booked_until; /* of either; a run that is stopped may end before that */
    uint64_t receive_buffer_bytes;
    uint64_t unicast_sent, unicast_delivered, unicast_refused; /* payload bytes */
};

extern const ws_stat_table ws_nic_stats;

#endif

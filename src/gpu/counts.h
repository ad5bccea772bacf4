/* What the GPU counts for each kernel. */
#ifndef WS_GPU_COUNTS_H
#define WS_GPU_COUNTS_H

#include "stats/stats.h"

/* Why a scheduler did not issue. The values fit the three low bits of a scoreboard stamp. */
typedef enum {
    WS_STALL_DEPENDENCY,
    WS_STALL_MEMORY,
    WS_STALL_BARRIER,
    WS_STALL_REMOTE,
    WS_STALL_THROTTLED,
    WS_STALL_NO_WARP,
    WS_STALL_PIPE,
    WS_STALL_KINDS
} ws_stall;

/* Every field is a uint64_t that adds up over launches. Caches and DRAM count 32-byte sectors. */
typedef struct ws_kernel_counts {
    uint64_t warp_instructions, thread_instructions;
    uint64_t stalls[WS_STALL_KINDS];
    uint64_t launches, cycles, ctas;
    uint64_t l1_accesses, l1_misses, l2_accesses, l2_misses;
    uint64_t dram_reads, dram_writes;
    uint64_t register_conflicts, shared_conflicts;
    uint64_t replies, reply_cycles, queue_cycles; /* of loads that left the SM */
    uint64_t warp_cycles;                         /* resident warps, summed over time */
    uint64_t borrowing_ctas, remote_accesses, remote_bytes, operand_reads, operand_misses;
} ws_kernel_counts;

/* What SMs and memory know of a launch. */
typedef struct {
    ws_kernel_counts counts;
    uint64_t in_flight;  /* requests whose reply the SM has not seen */
    uint64_t last_reply; /* cycle */
} ws_account;

/* Issued and stalled together. */
uint64_t ws_scheduler_cycles(const ws_kernel_counts *counts);

extern const ws_stat_table ws_kernel_stats;

#endif

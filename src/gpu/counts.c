/* From a kernel's counts to its entry in the results. */
#include "gpu/counts.h"

#include "gpu/config.h"

typedef struct {
    ws_kernel_counts sum;
    const char *name;
    double cycles, ipc, l1_hit_rate, l2_hit_rate, resident_warps, load_latency, operand_hit_rate;
    uint64_t ctas_per_sm, scheduler_cycles, dram_read_bytes, dram_write_bytes;
} entry;

#define STALL(name, reason, what)                                                                  \
    {                                                                                              \
        "stalls." name, WS_STAT_FIELD(entry, sum.stalls[reason]), "scheduler cycles", what         \
    }

static const ws_stat stats[] = {
    {"name", WS_STAT_FIELD(entry, name), "", "The kernel's name."},
    {"launches", WS_STAT_FIELD(entry, sum.launches), "", "Over all nodes and repeats."},
    {"cycles", WS_STAT_FIELD(entry, cycles), "cycles", "From launch to end; the mean per launch."},
    {"warp_instructions", WS_STAT_FIELD(entry, sum.warp_instructions), "", "Instructions issued."},
    {"thread_instructions", WS_STAT_FIELD(entry, sum.thread_instructions), "",
     "The same, by active lanes whose predicate held."},
    {"ipc", WS_STAT_FIELD(entry, ipc), "", "Thread instructions a cycle, as Accel-Sim counts it."},
    {"ctas", WS_STAT_FIELD(entry, sum.ctas), "", "CTAs that ran."},
    {"ctas_per_sm", WS_STAT_FIELD(entry, ctas_per_sm), "", "The occupancy limit without loans."},
    {"resident_warps", WS_STAT_FIELD(entry, resident_warps), "",
     "Its warps on the whole GPU, the mean over time."},
    {"l1_sectors", WS_STAT_FIELD(entry, sum.l1_accesses), "",
     "Sectors read or written through L1."},
    {"l1_hit_rate", WS_STAT_FIELD(entry, l1_hit_rate), "",
     "Of those. A read of a sector that is on its way is a hit."},
    {"l2_sectors", WS_STAT_FIELD(entry, sum.l2_accesses), "", "Sectors read or written in L2."},
    {"l2_hit_rate", WS_STAT_FIELD(entry, l2_hit_rate), "", "Of those, counted as for L1."},
    {"dram_read_bytes", WS_STAT_FIELD(entry, dram_read_bytes), "bytes", "Fetched for its misses."},
    {"dram_write_bytes", WS_STAT_FIELD(entry, dram_write_bytes), "bytes",
     "Written back to make room for it. What is still dirty at the end is not counted."},
    {"miss_latency_cycles", WS_STAT_FIELD(entry, load_latency), "cycles",
     "The mean for a load that left the SM."},
    {"register_conflict_cycles", WS_STAT_FIELD(entry, sum.register_conflicts), "cycles",
     "Extra pipe time, reading operands from one bank."},
    {"shared_conflict_cycles", WS_STAT_FIELD(entry, sum.shared_conflicts), "cycles",
     "Passes through the shared-memory banks beyond each access's first."},
    {"borrowing_ctas", WS_STAT_FIELD(entry, sum.borrowing_ctas), "", "CTAs that began on a loan."},
    {"remote_accesses", WS_STAT_FIELD(entry, sum.remote_accesses), "", "Messages to lenders."},
    {"remote_bytes", WS_STAT_FIELD(entry, sum.remote_bytes), "bytes", "What those moved."},
    {"operand_hit_rate", WS_STAT_FIELD(entry, operand_hit_rate), "",
     "Reads of borrowed registers that needed no fetch."},
    {"scheduler_cycles", WS_STAT_FIELD(entry, scheduler_cycles), "scheduler cycles",
     "Charged to this kernel: the sum of `stalls`."},
    {"stalls.issued", WS_STAT_FIELD(entry, sum.warp_instructions), "scheduler cycles",
     "An instruction issued."},
    STALL("memory", WS_STALL_MEMORY,
          "Waiting for global, local or shared memory, a fence or an MSHR."),
    STALL("dependency", WS_STALL_DEPENDENCY, "Waiting for an arithmetic result or a taken branch."),
    STALL("pipe", WS_STALL_PIPE, "The operands were ready, but the pipe was busy."),
    STALL("barrier", WS_STALL_BARRIER, "Waiting for other warps at a barrier."),
    STALL("remote_operand", WS_STALL_REMOTE, "Waiting for borrowed registers or shared memory."),
    STALL("throttled", WS_STALL_THROTTLED,
          "The job had spent its issue quota or its memory credits."),
    STALL("no_warp", WS_STALL_NO_WARP, "The scheduler had no warp with instructions left."),
};

const ws_stat_table ws_kernel_stats = WS_STAT_TABLE("jobs[].kernels[]", stats);

ws_kernel_counts *ws_kernel_counts_new(ws_arena *arena)
{
    return WS_NEW(arena, ws_kernel_counts, 1);
}

void ws_kernel_counts_merge(ws_kernel_counts *into, const ws_kernel_counts *from)
{
    for (size_t at = 0; at < sizeof *into; at += sizeof(uint64_t))
        *(uint64_t *)((char *)into + at) += *(const uint64_t *)((const char *)from + at);
}

uint64_t ws_scheduler_cycles(const ws_kernel_counts *counts)
{
    uint64_t sum = counts->warp_instructions;

    for (uint32_t reason = 0; reason < WS_STALL_KINDS; reason++)
        sum += counts->stalls[reason];
    return sum;
}

ws_status ws_kernel_report(const ws_gpu_config *config, const ws_kernel *kernel,
                           const ws_kernel_counts *counts, json_t *object, ws_error *err)
{
    entry values = {
        .sum = *counts,
        .name = kernel->name,
        .cycles = ws_ratio(counts->cycles, counts->launches),
        .ipc = ws_ratio(counts->thread_instructions, counts->cycles),
        .l1_hit_rate = 1 - ws_ratio(counts->l1_misses, counts->l1_accesses),
        .l2_hit_rate = 1 - ws_ratio(counts->l2_misses, counts->l2_accesses),
        .resident_warps = ws_ratio(counts->warp_cycles, counts->cycles),
        .load_latency = ws_ratio(counts->reply_cycles, counts->replies),
        .operand_hit_rate = 1 - ws_ratio(WS_MIN(counts->operand_misses, counts->operand_reads),
                                         counts->operand_reads),
        .ctas_per_sm = ws_occupancy(&config->sm, kernel),
        .scheduler_cycles = ws_scheduler_cycles(counts),
        .dram_read_bytes = counts->dram_reads * WS_SECTOR_BYTES,
        .dram_write_bytes = counts->dram_writes * WS_SECTOR_BYTES,
    };

    return ws_stats_export(&ws_kernel_stats, &values, object, err);
}

#include "gpu/memory/params.h"

#include "gpu/memory/cache.h"

/* The defaults have the sizes and latencies of Accel-Sim's V100, without its quirks. */

static const ws_param crossbar_params[] = {
    {"request_bytes_per_cycle", WS_FIELD(ws_crossbar_config, request_bytes_per_cycle), WS_REAL,
     .fallback = "32", .min = "0.1", .max = "4096",
     .doc = "What an SM can send. A read costs as much as one sector."},
    {"reply_bytes_per_cycle", WS_FIELD(ws_crossbar_config, reply_bytes_per_cycle), WS_REAL,
     .fallback = "32", .min = "0.1", .max = "4096", .doc = "What an SM can receive."},
    {"groups", WS_FIELD(ws_crossbar_config, groups), WS_COUNT, .fallback = "0", .max = "1024",
     .doc = "Groups of SMs (GPCs) whose writes share a link to the crossbar; 0 for none."},
    {"group_bytes_per_cycle", WS_FIELD(ws_crossbar_config, group_bytes_per_cycle), WS_REAL,
     .fallback = "256", .min = "0.1", .max = "4096", .doc = "What such a link carries."},
    {"sector_packets", WS_FIELD(ws_crossbar_config, sector_packets), WS_BOOL, .fallback = "false",
     .doc =
         "Each sector is asked for, or acknowledged, in a packet of its own that costs as much."},
    {"input_queued", WS_FIELD(ws_crossbar_config, input_queued), WS_BOOL, .fallback = "false",
     .doc = "A packet that waits for its output port holds up those behind it."},
};

const ws_schema ws_crossbar_schema = WS_SCHEMA("gpu.crossbar", ws_crossbar_config, crossbar_params);

static const ws_param l2_params[] = {
    {"size", WS_FIELD(ws_l2_config, size), WS_BYTES, .fallback = "6 MiB", .min = "128",
     .max = "4 GiB", .doc = "Capacity, rounded down to whole sets in each slice."},
    {"slices", WS_FIELD(ws_l2_config, slices), WS_COUNT, .fallback = "64", .min = "1",
     .max = "1024",
     .doc = "Slices, each with its own port and queue. Addresses are hashed over them."},
    {"ways", WS_FIELD(ws_l2_config, ways), WS_COUNT, .fallback = "24", .min = "1", .max = "32",
     .doc = "Lines in a set. Replacement is LRU."},
    {"dirty_ways", WS_FIELD(ws_l2_config, dirty_ways), WS_COUNT, .fallback = "32", .min = "1",
     .max = "32", .doc = "Dirty lines in a set, beyond which the least recent is written back."},
    {"interleave", WS_FIELD(ws_l2_config, interleave), WS_BYTES, .fallback = "256", .min = "128",
     .max = "64 KiB", .doc = "Consecutive bytes in one slice and one channel; a power of two."},
    {"latency", WS_FIELD(ws_l2_config, latency), WS_CYCLES, .fallback = "168 cycles",
     .min = "1 cycle", .max = "100000 cycles",
     .doc = "What an L2 hit adds to an L1 hit, with the crossbar both ways."},
    {"mshrs", WS_FIELD(ws_l2_config, mshrs), WS_COUNT, .fallback = "192", .min = "1", .max = "1e6",
     .doc = "Sectors that a slice may have at DRAM. Beyond that the slice stalls, hits too."},
    {"merges", WS_FIELD(ws_l2_config, merges), WS_COUNT, .fallback = "0", .max = "255",
     .doc = "Reads that may wait for one sector before the slice stalls; 0 for any number."},
    {"bytes_per_cycle", WS_FIELD(ws_l2_config, bytes_per_cycle), WS_REAL, .fallback = "32",
     .min = "0.1", .max = "4096", .doc = "What a slice serves in a core cycle."},
    {"port_sectors", WS_FIELD(ws_l2_config, port_sectors), WS_COUNT, .fallback = "1", .min = "1",
     .max = "4", .doc = "Sectors of one line that a slice serves at once; fewer take as long."},
    {"fetch_sectors", WS_FIELD(ws_l2_config, fetch_sectors), WS_COUNT, .fallback = "1", .min = "1",
     .max = "4", .doc = "The aligned group of sectors that a miss reads from DRAM: 1, 2 or 4."},
    {"atomic_cycles", WS_FIELD(ws_l2_config, atomic_cycles), WS_REAL, .fallback = "0", .min = "0",
     .max = "1000",
     .doc = "A slice's least time for each sector of an atomic, or lane on one address."},
    {"write_policy", WS_FIELD(ws_l2_config, write_policy), WS_CHOICE, .fallback = "lazy_fetch",
     .choices = "lazy_fetch|fetch_on_write|fetch_on_evict",
     .doc = "When a partly written sector is fetched: on a later read; at once; or on a read or, "
            "as ECC needs, to be written back."},
    {"partitions", WS_FIELD(ws_l2_config, partitions), WS_COUNT, .fallback = "1", .min = "1",
     .max = "8", .doc = "Groups of slices. An SM reads through its own, which copies far lines."},
    {"partition_latency", WS_FIELD(ws_l2_config, partition_latency), WS_CYCLES,
     .fallback = "200 cycles", .min = "2 cycles", .max = "100000 cycles",
     .doc = "To another partition and back."},
};

const ws_schema ws_l2_schema = WS_SCHEMA("gpu.l2", ws_l2_config, l2_params);

#define TIMING(name, cycles, meaning)                                                              \
    {                                                                                              \
        "timing." #name, WS_FIELD(ws_dram_config, name), WS_CYCLES,                                \
            .fallback = #cycles " cycles", .max = "10000 cycles", .doc = (meaning)                 \
    }

static const ws_param dram_params[] = {
    /* Before `clock`, so that it is in core cycles. */
    {"latency", WS_FIELD(ws_dram_config, latency), WS_CYCLES, .fallback = "108 cycles",
     .max = "100000 cycles", .doc = "What a miss adds beyond the DRAM's own timing; core cycles."},
    {"clock", WS_FIELD(ws_dram_config, clock_hz), WS_FREQUENCY, .fallback = "850 MHz",
     .min = "10 MHz", .max = "20 GHz", .doc = "The command clock, which `timing` counts."},
    {"channels", WS_FIELD(ws_dram_config, channels), WS_COUNT, .fallback = "32", .min = "1",
     .max = "1024", .doc = "Channels, each with its own bus and FR-FCFS scheduler."},
    {"bytes_per_cycle", WS_FIELD(ws_dram_config, bytes_per_cycle), WS_REAL, .fallback = "32",
     .min = "0.1", .max = "1024", .doc = "What a channel's bus moves in a DRAM cycle."},
    {"banks", WS_FIELD(ws_dram_config, banks), WS_COUNT, .fallback = "16", .min = "1", .max = "64",
     .doc = "Banks in a channel, each with one open row."},
    {"bank_groups", WS_FIELD(ws_dram_config, bank_groups), WS_COUNT, .fallback = "4", .min = "1",
     .max = "16", .doc = "Groups of banks that share a data path."},
    {"row_bytes", WS_FIELD(ws_dram_config, row_bytes), WS_BYTES, .fallback = "2 KiB", .min = "128",
     .max = "64 KiB", .doc = "The size of a row."},
    {"row_spread", WS_FIELD(ws_dram_config, row_spread), WS_COUNT, .fallback = "2", .min = "1",
     .max = "16", .doc = "Banks that a channel's consecutive addresses alternate between."},
    {"queue", WS_FIELD(ws_dram_config, queue), WS_COUNT, .fallback = "64", .min = "1",
     .max = "4096", .doc = "Sectors that a channel's scheduler chooses among."},
    {"write_batch", WS_FIELD(ws_dram_config, write_batch), WS_COUNT, .fallback = "0", .max = "4096",
     .doc = "Sectors of writes that a channel collects, so that its bus turns once for all."},
    TIMING(cl, 12, "From a read command to its data."),
    TIMING(rcd, 12, "From opening a row to using it."),
    TIMING(rp, 12, "From closing a row to opening another."),
    TIMING(ras, 28, "The least time that a row stays open."),
    TIMING(rrd, 3, "Between opening rows in one channel."),
    TIMING(same_group, 2, "Between sectors in one bank group (tCCDL)."),
    TIMING(read_to_write, 12, "Bus turnaround from the end of a read."),
    TIMING(write_to_read, 5, "Bus turnaround from the end of a write."),
    TIMING(read_to_precharge, 1, "From the end of a read to closing its row."),
    TIMING(write_to_precharge, 11, "From the end of a write to closing its row."),
    TIMING(refresh, 0, "How long a bank is closed to be refreshed; 0 for never."),
    TIMING(refresh_interval, 3400, "Between one bank's refreshes. Banks take turns."),
};

const ws_schema ws_dram_schema = WS_SCHEMA("gpu.dram", ws_dram_config, dram_params);

static const ws_param remote_params[] = {
    {"latency", WS_FIELD(ws_remote_config, latency), WS_CYCLES, .fallback = "180 cycles",
     .min = "1 cycle", .max = "100000 cycles",
     .doc = "What reaching a lender and coming back adds to a local access."},
    {"bytes_per_cycle", WS_FIELD(ws_remote_config, bytes_per_cycle), WS_REAL, .fallback = "21",
     .min = "0.1", .max = "4096", .doc = "What an SM's port to other SMs moves, each way."},
    {"cache_entries", WS_FIELD(ws_remote_config, cache_entries), WS_COUNT, .fallback = "64",
     .min = "8", .max = "4096", .doc = "Borrowed warp registers, of 128 bytes, kept in an SM."},
    {"prefetch_depth", WS_FIELD(ws_remote_config, prefetch_depth), WS_COUNT, .fallback = "8",
     .max = "64", .doc = "Instructions ahead of issue at which borrowed registers are fetched."},
    {"free", WS_FIELD(ws_remote_config, free), WS_BOOL, .fallback = "false",
     .doc = "Borrowed storage behaves as if it were local: the upper bound on lending."},
};

const ws_schema ws_remote_schema = WS_SCHEMA("gpu.sharing.remote", ws_remote_config, remote_params);

ws_status ws_memory_config_read(const ws_config *config, uint64_t core_hz, ws_memory_config *out,
                                ws_error *err)
{
    const ws_l2_config *l2 = &out->l2;

    out->core_hz = core_hz;
    WS_TRY(ws_config_read(config, &ws_crossbar_schema, core_hz, &out->crossbar, err));
    WS_TRY(ws_config_read(config, &ws_l2_schema, core_hz, &out->l2, err));
    WS_TRY(ws_config_read(config, &ws_dram_schema, core_hz, &out->dram, err));
    WS_TRY(ws_config_read(config, &ws_remote_schema, core_hz, &out->remote, err));

    uint64_t sets = l2->size / WS_LINE_BYTES / l2->slices / l2->ways;
    if (sets == 0 || sets > WS_CACHE_MAX_SETS)
        return ws_fail(err, WS_EINPUT, ws_config_loc(config, "gpu.l2.size"),
                       "gpu.l2.size: each of %u slices of %u ways must get 1 to %d sets, not %llu",
                       l2->slices, l2->ways, WS_CACHE_MAX_SETS, (unsigned long long)sets);
    if (ws_popcount(l2->interleave) != 1 || out->dram.row_bytes % l2->interleave)
        return ws_fail(err, WS_EINPUT, ws_config_loc(config, "gpu.l2.interleave"),
                       "gpu.l2.interleave must be a power of two that divides gpu.dram.row_bytes");
    if (ws_popcount(l2->fetch_sectors) != 1)
        return ws_fail(err, WS_EINPUT, ws_config_loc(config, "gpu.l2.fetch_sectors"),
                       "gpu.l2.fetch_sectors must be 1, 2 or 4");
    if (out->dram.refresh && out->dram.refresh >= out->dram.refresh_interval)
        return ws_fail(err, WS_EINPUT, ws_config_loc(config, "gpu.dram.timing.refresh"),
                       "gpu.dram.timing.refresh must be shorter than refresh_interval");
    if (l2->slices % l2->partitions)
        return ws_fail(err, WS_EINPUT, ws_config_loc(config, "gpu.l2.slices"),
                       "gpu.l2.slices: %u slices do not divide into %u partitions", l2->slices,
                       l2->partitions);
    return WS_OK;
}

/* The parameters of the crossbar, L2, DRAM and the network between SMs. */
#ifndef WS_GPU_MEMORY_PARAMS_H
#define WS_GPU_MEMORY_PARAMS_H

#include "config/params.h"

typedef enum { WS_LAZY_FETCH, WS_FETCH_ON_WRITE, WS_FETCH_ON_EVICT } ws_l2_write_policy;

typedef struct {
    uint64_t size;
    uint32_t slices, ways, dirty_ways, interleave, latency, mshrs, merges, port_sectors,
        fetch_sectors;
    double bytes_per_cycle, atomic_cycles;
    ws_l2_write_policy write_policy;
    uint32_t partitions, partition_latency;
} ws_l2_config;

typedef struct {
    double request_bytes_per_cycle, reply_bytes_per_cycle;
    uint32_t groups;
    double group_bytes_per_cycle;
    bool sector_packets, input_queued;
} ws_crossbar_config;

typedef struct {
    uint64_t clock_hz;
    uint32_t channels, banks, bank_groups, row_bytes, row_spread, queue, write_batch, latency;
    double bytes_per_cycle;
    uint32_t cl, rcd, rp, ras, rrd, same_group, read_to_write, write_to_read, read_to_precharge,
        write_to_precharge, refresh, refresh_interval;
} ws_dram_config;

typedef struct {
    uint32_t latency;
    double bytes_per_cycle;
    uint32_t cache_entries, prefetch_depth;
    bool free;
} ws_remote_config;

typedef struct {
    uint64_t core_hz;
    ws_crossbar_config crossbar;
    ws_l2_config l2;
    ws_dram_config dram;
    ws_remote_config remote;
} ws_memory_config;

extern const ws_schema ws_crossbar_schema, ws_l2_schema, ws_dram_schema, ws_remote_schema;

ws_status ws_memory_config_read(const ws_config *config, uint64_t core_hz, ws_memory_config *out,
                                ws_error *err);

#endif

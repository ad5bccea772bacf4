/* The parameters of an SM, and how many CTAs of a kernel it holds. */
#ifndef WS_GPU_SM_PARAMS_H
#define WS_GPU_SM_PARAMS_H

#include "config/params.h"
#include "kernel/kernel.h"
#include "weftsim/policy/sharing.h"
#include "weftsim/policy/warp_scheduler.h"

enum { WS_SM_MAX_WARPS = 64, WS_SM_MAX_SCHEDULERS = 8, WS_MAX_COLLECTORS = 4 };

/* Each scheduler has one of each, but for the load/store unit, which all share. */
typedef enum {
    WS_PIPE_ALU,
    WS_PIPE_FMA,
    WS_PIPE_FP64,
    WS_PIPE_SFU,
    WS_PIPE_TENSOR,
    WS_PIPE_UNIFORM,
    WS_PIPE_BRANCH,
    WS_PIPE_TEXTURE,
    WS_PIPE_IMAD,
    WS_PIPE_LSU,
} ws_pipe;

typedef struct {
    ws_pipe pipe;
    uint32_t latency, interval;
    uint32_t stall; /* until its warp can issue again */
} ws_op_timing;

typedef enum { WS_FENCE_DRAIN, WS_FENCE_INVALIDATE } ws_fence_action;

typedef enum { WS_L1_ALLOCATE, WS_L1_NO_ALLOCATE, WS_L1_EVICT } ws_l1_write_policy;

typedef struct {
    uint32_t size, latency, bypass_latency, lines_per_cycle, mshrs, merges, replay, miss_queue;
    bool sector_banks, line_mshrs;
    ws_list carveouts;
    ws_l1_write_policy write_policy;
} ws_l1_config;

typedef struct {
    uint64_t clock_hz;
    uint32_t sms, max_ctas, max_threads, registers, register_granule;
    uint32_t launch_latency, launch_bytes, cta_turnaround, warp_interval;
    double cta_interval;
    uint32_t schedulers;
    const ws_policy *scheduler;
    uint32_t collectors, pipe_queue, lsu_queue, jump_stall, branch_stall, lsu_stall;
    uint32_t register_banks, bank_ports;
    bool operand_reuse, wide_registers, exit_waits_for_stores, atomics_block;
    ws_fence_action fence;
    uint32_t barrier_latency, barrier_interval;
    uint32_t shared_size, shared_granule, shared_reserved, shared_latency, conflict_latency;
    ws_op_timing ops[WS_OP_KINDS];
    ws_l1_config l1;

    /* Derived. */
    const void *scheduler_params;
    uint32_t l1_sets;
    uint32_t bank_weights[256]; /* for each register, a one in the nibble of its bank */
    uint32_t bank_bias;         /* carries into a nibble's top bit if it has more than the ports */
} ws_sm_config;

extern const ws_schema ws_sm_schema, ws_ops_schema, ws_l1_schema;

ws_status ws_sm_config_read(const ws_config *config, ws_sm_config *out, ws_error *err);

ws_resources ws_sm_capacity(const ws_sm_config *config);

/* What one CTA takes, with the hardware's rounding. */
ws_resources ws_cta_need(const ws_sm_config *config, const ws_kernel *kernel);

/* The capacity as such CTAs can use it: a warp's registers lie in one scheduler's file. */
ws_resources ws_sm_room(const ws_sm_config *config, ws_resources need);

/* The most CTAs that an SM holds without loans; 0 if the kernel does not fit. */
uint32_t ws_occupancy(const ws_sm_config *config, const ws_kernel *kernel);

#endif

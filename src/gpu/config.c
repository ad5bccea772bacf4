#include "gpu/config.h"

#include "gpu/counts.h"
#include "gpu/sharing/policies/policies.h"
#include "gpu/sharing/usage.h"
#include "gpu/sm/schedulers/schedulers.h"

/* Also the longest that a command from the host waits to be seen by a busy GPU. */
enum { LONGEST_WINDOW = 256 };

static const ws_param sharing_params[] = {
    {"policy", WS_FIELD(ws_sharing_config, policies[WS_STEER_SHARING]), WS_POLICY,
     .fallback = "leftover", .policy_kind = WS_SHARING_POLICY, .doc = "How jobs share the SMs."},
    {"steady", WS_FIELD(ws_sharing_config, steady), WS_BOOL, .fallback = "false",
     .doc = "Relaunch finished jobs until each has finished once."},
    {"split", WS_FIELD(ws_sharing_config, split), WS_COUNT, .fallback = "[]", .min = "1",
     .max = "1e6", .doc = "Each job's SMs, or its weight, where SMs are divided; even if empty."},
    {"epoch", WS_FIELD(ws_sharing_config, epoch), WS_CYCLES, .fallback = "5000 cycles",
     .min = "100 cycles", .max = "1e8 cycles", .doc = "How often the policies steer."},
    {"lending.policy", WS_FIELD(ws_sharing_config, policies[WS_STEER_LENDING]), WS_POLICY,
     .fallback = "paying", .policy_kind = WS_LENDING_POLICY,
     .doc = "Decides the loans, under a sharing policy that lends."},
    {"lending.limit", WS_FIELD(ws_sharing_config, lending_limit), WS_COUNT, .fallback = "8",
     .max = "64", .doc = "The most CTAs that an SM may take on loans; 0 turns lending off."},
    {"lending.granule", WS_FIELD(ws_sharing_config, loan_granule), WS_BYTES, .fallback = "1 KiB",
     .min = "4", .max = "64 KiB",
     .doc = "Registers and shared memory are lent in multiples of this."},
    {"lending.setup", WS_FIELD(ws_sharing_config, loan_setup), WS_CYCLES, .fallback = "400 cycles",
     .max = "1e6 cycles", .doc = "What agreeing a loan adds to its CTA's start."},
    {"qos.policy", WS_FIELD(ws_sharing_config, policies[WS_STEER_QOS]), WS_POLICY,
     .fallback = "defend", .policy_kind = WS_QOS_POLICY,
     .doc = "Defends the jobs that have a `qos`."},
};

static const ws_schema sharing_schema = WS_SCHEMA("gpu.sharing", ws_sharing_config, sharing_params);

const ws_model ws_gpu_model = {
    .schemas = (const ws_schema *const[]){&ws_sm_schema, &ws_ops_schema, &ws_l1_schema,
                                          &ws_crossbar_schema, &ws_l2_schema, &ws_dram_schema,
                                          &sharing_schema, &ws_remote_schema, NULL},
    .policies =
        (const ws_policy *const[]){
            &ws_scheduler_lrr.policy,
            &ws_scheduler_gto.policy,
            &ws_scheduler_two_level.policy,
            &ws_sharing_serial.base.policy,
            &ws_sharing_leftover.base.policy,
            &ws_sharing_spatial.base.policy,
            &ws_sharing_smk.base.policy,
            &ws_sharing_nura.base.policy,
            &ws_sharing_fair.base.policy,
            &ws_lending_paying.base.policy,
            &ws_lending_always.base.policy,
            &ws_qos_defend.policy,
            &ws_qos_none.policy,
            NULL,
        },
    .stats = (const ws_stat_table *const[]){&ws_kernel_stats, &ws_sharing_stats,
                                            &ws_sharing_job_stats, NULL},
};

ws_status ws_gpu_config_read(const ws_config *config, const ws_gpu_config **out, ws_error *err)
{
    ws_gpu_config *gpu = WS_NEW(config->arena, ws_gpu_config, 1);

    if (!gpu)
        return ws_fail_memory(err);
    WS_TRY(ws_sm_config_read(config, &gpu->sm, err));

    uint64_t hz = gpu->sm.clock_hz;
    WS_TRY(ws_memory_config_read(config, hz, &gpu->memory, err));
    WS_TRY(ws_config_read(config, &sharing_schema, hz, &gpu->sharing, err));
    for (uint32_t i = 0; i < WS_STEERERS; i++)
        WS_TRY(ws_config_read_policy(config, gpu->sharing.policies[i], hz,
                                     &gpu->sharing.policy_params[i], err));
    gpu->split_loc = ws_config_loc(config, "gpu.sharing.split");
    gpu->clock = ws_clock_of(hz);
    gpu->window =
        WS_MIN(WS_MIN(gpu->memory.l2.latency, gpu->memory.remote.latency), LONGEST_WINDOW);
    *out = gpu;
    return WS_OK;
}

bool ws_gpu_config_steady(const ws_gpu_config *config)
{
    return config->sharing.steady;
}

/* The whole `gpu` section. */
#ifndef WS_GPU_CONFIG_H
#define WS_GPU_CONFIG_H

#include "engine/clock.h"
#include "gpu/gpu.h"
#include "gpu/memory/params.h"
#include "gpu/sm/params.h"

/* The policies that steer, in the order in which they do. */
enum { WS_STEER_SHARING, WS_STEER_LENDING, WS_STEER_QOS, WS_STEERERS };

typedef struct {
    const ws_policy *policies[WS_STEERERS];
    const void *policy_params[WS_STEERERS];
    bool steady;
    ws_list split;
    uint32_t epoch;
    uint32_t lending_limit, loan_granule, loan_setup;
} ws_sharing_config;

struct ws_gpu_config {
    ws_sm_config sm;
    ws_memory_config memory;
    ws_sharing_config sharing;
    ws_loc split_loc;
    ws_clock clock;
    uint32_t window; /* cycles that an SM may run ahead: no input to it comes sooner */
};

#endif

/* A machine file, read: which parts it has, and the configuration of each. */
#ifndef WS_CLUSTER_MACHINE_H
#define WS_CLUSTER_MACHINE_H

#include "policy/registry.h"
#include "workload/job.h"

/* The section `cluster`. */
typedef struct {
    const ws_policy *mapping;
    bool reuse_kernels;
    uint64_t eager_limit;
    uint32_t packet_payload;
} ws_cluster_config;

typedef struct {
    ws_platform platform;
    ws_cluster_config cluster;
    const ws_gpu_config *gpu_alone; /* the GPU without `gpu.sharing`, for baselines */
    json_t *resolved;               /* every value, defaults too, in the form of a machine file */
} ws_machine;

/* Adds all the built-in parameter tables, policies and stat tables. */
ws_status ws_machine_register(ws_registry *registry, ws_error *err);

/* The machine lives in `arena`. */
ws_status ws_machine_read(ws_arena *arena, const ws_registry *registry, const ws_node *root,
                          ws_machine *out, ws_error *err);

#endif

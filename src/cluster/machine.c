#include "cluster/machine.h"

#include "base/json.h"
#include "cluster/results.h"
#include "workload/mapping/mappings.h"

static const ws_param cluster_params[] = {
    {"mapping", WS_FIELD(ws_cluster_config, mapping), .kind = WS_POLICY,
     .policy_kind = WS_MAPPING_POLICY, .fallback = "linear",
     .doc = "On which node each rank of a GOAL or Chakra trace runs."},
    {"reuse_kernels", WS_FIELD(ws_cluster_config, reuse_kernels), .kind = WS_BOOL,
     .fallback = "false",
     .doc = "Simulate each distinct mix of kernels once, and reuse its timing on every node."},
    {"direct.eager_limit", WS_FIELD(ws_cluster_config, eager_limit), .kind = WS_BYTES,
     .fallback = "65535", .doc = "Without a NIC: a larger send waits for its receive."},
    {"direct.packet_payload", WS_FIELD(ws_cluster_config, packet_payload), .kind = WS_BYTES,
     .fallback = "4 KiB", .min = "8", .max = "1 MiB",
     .doc = "Without a NIC: the most payload in a packet."},
};

static const ws_schema cluster_schema = WS_SCHEMA("cluster", ws_cluster_config, cluster_params);

static const ws_model cluster_model = {
    .schemas = (const ws_schema *const[]){&cluster_schema, NULL},
    .policies = (const ws_policy *const[]){&ws_mapping_linear.policy, &ws_mapping_random.policy,
                                           &ws_mapping_spread.policy, NULL},
    .stats = (const ws_stat_table *const[]){&ws_run_stats, &ws_job_stats, &ws_breakdown_stats,
                                            &ws_fairness_stats, &ws_host_stats, NULL},
};

ws_status ws_machine_register(ws_registry *registry, ws_error *err)
{
    WS_TRY(ws_registry_add_model(registry, &cluster_model, err));
    WS_TRY(ws_registry_add_model(registry, &ws_gpu_model, err));
    WS_TRY(ws_registry_add_model(registry, &ws_nic_model, err));
    return ws_registry_add_model(registry, &ws_fabric_model, err);
}

/* A baseline is the same whichever way the GPU is shared, so a sweep over that needs one. */
static ws_status read_gpu_alone(ws_config config, const ws_gpu_config **out, ws_error *err)
{
    ws_node *root = ws_node_copy(config.arena, config.root);

    if (!root)
        return ws_fail_memory(err);

    ws_node *sharing = ws_node_find(root, "gpu.sharing");
    if (sharing) {
        sharing->first = sharing->last = NULL;
        sharing->count = 0;
    }
    config.root = root;
    config.resolved = NULL;
    return ws_gpu_config_read(&config, out, err);
}

static ws_status read_parts(const ws_config *config, ws_machine *machine, ws_error *err)
{
    ws_platform *platform = &machine->platform;

    *platform = (ws_platform){.node_count = 1, .radix = {1, 1, 1}};
    if (ws_node_find(config->root, "gpu")) {
        WS_TRY(ws_gpu_config_read(config, &platform->gpu, err));
        WS_TRY(read_gpu_alone(*config, &machine->gpu_alone, err));
    }
    if (ws_node_find(config->root, "nic"))
        WS_TRY(ws_nic_config_read(config, &platform->nic, err));
    if (ws_node_find(config->root, "fabric")) {
        WS_TRY(ws_fabric_config_read(config, &platform->fabric, err));
        platform->node_count = ws_fabric_nodes(platform->fabric);
        ws_fabric_shape(platform->fabric, platform->radix);
    }
    WS_TRY(ws_config_read(config, &cluster_schema, 0, &machine->cluster, err));
    platform->mapping = (const ws_mapping_policy *)machine->cluster.mapping;
    return ws_config_read_policy(config, machine->cluster.mapping, 0, &platform->mapping_params,
                                 err);
}

ws_status ws_machine_read(ws_arena *arena, const ws_registry *registry, const ws_node *root,
                          ws_machine *out, ws_error *err)
{
    ws_catalog catalog = ws_registry_catalog(registry);

    *out = (ws_machine){.resolved = ws_json_keep(arena, json_object())};
    if (!out->resolved)
        return ws_fail_memory(err);

    ws_config config = {arena, root, &catalog, out->resolved};
    WS_TRY(ws_config_check(&config, err));
    return read_parts(&config, out, err);
}

/* The registry: gathers the models' parameter tables and named policies, and those of plug-ins,
 * into the catalog that a machine file is read against. */
#ifndef WS_POLICY_REGISTRY_H
#define WS_POLICY_REGISTRY_H

#include "base/vec.h"
#include "config/params.h"
#include "engine/model.h"

typedef struct {
    const char *path;
    uint64_t checksum;
} ws_plugin_file;

/* Start with {.arena = ...}. */
typedef struct {
    ws_arena *arena;
    WS_VEC(const ws_schema *) schemas;
    WS_VEC(const ws_policy *) policies;
    WS_VEC(const ws_stat_table *) stats;
    WS_VEC(ws_plugin_file) plugins;
} ws_registry;

ws_status ws_registry_add_model(ws_registry *registry, const ws_model *model, ws_error *err);

/* Refuses a name that its kind already has. */
ws_status ws_registry_add_policy(ws_registry *registry, const ws_policy *policy, ws_error *err);

/* Valid until the next addition. */
ws_catalog ws_registry_catalog(const ws_registry *registry);

#endif

/* Fills structs from YAML by walking parameter tables (weftsim/param.h). */
#ifndef WS_CONFIG_PARAMS_H
#define WS_CONFIG_PARAMS_H

#include "config/node.h"
#include "weftsim/policy.h"

/* Every parameter table and policy that a machine file may use. */
typedef struct {
    const ws_schema *const *schemas;
    size_t schema_count;
    const ws_policy *const *policies;
    size_t policy_count;
} ws_catalog;

/* A machine description being read. */
typedef struct {
    ws_arena *arena; /* outlives whatever is read */
    const ws_node *root;
    const ws_catalog *catalog;
    json_t *resolved; /* an object that receives each value read, defaults too; may be NULL */
} ws_config;

/* Refuses a key that no table in the catalog declares, and suggests the nearest name. */
ws_status ws_config_check(const ws_config *config, ws_error *err);

/* Reads the schema's section into `out`. Times given for WS_CYCLES are rounded to `clock_hz` or,
 * once the table has read a parameter named `clock`, to that. */
ws_status ws_config_read(const ws_config *config, const ws_schema *schema, uint64_t clock_hz,
                         void *out, ws_error *err);

/* Reads a chosen policy's own parameters; `*params` is NULL if it has none. */
ws_status ws_config_read_policy(const ws_config *config, const ws_policy *policy, uint64_t clock_hz,
                                const void **params, ws_error *err);

/* Where the value at `path` was written or, if it is a default, its nearest section. */
ws_loc ws_config_loc(const ws_config *config, const char *path);

/* Reads a mapping that one table describes whole, such as a step, and refuses other keys. The
 * schema's section only names it in messages. The table has no WS_POLICY. */
ws_status ws_params_read(const ws_schema *schema, const ws_node *mapping, void *out, ws_error *err);

/* Reads one scalar of a whole-number kind, or a real; `name` names it in messages. */
ws_status ws_node_quantity(const ws_node *node, const char *name, ws_param_kind kind, uint64_t *out,
                           ws_error *err);
ws_status ws_node_real(const ws_node *node, const char *name, double *out, ws_error *err);

#endif

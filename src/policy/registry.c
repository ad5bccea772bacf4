#include "policy/registry.h"

#include <string.h>

ws_status ws_registry_add_policy(ws_registry *registry, const ws_policy *policy, ws_error *err)
{
    if (!policy->kind || !policy->name)
        return ws_fail(err, WS_EINPUT, WS_NOWHERE, "a policy needs a kind and a name");
    for (uint32_t i = 0; i < registry->policies.count; i++) {
        const ws_policy *other = registry->policies.items[i];
        if (strcmp(other->kind, policy->kind) == 0 && strcmp(other->name, policy->name) == 0)
            return ws_fail(err, WS_EINPUT, WS_NOWHERE, "there is already a %s policy named '%s'",
                           policy->kind, policy->name);
    }
    return WS_VEC_PUSH(registry->arena, &registry->policies, policy) ? WS_OK : ws_fail_memory(err);
}

ws_status ws_registry_add_model(ws_registry *registry, const ws_model *model, ws_error *err)
{
    for (const ws_schema *const *schema = model->schemas; *schema; schema++)
        if (!WS_VEC_PUSH(registry->arena, &registry->schemas, *schema))
            return ws_fail_memory(err);
    for (const ws_stat_table *const *table = model->stats; *table; table++)
        if (!WS_VEC_PUSH(registry->arena, &registry->stats, *table))
            return ws_fail_memory(err);
    for (const ws_policy *const *policy = model->policies; *policy; policy++)
        WS_TRY(ws_registry_add_policy(registry, *policy, err));
    return WS_OK;
}

ws_catalog ws_registry_catalog(const ws_registry *registry)
{
    return (ws_catalog){registry->schemas.items, registry->schemas.count, registry->policies.items,
                        registry->policies.count};
}

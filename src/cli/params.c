/* weftsim params */
#include "base/json.h"
#include "cli/command.h"
#include "cluster/machine.h"
#include "policy/plugin.h"
#include "report/json_schema.h"
#include "report/reference.h"

#include <string.h>

static ws_status write_schema(const ws_registry *registry, const char *kind, ws_error *err)
{
    json_t *schema = ws_json_keep(registry->arena, json_object());

    if (!schema)
        return ws_fail_memory(err);
    if (strcmp(kind, "machine") == 0)
        WS_TRY(ws_json_schema_of_machine(registry, schema, err));
    else if (strcmp(kind, "workload") == 0)
        WS_TRY(ws_json_schema_of_workload(registry, schema, err));
    else
        return ws_fail(err, WS_EINPUT, WS_NOWHERE, "--schema: '%s' is neither machine nor workload",
                       kind);
    return ws_json_write(schema, stdout, err);
}

static ws_status params(ws_arguments *arguments, ws_error *err)
{
    ws_registry registry = {.arena = &arguments->arena};
    const char *const *plugins;

    WS_TRY(ws_machine_register(&registry, err));
    WS_TRY(ws_option_list(arguments, "plugin", &plugins, err));
    for (; *plugins; plugins++)
        WS_TRY(ws_plugin_load(&registry, *plugins, err));
    if (ws_option_text(arguments, "schema"))
        return write_schema(&registry, ws_option_text(arguments, "schema"), err);
    return ws_reference_write(&registry, arguments->operand_count ? arguments->operands[0] : "",
                              stdout, err);
}

static const ws_option options[] = {
    {"schema", "machine|workload", "Print a JSON Schema of such files, for editors."},
    WS_PLUGIN_OPTION,
    {0},
};

const ws_command ws_params_command = {
    .name = "params",
    .operands = "[PREFIX]",
    .most_operands = 1,
    .doc = "List parameters and policies; `params results` lists the results.",
    .options = options,
    .run = params,
};

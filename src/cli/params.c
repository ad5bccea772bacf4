/* weftsim params */
#include "cli/command.h"
#include "cluster/machine.h"
#include "policy/plugin.h"
#include "report/reference.h"

static ws_status params(ws_arguments *arguments, ws_error *err)
{
    ws_registry registry = {.arena = &arguments->arena};
    const char *const *plugins;

    WS_TRY(ws_machine_register(&registry, err));
    WS_TRY(ws_option_list(arguments, "plugin", &plugins, err));
    for (; *plugins; plugins++)
        WS_TRY(ws_plugin_load(&registry, *plugins, err));
    return ws_reference_write(&registry, arguments->operand_count ? arguments->operands[0] : "",
                              stdout, err);
}

static const ws_option options[] = {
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

/* weftsim params */
#include "cli/command.h"
#include "cluster/machine.h"
#include "report/reference.h"

static ws_status params(ws_arguments *arguments, ws_error *err)
{
    ws_registry registry = {.arena = &arguments->arena};

    WS_TRY(ws_machine_register(&registry, err));
    return ws_reference_write(&registry, arguments->operand_count ? arguments->operands[0] : "",
                              stdout, err);
}

static const ws_option options[] = {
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

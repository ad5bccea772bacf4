/* The table of commands. Each lives in a file of its own. */
#include "cli/command.h"

extern const ws_command ws_run_command, ws_sweep_command, ws_check_command, ws_schedule_command,
    ws_plot_command, ws_params_command;

const ws_command *const ws_commands[] = {
    &ws_run_command,
    &ws_sweep_command,
    &ws_check_command,
    &ws_schedule_command,
    &ws_plot_command,
    &ws_params_command,
    NULL,
};

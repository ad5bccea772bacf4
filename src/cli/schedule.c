/* weftsim schedule */
#include "base/output.h"
#include "cli/setup.h"
#include "report/text.h"

static ws_status schedule(ws_arguments *arguments, ws_error *err)
{
    const char *tables = ws_option_text(arguments, "tables");
    ws_experiment *experiment;
    json_t *results;

    WS_TRY(ws_setup_experiment(arguments, &experiment, err));
    if (tables)
        WS_TRY(ws_make_folder(tables, err));
    WS_TRY(ws_experiment_schedule(experiment, tables, &results, err));
    return ws_setup_publish(arguments, results, ws_text_write_schedule, err);
}

static const ws_option options[] = {
    WS_SETUP_OPTIONS,
    {"tables", "DIR", "Write each switch's tables there, as JSON and as $readmemh files."},
    {0},
};

const ws_command ws_schedule_command = {
    .name = "schedule",
    .operands = "MACHINE.yaml WORKLOAD...",
    .least_operands = 2,
    .most_operands = WS_ANY_NUMBER,
    .doc = "Schedule and verify a workload's collectives, without running it.",
    .options = options,
    .run = schedule,
};

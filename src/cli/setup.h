/* What `run` and `schedule` share: from arguments to a loaded experiment, and from its results to
 * the terminal and --json. */
#ifndef WS_CLI_SETUP_H
#define WS_CLI_SETUP_H

#include "api/simulation.h"
#include "cli/command.h"
#include "cli/result_file.h"

#define WS_SETUP_OPTIONS                                                                           \
    WS_PLUGIN_OPTION,                                                                              \
        {"set", "KEY=VALUE", "Change a value of the machine or the workload; may be repeated."},   \
        {"json", "FILE", "Write the full results; - is standard output, without the table."},      \
    {                                                                                              \
        "seed", "N", "Seed the random choices; 1 by default."                                      \
    }

typedef ws_status (*ws_result_writer)(const json_t *results, FILE *to, ws_error *err);

/* The experiment lasts as long as the arguments. */
ws_status ws_setup_experiment(ws_arguments *arguments, ws_experiment **out, ws_error *err);

/* Takes over `results`, which then last as long as the arguments. */
ws_status ws_setup_publish(ws_arguments *arguments, json_t *results, ws_result_writer write_text,
                           ws_error *err);

#endif

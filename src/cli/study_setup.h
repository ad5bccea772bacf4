/* What `sweep` and `check` share: options, the progress bar, and stopping cleanly. */
#ifndef WS_CLI_STUDY_SETUP_H
#define WS_CLI_STUDY_SETUP_H

#include "cli/command.h"
#include "weftsim/study.h"

#define WS_STUDY_OPTIONS                                                                           \
    {"jobs", "N", "Run N points at once; by default, one to a core."},                             \
        {"set", "KEY=VALUE", "Change a value in every point; may be repeated."}, WS_PLUGIN_OPTION

/* Reads those options and --out, and calls `work`. Ctrl-C then ends the program only once the
 * study has stopped its workers and removed what it had begun to write. */
ws_status ws_study_command(ws_arguments *arguments,
                           ws_status (*work)(ws_arguments *, const ws_study_options *, ws_error *),
                           ws_error *err);

#endif

#include "cli/study_setup.h"

#include "base/signals.h"
#include "cli/progress.h"

#include <string.h>

enum { JOBS_MAX = 1024 };

typedef struct {
    ws_progress_line line;
    const char *stage;
} progress_bar;

/* The line is wiped as each stage ends, so that what is printed next starts clean. */
static bool show_progress(void *context, const char *stage, uint32_t done, uint32_t total)
{
    progress_bar *bar = context;
    char detail[64];

    if (strcmp(stage, bar->stage) != 0) {
        ws_progress_line_end(&bar->line);
        *bar = (progress_bar){ws_progress_line_begin(), stage};
    }
    snprintf(detail, sizeof detail, "%s: %u of %u", stage, done, total);
    if (done < total)
        ws_progress_line_show(&bar->line, (double)done / total, detail);
    else
        ws_progress_line_end(&bar->line);
    return !ws_ending_is_pending();
}

ws_status ws_study_command(ws_arguments *arguments,
                           ws_status (*work)(ws_arguments *, const ws_study_options *, ws_error *),
                           ws_error *err)
{
    progress_bar bar = {.stage = ""};
    ws_study_options options = {.folder = ws_option_text(arguments, "out"),
                                .progress = {show_progress, &bar},
                                .text = stdout};
    uint64_t jobs = 0;

    WS_TRY(ws_option_number(arguments, "jobs", 1, JOBS_MAX, &jobs, err));
    options.jobs = (uint32_t)jobs;
    WS_TRY(ws_option_list(arguments, "plugin", &options.plugins, err));
    WS_TRY(ws_option_list(arguments, "set", &options.settings, err));

    sigset_t before = ws_endings_hold();
    ws_status status = work(arguments, &options, err);
    ws_progress_line_end(&bar.line);
    ws_endings_release(&before);
    return status;
}

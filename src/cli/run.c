/* weftsim run */
#include "cli/progress.h"
#include "cli/setup.h"
#include "report/measure.h"
#include "report/text.h"

enum { THREADS_MAX = 1024 };

static bool show_progress(void *line, const ws_progress *progress)
{
    char detail[2 * WS_MEASURE_TEXT_MAX];

    snprintf(detail, sizeof detail, "at %s%s%.20s%s",
             ws_measure_show(progress->simulated_ns, "ns").text, progress->alone ? " of " : "",
             progress->alone ? progress->alone : "", progress->alone ? " alone" : "");
    ws_progress_line_show(line, progress->done, detail);
    return true;
}

static ws_status run(ws_arguments *arguments, ws_error *err)
{
    ws_progress_line line = ws_progress_line_begin();
    ws_run_options options = {.progress = {line.on_terminal ? show_progress : NULL, &line}};
    uint64_t threads = 0;
    ws_experiment *experiment;
    json_t *results;

    WS_TRY(ws_option_number(arguments, "threads", 1, THREADS_MAX, &threads, err));
    options.threads = (uint32_t)threads;
    WS_TRY(ws_setup_experiment(arguments, &experiment, err));
    ws_status status = ws_experiment_run(experiment, &options, &results, err);
    ws_progress_line_end(&line);
    WS_TRY(status);
    return ws_setup_publish(arguments, results, ws_text_write_run, err);
}

static const ws_option options[] = {
    WS_SETUP_OPTIONS,
    {"threads", "N", "Run blocks of nodes on N threads; by default, as many as pay."},
    {0},
};

const ws_command ws_run_command = {
    .name = "run",
    .operands = "MACHINE.yaml WORKLOAD...",
    .least_operands = 2,
    .most_operands = WS_ANY_NUMBER,
    .doc = "Simulate workloads together on a machine, and say where the time went.",
    .options = options,
    .run = run,
};

/* weftsim run */
#include "base/signals.h"
#include "cli/progress.h"
#include "cli/setup.h"
#include "report/measure.h"
#include "report/run_page.h"
#include "report/text.h"
#include "report/timeline.h"

enum { THREADS_MAX = 1024 };

static bool show_progress(void *line, const ws_progress *progress)
{
    char detail[2 * WS_MEASURE_TEXT_MAX];

    snprintf(detail, sizeof detail, "at %s%s%.20s%s",
             ws_measure_show(progress->simulated_ns, "ns").text, progress->alone ? " of " : "",
             progress->alone ? progress->alone : "", progress->alone ? " alone" : "");
    ws_progress_line_show(line, progress->done, detail);
    return !ws_ending_is_pending();
}

static ws_status stream_timeline(ws_arguments *arguments, const ws_experiment *experiment,
                                 ws_run_options options, json_t **results, ws_error *err)
{
    ws_output file;

    WS_TRY(ws_output_open(&file, ws_option_text(arguments, "timeline"), err));
    ws_timeline *timeline = ws_timeline_open(&arguments->arena, file.stream, options.recorder);
    if (!timeline)
        return ws_output_close(&file, ws_fail_memory(err), err);

    options.recorder = ws_timeline_recorder(timeline);
    options.progress.report = show_progress; /* which notices Ctrl-C */
    ws_status status = ws_experiment_run(experiment, &options, results, err);
    status =
        ws_output_close(&file, status == WS_OK ? ws_timeline_close(timeline, err) : status, err);
    if (status != WS_OK)
        json_decref(*results);
    return status;
}

static ws_status write_page(const char *path, json_t *results, const ws_history *history,
                            ws_error *err)
{
    ws_output file;

    WS_TRY(ws_output_open(&file, path, err));
    return ws_output_close(&file, ws_run_page_write(file.stream, results, history, err), err);
}

static ws_status run(ws_arguments *arguments, ws_error *err)
{
    ws_progress_line line = ws_progress_line_begin();
    ws_run_options options = {.progress = {line.on_terminal ? show_progress : NULL, &line}};
    const char *html = ws_option_text(arguments, "html");
    ws_history *history = html ? ws_history_new(&arguments->arena) : NULL;
    uint64_t threads = 0;
    ws_experiment *experiment;
    json_t *results = NULL;

    WS_TRY(ws_option_number(arguments, "threads", 1, THREADS_MAX, &threads, err));
    options.threads = (uint32_t)threads;
    WS_TRY(ws_setup_experiment(arguments, &experiment, err));
    if (ws_is_standard_output(html) || ws_is_standard_output(ws_option_text(arguments, "timeline")))
        return ws_fail(err, WS_EINPUT, WS_NOWHERE, "--html and --timeline take a file, not -");
    WS_TRY(ws_result_file_check(html, err));
    if (html && !history)
        return ws_fail_memory(err);
    options.recorder = html ? ws_history_recorder(history) : NULL;

    ws_status status = ws_option_text(arguments, "timeline")
                           ? stream_timeline(arguments, experiment, options, &results, err)
                           : ws_experiment_run(experiment, &options, &results, err);
    ws_progress_line_end(&line);
    WS_TRY(status);
    WS_TRY(ws_setup_publish(arguments, results, ws_text_write_run, err));
    return html ? write_page(html, results, history, err) : WS_OK;
}

static const ws_option options[] = {
    WS_SETUP_OPTIONS,
    {"html", "FILE", "Write a report with plots, as one page that works offline."},
    {"timeline", "FILE", "Write a Chrome trace of the run, which Perfetto opens."},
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

#include "study/sweep.h"

#include "base/output.h"
#include "study/slurm.h"
#include "study/sweep_page.h"

#include <string.h>
#include <unistd.h>

enum { ROWS_SHOWN = 40, FAILURES_SHOWN = 10 };

typedef struct {
    ws_study *study;
    const char *path;
    ws_plan plan;
    ws_batch batch;
    ws_gathered gathered;
} sweep;

/* Blames the first point that is wrong, which is the same however the workers were timed. */
static ws_status validate(sweep *s, ws_error *err)
{
    WS_TRY(ws_batch_validate(&s->batch, s->study->options.folder, false, err));
    for (uint32_t run = 0; run < s->batch.requests.count; run++) {
        ws_run_state state = s->batch.slots[run].state;

        if (state != WS_RUN_PENDING && state != WS_RUN_STORED &&
            ws_batch_explain(&s->batch, run, err) != WS_OK) {
            if (s->batch.requests.count == ws_plan_runs(&s->plan))
                ws_plan_name_run(&s->plan, run, err);
            return err->status;
        }
    }
    return ws_batch_prepare(&s->batch, err);
}

/* Writes a table or, without one, the page. An empty table only removes an earlier sweep's file. */
static ws_status write_file(const sweep *s, const char *name, const ws_table *table, ws_error *err)
{
    const char *path = ws_arena_printf(s->study->arena, "%s/%s", s->study->options.folder, name);
    ws_status status = WS_OK;
    ws_output output;

    if (!path)
        return ws_fail_memory(err);
    if (table && !table->rows.count) {
        unlink(path);
        return WS_OK;
    }
    WS_TRY(ws_output_open(&output, path, err));
    if (table)
        ws_csv_write(output.stream, table);
    else
        status = ws_sweep_page_write(output.stream, strrchr(s->path, '/') + 1, &s->plan,
                                     &s->gathered, err);
    return ws_output_close(&output, status, err);
}

static void print_summary(FILE *out, const sweep *s)
{
    const ws_gathered *gathered = &s->gathered;
    uint32_t runs = ws_plan_runs(&s->plan), ran = s->batch.pending.count;

    ws_table_print(out, &gathered->overview, ROWS_SHOWN);
    if (gathered->summary.rows.count)
        fprintf(out, "Means over %u seeds, with 95%% confidence intervals; see summary.csv.\n",
                s->plan.seeds.count);
    if (gathered->warnings.rows.count) {
        fputs("\nWarnings, each with the first run that raised it:\n", out);
        ws_table_print(out, &gathered->warnings, FAILURES_SHOWN);
    }
    if (gathered->failures.rows.count) {
        fputs("\nFailed:\n", out);
        ws_table_print(out, &gathered->failures, FAILURES_SHOWN);
    }
    fprintf(out,
            "\n%u run%s: %u simulated, %u reused, %u failed. See %s/results.csv and report.html.\n",
            runs, runs == 1 ? "" : "s", ran, runs - ran, gathered->failures.rows.count,
            s->study->options.folder);
}

/* Which results there are is known only now. Nothing is lost: the next try reuses every run. */
static ws_status check_metrics(const sweep *s, ws_error *err)
{
    uint32_t column;

    for (uint32_t i = 0; i < s->plan.metrics.count && s->gathered.files.rows.count; i++)
        WS_TRY(ws_table_need(&s->gathered.results, s->plan.metrics.items[i], s->plan.metrics_loc,
                             &column, err));
    return WS_OK;
}

static ws_status report(sweep *s, bool *failed, ws_error *err)
{
    WS_TRY(ws_gather(&s->plan, &s->batch, &s->gathered, err));
    WS_TRY(write_file(s, "results.csv", &s->gathered.results, err));
    WS_TRY(write_file(s, "summary.csv", &s->gathered.summary, err));
    WS_TRY(write_file(s, "points.csv", &s->gathered.files, err));
    WS_TRY(write_file(s, "report.html", NULL, err));
    if (s->study->options.text)
        print_summary(s->study->options.text, s);
    *failed = s->gathered.failures.rows.count > 0;
    return check_metrics(s, err);
}

ws_status ws_sweep(ws_study *study, const char *name, const ws_sweep_options *options, bool *failed,
                   ws_error *err)
{
    sweep s = {.study = study, .batch = {.study = study}};
    ws_node *root;

    *failed = false;
    if (!study->options.folder || !*study->options.folder)
        return ws_fail(err, WS_EINPUT, WS_NOWHERE, "a sweep needs a folder for its results");
    WS_TRY(ws_study_load(study, name, &s.path, &root, err));
    WS_TRY(ws_plan_read(study, root, &s.plan, err));
    if (!ws_settings_append(study->arena, &s.plan.settings, &study->settings))
        return ws_fail_memory(err);
    WS_TRY(ws_plan_expand(study, &s.plan, NULL, &s.batch.requests, err));
    if (options->task_list)
        WS_TRY(ws_slurm_take_share(options, &s.batch, err));
    WS_TRY(validate(&s, err));
    if (options->slurm_program)
        WS_TRY(ws_slurm_run(s.path, s.plan.slurm, options, &s.batch, err));
    else
        WS_TRY(ws_batch_run(&s.batch, err));
    return options->task_list ? WS_OK : report(&s, failed, err);
}

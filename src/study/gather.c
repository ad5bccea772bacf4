#include "study/gather.h"

#include "base/json.h"
#include "base/units.h"
#include "report/measure.h"
#include "stats/sample.h"
#include "study/rows.h"
#include "study/workers.h"

#include <inttypes.h>
#include <string.h>

/* Runs whose records are in memory at once. */
enum { BLOCK_RUNS = 256 };

typedef struct {
    const ws_plan *plan;
    const ws_batch *batch;
    ws_arena *arena;
    ws_gathered *out;
    ws_names warned;
    WS_VEC(uint32_t) first_rows; /* of each point, in the results; and then their count */
    bool ok;                     /* memory has not run out */
} gatherer;

static void set(gatherer *g, ws_table *table, const char *column, const char *text)
{
    g->ok = g->ok && column && ws_table_set(table, column, text);
}

static void set_axes(gatherer *g, ws_table *table, uint32_t point)
{
    for (uint32_t i = 0; i < g->plan->axes.list.count; i++) {
        const ws_axis *axis = &g->plan->axes.list.items[i];

        set(g, table, axis->path, ws_node_text(g->arena, ws_axis_value(axis, point)));
    }
}

static void begin_point_row(gatherer *g, ws_table *table, uint32_t point)
{
    g->ok = g->ok && ws_table_add_row(table);
    set_axes(g, table, point);
}

static void begin_run_row(gatherer *g, ws_table *table, uint32_t run)
{
    begin_point_row(g, table, run / g->plan->seeds.count);
    set(g, table, "seed",
        ws_arena_printf(g->arena, "%" PRIu64, g->batch->requests.items[run].seed));
}

/* An axis such as `64 KiB` also gets a column of plain numbers, named as results are. */
static void set_axis_numbers(gatherer *g, uint32_t point)
{
    static const char *const endings[] = {[WS_BYTES] = "bytes",
                                          [WS_TIME] = "ns",
                                          [WS_CYCLES] = "cycles",
                                          [WS_FREQUENCY] = "hz",
                                          [WS_RATE] = "bytes_per_s"};
    ws_measure measure;

    for (uint32_t i = 0; i < g->plan->axes.list.count; i++) {
        const ws_axis *axis = &g->plan->axes.list.items[i];
        const char *text = ws_axis_value(axis, point)->text;

        if (text && ws_measure_parse(text, &measure) && measure.kind != WS_REAL)
            set(g, &g->out->results,
                ws_arena_printf(g->arena, "%s_%s", axis->path, endings[measure.kind]),
                ws_arena_strdup(g->arena, ws_number_text(ws_measure_value(measure)).text));
    }
}

static void set_cells(gatherer *g, json_t *cells)
{
    const char *column;
    json_t *cell;

    json_object_foreach (cells, column, cell)
        set(g, &g->out->results, column,
            ws_arena_strdup(g->arena, json_is_string(cell) ? json_string_value(cell) : ""));
}

static void add_warnings(gatherer *g, uint32_t run, const json_t *warnings)
{
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const char *text = json_string_value(json_array_get(warnings, i));

        if (!text || ws_names_get(&g->warned, text) != WS_NO_NAME)
            continue;
        g->ok = g->ok && ws_names_number(&g->warned, g->arena, text) != WS_NO_NAME;
        begin_run_row(g, &g->out->warnings, run);
        set(g, &g->out->warnings, "warning", ws_arena_strdup(g->arena, text));
    }
}

/* A network study, like a failure, has one row with no job. */
static void add_run(gatherer *g, uint32_t run, json_t *record)
{
    ws_table *results = &g->out->results;
    const json_t *jobs = json_object_get(record, "jobs");
    const char *status = json_string_value(json_object_get(record, "status"));
    const char *cause = ws_rows_error(record);
    const char *error = ws_arena_strdup(g->arena, cause ? cause : "");
    uint32_t point = run / g->plan->seeds.count;

    for (size_t job = 0; job < WS_MAX(json_array_size(jobs), 1); job++) {
        begin_run_row(g, results, run);
        set(g, results, "job", "");
        set(g, results, "status", ws_arena_strdup(g->arena, status ? status : "failed"));
        set(g, results, "error", error);
        set_cells(g, json_array_get(jobs, job));
        set_cells(g, json_object_get(record, "run"));
        set_axis_numbers(g, point);
        set_axes(g, results, point); /* again, since a result may share a parameter's path */
    }
    add_warnings(g, run, json_object_get(record, "warnings"));
    begin_run_row(g, cause ? &g->out->failures : &g->out->files, run);
    if (cause)
        set(g, &g->out->failures, "error", error);
    else
        set(g, &g->out->files, "file",
            ws_store_path(&(ws_store){.folder = "."}, g->arena, g->batch->slots[run].key,
                          WS_POINT_RESULTS));
}

static ws_status add_block(gatherer *g, uint32_t first, ws_error *err)
{
    uint32_t runs = ws_plan_runs(g->plan), count = WS_MIN(runs - first, BLOCK_RUNS);
    json_t *records[BLOCK_RUNS];
    ws_arena scratch = {0};
    ws_status status = ws_batch_read_rows(g->batch, first, count, &scratch, records, err);

    for (uint32_t i = 0; status == WS_OK && i < count; i++) {
        if ((first + i) % g->plan->seeds.count == 0)
            g->ok = g->ok && WS_VEC_PUSH(g->arena, &g->first_rows, g->out->results.rows.count);
        add_run(g, first + i, records[i]);
    }
    ws_arena_free(&scratch);
    WS_TRY(status);
    return ws_progress_report(g->batch->study->options.progress, "gathering", first + count, runs,
                              err);
}

static bool has_numbers(const ws_table *table, const char *name)
{
    uint32_t column = ws_table_find(table, name);

    for (uint32_t row = 0; column != WS_NO_COLUMN && row < table->rows.count; row++)
        if (*ws_table_cell(table, row, column))
            return true;
    return false;
}

static void choose_metrics(gatherer *g)
{
    static const char *const alone[] = {"jobs.time_ns", "jobs.bytes_per_s", "jobs.kernels.0.ipc",
                                        "nic.message_ns.p50", NULL};
    static const char *const shared[] = {"jobs.time_ns", "jobs.slowdown", "sharing.stp",
                                         "sharing.fairness", NULL};
    static const char *const network[] = {"fabric.packet_latency_cycles.mean",
                                          "fabric.accepted_load", "fabric.cycles", NULL};
    const ws_table *results = &g->out->results;
    const ws_texts *named = &g->plan->metrics;
    const char *const *usual = results->rows.count > ws_plan_runs(g->plan) ? shared
                               : has_numbers(results, "jobs.time_ns")      ? alone
                                                                           : network;

    for (uint32_t i = 0; named->count ? i < named->count : usual[i] != NULL; i++) {
        const char *name = named->count ? named->items[i] : usual[i];

        if (has_numbers(results, name))
            g->ok = g->ok && WS_VEC_PUSH(g->arena, &g->out->metrics, name);
    }
}

/* The rows of one job at one point, from the runs that succeeded. */
typedef struct {
    uint32_t point;
    const char *job;
    WS_VEC(uint32_t) rows;
} group;

/* A flag counts as 0 or 1. */
static ws_sample sample_of(const gatherer *g, group of, uint32_t column)
{
    ws_sample sample = {0};

    for (uint32_t i = 0; i < of.rows.count; i++) {
        const char *cell = ws_table_cell(&g->out->results, of.rows.items[i], column);
        double value;

        if (!ws_real_parse(cell, &value))
            ws_sample_add(&sample, value);
        else if (strcmp(cell, "true") == 0 || strcmp(cell, "false") == 0)
            ws_sample_add(&sample, *cell == 't');
    }
    return sample;
}

static void add_summary_row(gatherer *g, group of)
{
    const ws_texts *columns = &g->out->results.columns;
    ws_table *summary = &g->out->summary;
    uint32_t first = ws_table_find(&g->out->results, "error") + 1;
    char name[1024];

    begin_point_row(g, summary, of.point);
    set(g, summary, "job", of.job);
    set(g, summary, "seeds", ws_arena_printf(g->arena, "%u", of.rows.count));
    for (uint32_t column = first; column < columns->count; column++) {
        ws_sample sample = sample_of(g, of, column);

        if (!sample.count)
            continue;
        ws_dotted_join(columns->items[column], "ci95", name, sizeof name);
        set(g, summary, columns->items[column], ws_arena_printf(g->arena, "%.12g", sample.mean));
        set(g, summary, name,
            sample.count > 1 ? ws_arena_printf(g->arena, "%.6g", ws_sample_ci95(&sample)) : "");
    }
}

static void add_overview_row(gatherer *g, group of)
{
    ws_table *overview = &g->out->overview;

    begin_point_row(g, overview, of.point);
    if (*of.job)
        set(g, overview, "job", of.job);
    for (uint32_t i = 0; i < g->out->metrics.count; i++) {
        const char *name = g->out->metrics.items[i];
        ws_sample sample = sample_of(g, of, ws_table_find(&g->out->results, name));
        const char *unit = ws_unit_of_name(name);
        ws_prefixed_unit shown = ws_unit_for(unit, sample.mean);
        const char *text =
            ws_arena_strdup(g->arena, ws_measure_show(sample.mean / shown.size, "").text);

        if (text && sample.count > 1)
            text = ws_arena_printf(g->arena, "%s \xc2\xb1 %.2g", text,
                                   ws_sample_ci95(&sample) / shown.size);
        /* Other units are plain from the column's name. */
        if (text && shown.size > 1)
            text = ws_arena_printf(g->arena, "%s %s", text, shown.name);
        set(g, overview, name, sample.count ? text : "");
    }
}

static void summarise_point(gatherer *g, uint32_t point)
{
    const ws_table *results = &g->out->results;
    uint32_t job = ws_table_find(results, "job"), status = ws_table_find(results, "status");
    ws_arena scratch = {0};
    ws_names jobs = {0};
    WS_VEC(group) groups = {0};

    for (uint32_t row = g->first_rows.items[point]; g->ok && row < g->first_rows.items[point + 1];
         row++) {
        if (strcmp(ws_table_cell(results, row, status), "ok") != 0)
            continue;

        group fresh = {.point = point, .job = ws_table_cell(results, row, job)};
        uint32_t index = ws_names_number(&jobs, &scratch, fresh.job);
        g->ok = index != WS_NO_NAME &&
                (index < groups.count || WS_VEC_PUSH(&scratch, &groups, fresh)) &&
                WS_VEC_PUSH(&scratch, &groups.items[index].rows, row);
    }
    for (uint32_t i = 0; g->ok && i < groups.count; i++) {
        add_overview_row(g, groups.items[i]);
        if (g->plan->seeds.count > 1)
            add_summary_row(g, groups.items[i]);
    }
    ws_arena_free(&scratch);
}

ws_status ws_gather(const ws_plan *plan, const ws_batch *batch, ws_gathered *out, ws_error *err)
{
    ws_arena *arena = batch->study->arena;
    ws_table empty = {.arena = arena};
    gatherer g = {.plan = plan, .batch = batch, .arena = arena, .out = out, .ok = true};

    *out = (ws_gathered){empty, empty, empty, empty, empty, empty, {0}};
    for (uint32_t first = 0; g.ok && first < ws_plan_runs(plan); first += BLOCK_RUNS)
        WS_TRY(add_block(&g, first, err));
    g.ok = g.ok && WS_VEC_PUSH(arena, &g.first_rows, out->results.rows.count);
    if (g.ok)
        choose_metrics(&g);
    for (uint32_t point = 0; g.ok && point < plan->axes.points; point++)
        summarise_point(&g, point);
    return g.ok ? WS_OK : ws_fail_memory(err);
}

#include "study/sweep_page.h"

#include "report/measure.h"
#include "report/page.h"
#include "report/table_plot.h"

#include <string.h>

enum { MOST_SERIES = 12, MOST_ROWS = 2000 };

/* The first axis of a group stands for those zipped to it. */
static bool varies(const ws_axes *axes, uint32_t index)
{
    const ws_axis *axis = &axes->list.items[index];

    return axis->values.count > 1 && (index == 0 || axis[-1].group != axis->group);
}

/* Whether most of the values would crowd into one corner of a linear scale. */
static bool wants_log(const ws_axis *axis)
{
    const ws_node *first = axis->values.items[0],
                  *last = axis->values.items[axis->values.count - 1];
    const ws_node *middle = axis->values.items[(axis->values.count - 1) / 2];
    ws_measure low, mid, high;

    return first->text && middle->text && last->text && ws_measure_parse(first->text, &low) &&
           ws_measure_parse(middle->text, &mid) && ws_measure_parse(last->text, &high) &&
           low.value > 0 && axis->values.count > 3 && 4 * mid.value <= high.value;
}

/* How the other axes appear in the plots against one: each either splits the series or, once there
 * would be too many, is held at its first value. */
typedef struct {
    ws_texts by, where;
    const char *note;
} slicing;

static bool slice(ws_arena *arena, const ws_axes *axes, uint32_t x, slicing *out)
{
    uint32_t series = 1;

    *out = (slicing){.note = ""};
    for (uint32_t i = 0; i < axes->list.count; i++) {
        const ws_axis *axis = &axes->list.items[i];

        if (i == x || !varies(axes, i))
            continue;
        if (axis->values.count <= MOST_SERIES / series) {
            series *= axis->values.count;
            if (!WS_VEC_PUSH(arena, &out->by, axis->path))
                return false;
            continue;
        }

        const char *value = ws_node_text(arena, axis->values.items[0]);
        const char *held = value ? ws_arena_printf(arena, "%s=%s", axis->path, value) : NULL;
        if (!held || !WS_VEC_PUSH(arena, &out->where, held))
            return false;
        out->note = ws_arena_printf(arena, "%sAt %s. ", out->note, held);
        if (!out->note)
            return false;
    }
    /* Room for `job`, which only some metrics add. */
    return WS_VEC_PUSH(arena, &out->where, NULL) && WS_VEC_PUSH(arena, &out->by, NULL) &&
           WS_VEC_PUSH(arena, &out->by, NULL);
}

/* A result of the whole run is repeated on each job's row, but is one measurement. */
static bool first_rows_only(const ws_table *results, uint32_t key_columns, ws_table *out)
{
    *out = *results;
    out->rows.items = WS_NEW(results->arena, ws_texts, results->rows.count);
    out->rows.count = 0;
    for (uint32_t row = 0; out->rows.items && row < results->rows.count; row++) {
        bool same = row > 0;

        for (uint32_t column = 0; same && column < key_columns; column++)
            same = !strcmp(ws_table_cell(results, row, column),
                           ws_table_cell(results, row - 1, column));
        if (!same)
            out->rows.items[out->rows.count++] = results->rows.items[row];
    }
    return out->rows.items != NULL;
}

static ws_status plot_axis(FILE *out, const ws_plan *plan, const ws_gathered *gathered,
                           const ws_table *runs, uint32_t x, ws_error *err)
{
    ws_arena *arena = runs->arena;
    const ws_axis *axis = &plan->axes.list.items[x];
    const char *heading = ws_arena_printf(arena, "Against %s", axis->path);
    slicing others;

    if (!heading || !slice(arena, &plan->axes, x, &others))
        return ws_fail_memory(err);
    ws_page_section(out, heading, *others.note ? others.note : NULL);
    for (uint32_t i = 0; i < gathered->metrics.count; i++) {
        const char *metric = gathered->metrics.items[i];
        bool by_job = strncmp(metric, "jobs.", strlen("jobs.")) == 0 &&
                      gathered->results.rows.count > runs->rows.count;
        ws_plot_request request = {.x = axis->path,
                                   .y = metric,
                                   .by = others.by.items,
                                   .where = others.where.items,
                                   .log_x = wants_log(axis)};
        ws_plot plot;

        others.by.items[others.by.count - 2] = by_job ? "job" : NULL;

        /* A plot with nothing to draw, as where every point failed, is left out. */
        ws_status status =
            ws_table_plot(by_job ? &gathered->results : runs, &request, WS_NOWHERE, &plot, err);
        if (status == WS_OK)
            ws_plot_write(out, &plot);
        else if (status != WS_EINPUT)
            return status;
    }
    return WS_OK;
}

ws_status ws_sweep_page_write(FILE *out, const char *title, const ws_plan *plan,
                              const ws_gathered *gathered, ws_error *err)
{
    ws_table runs;

    if (!first_rows_only(&gathered->results, plan->axes.list.count + 1, &runs))
        return ws_fail_memory(err);
    ws_page_open(out, title,
                 plan->seeds.count > 1
                     ? "A weftsim sweep. Figures are means over the seeds, with 95% confidence "
                       "intervals. results.csv has every run."
                     : "A weftsim sweep. results.csv has every run.");
    ws_page_figure(out, ws_number_text(plan->axes.points).text, "points");
    ws_page_figure(out, ws_number_text(plan->seeds.count).text, "seeds each");
    ws_page_figure(out, ws_number_text(gathered->failures.rows.count).text, "runs failed");
    if (gathered->failures.rows.count) {
        ws_page_section(out, "Failures", NULL);
        ws_page_table(out, &gathered->failures, MOST_ROWS);
    }
    if (gathered->warnings.rows.count) {
        ws_page_section(out, "Warnings", "Each with the first run that raised it.");
        ws_page_table(out, &gathered->warnings, MOST_ROWS);
    }
    /* The longest axis is most likely the one that the sweep is about. */
    uint32_t longest = 0;
    for (uint32_t x = 0; x < plan->axes.list.count; x++)
        if (plan->axes.list.items[x].values.count > plan->axes.list.items[longest].values.count)
            longest = x;
    if (plan->axes.points > 1)
        WS_TRY(plot_axis(out, plan, gathered, &runs, longest, err));
    for (uint32_t x = 0; x < plan->axes.list.count; x++)
        if (x != longest && varies(&plan->axes, x))
            WS_TRY(plot_axis(out, plan, gathered, &runs, x, err));
    ws_page_section(out, "Points", NULL);
    ws_page_table(out, &gathered->overview, MOST_ROWS);
    ws_page_close(out);
    return WS_OK;
}

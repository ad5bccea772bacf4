#include "report/table_plot.h"

#include "base/bits.h"
#include "report/measure.h"
#include "stats/sample.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SERIES = 1000, MOST_CATEGORIES = 1000, COLOURS = 10 };

typedef WS_VEC(uint32_t) indices;

typedef struct {
    const ws_table *table;
    const ws_plot_request *request;
    ws_plot *plot;
    uint32_t x, y;
    indices rows, by;
    indices first_rows; /* of each series */
    ws_texts colours, dashes;
    ws_loc loc;
    ws_error *err;
} builder;

/* Adds the text if it is new. WS_NO_COLUMN if memory ran out. */
static uint32_t index_in(ws_arena *arena, ws_texts *texts, const char *text)
{
    for (uint32_t i = 0; i < texts->count; i++)
        if (strcmp(texts->items[i], text) == 0)
            return i;
    return WS_VEC_PUSH(arena, texts, text) ? texts->count - 1 : WS_NO_COLUMN;
}

static ws_status keep_rows_where(builder *b, const char *condition)
{
    const char *equals = strchr(condition, '=');
    uint32_t column, kept = 0;

    if (!equals)
        return ws_fail(b->err, WS_EINPUT, b->loc, "expected column=value, not '%s'", condition);

    const char *name = ws_arena_strndup(b->table->arena, condition, (size_t)(equals - condition));
    if (!name)
        return ws_fail_memory(b->err);
    WS_TRY(ws_table_need(b->table, name, b->loc, &column, b->err));
    for (uint32_t i = 0; i < b->rows.count; i++)
        if (strcmp(ws_table_cell(b->table, b->rows.items[i], column), equals + 1) == 0)
            b->rows.items[kept++] = b->rows.items[i];
    b->rows.count = kept;
    return WS_OK;
}

static ws_status select_cells(builder *b)
{
    const ws_table *table = b->table;
    uint32_t column;

    WS_TRY(ws_table_need(table, b->request->x, b->loc, &b->x, b->err));
    WS_TRY(ws_table_need(table, b->request->y, b->loc, &b->y, b->err));
    for (const char *const *name = b->request->by; name && *name; name++) {
        WS_TRY(ws_table_need(table, *name, b->loc, &column, b->err));
        if (!WS_VEC_PUSH(table->arena, &b->by, column))
            return ws_fail_memory(b->err);
    }
    for (uint32_t row = 0; row < table->rows.count; row++)
        if (*ws_table_cell(table, row, b->x) && *ws_table_cell(table, row, b->y) &&
            !WS_VEC_PUSH(table->arena, &b->rows, row))
            return ws_fail_memory(b->err);
    for (const char *const *condition = b->request->where; condition && *condition; condition++)
        WS_TRY(keep_rows_where(b, *condition));
    if (!b->rows.count)
        return ws_fail(b->err, WS_EINPUT, b->loc, "no row is left that has both '%s' and '%s'",
                       b->request->x, b->request->y);
    return WS_OK;
}

/* Sets the axis's unit. Returns a cell that is not a number in that unit, or NULL. */
static const char *read_unit(const builder *b, uint32_t column, ws_plot_axis *axis)
{
    ws_param_kind kind = WS_REAL;
    ws_measure measure;

    axis->unit = "";
    for (uint32_t i = 0; i < b->rows.count; i++) {
        const char *cell = ws_table_cell(b->table, b->rows.items[i], column);

        if (!ws_measure_parse(cell, &measure) ||
            (kind != WS_REAL && measure.kind != WS_REAL && measure.kind != kind))
            return cell;
        kind = measure.kind == WS_REAL ? kind : measure.kind;
    }
    axis->unit =
        kind == WS_REAL ? ws_unit_of_name(b->table->columns.items[column]) : ws_measure_unit(kind);
    return NULL;
}

static double number_in(const builder *b, uint32_t row, uint32_t column)
{
    ws_measure measure;

    return ws_measure_parse(ws_table_cell(b->table, row, column), &measure)
               ? ws_measure_value(measure)
               : 0;
}

/* The end of a dotted path: its last part or, if that says little by itself, the last two. */
static const char *short_name(const char *column)
{
    const char *last = column, *before = column;

    for (const char *dot = strchr(column, '.'); dot; dot = strchr(last, '.')) {
        before = last;
        last = dot + 1;
    }
    return strcmp(last, "enabled") == 0 || strcmp(last, "policy") == 0 ? before : last;
}

/* From the first `columns` of `by`. Alone, a value such as `nura` explains itself, but `4` or
 * `true` needs its column. */
static const char *series_name(const builder *b, uint32_t row, uint32_t columns)
{
    const char *name = "";
    ws_measure measure;

    for (uint32_t i = 0; name && i < columns; i++) {
        const char *cell = ws_table_cell(b->table, row, b->by.items[i]);
        bool named = b->by.count > 1 || ws_measure_parse(cell, &measure) || !strcmp(cell, "true") ||
                     !strcmp(cell, "false");

        name = ws_arena_printf(b->table->arena, "%s%s%s%s%s", name, i ? ", " : "",
                               named ? short_name(b->table->columns.items[b->by.items[i]]) : "",
                               named ? " " : "", cell);
    }
    return name;
}

static bool same_series(const builder *b, uint32_t row, uint32_t other)
{
    for (uint32_t i = 0; i < b->by.count; i++)
        if (strcmp(ws_table_cell(b->table, row, b->by.items[i]),
                   ws_table_cell(b->table, other, b->by.items[i])) != 0)
            return false;
    return true;
}

static ws_series *series_of(builder *b, uint32_t row)
{
    ws_arena *arena = b->table->arena;
    uint32_t index = 0;

    while (index < b->first_rows.count && !same_series(b, row, b->first_rows.items[index]))
        index++;
    if (index < b->first_rows.count)
        return &b->plot->series.items[index];

    ws_series series = {
        .name = series_name(b, row, b->by.count), .colour = index, .dash = index / COLOURS};
    if (b->by.count > 1 && b->plot->style == WS_PLOT_LINES) {
        uint32_t last = b->by.count - 1;
        const char *others = series_name(b, row, last);

        series.colour = index_in(arena, &b->colours, others ? others : "");
        series.dash = index_in(arena, &b->dashes, ws_table_cell(b->table, row, b->by.items[last]));
    }
    if (!series.name || !WS_VEC_PUSH(arena, &b->plot->series, series) ||
        !WS_VEC_PUSH(arena, &b->first_rows, row))
        return NULL;
    return &b->plot->series.items[index];
}

static ws_status add_point(builder *b, uint32_t row)
{
    ws_arena *arena = b->table->arena;
    ws_series *series = series_of(b, row);
    ws_plot_point point = {number_in(b, row, b->x), number_in(b, row, b->y), 0};

    if (b->plot->style == WS_PLOT_COLUMNS)
        point.x = index_in(arena, &b->plot->categories, ws_table_cell(b->table, row, b->x));
    if (!series || !WS_VEC_PUSH(arena, &series->points, point))
        return ws_fail_memory(b->err);
    if (b->plot->series.count > MOST_SERIES || b->plot->categories.count > MOST_CATEGORIES)
        return ws_fail(b->err, WS_EINPUT, b->loc, "a plot holds at most %d series and %d columns",
                       MOST_SERIES, MOST_CATEGORIES);
    return WS_OK;
}

static int by_x_then_y(const void *left, const void *right)
{
    const ws_plot_point *a = left, *b = right;

    return a->x != b->x ? (a->x > b->x) - (a->x < b->x) : (a->y > b->y) - (a->y < b->y);
}

static void average_repeats(ws_series *series)
{
    ws_plot_point *points = series->points.items;
    uint32_t kept = 0;
    ws_sample sample = {0};

    qsort(points, series->points.count, sizeof *points, by_x_then_y);
    for (uint32_t i = 0; i < series->points.count; i++) {
        ws_sample_add(&sample, points[i].y);
        if (i + 1 == series->points.count || points[i + 1].x != points[i].x) {
            points[kept++] = (ws_plot_point){points[i].x, sample.mean, ws_sample_ci95(&sample)};
            sample = (ws_sample){0};
        }
    }
    series->points.count = kept;
}

ws_status ws_table_plot(const ws_table *table, const ws_plot_request *request, ws_loc loc,
                        ws_plot *plot, ws_error *err)
{
    builder b = {.table = table, .request = request, .plot = plot, .loc = loc, .err = err};

    *plot = (ws_plot){
        .title = request->title ? request->title : request->y,
        .style = request->scatter ? WS_PLOT_SCATTER : WS_PLOT_LINES,
        .x = {request->x_label ? request->x_label : request->x, "", request->log_x},
        .y = {request->y_label ? request->y_label : request->y, "", request->log_y},
        .diagonal = request->diagonal,
    };
    WS_TRY(select_cells(&b));

    const char *odd = read_unit(&b, b.y, &plot->y);
    if (odd)
        return ws_fail(err, WS_EINPUT, loc, "column '%s' holds '%s' among its numbers", request->y,
                       odd);
    if (read_unit(&b, b.x, &plot->x)) {
        plot->style = WS_PLOT_COLUMNS;
        plot->x.log = plot->diagonal = false;
    }
    for (uint32_t i = 0; i < b.rows.count; i++)
        WS_TRY(add_point(&b, b.rows.items[i]));
    for (uint32_t i = 0; i < plot->series.count && plot->style != WS_PLOT_SCATTER; i++)
        average_repeats(&plot->series.items[i]);
    return WS_OK;
}

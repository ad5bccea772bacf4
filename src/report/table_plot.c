#include "report/table_plot.h"

#include "base/bits.h"
#include "report/measure.h"
#include "stats/sample.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SERIES = 1000, MOST_CATEGORIES = 1000, COLOURS = 10 };

/* Beyond it, the squares behind a confidence interval overflow. */
#define LARGEST_NUMBER 1e150

typedef WS_VEC(uint32_t) indices;

typedef struct {
    const ws_table *table;
    const ws_plot_request *request;
    ws_plot *plot;
    uint32_t x, y;
    indices rows, by;
    ws_names series, categories, colours, dashes;
    WS_VEC(char) key; /* of a row's series */
    ws_loc loc;
    ws_error *err;
} builder;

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

/* Reads the chosen rows' cells, and sets the axis's unit. Returns a cell that is not a number in
 * that unit, or NULL. */
static const char *read_numbers(const builder *b, uint32_t column, ws_plot_axis *axis,
                                double *numbers)
{
    ws_param_kind kind = WS_REAL;
    ws_measure measure;

    for (uint32_t i = 0; i < b->rows.count; i++) {
        const char *cell = ws_table_cell(b->table, b->rows.items[i], column);

        if (!ws_measure_parse(cell, &measure) || fabs(measure.value) > LARGEST_NUMBER ||
            (kind != WS_REAL && measure.kind != WS_REAL && measure.kind != kind))
            return cell;
        kind = measure.kind == WS_REAL ? kind : measure.kind;
        numbers[i] = ws_measure_value(measure);
    }
    axis->unit =
        kind == WS_REAL ? ws_unit_of_name(b->table->columns.items[column]) : ws_measure_unit(kind);
    return NULL;
}

static bool has_decimal_comma(const char *cell)
{
    const char *comma = strchr(cell, ',');

    return comma && comma == strrchr(cell, ',') && !cell[strspn(cell, "-0123456789,")];
}

static ws_status refuse_cell(const builder *b, const char *column, const char *cell)
{
    return ws_fail(b->err, WS_EINPUT, b->loc, "column '%s' holds '%s' among its numbers%s", column,
                   cell, has_decimal_comma(cell) ? "; write a decimal point" : "");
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

/* The row's cells in `by`, each followed by a separator. NULL if memory ran out. */
static const char *series_key(builder *b, uint32_t row)
{
    b->key.count = 0;
    for (uint32_t i = 0; i < b->by.count; i++) {
        const char *cell = ws_table_cell(b->table, row, b->by.items[i]);

        if (!WS_VEC_RESERVE(b->table->arena, &b->key, strlen(cell) + 2))
            return NULL;
        b->key.count =
            (uint32_t)(stpcpy(stpcpy(b->key.items + b->key.count, cell), "\x1f") - b->key.items);
    }
    return b->by.count ? b->key.items : "";
}

static ws_series *series_of(builder *b, uint32_t row)
{
    ws_arena *arena = b->table->arena;
    const char *key = series_key(b, row);
    uint32_t index = key ? ws_names_number(&b->series, arena, key) : WS_NO_NAME;

    if (index != b->plot->series.count)
        return index == WS_NO_NAME ? NULL : &b->plot->series.items[index];

    ws_series series = {
        .name = series_name(b, row, b->by.count), .colour = index, .dash = index / COLOURS};
    if (b->by.count > 1 && b->plot->style == WS_PLOT_LINES) {
        uint32_t last = b->by.count - 1;
        const char *others = series_name(b, row, last);

        series.colour = others ? ws_names_number(&b->colours, arena, others) : WS_NO_NAME;
        series.dash =
            ws_names_number(&b->dashes, arena, ws_table_cell(b->table, row, b->by.items[last]));
    }
    if (!series.name || series.colour == WS_NO_NAME || series.dash == WS_NO_NAME ||
        !WS_VEC_PUSH(arena, &b->plot->series, series))
        return NULL;
    return &b->plot->series.items[index];
}

static ws_status add_point(builder *b, uint32_t row, ws_plot_point point)
{
    ws_arena *arena = b->table->arena;
    ws_texts *categories = &b->plot->categories;
    ws_series *series = series_of(b, row);

    if (b->plot->style == WS_PLOT_COLUMNS) {
        const char *name = ws_table_cell(b->table, row, b->x);
        uint32_t index = ws_names_number(&b->categories, arena, name);

        if (index == WS_NO_NAME ||
            (index == categories->count && !WS_VEC_PUSH(arena, categories, name)))
            return ws_fail_memory(b->err);
        point.x = index;
    }
    if (!series || !WS_VEC_PUSH(arena, &series->points, point))
        return ws_fail_memory(b->err);
    if (b->plot->series.count > MOST_SERIES || categories->count > MOST_CATEGORIES)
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

    double *x = WS_NEW(table->arena, double, b.rows.count),
           *y = WS_NEW(table->arena, double, b.rows.count);
    if (!x || !y)
        return ws_fail_memory(err);

    const char *odd = read_numbers(&b, b.y, &plot->y, y);
    if (odd)
        return refuse_cell(&b, request->y, odd);
    odd = read_numbers(&b, b.x, &plot->x, x);
    if (odd && has_decimal_comma(odd))
        return refuse_cell(&b, request->x, odd);
    if (odd) {
        plot->style = WS_PLOT_COLUMNS;
        plot->x.log = plot->diagonal = false;
    }
    for (uint32_t i = 0; i < b.rows.count; i++)
        WS_TRY(add_point(&b, b.rows.items[i], (ws_plot_point){x[i], y[i], 0}));
    for (uint32_t i = 0; i < plot->series.count && plot->style != WS_PLOT_SCATTER; i++)
        average_repeats(&plot->series.items[i]);
    return WS_OK;
}

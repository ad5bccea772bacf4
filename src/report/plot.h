/* Charts as SVG that stands alone or sits in a page. */
#ifndef WS_REPORT_PLOT_H
#define WS_REPORT_PLOT_H

#include "report/table.h"

typedef struct {
    const char *label;
    const char *unit; /* as ws_unit_for takes it; "" for a count */
    bool log;         /* points that are not above 0 are then left out */
} ws_plot_axis;

typedef struct {
    double x, y;
    double error; /* half the height of its error bar */
} ws_plot_point;

typedef struct {
    const char *name; /* "" keeps it out of the legend */
    uint32_t colour, dash;
    WS_VEC(ws_plot_point) points; /* in order of x */
} ws_series;

typedef enum {
    WS_PLOT_LINES,
    WS_PLOT_SCATTER,
    WS_PLOT_STEPS,   /* each y holds until the next x */
    WS_PLOT_COLUMNS, /* x is an index into `categories` */
} ws_plot_style;

typedef struct {
    const char *title;
    ws_plot_style style;
    ws_plot_axis x, y;
    bool diagonal; /* gives both axes one range, and draws y = x */
    WS_VEC(ws_series) series;
    ws_texts categories;
} ws_plot;

void ws_plot_write(FILE *out, const ws_plot *plot);

/* Horizontal bars, each split into the same parts. */
typedef struct {
    const char *title;
    ws_plot_axis axis;
    ws_texts bars, parts;
    const double *values; /* by bar, then by part */
} ws_bar_chart;

void ws_bar_chart_write(FILE *out, const ws_bar_chart *chart);

/* A grid of values from 0 up. */
typedef struct {
    const char *title, *unit;
    const char *column_label; /* columns are numbered from 0, each `column_stride` wide */
    uint32_t columns, column_stride;
    ws_texts rows;
    const double *values; /* by row, then by column */
} ws_heat_map;

void ws_heat_map_write(FILE *out, const ws_heat_map *map);

#endif

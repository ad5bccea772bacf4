/* Line, scatter, step and column plots. */
#include "report/canvas.h"

#include <math.h>

enum { LEFT = 84, WIDTH = 480, HEIGHT = 280, MOST_MARKERS = 60, MOST_KEYS = 24 };

typedef struct {
    const ws_plot *plot;
    ws_frame frame;
    ws_scale x, y;
} layout;

typedef struct {
    double low, high;
} range;

static bool is_drawn(const ws_plot *plot, ws_plot_point point)
{
    return (!plot->x.log || point.x > 0) && (!plot->y.log || point.y > 0);
}

static range widened(range r, double low, double high)
{
    return (range){fmin(r.low, low), fmax(r.high, high)};
}

static layout lay_out(const ws_plot *plot)
{
    ws_frame frame = {LEFT, WS_TITLE_HEIGHT, LEFT + WIDTH, WS_TITLE_HEIGHT + HEIGHT};
    range x = {INFINITY, -INFINITY};
    range y = plot->y.log ? x : (range){0, 0};

    for (uint32_t s = 0; s < plot->series.count; s++) {
        for (uint32_t i = 0; i < plot->series.items[s].points.count; i++) {
            ws_plot_point point = plot->series.items[s].points.items[i];

            if (is_drawn(plot, point)) {
                x = widened(x, point.x, point.x);
                y = widened(y, point.y, point.y + point.error);
            }
        }
    }
    if (plot->diagonal)
        x = y = widened(x, y.low, y.high);

    layout l = {plot, frame, ws_scale_of(plot->x, x.low, x.high, frame.left, frame.right),
                ws_scale_of(plot->y, y.low, y.high, frame.bottom, frame.top)};
    if (plot->style == WS_PLOT_COLUMNS)
        l.x = (ws_scale){plot->x, -0.5, plot->categories.count - 0.5, 1, frame.left, frame.right};
    return l;
}

static void draw_line(FILE *out, const layout *l, const ws_series *series)
{
    bool first = true;

    fputs("<path d='", out);
    for (uint32_t i = 0; i < series->points.count; i++) {
        ws_plot_point point = series->points.items[i];

        if (!is_drawn(l->plot, point))
            continue;
        fprintf(out,
                first                             ? "M%.1f %.1f"
                : l->plot->style == WS_PLOT_STEPS ? "H%.1fV%.1f"
                                                  : "L%.1f %.1f",
                ws_scale_pixel(&l->x, point.x), ws_scale_pixel(&l->y, point.y));
        first = false;
    }
    fprintf(out, "' fill='none' stroke='%s' stroke-width='2'%s/>\n",
            ws_canvas_colour(series->colour), ws_canvas_dash(series->dash));
}

static void draw_point(FILE *out, const layout *l, uint32_t index, ws_plot_point point)
{
    const ws_plot *plot = l->plot;
    const ws_series *series = &plot->series.items[index];
    const char *colour = ws_canvas_colour(series->colour);
    double x = ws_scale_pixel(&l->x, point.x), y = ws_scale_pixel(&l->y, point.y);

    if (plot->style == WS_PLOT_COLUMNS) {
        double width = 0.8 * WIDTH / plot->categories.count / plot->series.count;
        double base = ws_scale_pixel(&l->y, 0);

        x += width * (index - (plot->series.count - 1) / 2.0);
        fprintf(out, "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='%s'", x - width / 2,
                fmin(y, base), width, fabs(base - y), colour);
        ws_canvas_tooltip(out, "rect", series->name, point.y, plot->y.unit);
        colour = "#000";
    } else if (plot->style == WS_PLOT_SCATTER || series->points.count <= MOST_MARKERS) {
        fprintf(out, "<circle cx='%.1f' cy='%.1f' r='%s' stroke='%s' fill='%s'", x, y,
                plot->style == WS_PLOT_SCATTER ? "3.5" : "2.5", colour,
                series->dash ? "#fff" : colour);
        ws_canvas_tooltip(out, "circle", series->name, point.y, plot->y.unit);
    }
    if (point.error > 0)
        ws_canvas_line(out, x, fmin(ws_scale_pixel(&l->y, point.y - point.error), l->frame.bottom),
                       x, ws_scale_pixel(&l->y, point.y + point.error), colour);
}

static void draw_series(FILE *out, const layout *l, uint32_t index)
{
    const ws_series *series = &l->plot->series.items[index];
    ws_plot_style style = l->plot->style;

    if (style == WS_PLOT_LINES || style == WS_PLOT_STEPS)
        draw_line(out, l, series);
    for (uint32_t i = 0; i < series->points.count && style != WS_PLOT_STEPS; i++)
        if (is_drawn(l->plot, series->points.items[i]))
            draw_point(out, l, index, series->points.items[i]);
    if (index < MOST_KEYS && *series->name)
        ws_canvas_key(out, l->frame, index, series,
                      style == WS_PLOT_COLUMNS || style == WS_PLOT_SCATTER);
    else if (index == MOST_KEYS)
        ws_canvas_text(out, l->frame.right + 18, l->frame.top + 12 + index * WS_LINE_HEIGHT,
                       "start", 0, "and more");
}

/* The height that the names below the columns need if they must stand upright, or 0. */
static double upright_height(const ws_plot *plot)
{
    double widest = 0;

    for (uint32_t i = 0; i < plot->categories.count; i++)
        widest = fmax(widest, ws_canvas_width(plot->categories.items[i]));
    return widest * plot->categories.count > WIDTH ? widest : 0;
}

static void draw_categories(FILE *out, const layout *l)
{
    double upright = upright_height(l->plot);

    for (uint32_t i = 0; i < l->plot->categories.count; i++)
        ws_canvas_label(out, ws_scale_pixel(&l->x, i) + (upright > 0 ? 4 : 0),
                        l->frame.bottom + (upright > 0 ? 6 : 16), upright > 0 ? "end" : "middle",
                        upright > 0 ? -90 : 0, l->plot->categories.items[i]);
    ws_canvas_text(out, LEFT + WIDTH / 2.0, l->frame.bottom + upright + 36, "middle", 0,
                   l->plot->x.label);
}

void ws_plot_write(FILE *out, const ws_plot *plot)
{
    layout l = lay_out(plot);
    double keys = fmin(plot->series.count, MOST_KEYS + 1) * WS_LINE_HEIGHT;
    double legend = 28;

    for (uint32_t i = 0; i < plot->series.count && i < MOST_KEYS; i++)
        if (*plot->series.items[i].name)
            legend = fmax(legend, WS_KEY_WIDTH + ws_canvas_width(plot->series.items[i].name));
    ws_canvas_open(out, l.frame.right + legend,
                   WS_TITLE_HEIGHT + fmax(HEIGHT + WS_AXIS_HEIGHT + upright_height(plot), keys + 8),
                   plot->title);
    ws_canvas_axis(out, l.frame, &l.y, true);
    if (plot->style == WS_PLOT_COLUMNS)
        draw_categories(out, &l);
    else
        ws_canvas_axis(out, l.frame, &l.x, false);
    if (plot->diagonal)
        ws_canvas_line(out, ws_scale_pixel(&l.x, l.x.low), ws_scale_pixel(&l.y, l.x.low),
                       ws_scale_pixel(&l.x, l.x.high), ws_scale_pixel(&l.y, l.x.high), "#888");
    for (uint32_t i = 0; i < plot->series.count; i++)
        draw_series(out, &l, i);
    fputs("</svg>\n", out);
}

/* Stacked bars and heat maps: charts with a row for each name. */
#include "report/canvas.h"
#include "report/measure.h"

#include <math.h>

enum { WIDTH = 480, ROW_HEIGHT = 26, MARGIN = 24 };

static double widest(const ws_texts *texts)
{
    double width = 0;

    for (uint32_t i = 0; i < texts->count; i++)
        width = fmax(width, ws_canvas_width(texts->items[i]));
    return width;
}

static ws_frame open_rows(FILE *out, const char *title, const ws_texts *rows, double legend_width,
                          uint32_t legend_lines)
{
    double left = MARGIN + widest(rows);
    ws_frame frame = {left, WS_TITLE_HEIGHT, left + WIDTH,
                      WS_TITLE_HEIGHT + rows->count * ROW_HEIGHT};

    ws_canvas_open(
        out, frame.right + WS_KEY_WIDTH + legend_width,
        fmax(frame.bottom + WS_AXIS_HEIGHT, frame.top + 8 + legend_lines * WS_LINE_HEIGHT), title);
    for (uint32_t row = 0; row < rows->count; row++)
        ws_canvas_label(out, left - 8, frame.top + row * ROW_HEIGHT + 17, "end", 0,
                        rows->items[row]);
    return frame;
}

static double longest_bar(const ws_bar_chart *chart)
{
    double longest = 0;

    for (uint32_t bar = 0; bar < chart->bars.count; bar++) {
        double sum = 0;

        for (uint32_t part = 0; part < chart->parts.count; part++)
            sum += chart->values[bar * chart->parts.count + part];
        longest = fmax(longest, sum);
    }
    /* Shares that add up to a hair over 1 must not lengthen the axis. */
    return longest * (1 - 1e-9);
}

void ws_bar_chart_write(FILE *out, const ws_bar_chart *chart)
{
    uint32_t parts = chart->parts.count;
    ws_frame frame = open_rows(out, chart->title, &chart->bars, widest(&chart->parts), parts);
    ws_scale scale = ws_scale_of(chart->axis, 0, longest_bar(chart), frame.left, frame.right);

    ws_canvas_axis(out, frame, &scale, false);
    for (uint32_t bar = 0; bar < chart->bars.count; bar++) {
        double x = frame.left;

        for (uint32_t part = 0; part < parts; part++) {
            double value = chart->values[bar * parts + part];
            double width = ws_scale_pixel(&scale, value) - frame.left;

            fprintf(out, "<rect x='%.1f' y='%.1f' width='%.1f' height='%d' fill='%s'", x,
                    frame.top + bar * ROW_HEIGHT + 4, width, ROW_HEIGHT - 8,
                    ws_canvas_colour(part));
            ws_canvas_tooltip(out, "rect", chart->parts.items[part], value, chart->axis.unit);
            x += width;
        }
    }
    for (uint32_t part = 0; part < parts && parts > 1; part++)
        ws_canvas_key(out, frame, part,
                      &(ws_series){.name = chart->parts.items[part], .colour = part}, true);
    fputs("</svg>\n", out);
}

/* Leaves the tag open. From near white at 0 to dark red at 1. */
static void draw_cell(FILE *out, double x, double y, double width, double height, double heat)
{
    fprintf(out, "<rect x='%.1f' y='%.1f' width='%.2f' height='%.1f' fill='hsl(%.0f,85%%,%.0f%%)'",
            x, y, width, height, 45 * (1 - heat), 95 - 62 * heat);
}

void ws_heat_map_write(FILE *out, const ws_heat_map *map)
{
    enum { KEYS = 5, LABELS = 16, KEY_TEXT = 60 };
    ws_frame frame =
        open_rows(out, map->title, &map->rows, KEY_TEXT + ws_canvas_width(map->unit), KEYS);
    double width = (double)WIDTH / map->columns;
    double hottest = 0;

    for (uint32_t i = 0; i < map->rows.count * map->columns; i++)
        hottest = fmax(hottest, map->values[i]);
    for (uint32_t row = 0; row < map->rows.count; row++) {
        for (uint32_t column = 0; column < map->columns; column++) {
            double value = map->values[row * map->columns + column];

            draw_cell(out, frame.left + column * width, frame.top + row * ROW_HEIGHT,
                      width > 6 ? width - 1 : width, ROW_HEIGHT - 1,
                      value > 0 ? value / hottest : 0);
            ws_canvas_tooltip(out, "rect", "", value, map->unit);
        }
    }
    for (uint32_t column = 0; column < map->columns; column += (map->columns + LABELS - 1) / LABELS)
        ws_canvas_text(out, frame.left + (column + 0.5) * width, frame.bottom + 16, "middle", 0,
                       ws_measure_show(column * map->column_stride, "").text);
    ws_canvas_text(out, frame.left + WIDTH / 2.0, frame.bottom + 36, "middle", 0,
                   map->column_label);
    for (uint32_t key = 0; key < KEYS; key++) {
        double heat = 1 - key / (KEYS - 1.0), y = frame.top + key * WS_LINE_HEIGHT;

        draw_cell(out, frame.right + 18, y, 24, WS_LINE_HEIGHT, heat);
        fputs("/>\n", out);
        ws_canvas_text(out, frame.right + 48, y + 13, "start", 0,
                       ws_measure_show(heat * hottest, map->unit).text);
    }
    fputs("</svg>\n", out);
}

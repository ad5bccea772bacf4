#include "report/canvas.h"

#include "base/bits.h"
#include "report/markup.h"
#include "report/measure.h"

#include <math.h>
#include <string.h>

enum { TICKS = 6, MOST_TICKS = 12, LONGEST_LABEL = 44 };

static void widen_linear(ws_scale *scale)
{
    if (scale->high - scale->low <= fabs(scale->high) * 1e-9) {
        scale->low = fmin(scale->low, 0);
        scale->high = scale->high > 0 ? scale->high : 1;
    }

    double size = ws_unit_for(scale->axis.unit, fmax(-scale->low, scale->high)).size;
    double rough = (scale->high - scale->low) / size / TICKS;
    double decade = pow(10, floor(log10(rough)));
    double digit = rough / decade;

    scale->step = size * decade * (digit > 5 ? 10 : digit > 2 ? 5 : digit > 1 ? 2 : 1);
    scale->low = floor(scale->low / scale->step) * scale->step;
    scale->high = ceil(scale->high / scale->step) * scale->step;
}

/* Sizes and counts go by powers of two, and other quantities by powers of ten. */
static void widen_log(ws_scale *scale)
{
    bool binary = strcmp(scale->axis.unit, "B") == 0 ||
                  (!*scale->axis.unit && exp2(round(log2(scale->high))) == scale->high);
    double base = binary ? 2 : 10;
    double first = floor(log(scale->low) / log(base) + 1e-9);
    double span = fmax(ceil(log(scale->high) / log(base) - 1e-9) - first, 1);

    scale->step = pow(base, ceil(span / (TICKS + 3)));
    scale->low = pow(base, first);
    scale->high = pow(base, first + span);
}

ws_scale ws_scale_of(ws_plot_axis axis, double low, double high, double from, double to)
{
    ws_scale scale = {axis, low > high ? 1 : low, low > high ? 1 : high, 0, from, to};

    if (axis.log)
        widen_log(&scale);
    else
        widen_linear(&scale);
    return scale;
}

double ws_scale_pixel(const ws_scale *scale, double value)
{
    double share = scale->axis.log
                       ? log(fmax(value, scale->low) / scale->low) / log(scale->high / scale->low)
                       : (value - scale->low) / (scale->high - scale->low);

    return scale->from + share * (scale->to - scale->from);
}

/* Okabe and Ito's colours, which colour-blind readers can tell apart, and three more. */
const char *ws_canvas_colour(uint32_t index)
{
    static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00",
                                          "#56b4e9", "#333333", "#999999", "#7b3294", "#8c6d31"};

    return colours[index % WS_LENGTH(colours)];
}

const char *ws_canvas_dash(uint32_t index)
{
    static const char *const dashes[] = {"", " stroke-dasharray='6 4'", " stroke-dasharray='2 3'",
                                         " stroke-dasharray='9 3 2 3'"};

    return dashes[index % WS_LENGTH(dashes)];
}

double ws_canvas_width(const char *text)
{
    return (double)WS_MIN(strlen(text), LONGEST_LABEL) * WS_CHARACTER_WIDTH;
}

void ws_canvas_open(FILE *out, double width, double height, const char *title)
{
    width = fmax(width, (double)strlen(title) * (WS_CHARACTER_WIDTH + 1) + 24);
    fprintf(out,
            "<svg xmlns='http://www.w3.org/2000/svg' role='img' width='%.0f' height='%.0f' "
            "viewBox='0 0 %.0f %.0f' font-family='sans-serif' font-size='12' fill='#222'>\n",
            width, height, width, height);
    ws_markup_wrap(out, "<title>", title, "</title>\n");
    fputs("<rect width='100%' height='100%' fill='#fff'/>\n", out);
    ws_markup_wrap(out, "<text x='12' y='20' font-size='14' font-weight='bold'>", title,
                   "</text>\n");
}

void ws_canvas_text(FILE *out, double x, double y, const char *anchor, int angle, const char *text)
{
    fprintf(out, "<text x='%.1f' y='%.1f' text-anchor='%s'", x, y, anchor);
    if (angle)
        fprintf(out, " transform='rotate(%d %.1f %.1f)'", angle, x, y);
    ws_markup_wrap(out, ">", text, "</text>\n");
}

void ws_canvas_label(FILE *out, double x, double y, const char *anchor, int angle, const char *text)
{
    char cut[LONGEST_LABEL + 4];

    /* Names that are paths differ at their ends, so that is the part kept. */
    if (strlen(text) > LONGEST_LABEL) {
        text += strlen(text) - LONGEST_LABEL + 1;
        while ((*text & 0xc0) == 0x80) /* within a UTF-8 character */
            text++;
        snprintf(cut, sizeof cut, "\xe2\x80\xa6%s", text);
        text = cut;
    }
    ws_canvas_text(out, x, y, anchor, angle, text);
}

void ws_canvas_line(FILE *out, double x1, double y1, double x2, double y2, const char *colour)
{
    fprintf(out, "<path d='M%.1f %.1fL%.1f %.1f' stroke='%s'/>\n", x1, y1, x2, y2, colour);
}

void ws_canvas_tooltip(FILE *out, const char *element, const char *name, double value,
                       const char *unit)
{
    ws_markup_wrap(out, "><title>", name, *name ? ": " : "");
    ws_markup_text(out, ws_measure_show(value, unit).text);
    fprintf(out, "</title></%s>\n", element);
}

static void draw_tick(FILE *out, ws_frame frame, double at, bool vertical, const char *label)
{
    if (vertical) {
        ws_canvas_line(out, frame.left, at, frame.right, at, "#e2e2e2");
        ws_canvas_text(out, frame.left - 6, at + 4, "end", 0, label);
    } else {
        ws_canvas_line(out, at, frame.top, at, frame.bottom, "#e2e2e2");
        ws_canvas_text(out, at, frame.bottom + 16, "middle", 0, label);
    }
}

void ws_canvas_axis(FILE *out, ws_frame frame, const ws_scale *scale, bool vertical)
{
    const ws_plot_axis *axis = &scale->axis;
    ws_prefixed_unit unit = ws_unit_for(axis->unit, fmax(-scale->low, scale->high));
    /* A log scale may span several prefixes, so there each tick carries its own. */
    bool on_ticks = axis->log && unit.size > 1;
    char label[256];

    for (int tick = 0; tick <= MOST_TICKS; tick++) {
        double value =
            axis->log ? scale->low * pow(scale->step, tick) : scale->low + tick * scale->step;
        double at = ws_scale_pixel(scale, value);

        if (fabs(at - scale->from) > fabs(scale->to - scale->from) + 0.5)
            break;
        draw_tick(
            out, frame, at, vertical,
            (on_ticks ? ws_measure_show(value, axis->unit) : ws_measure_show(value / unit.size, ""))
                .text);
    }
    snprintf(label, sizeof label, *axis->unit && !on_ticks ? "%s (%s)" : "%s%.0s", axis->label,
             unit.name);
    if (vertical)
        ws_canvas_text(out, 16, (frame.top + frame.bottom) / 2, "middle", -90, label);
    else
        ws_canvas_text(out, (frame.left + frame.right) / 2, frame.bottom + 36, "middle", 0, label);
}

void ws_canvas_key(FILE *out, ws_frame frame, uint32_t line, const ws_series *series, bool thick)
{
    double x = frame.right + 18, y = frame.top + 8 + line * WS_LINE_HEIGHT;

    fprintf(out, "<path d='M%.1f %.1fh24' stroke='%s' stroke-width='%d'%s/>\n", x, y,
            ws_canvas_colour(series->colour), thick ? 10 : 2,
            ws_canvas_dash(thick ? 0 : series->dash));
    ws_canvas_label(out, x + 30, y + 4, "start", 0, series->name);
}

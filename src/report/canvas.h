/* What the kinds of chart share: the frame, scales with their ticks, colours and the legend. */
#ifndef WS_REPORT_CANVAS_H
#define WS_REPORT_CANVAS_H

#include "report/plot.h"

enum { WS_CHARACTER_WIDTH = 7, WS_LINE_HEIGHT = 18, WS_TITLE_HEIGHT = 36, WS_AXIS_HEIGHT = 48 };

/* The area inside the axes, in pixels. */
typedef struct {
    double left, top, right, bottom;
} ws_frame;

/* Maps values to pixels. */
typedef struct {
    ws_plot_axis axis;
    double low, high;
    double step;     /* between ticks; a factor on a log scale */
    double from, to; /* the pixels of `low` and `high` */
} ws_scale;

/* Widens the range to round numbers. It is empty if `low` is above `high`. */
ws_scale ws_scale_of(ws_plot_axis axis, double low, double high, double from, double to);
double ws_scale_pixel(const ws_scale *scale, double value);

const char *ws_canvas_colour(uint32_t index);

/* The attribute that gives a line its dashes. */
const char *ws_canvas_dash(uint32_t index);

/* About how wide the text is; long ones count as cut short, as ws_canvas_label draws them. */
double ws_canvas_width(const char *text);

/* Opens the `svg` element, and draws the background and the title. */
void ws_canvas_open(FILE *out, double width, double height, const char *title);

/* `anchor` is start, middle or end; `angle` is in degrees, clockwise. */
void ws_canvas_text(FILE *out, double x, double y, const char *anchor, int angle, const char *text);

/* The same for a name from a user, which is cut short if it is long. */
void ws_canvas_label(FILE *out, double x, double y, const char *anchor, int angle,
                     const char *text);

void ws_canvas_line(FILE *out, double x1, double y1, double x2, double y2, const char *colour);

/* Closes a shape whose start tag is still open, with a tooltip. */
void ws_canvas_tooltip(FILE *out, const char *element, const char *name, double value,
                       const char *unit);

/* Grid lines, tick labels, and the label with its unit. */
void ws_canvas_axis(FILE *out, ws_frame frame, const ws_scale *scale, bool vertical);

/* One line of the legend, to the right of the frame. */
void ws_canvas_key(FILE *out, ws_frame frame, uint32_t line, const ws_series *series, bool thick);

enum { WS_KEY_WIDTH = 56 }; /* beside its text */

#endif

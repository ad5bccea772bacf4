/* Numbers with units, as plots and pages show them. */
#ifndef WS_REPORT_MEASURE_H
#define WS_REPORT_MEASURE_H

#include "weftsim/param.h"

enum { WS_MEASURE_TEXT_MAX = 64 };

typedef struct {
    char text[WS_MEASURE_TEXT_MAX];
} ws_measure_text;

typedef struct {
    double value;
    /* WS_REAL for a bare number. A time is in picoseconds, as parameters keep it. */
    ws_param_kind kind;
} ws_measure;

/* Reads a number or a quantity, such as `0.3` or `64 KiB`; false if it is neither. */
bool ws_measure_parse(const char *text, ws_measure *out);

/* The value in the unit that results use for its kind, and that unit: ns, B, B/s, Hz or cycles. */
double ws_measure_value(ws_measure measure);
const char *ws_measure_unit(ws_param_kind kind);

/* The unit of a result or a parameter, from the end of its dotted name; "" if it is a count. */
const char *ws_unit_of_name(const char *name);

/* A larger unit, such as µs for ns, and how many of the given unit it holds. */
typedef struct {
    const char *name;
    double size;
} ws_prefixed_unit;

/* The largest one in which `value` is at least 1. */
ws_prefixed_unit ws_unit_for(const char *unit, double value);

/* For people: four significant digits, in the unit above. */
ws_measure_text ws_measure_show(double value, const char *unit);

/* For programs: text that reads back as the same double, and is short where it can be. */
ws_measure_text ws_number_text(double value);

#endif

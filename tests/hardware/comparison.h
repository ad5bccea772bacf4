/* Simulates what was measured on real cards, and sets the two side by side. The H100's figures are
 * in h100/; the other cards' are read from ../shared/hardware. */
#ifndef WS_TESTS_HARDWARE_COMPARISON_H
#define WS_TESTS_HARDWARE_COMPARISON_H

#include "cluster/experiment.h"
#include "report/table.h"

typedef struct {
    const char *series, *name;
    double measured, simulated;
} point;

/* Set the first four fields and zero the rest. */
typedef struct {
    ws_arena *arena;
    const char *only;  /* a regular expression for the names of the points to run; or NULL */
    ws_texts settings; /* `path=value`, applied to every run */
    ws_error *err;
    WS_VEC(point) points;
} comparison;

typedef struct {
    const char *name, *title;
    bool needs_shared;
    ws_status (*run)(comparison *c);
} experiment;

/* The list ends with one that has no name. */
extern const experiment experiments[];

typedef struct {
    uint32_t count;
    double mean, worst; /* absolute, as fractions of what was measured */
} errors;

errors errors_of(const comparison *c, const char *series);

/* The rest is for the experiments. */

/* Reads a CSV file, given its path from the checkout's root. */
ws_status read_figures(comparison *c, const char *path, ws_table *table);
const char *text_in(const ws_table *table, uint32_t row, const char *column);
double number_in(const ws_table *table, uint32_t row, const char *column);

bool is_wanted(const comparison *c, const char *name);
ws_status add_point(comparison *c, const char *series, const char *name, double measured,
                    double simulated);

/* `gpu` is a YAML mapping to lay over the machine's, and `jobs` a YAML list. */
ws_status run_jobs(comparison *c, const char *machine, const char *gpu, const char *jobs,
                   json_t **results);

double result_at(json_t *results, const char *path);

#endif

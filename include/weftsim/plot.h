/* Plots of a CSV file, such as a sweep's results.csv, as SVG. */
#ifndef WEFTSIM_PLOT_H
#define WEFTSIM_PLOT_H

#include "weftsim/error.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Cells may carry units (`64 KiB`); otherwise a column's name gives its unit (`time_ns`). If x is
 * not numbers, the plot has columns. In a line, rows with one x become their mean, with its 95%
 * confidence interval. Lists end with NULL, and what is not needed may be NULL. */
typedef struct {
    const char *x, *y;
    /* A series for each mix of these columns' values; of several, the last picks the dashes. */
    const char *const *by;
    const char *const *where; /* `column=value`: only rows that meet all are drawn */
    const char *title, *x_label, *y_label;
    bool log_x, log_y;
    bool scatter;
    bool diagonal; /* one range for both axes, and the line y = x */
} ws_plot_request;

WS_API ws_status ws_plot_csv(const char *csv_path, const ws_plot_request *request,
                             const char *svg_path, ws_error *err);

#ifdef __cplusplus
}
#endif

#endif

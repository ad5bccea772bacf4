/* A plot of one column of a table against another. */
#ifndef WS_REPORT_TABLE_PLOT_H
#define WS_REPORT_TABLE_PLOT_H

#include "report/plot.h"
#include "weftsim/plot.h"

/* The plot lives in the table's arena. Errors blame `loc`. */
ws_status ws_table_plot(const ws_table *table, const ws_plot_request *request, ws_loc loc,
                        ws_plot *plot, ws_error *err);

#endif

/* The HTML report of one run. */
#ifndef WS_REPORT_RUN_PAGE_H
#define WS_REPORT_RUN_PAGE_H

#include "report/history.h"

#include <jansson.h>

/* Without a history, the page has no plots over time. */
ws_status ws_run_page_write(FILE *out, json_t *results, const ws_history *history, ws_error *err);

#endif

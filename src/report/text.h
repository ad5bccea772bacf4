/* Results for a terminal: the short report of a run or a schedule. */
#ifndef WS_REPORT_TEXT_H
#define WS_REPORT_TEXT_H

#include "base/error.h"

#include <jansson.h>
#include <stdio.h>

/* Write errors are left in the stream, for whoever closes it. */
ws_status ws_text_write_run(const json_t *results, FILE *to, ws_error *err);
ws_status ws_text_write_schedule(const json_t *results, FILE *to, ws_error *err);

#endif

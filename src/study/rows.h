/* A run's record in a store: how it ended, and its results as the cells of results.csv.
 *
 *   {"status": "ok", "inputs": [...], "warnings": [...],
 *    "run": {"time_ns": "12.5", ...}, "jobs": [{"job": "a", ...}]}
 *   {"status": "failed", "error": "..."} */
#ifndef WS_STUDY_ROWS_H
#define WS_STUDY_ROWS_H

#include "base/error.h"

#include <jansson.h>

/* A job with more kernels has columns only for the first so many. */
enum { WS_KERNEL_COLUMNS_MAX = 64 };

/* These give a new object, or NULL if memory ran out. */
json_t *ws_rows_of_results(json_t *results);
json_t *ws_rows_of_failure(const ws_error *failure);

/* The cause of failure, or NULL if the run succeeded. A record that is absent has failed. */
const char *ws_rows_error(const json_t *record);

#endif

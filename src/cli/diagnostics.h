/* Errors and warnings, on standard error. */
#ifndef WS_CLI_DIAGNOSTICS_H
#define WS_CLI_DIAGNOSTICS_H

#include "weftsim/error.h"

#include <jansson.h>

/* As `file:line:column: error: cause`, then the line itself with a caret under the column. */
void ws_print_error(const ws_error *err);

/* Prints the `warnings` of a run's results. */
void ws_print_warnings(const json_t *results);

#endif

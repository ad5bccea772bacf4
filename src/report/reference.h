/* The reference of parameters, policies and results, from the tables that declare them. */
#ifndef WS_REPORT_REFERENCE_H
#define WS_REPORT_REFERENCE_H

#include "policy/registry.h"

#include <stdio.h>

/* Lists the entries whose names start with `prefix`, and fails if there is none. Results are under
 * `results`, and are listed only when asked for. */
ws_status ws_reference_write(const ws_registry *registry, const char *prefix, FILE *to,
                             ws_error *err);

#endif

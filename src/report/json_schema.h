/* JSON Schemas of machine and workload files, from the parameter tables, for editors. */
#ifndef WS_REPORT_JSON_SCHEMA_H
#define WS_REPORT_JSON_SCHEMA_H

#include "policy/registry.h"

/* Each fills an empty object. A schema describes one file, which `include` and --set may complete,
 * so it requires no key. */
ws_status ws_json_schema_of_machine(const ws_registry *registry, json_t *schema, ws_error *err);
ws_status ws_json_schema_of_workload(const ws_registry *registry, json_t *schema, ws_error *err);

#endif

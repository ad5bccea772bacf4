/* An independent check of what the compiler made. It reads the demand, the graph and the machine's
 * parameters, and calls none of the code that built the graph. A fault is WS_EINTERNAL. */
#ifndef WS_FABRIC_SCHEDULE_VERIFY_H
#define WS_FABRIC_SCHEDULE_VERIFY_H

#include "fabric/schedule/graph.h"

/* Every chunk reaches each node that should get it once, made of each contribution once. In
 * switches: arcs follow working links, none is timed before its data is there, no port is granted
 * twice in a cycle, and the plan takes as long as it says. */
ws_status ws_verify_plan(const ws_graph *graph, const ws_plan *plan, ws_error *err);

/* All the plans together fit the tables. */
ws_status ws_verify_capacity(const ws_graph *graph, ws_error *err);

#endif

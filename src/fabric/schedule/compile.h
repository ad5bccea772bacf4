/* The offline compiler: from a demand to a verified plan. */
#ifndef WS_FABRIC_SCHEDULE_COMPILE_H
#define WS_FABRIC_SCHEDULE_COMPILE_H

#include "fabric/schedule/draft.h"

/* Appends a plan to the graph. What the demand points to must last as long as the graph. */
ws_status ws_compile(ws_graph *graph, const ws_demand *demand, const ws_tree_policy *policy,
                     ws_error *err);

/* Its passes. */

/* forest.c: has a policy build up to `stripes` trees for each flow, and checks them. */
ws_status ws_draft_forest(ws_draft *draft, const ws_tree_policy *policy, uint32_t stripes,
                          ws_error *err);

/* endpoint_algorithms.c: binomial trees, rings and recursive doubling. */
ws_status ws_draft_at_endpoints(ws_draft *draft, ws_error *err);

/* timetable.c: gives every arc a slot, and the plan its period and length. */
ws_status ws_timetable(ws_arena *scratch, ws_graph *graph, ws_plan *plan, ws_error *err);

/* bound.c: cycles that no schedule of the plan's demand can beat. */
ws_status ws_lower_bound(const ws_fabric_config *config, const ws_plan *plan, uint64_t *cycles,
                         ws_error *err);

#endif

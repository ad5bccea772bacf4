/* From a demand to a collective that is ready to run. */
#ifndef WS_FABRIC_PLANNER_H
#define WS_FABRIC_PLANNER_H

#include "fabric/state.h"

/* Compiles the demand as the graph's next plan, and gives each of `members` its stream. */
ws_status ws_plan_demand(ws_fabric *fabric, const ws_demand *demand, const uint32_t *members,
                         uint32_t count, ws_error *err);

/* Before the run, and with no endpoints: hands every stream one round's contribution. */
void ws_supply_all(ws_fabric *fabric);

#endif

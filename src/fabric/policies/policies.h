/* The fabric's built-in policies. */
#ifndef WS_FABRIC_POLICIES_POLICIES_H
#define WS_FABRIC_POLICIES_POLICIES_H

#include "weftsim/policy/arbitration.h"
#include "weftsim/policy/routing.h"
#include "weftsim/policy/tree.h"

extern const ws_routing_policy ws_routing_dor, ws_routing_adaptive;
extern const ws_arbitration_policy ws_arbitration_round_robin, ws_arbitration_priority,
    ws_arbitration_oldest;
extern const ws_tree_policy ws_tree_balanced, ws_tree_ocr, ws_tree_rpm;

#endif

/* Plain round-robin arbitration: no packet outranks another. */
#include "fabric/policies/policies.h"

const ws_arbitration_policy ws_arbitration_round_robin = {
    .base = {WS_ARBITRATION_POLICY, "round_robin", "Requesters take turns.", NULL},
};

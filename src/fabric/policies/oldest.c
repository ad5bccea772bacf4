/* Oldest first. It keeps distant sources from starving once the network saturates. */
#include "fabric/policies/policies.h"

static uint32_t rank(const void *params, const ws_contender *packet)
{
    (void)params;
    return packet->age < WS_PRIORITY_MAX ? (uint32_t)packet->age : WS_PRIORITY_MAX;
}

const ws_arbitration_policy ws_arbitration_oldest = {
    .base = {WS_ARBITRATION_POLICY, "oldest",
             "The packet that was oldest on reaching the switch wins.", NULL},
    .rank = rank,
};

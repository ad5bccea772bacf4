/* Farthest first. The switch of Sheng et al. halves a flit's priority at each level of its tree,
 * which also lets the flits with the most levels below them go first. */
#include "fabric/policies/policies.h"

static uint32_t rank(const void *params, const ws_contender *packet)
{
    (void)params;
    return packet->hops_left < WS_PRIORITY_MAX ? packet->hops_left : WS_PRIORITY_MAX;
}

const ws_arbitration_policy ws_arbitration_priority = {
    .base = {WS_ARBITRATION_POLICY, "priority", "The packet with the farthest to go wins.", NULL},
    .rank = rank,
    .ignores_age = true,
};

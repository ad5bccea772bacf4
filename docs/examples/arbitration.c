/* An arbitration policy that favours the packet nearest its destination. Choose it with
 * --set fabric.arbitration=nearest_first. */
#include <weftsim/plugin.h>
#include <weftsim/policy/arbitration.h>

static uint32_t rank(const void *params, const ws_contender *packet)
{
    (void)params;
    return packet->hops_left < WS_PRIORITY_MAX ? WS_PRIORITY_MAX - packet->hops_left : 0;
}

static const ws_arbitration_policy nearest_first = {
    .base = {WS_ARBITRATION_POLICY, "nearest_first", "Fewest hops left wins.", NULL},
    .rank = rank,
};

WS_PLUGIN(&nearest_first);

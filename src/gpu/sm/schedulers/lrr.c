/* Loose round-robin: the next ready warp after the last one. Warps advance together. */
#include "gpu/sm/schedulers/schedulers.h"

static uint32_t pick(ws_warp_view *view, uint64_t ready)
{
    return ws_round_robin(ready, (view->last + 1) % 64);
}

const ws_warp_scheduler ws_scheduler_lrr = {
    {WS_WARP_SCHEDULER_POLICY, "lrr", .doc = "Loose round-robin."},
    .pick = pick,
};

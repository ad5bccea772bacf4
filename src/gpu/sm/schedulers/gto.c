/* Greedy then oldest (Rogers et al., MICRO 2012): stay with one warp until it stalls, then take the
 * oldest. Few warps are under way at once, which keeps their lines in L1. */
#include "gpu/sm/schedulers/schedulers.h"

static uint32_t pick(ws_warp_view *view, uint64_t ready)
{
    if (ready & ws_bit(view->last))
        return view->last;

    uint32_t oldest = ws_lowest(ready);
    while (ready & view->older[oldest])
        oldest = ws_lowest(ready & view->older[oldest]);
    return oldest;
}

const ws_warp_scheduler ws_scheduler_gto = {
    {WS_WARP_SCHEDULER_POLICY, "gto", .doc = "Greedy, then oldest."},
    .pick = pick,
};

/* A rotating pointer in hardware. Hits do not protect an entry. */
#include "weftsim/policy/tlb_replacement.h"

static uint32_t victim(const void *params, const ws_tlb_view *view)
{
    uint32_t oldest = 0;

    (void)params;
    for (uint32_t way = 1; way < view->way_count; way++)
        if (view->ways[way].filled < view->ways[oldest].filled)
            oldest = way;
    return oldest;
}

const ws_tlb_replacement_policy ws_tlb_fifo = {
    .base = {.kind = WS_TLB_REPLACEMENT_POLICY,
             .name = "fifo",
             .doc = "Evicts the entry filled first."},
    .victim = victim,
};

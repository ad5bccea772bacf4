/* Best when reuse is recent. A loop over one page more than the set holds never hits. */
#include "weftsim/policy/tlb_replacement.h"

static uint32_t victim(const void *params, const ws_tlb_view *view)
{
    (void)params;
    return view->least_recent;
}

const ws_tlb_replacement_policy ws_tlb_lru = {
    .base = {.kind = WS_TLB_REPLACEMENT_POLICY,
             .name = "lru",
             .doc = "Evicts the entry unused for longest."},
    .victim = victim,
};

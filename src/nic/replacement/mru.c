/* Keeps part of a loop that outgrows the set, but is slow to let go of a finished buffer. */
#include "weftsim/policy/tlb_replacement.h"

static uint32_t victim(const void *params, const ws_tlb_view *view)
{
    (void)params;
    return view->most_recent;
}

const ws_tlb_replacement_policy ws_tlb_mru = {
    .base = {.kind = WS_TLB_REPLACEMENT_POLICY,
             .name = "mru",
             .doc = "Evicts the entry used last."},
    .victim = victim,
};

/* Needs no state, and its hit rate falls gradually once a loop outgrows the set. */
#include "weftsim/policy/tlb_replacement.h"

static uint32_t victim(const void *params, const ws_tlb_view *view)
{
    (void)params;
    return (uint32_t)(view->random % view->way_count);
}

const ws_tlb_replacement_policy ws_tlb_random = {
    .base = {.kind = WS_TLB_REPLACEMENT_POLICY,
             .name = "random",
             .doc = "Evicts any entry, with equal chance."},
    .victim = victim,
};

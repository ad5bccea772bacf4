/* A TLB replacement policy that evicts the entry with the fewest hits, and of those the newest.
 * Choose it with --set nic.tlb.replacement=least_used. */
#include <weftsim/plugin.h>
#include <weftsim/policy/tlb_replacement.h>

static uint32_t victim(const void *params, const ws_tlb_view *view)
{
    uint32_t best = view->most_recent;

    (void)params;
    for (uint32_t way = 0; way < view->way_count; way++) {
        const ws_tlb_way *entry = &view->ways[way], *chosen = &view->ways[best];

        if (entry->hits < chosen->hits ||
            (entry->hits == chosen->hits && entry->filled > chosen->filled))
            best = way;
    }
    return best;
}

static const ws_tlb_replacement_policy least_used = {
    .base = {WS_TLB_REPLACEMENT_POLICY, "least_used", "Evicts the entry with fewest hits.", NULL},
    .victim = victim,
};

WS_PLUGIN(&least_used);

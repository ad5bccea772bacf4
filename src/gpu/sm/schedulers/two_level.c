/* Two-level scheduling (Gebhart et al., ISCA 2011): round-robin within a small active set. A warp
 * leaves the set when it waits for memory, so groups of warps reach their loads at different times.
 * A warp outside the set issues only when no member can. */
#include "gpu/sm/schedulers/schedulers.h"

typedef struct {
    uint32_t active;
} params;

static const ws_param table[] = {
    {"active", WS_FIELD(params, active), WS_COUNT, .fallback = "4", .min = "1", .max = "64",
     .doc = "Warps in each scheduler's active set."},
};

static const ws_schema schema = WS_SCHEMA("gpu.two_level", params, table);

static uint32_t pick(ws_warp_view *view, uint64_t ready)
{
    const params *limit = view->params;
    uint64_t active = view->state & ~*view->off_chip;
    uint32_t after = (view->last + 1) % 64;

    if (ready & ~active && ws_popcount(active) < limit->active)
        active |= ws_bit(ws_round_robin(ready & ~active, after));
    view->state = active;
    return ws_round_robin(ready & active ? ready & active : ready, after);
}

const ws_warp_scheduler ws_scheduler_two_level = {
    {WS_WARP_SCHEDULER_POLICY, "two_level", .doc = "Round-robin within a small active set.",
     .schema = &schema},
    .pick = pick,
};

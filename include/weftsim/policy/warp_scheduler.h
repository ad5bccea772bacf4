/* Warp scheduling: which of a scheduler's ready warps issues this cycle (`gpu.scheduler`). */
#ifndef WEFTSIM_POLICY_WARP_SCHEDULER_H
#define WEFTSIM_POLICY_WARP_SCHEDULER_H

#include "weftsim/policy.h"

#define WS_WARP_SCHEDULER_POLICY "warp_scheduler"

/* Warps are numbered by their slot in the SM, 0 to 63, and sets of them are bit masks. */
typedef struct {
    const void *params;
    const uint64_t *older;    /* for each slot, the warps that were launched before it */
    const uint64_t *off_chip; /* points to the set that waits for memory or has ended */
    uint32_t last;            /* the warp that this scheduler issued last */
    uint64_t state;           /* the policy's own, for each scheduler; starts at 0 */
} ws_warp_view;

typedef struct {
    ws_policy policy;
    /* Returns a member of `ready`, which is not empty. If that warp's pipe turns out to be busy,
     * it is asked again without the warps that need that pipe. */
    uint32_t (*pick)(ws_warp_view *view, uint64_t ready);
} ws_warp_scheduler;

#endif

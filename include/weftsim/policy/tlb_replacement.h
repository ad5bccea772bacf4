/* Which entry of a full TLB set makes way for a new one. Chosen by `nic.tlb.replacement`. */
#ifndef WEFTSIM_POLICY_TLB_REPLACEMENT_H
#define WEFTSIM_POLICY_TLB_REPLACEMENT_H

#include "weftsim/policy.h"

#define WS_TLB_REPLACEMENT_POLICY "tlb_replacement"

typedef struct {
    uint32_t job;
    uint64_t address; /* virtual, of the page's first byte */
    /* Stamps from one counter, so that lower means earlier. Filling counts as a use. */
    uint64_t filled, last_used;
    uint64_t hits; /* since it was filled */
} ws_tlb_way;

typedef struct {
    const ws_tlb_way *ways; /* all in use */
    uint32_t way_count;
    uint32_t least_recent, most_recent; /* indices into `ways`, to save a scan */
    uint64_t random;                    /* 64 fresh bits from the node's own stream */
} ws_tlb_view;

typedef struct {
    ws_policy base;
    /* Returns an index below `way_count`. Called from several threads at once. */
    uint32_t (*victim)(const void *params, const ws_tlb_view *view);
} ws_tlb_replacement_policy;

#endif

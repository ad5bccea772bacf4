/* The hardware TLB's contents: which pages it holds, and which it gives up. It takes no time. */
#ifndef WS_NIC_TLB_H
#define WS_NIC_TLB_H

#include "base/map.h"
#include "base/random.h"
#include "engine/clock.h"
#include "weftsim/policy/tlb_replacement.h"

typedef enum { WS_FILL_ON_MISS, WS_FILL_AT_REGISTRATION } ws_tlb_fill_mode;
typedef enum { WS_INVALIDATE_BUFFER, WS_INVALIDATE_ALL } ws_tlb_invalidation;

typedef struct {
    bool enabled, hit_under_miss;
    uint32_t entries, ways;
    ws_time hit_latency;
    ws_tlb_fill_mode fill;
    ws_tlb_invalidation invalidate;
    const ws_policy *replacement;
    const void *replacement_params;
    ws_loc replacement_loc;
} ws_tlb_config;

typedef struct {
    uint32_t job;
    uint32_t bits;    /* of the page's size, at least 12 */
    uint64_t address; /* virtual, of any byte in it; below 2^48 */
} ws_page;

/* An entry holds its buffer's bounds, so that a hit is checked without the firmware. */
typedef struct {
    uint64_t physical; /* of the page's first byte */
    uint64_t buffer, buffer_bytes;
} ws_translation;

/* Sets of entries, each in order of use. */
typedef struct {
    uint32_t sets, ways;
    ws_tlb_way *tags;
    struct ws_tlb_slot *slots;
    uint32_t *least_recent; /* for each set; empty slots come first */
    ws_map index;
    uint64_t uses;
} ws_tlb_array;

/* Set the first three fields and zero the rest. Entries take memory from the first use on. */
typedef struct {
    const ws_tlb_config *config;
    ws_arena *arena;
    ws_random random;
    ws_tlb_array array;
    /* With several sets: one LRU set of the same size. What hits only there is a conflict miss. */
    ws_tlb_array shadow;
} ws_tlb;

/* The page's entry, which counts as a use and lasts until the next fill; or NULL. */
const ws_translation *ws_tlb_lookup(ws_tlb *tlb, ws_page page);

/* For a page that has just missed: whether only the split into sets is to blame. */
bool ws_tlb_is_conflict(const ws_tlb *tlb, ws_page page);

/* Adds or replaces a page's entry. Fails if memory ran out or the policy's choice is illegal. */
ws_status ws_tlb_fill(ws_tlb *tlb, ws_page page, ws_translation translation, ws_error *err);

/* Removes the buffer's entries or, if so configured, all. */
void ws_tlb_invalidate(ws_tlb *tlb, uint32_t job, uint64_t buffer);

#endif

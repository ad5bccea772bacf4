#include "nic/tlb.h"

#include <inttypes.h>

enum { LEAST_PAGE_BITS = 12, ADDRESS_BITS = 48 };

/* The slots of a set form a ring, from the least recently used to the most. */
typedef struct ws_tlb_slot {
    ws_translation translation;
    uint32_t older, newer;
    bool valid;
} slot;

static uint64_t start_of(ws_page page)
{
    return page.address >> page.bits << page.bits;
}

static uint64_t key_of(uint32_t job, uint64_t page_start)
{
    return (uint64_t)job << (ADDRESS_BITS - LEAST_PAGE_BITS) | page_start >> LEAST_PAGE_BITS;
}

static uint32_t set_of(const ws_tlb_array *array, ws_page page)
{
    return (uint32_t)((page.address >> page.bits) % array->sets);
}

static uint32_t find(const ws_tlb_array *array, ws_page page)
{
    return ws_map_get(&array->index, key_of(page.job, start_of(page)));
}

static bool array_init(ws_tlb_array *array, ws_arena *arena, uint32_t entries, uint32_t ways)
{
    *array = (ws_tlb_array){
        .sets = entries / ways,
        .ways = ways,
        .tags = WS_NEW(arena, ws_tlb_way, entries),
        .slots = WS_NEW(arena, slot, entries),
        .least_recent = WS_NEW(arena, uint32_t, entries / ways),
    };
    if (!array->tags || !array->slots || !array->least_recent)
        return false;
    for (uint32_t at = 0; at < entries; at++) {
        uint32_t first = at - at % ways;

        array->least_recent[at / ways] = first;
        array->slots[at].older = first + (at + ways - 1) % ways;
        array->slots[at].newer = first + (at + 1) % ways;
    }
    return true;
}

static void make_most_recent(ws_tlb_array *array, uint32_t at)
{
    uint32_t *oldest = &array->least_recent[at / array->ways];
    slot *slots = array->slots;

    if (at == *oldest) {
        *oldest = slots[at].newer;
        return;
    }
    slots[slots[at].older].newer = slots[at].newer;
    slots[slots[at].newer].older = slots[at].older;
    slots[at].older = slots[*oldest].older;
    slots[at].newer = *oldest;
    slots[slots[at].older].newer = at;
    slots[*oldest].older = at;
}

static void use(ws_tlb_array *array, uint32_t at)
{
    array->tags[at].last_used = ++array->uses;
    make_most_recent(array, at);
}

static void evict(ws_tlb_array *array, uint32_t at)
{
    if (array->slots[at].valid)
        ws_map_remove(&array->index, key_of(array->tags[at].job, array->tags[at].address));
    array->slots[at].valid = false;
}

static bool install(ws_tlb_array *array, ws_arena *arena, uint32_t at, ws_page page,
                    ws_translation translation)
{
    evict(array, at);
    array->tags[at] =
        (ws_tlb_way){.job = page.job, .address = start_of(page), .filled = array->uses + 1};
    array->slots[at].translation = translation;
    array->slots[at].valid = ws_map_put(arena, &array->index, key_of(page.job, start_of(page)), at);
    use(array, at);
    return array->slots[at].valid;
}

/* Gives the shadow the same use as the TLB. False if memory ran out. */
static bool use_shadow(ws_tlb *tlb, ws_page page, ws_translation translation)
{
    ws_tlb_array *shadow = &tlb->shadow;

    if (!shadow->sets)
        return true;

    uint32_t at = find(shadow, page);
    if (at == WS_ABSENT)
        return install(shadow, tlb->arena, shadow->least_recent[0], page, translation);
    use(shadow, at);
    return true;
}

const ws_translation *ws_tlb_lookup(ws_tlb *tlb, ws_page page)
{
    ws_tlb_array *array = &tlb->array;
    uint32_t at = find(array, page);

    if (at == WS_ABSENT)
        return NULL;
    array->tags[at].hits++;
    use(array, at);
    /* The shadow lacks the page only if it has been full, so its map need not grow. */
    (void)use_shadow(tlb, page, array->slots[at].translation);
    return &array->slots[at].translation;
}

bool ws_tlb_is_conflict(const ws_tlb *tlb, ws_page page)
{
    return find(&tlb->shadow, page) != WS_ABSENT;
}

static ws_status choose_slot(ws_tlb *tlb, uint32_t set, uint32_t *at, ws_error *err)
{
    const ws_tlb_config *config = tlb->config;
    const ws_tlb_array *array = &tlb->array;
    uint32_t first = set * array->ways;

    *at = array->least_recent[set];
    if (!array->slots[*at].valid)
        return WS_OK;

    ws_tlb_view view = {
        .ways = &array->tags[first],
        .way_count = array->ways,
        .least_recent = *at - first,
        .most_recent = array->slots[*at].older - first,
        .random = ws_random_next(&tlb->random),
    };
    uint32_t way = ((const ws_tlb_replacement_policy *)config->replacement)
                       ->victim(config->replacement_params, &view);
    if (way >= array->ways)
        return ws_fail(err, WS_EINPUT, config->replacement_loc,
                       "TLB replacement policy '%s' chose way %" PRIu32
                       "; a victim must be one of the set's %" PRIu32 " ways, from 0",
                       config->replacement->name, way, array->ways);
    *at = first + way;
    return WS_OK;
}

static bool allocate(ws_tlb *tlb)
{
    uint32_t entries = tlb->config->entries;
    uint32_t ways = tlb->config->ways ? tlb->config->ways : entries;

    return array_init(&tlb->array, tlb->arena, entries, ways) &&
           (ways == entries || array_init(&tlb->shadow, tlb->arena, entries, entries));
}

ws_status ws_tlb_fill(ws_tlb *tlb, ws_page page, ws_translation translation, ws_error *err)
{
    uint32_t at;

    if (!tlb->array.sets && !allocate(tlb))
        return ws_fail_memory(err);
    at = find(&tlb->array, page);
    if (at == WS_ABSENT)
        WS_TRY(choose_slot(tlb, set_of(&tlb->array, page), &at, err));
    if (!install(&tlb->array, tlb->arena, at, page, translation) ||
        !use_shadow(tlb, page, translation))
        return ws_fail_memory(err);
    return WS_OK;
}

static void invalidate(ws_tlb_array *array, bool all, uint32_t job, uint64_t buffer)
{
    for (uint32_t at = 0; at < array->sets * array->ways; at++) {
        if (all || (array->tags[at].job == job && array->slots[at].translation.buffer == buffer)) {
            evict(array, at);
            /* In a ring, the newest is just before the oldest. */
            make_most_recent(array, at);
            array->least_recent[at / array->ways] = at;
        }
    }
}

void ws_tlb_invalidate(ws_tlb *tlb, uint32_t job, uint64_t buffer)
{
    bool all = tlb->config->invalidate == WS_INVALIDATE_ALL;

    invalidate(&tlb->array, all, job, buffer);
    invalidate(&tlb->shadow, all, job, buffer);
}

/* The tags of a sectored, set-associative LRU cache, for L1 and L2 alike. A set keeps a one-byte
 * print of each tag and each way's age in one host cache line, and searches and ages all ways at
 * once with vector instructions. */
#ifndef WS_GPU_MEMORY_CACHE_H
#define WS_GPU_MEMORY_CACHE_H

#include "gpu/memory/request.h"
#include "gpu/memory/spread.h"

#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { WS_CACHE_MAX_WAYS = 32, WS_CACHE_MAX_SETS = 8192 };

typedef int8_t ws_bytes16 __attribute__((vector_size(16)));

typedef union {
    ws_bytes16 halves[2];
    int8_t ways[WS_CACHE_MAX_WAYS];
} ws_way_bytes;

typedef struct {
    ws_way_bytes prints; /* 0 for an empty way */
    ws_way_bytes ages;   /* a permutation, 0 the most recent */
} ws_cache_set;

typedef struct {
    uint64_t line;
    ws_request *waiters; /* for pending sectors */
    union {
        int32_t filled_at;  /* L1: when the `fresh` sectors arrive */
        uint32_t only_port; /* shadow tags: of all its accesses, if they had but one */
        uint8_t written[WS_LINE_SECTORS]; /* L2: bytes, in sectors that are not valid */
    };
    uint8_t valid, pending;
    union {
        uint8_t dirty;  /* L2 */
        uint8_t merges; /* L1: loads that wait for its latest miss */
    };
    uint8_t fresh;
} ws_cache_line;

typedef struct {
    ws_cache_set *sets;
    ws_cache_line *lines; /* `stride` to a set */
    ws_divisor set_count;
    uint32_t stride;
    uint32_t ways; /* in use: a way whose age is not below this holds nothing */
} ws_cache;

/* Where a line belongs. */
typedef struct {
    ws_cache_set *set;
    ws_cache_line *lines;
    int8_t print;
} ws_cache_place;

bool ws_cache_init(ws_cache *cache, ws_arena *arena, uint32_t sets, uint32_t ways);

/* Forgets every line. Fills that are under way still reach their waiters. */
void ws_cache_flush(ws_cache *cache);

/* Uses only so many ways from now on, and forgets the least recent lines beyond them. */
void ws_cache_resize(ws_cache *cache, uint32_t ways);

/* The least recent way that waits for no fill, or WS_CACHE_MAX_WAYS. */
uint32_t ws_cache_idle_way(const ws_cache *cache, ws_cache_place place);

/* A bit for each way whose byte equals `value`. */
WS_INLINE uint32_t ws_ways_equal(const ws_way_bytes *bytes, int8_t value)
{
    uint32_t mask = 0;

#ifdef __SSE2__
    for (uint32_t half = 0; half < 2; half++)
        mask |= (uint32_t)_mm_movemask_epi8((__m128i)(bytes->halves[half] == value)) << 16 * half;
#else
    for (uint32_t way = 0; way < WS_CACHE_MAX_WAYS; way++)
        mask |= (uint32_t)(bytes->ways[way] == value) << way;
#endif
    return mask;
}

WS_INLINE void ws_cache_touch(ws_cache_set *set, uint32_t way)
{
    int8_t age = set->ages.ways[way];

    for (uint32_t half = 0; half < 2; half++) {
        ws_bytes16 ages = set->ages.halves[half];
        set->ages.halves[half] = (ages - (ages < age)) & ~(ages == age);
    }
}

WS_INLINE ws_cache_place ws_cache_at(const ws_cache *cache, uint32_t set, int8_t print)
{
    return (ws_cache_place){&cache->sets[set], &cache->lines[set * cache->stride], print};
}

/* `index` chooses the set: the line's number among those that this cache can hold. */
WS_INLINE ws_cache_place ws_cache_locate(const ws_cache *cache, uint64_t index)
{
    uint64_t run;
    uint32_t set = ws_spread(index, cache->set_count, &run);
    int8_t print = (int8_t)((run * UINT64_C(0xbf58476d1ce4e5b9)) >> 56);

    return ws_cache_at(cache, set, (int8_t)(print | !print));
}

/* Has the host fetch the entry that a look-up will find or replace. A GPU's tags far outgrow the
 * host's cache, so a look-up that comes unannounced waits twice for the host's memory. */
WS_INLINE void ws_cache_expect(const ws_cache *cache, ws_cache_place place)
{
    uint32_t found = ws_ways_equal(&place.set->prints, place.print);
    uint32_t oldest = ws_ways_equal(&place.set->ages, (int8_t)(cache->ways - 1));
    const ws_cache_line *entry =
        &place.lines[ws_lowest((found ? found : oldest) | ws_bit(cache->stride - 1))];

    __builtin_prefetch(entry);
    __builtin_prefetch(&entry->fresh);
}

/* Finds a line and makes it the most recent, or returns NULL. */
WS_INLINE ws_cache_line *ws_cache_find(ws_cache_place place, uint64_t line)
{
    for (uint64_t ways = ws_ways_equal(&place.set->prints, place.print); ways;) {
        uint32_t way = ws_take_lowest(&ways);
        if (WS_LIKELY(place.lines[way].line == line)) {
            ws_cache_touch(place.set, way);
            return &place.lines[way];
        }
    }
    return NULL;
}

/* Gives the line a way, or returns NULL if every way waits for a fill. `*evicted` is what was
 * there. */
WS_INLINE ws_cache_line *ws_cache_allocate(const ws_cache *cache, ws_cache_place place,
                                           uint64_t line, ws_cache_line *evicted)
{
    uint32_t way = ws_lowest(ws_ways_equal(&place.set->ages, (int8_t)(cache->ways - 1)));

    if (WS_UNLIKELY(place.lines[way].pending) &&
        (way = ws_cache_idle_way(cache, place)) == WS_CACHE_MAX_WAYS)
        return NULL;
    *evicted = place.lines[way];
    place.lines[way] = (ws_cache_line){.line = line};
    place.set->prints.ways[way] = place.print;
    ws_cache_touch(place.set, way);
    return &place.lines[way];
}

/* Marks sectors as arrived, and returns the list of the waiters that now have all they need. */
WS_INLINE ws_request *ws_cache_fill(ws_cache_line *line, uint8_t sectors)
{
    ws_request *served = NULL;

    line->valid |= sectors;
    line->pending &= (uint8_t)~sectors;
    for (ws_request **link = &line->waiters, *waiter; (waiter = *link);) {
        waiter->missing &= (uint8_t)~sectors;
        if (waiter->missing) {
            link = &waiter->next;
            continue;
        }
        *link = waiter->next;
        waiter->next = served;
        served = waiter;
    }
    return served;
}

WS_INLINE void ws_cache_await(ws_cache_line *line, ws_request *waiter, uint32_t sectors)
{
    waiter->missing = (uint8_t)sectors;
    waiter->next = line->waiters;
    line->waiters = waiter;
}

#endif

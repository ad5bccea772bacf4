#include "gpu/memory/cache.h"

bool ws_cache_init(ws_cache *cache, ws_arena *arena, uint32_t sets, uint32_t ways)
{
    ws_way_bytes ages;

    *cache = (ws_cache){.sets = WS_NEW(arena, ws_cache_set, sets),
                        .lines = WS_NEW(arena, ws_cache_line, (size_t)sets * ways),
                        .set_count = ws_divisor_of(sets),
                        .stride = ways,
                        .ways = ways};
    if (!cache->sets || !cache->lines)
        return false;
    for (uint32_t way = 0; way < WS_CACHE_MAX_WAYS; way++)
        ages.ways[way] = (int8_t)way;
    for (uint32_t set = 0; set < sets; set++)
        cache->sets[set].ages = ages;
    return true;
}

void ws_cache_flush(ws_cache *cache)
{
    for (uint32_t set = 0; set < cache->set_count.count; set++)
        cache->sets[set].prints = (ws_way_bytes){0};
}

void ws_cache_resize(ws_cache *cache, uint32_t ways)
{
    for (uint32_t index = 0; ways < cache->ways && index < cache->set_count.count; index++) {
        ws_cache_set *set = &cache->sets[index];
        for (uint32_t half = 0; half < 2; half++)
            set->prints.halves[half] &= set->ages.halves[half] < (int8_t)ways;
    }
    cache->ways = ways;
}

uint32_t ws_cache_idle_way(const ws_cache *cache, ws_cache_place place)
{
    for (uint32_t age = cache->ways; age-- > 0;) {
        uint32_t way = ws_lowest(ws_ways_equal(&place.set->ages, (int8_t)age));
        if (!place.lines[way].pending)
            return way;
    }
    return WS_CACHE_MAX_WAYS;
}

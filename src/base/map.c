/* Open addressing with linear probing, at most half full. */
#include "base/map.h"

#include "base/random.h"

enum { FIRST_CAPACITY = 4 };

struct ws_map_slot {
    uint64_t key;
    uint32_t value;
    bool used;
};

static uint32_t home(const ws_map *map, uint64_t key)
{
    return (uint32_t)ws_splitmix64(key) & (map->capacity - 1);
}

/* The key's slot, or the free one that it would take. */
static struct ws_map_slot *probe(const ws_map *map, uint64_t key)
{
    uint32_t at = home(map, key);

    while (map->slots[at].used && map->slots[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

static bool grow(ws_arena *arena, ws_map *map)
{
    if (map->capacity > UINT32_MAX / 2)
        return false;

    ws_map wider = {.count = map->count, .capacity = WS_MAX(2 * map->capacity, FIRST_CAPACITY)};
    wider.slots = WS_NEW(arena, struct ws_map_slot, wider.capacity);
    if (!wider.slots)
        return false;
    for (uint32_t at = 0; at < map->capacity; at++)
        if (map->slots[at].used)
            *probe(&wider, map->slots[at].key) = map->slots[at];
    *map = wider;
    return true;
}

uint32_t ws_map_get(const ws_map *map, uint64_t key)
{
    if (!map->count)
        return WS_ABSENT;

    const struct ws_map_slot *slot = probe(map, key);
    return slot->used ? slot->value : WS_ABSENT;
}

bool ws_map_put(ws_arena *arena, ws_map *map, uint64_t key, uint32_t value)
{
    if (map->count >= map->capacity / 2 && !grow(arena, map))
        return false;

    struct ws_map_slot *slot = probe(map, key);
    map->count += !slot->used;
    *slot = (struct ws_map_slot){key, value, true};
    return true;
}

void ws_map_remove(ws_map *map, uint64_t key)
{
    uint32_t mask = map->capacity - 1;
    uint32_t hole = (uint32_t)(probe(map, key) - map->slots);

    WS_ASSERT(map->slots[hole].used);
    /* Move back each key whose probe passes the hole, so that no tombstone is needed. */
    for (uint32_t at = (hole + 1) & mask; map->slots[at].used; at = (at + 1) & mask) {
        if (((at - home(map, map->slots[at].key)) & mask) >= ((at - hole) & mask)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    }
    map->slots[hole].used = false;
    map->count--;
}

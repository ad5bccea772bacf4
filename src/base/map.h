/* A hash map from 64-bit keys to 32-bit values, usually indices into a pool. Its storage belongs to
 * an arena. Zeroed means empty. */
#ifndef WS_BASE_MAP_H
#define WS_BASE_MAP_H

#include "base/arena.h"

/* What a look-up gives for a key that is absent. It cannot be stored. */
#define WS_ABSENT UINT32_MAX

typedef struct {
    struct ws_map_slot *slots;
    uint32_t count, capacity;
} ws_map;

uint32_t ws_map_get(const ws_map *map, uint64_t key);

/* Adds the key or replaces its value; false if memory ran out. */
bool ws_map_put(ws_arena *arena, ws_map *map, uint64_t key, uint32_t value);

/* The key is present. */
void ws_map_remove(ws_map *map, uint64_t key);

#endif

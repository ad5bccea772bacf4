/* Records of one size, named by index so that queues stay small. Index 0 names none. Taking a
 * record may move the others. */
#ifndef WS_BASE_POOL_H
#define WS_BASE_POOL_H

#include "base/vec.h"

#include <string.h>

typedef struct {
    char *items;
    uint32_t size; /* of a record; at least 4 */
    uint32_t count, capacity;
    uint32_t free; /* a list through the first word of each */
    uint32_t live;
} ws_pool;

static inline void *ws_pool_at(const ws_pool *pool, uint32_t index)
{
    return pool->items + (size_t)index * pool->size;
}

/* Returns 0, and fills `err`, if memory ran out. The record is not cleared. */
static inline uint32_t ws_pool_take(ws_pool *pool, ws_arena *arena, ws_error *err)
{
    uint32_t index = pool->free;

    if (index) {
        memcpy(&pool->free, ws_pool_at(pool, index), sizeof pool->free);
    } else if (pool->count + 1 < pool->capacity ||
               ws_vec_grow(arena, (void *)&pool->items, &pool->capacity, 0, pool->capacity, 2,
                           pool->size)) {
        index = ++pool->count;
    } else {
        (void)ws_fail_memory(err);
        return 0;
    }
    pool->live++;
    return index;
}

static inline void ws_pool_give(ws_pool *pool, uint32_t index)
{
    memcpy(ws_pool_at(pool, index), &pool->free, sizeof pool->free);
    pool->free = index;
    pool->live--;
}

#endif

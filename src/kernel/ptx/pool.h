/* Recycled memory in sizes that are powers of two. The piece given back last is taken first, while
 * it is still in the host's cache. */
#ifndef WS_KERNEL_PTX_POOL_H
#define WS_KERNEL_PTX_POOL_H

#include "base/arena.h"
#include "base/bits.h"

#include <string.h>

enum { PTX_POOL_LEAST_BYTES = 128 };

typedef struct {
    ws_arena *arena;
    void *spare[64]; /* for each size, a list linked through its pieces' first bytes */
} ptx_pool;

static inline uint32_t ptx_pool_size_class(size_t bytes)
{
    return ws_highest(WS_MAX(bytes, PTX_POOL_LEAST_BYTES) - 1) + 1;
}

/* The contents are whatever they last were. Returns NULL if memory ran out. */
static inline void *ptx_pool_take(ptx_pool *pool, size_t bytes)
{
    uint32_t size_class = ptx_pool_size_class(bytes);
    void *piece = pool->spare[size_class];

    if (!piece)
        return ws_arena_alloc(pool->arena, 1, ws_bit(size_class));
    memcpy(&pool->spare[size_class], piece, sizeof piece);
    return piece;
}

/* `piece` may be NULL. */
static inline void ptx_pool_give(ptx_pool *pool, void *piece, size_t bytes)
{
    uint32_t size_class = ptx_pool_size_class(bytes);

    if (!piece)
        return;
    memcpy(piece, &pool->spare[size_class], sizeof piece);
    pool->spare[size_class] = piece;
}

#endif

/* Recycled memory in four sizes to an octave. The piece given back last is taken first, while
 * it is still in the host's cache. */
#ifndef WS_KERNEL_PTX_POOL_H
#define WS_KERNEL_PTX_POOL_H

#include "base/arena.h"
#include "base/bits.h"

#include <string.h>

enum { PTX_POOL_LEAST_BYTES = 256 };

typedef struct {
    ws_arena *arena;
    void *spare[4 * 64]; /* for each size, a list linked through its pieces' first bytes */
} ptx_pool;

static inline uint32_t ptx_pool_size_class(size_t bytes)
{
    size_t last = WS_MAX(bytes, PTX_POOL_LEAST_BYTES) - 1;
    uint32_t shift = ws_highest(last) - 2;

    return 4 * shift + (uint32_t)(last >> shift) % 4;
}

static inline size_t ptx_pool_class_bytes(uint32_t size_class)
{
    return (size_t)(5 + size_class % 4) << size_class / 4;
}

/* The contents are whatever they last were, but for the link: a host address would make a kernel
 * that reads what it never wrote differ from run to run. Returns NULL if memory ran out. */
static inline void *ptx_pool_take(ptx_pool *pool, size_t bytes)
{
    uint32_t size_class = ptx_pool_size_class(bytes);
    void *piece = pool->spare[size_class];

    if (!piece)
        return ws_arena_alloc(pool->arena, 1, ptx_pool_class_bytes(size_class));
    memcpy(&pool->spare[size_class], piece, sizeof piece);
    return memset(piece, 0, sizeof(void *));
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

#include "base/vec.h"

#include "base/bits.h"

#include <string.h>

/* Thousands of nodes each have containers that never hold more than one large item. */
enum { FIRST_CAPACITY = 8, FIRST_BYTES = 128 };

bool ws_vec_grow(ws_arena *arena, void *items, uint32_t *capacity, uint32_t head, uint32_t count,
                 size_t extra, size_t size)
{
    if (extra > (size_t)INT32_MAX - count)
        return false;

    size_t least = WS_MIN(FIRST_CAPACITY, FIRST_BYTES / size);
    uint32_t wider = (uint32_t)ws_ceil_pow2(WS_MAX(count + extra, least));
    char *from;
    char *to = ws_arena_alloc_dense(arena, wider, size);
    if (!to)
        return false;

    /* A ring keeps its head, so each item goes where the wider mask will look for it. */
    memcpy(&from, items, sizeof from);
    for (uint32_t moved = 0, run; moved < count; moved += run) {
        uint32_t old_at = (head + moved) & (*capacity - 1);
        uint32_t new_at = (head + moved) & (wider - 1);
        run = WS_MIN(count - moved, *capacity - old_at);
        memcpy(to + new_at * size, from + old_at * size, run * size);
    }
    memcpy(items, &to, sizeof to);
    *capacity = wider;
    return true;
}

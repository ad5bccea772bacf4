/* Records that come and go, known by an index that an event can carry. Zeroed means empty. */
#ifndef WS_CLUSTER_POOL_H
#define WS_CLUSTER_POOL_H

#include "base/vec.h"

#define WS_POOL(type)                                                                              \
    struct {                                                                                       \
        WS_VEC(type) slots;                                                                        \
        WS_VEC(uint32_t) unused;                                                                   \
    }

#define WS_POOL_AT(pool, index) (&(pool)->slots.items[index])

/* Sets `*index` to a slot with stale contents; false if memory ran out. Records may move. */
#define WS_POOL_TAKE(arena, pool, index)                                                           \
    ((pool)->unused.count ? (*(index) = (pool)->unused.items[--(pool)->unused.count], true)        \
                          : WS_VEC_RESERVE(arena, &(pool)->slots, 1) &&                            \
                                WS_VEC_RESERVE(arena, &(pool)->unused, (pool)->slots.count + 1) && \
                                (*(index) = (pool)->slots.count++, true))

#define WS_POOL_GIVE(pool, index) ((void)((pool)->unused.items[(pool)->unused.count++] = (index)))

#endif

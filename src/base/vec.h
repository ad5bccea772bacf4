/* Typed growable arrays and FIFO rings whose storage belongs to an arena, so nothing is freed by
 * hand. Zeroed means empty. They double when full, which a steady state never is. */
#ifndef WS_BASE_VEC_H
#define WS_BASE_VEC_H

#include "base/arena.h"

#define WS_VEC(type)                                                                               \
    struct {                                                                                       \
        type *items;                                                                               \
        uint32_t count, capacity;                                                                  \
    }

/* Makes room for `extra` more items; false if memory ran out. Items may move. */
#define WS_VEC_RESERVE(arena, vec, extra)                                                          \
    ((vec)->capacity - (vec)->count >= (extra) ||                                                  \
     ws_vec_grow(arena, (void *)&(vec)->items, &(vec)->capacity, 0, (vec)->count, extra,           \
                 sizeof *(vec)->items))

/* Appends a value; false if memory ran out. */
#define WS_VEC_PUSH(arena, vec, ...)                                                               \
    (WS_VEC_RESERVE(arena, vec, 1) && ((vec)->items[(vec)->count] = (__VA_ARGS__), ++(vec)->count))

#define WS_RING(type)                                                                              \
    struct {                                                                                       \
        type *items;                                                                               \
        uint32_t head, count, capacity;                                                            \
    }

/* The item `index` places behind the oldest. */
#define WS_RING_AT(ring, index) ((ring)->items[((ring)->head + (index)) & ((ring)->capacity - 1)])
#define WS_RING_FRONT(ring) WS_RING_AT(ring, 0)
#define WS_RING_POP(ring) ((void)((ring)->head++, (ring)->count--))

/* Appends a value; false if memory ran out. */
#define WS_RING_PUSH(arena, ring, ...)                                                             \
    (((ring)->count < (ring)->capacity ||                                                          \
      ws_vec_grow(arena, (void *)&(ring)->items, &(ring)->capacity, (ring)->head, (ring)->count,   \
                  1, sizeof *(ring)->items)) &&                                                    \
     (WS_RING_AT(ring, (ring)->count) = (__VA_ARGS__), ++(ring)->count))

/* For the macros above. `items` points to the container's typed pointer. */
bool ws_vec_grow(ws_arena *arena, void *items, uint32_t *capacity, uint32_t head, uint32_t count,
                 size_t extra, size_t size);

#endif

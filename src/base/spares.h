/* Records that keep their address and are used again. For those that may move, see base/pool.h. */
#ifndef WS_BASE_SPARES_H
#define WS_BASE_SPARES_H

#include "base/arena.h"

#include <string.h>

/* A list through the first word of each record, all of one size. Zeroed means empty. */
typedef struct {
    void *first;
} ws_spares;

/* Returns NULL, and fills `err`, if memory ran out. A new record is zeroed; a used one is as it was
 * given, but for its first word. */
static inline void *ws_spares_take(ws_spares *spares, ws_arena *arena, size_t size, ws_error *err)
{
    void *record = spares->first;

    if (record)
        memcpy(&spares->first, record, sizeof spares->first);
    else if (!(record = ws_arena_alloc(arena, 1, size)))
        (void)ws_fail_memory(err);
    return record;
}

static inline void ws_spares_give(ws_spares *spares, void *record)
{
    memcpy(record, &spares->first, sizeof spares->first);
    spares->first = record;
}

#endif

/* Records of one size that never move, so that they can point to each other. Where an index will
 * do, base/pool.h is more compact. Zeroed means empty. */
#ifndef WS_BASE_FREE_LIST_H
#define WS_BASE_FREE_LIST_H

#include "base/arena.h"

#include <stdint.h>
#include <string.h>

typedef struct {
    void *first; /* linked through the first bytes of each */
    uint32_t live;
} ws_free_list;

/* Returns NULL if memory ran out. The record is not cleared. */
static inline void *ws_free_list_take(ws_free_list *list, ws_arena *arena, size_t size)
{
    void *record = list->first;

    if (record)
        memcpy(&list->first, record, sizeof list->first);
    else
        record = ws_arena_alloc(arena, 1, size);
    list->live += record != NULL;
    return record;
}

static inline void ws_free_list_give(ws_free_list *list, void *record)
{
    memcpy(record, &list->first, sizeof list->first);
    list->first = record;
    list->live--;
}

#endif

/* An arena: many allocations, freed together. A zeroed ws_arena is empty and ready. */
#ifndef WS_BASE_ARENA_H
#define WS_BASE_ARENA_H

#include "base/error.h"

#include <stddef.h>

typedef struct {
    struct ws_arena_block *blocks;
    struct ws_arena_cleanup *cleanups;
    char *next;
    size_t left, shared_bytes;
} ws_arena;

/* Returns `count` zeroed items, or NULL if memory ran out. Allocations of a cache line or more
 * start on one, and the pages of those over 128 KiB cost nothing until they are touched. */
void *ws_arena_alloc(ws_arena *arena, size_t count, size_t size);

/* The same for an array that will be used from its start without gaps. A large one gets huge pages,
 * which saves page faults and TLB misses. */
void *ws_arena_alloc_dense(ws_arena *arena, size_t count, size_t size);

#define WS_NEW(arena, type, count) ((type *)ws_arena_alloc(arena, count, sizeof(type)))

char *ws_arena_strndup(ws_arena *arena, const char *text, size_t length);
char *ws_arena_strdup(ws_arena *arena, const char *text);
char *ws_arena_printf(ws_arena *arena, const char *format, ...) WS_PRINTF(2);

/* Has ws_arena_free call `release(object)`, latest first, before the memory goes. If memory ran
 * out, releases the object at once and returns false. */
bool ws_arena_defer(ws_arena *arena, void (*release)(void *), void *object);

void ws_arena_free(ws_arena *arena);

#endif

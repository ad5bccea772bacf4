/* A hash table from names to numbers. Its storage belongs to an arena. Zeroed means empty. */
#ifndef WS_BASE_NAMES_H
#define WS_BASE_NAMES_H

#include "base/arena.h"

#include <string.h>

#define WS_NO_NAME UINT32_MAX

typedef struct {
    struct ws_name_slot *slots;
    uint32_t count, capacity;
} ws_names;

/* The number that goes with the first `length` bytes of `name`, or WS_NO_NAME. */
uint32_t ws_names_find(const ws_names *names, const char *name, size_t length);

static inline uint32_t ws_names_get(const ws_names *names, const char *name)
{
    return ws_names_find(names, name, strlen(name));
}

/* Adds a name that is absent, and outlives the table. False if memory ran out. */
bool ws_names_add(ws_names *names, ws_arena *arena, const char *name, uint32_t number);

/* Numbers names from 0 as they are first met, and copies them. WS_NO_NAME if memory ran out. */
uint32_t ws_names_number(ws_names *names, ws_arena *arena, const char *name);

#endif

/* A hash table from the names of steps to their numbers. Zeroed means empty. */
#ifndef WS_WORKLOAD_NAMES_H
#define WS_WORKLOAD_NAMES_H

#include "base/arena.h"

#define WS_NO_NAME UINT32_MAX

typedef struct {
    struct ws_name_slot *slots;
    uint32_t count, capacity;
} ws_names;

/* The number that goes with the first `length` bytes of `name`, or WS_NO_NAME. */
uint32_t ws_names_find(const ws_names *names, const char *name, size_t length);

/* Adds a name that is absent, and outlives the table. False if memory ran out. */
bool ws_names_add(ws_names *names, ws_arena *arena, const char *name, uint32_t number);

#endif

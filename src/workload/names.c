#include "workload/names.h"

#include "base/random.h"

#include <string.h>

enum { FIRST_CAPACITY = 64 };

struct ws_name_slot {
    const char *name;
    uint32_t number;
};

/* The slot that holds the name, or else the empty one where it belongs. */
static struct ws_name_slot *slot_of(const ws_names *names, const char *name, size_t length)
{
    uint64_t hash = 0;

    for (size_t i = 0; i < length; i++)
        hash = hash * 131 + (unsigned char)name[i];
    for (hash = ws_splitmix64(hash);; hash++) {
        struct ws_name_slot *slot = &names->slots[hash & (names->capacity - 1)];
        if (!slot->name || (strncmp(slot->name, name, length) == 0 && !slot->name[length]))
            return slot;
    }
}

uint32_t ws_names_find(const ws_names *names, const char *name, size_t length)
{
    const struct ws_name_slot *slot = names->count ? slot_of(names, name, length) : NULL;

    return slot && slot->name ? slot->number : WS_NO_NAME;
}

static void insert(ws_names *names, struct ws_name_slot entry)
{
    *slot_of(names, entry.name, strlen(entry.name)) = entry;
    names->count++;
}

bool ws_names_add(ws_names *names, ws_arena *arena, const char *name, uint32_t number)
{
    if (names->count >= names->capacity / 2) {
        ws_names wider = {.capacity = WS_MAX(2 * names->capacity, FIRST_CAPACITY)};
        wider.slots = WS_NEW(arena, struct ws_name_slot, wider.capacity);
        if (!wider.slots || wider.capacity <= names->capacity)
            return false;
        for (uint32_t i = 0; i < names->capacity; i++) {
            if (names->slots[i].name)
                insert(&wider, names->slots[i]);
        }
        *names = wider;
    }
    insert(names, (struct ws_name_slot){name, number});
    return true;
}

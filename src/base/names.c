/* Open addressing with linear probing, at most half full. */
#include "base/names.h"

#include "base/random.h"

#include <string.h>

enum { FIRST_CAPACITY = 16 };

struct ws_name_slot {
    const char *name;
    uint32_t hash, number;
};

static uint32_t hash_of(const char *name, size_t length)
{
    uint64_t hash = length, word;

    for (; length >= sizeof word; name += sizeof word, length -= sizeof word) {
        memcpy(&word, name, sizeof word);
        hash = ws_splitmix64(hash ^ word);
    }
    for (word = 0; length; length--)
        word = word << 8 | (unsigned char)*name++;
    return (uint32_t)ws_splitmix64(hash ^ word);
}

uint32_t ws_names_find(const ws_names *names, const char *name, size_t length)
{
    uint32_t hash = hash_of(name, length);

    for (uint32_t at = hash; names->count; at++) {
        const struct ws_name_slot *slot = &names->slots[at & (names->capacity - 1)];

        if (!slot->name)
            break;
        if (slot->hash == hash && strncmp(slot->name, name, length) == 0 && !slot->name[length])
            return slot->number;
    }
    return WS_NO_NAME;
}

static void insert(ws_names *names, struct ws_name_slot entry)
{
    uint32_t at = entry.hash;

    while (names->slots[at & (names->capacity - 1)].name)
        at++;
    names->slots[at & (names->capacity - 1)] = entry;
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
    insert(names, (struct ws_name_slot){name, hash_of(name, strlen(name)), number});
    return true;
}

uint32_t ws_names_number(ws_names *names, ws_arena *arena, const char *name)
{
    uint32_t number = ws_names_get(names, name);

    if (number != WS_NO_NAME)
        return number;

    const char *copy = ws_arena_strdup(arena, name);
    return copy && ws_names_add(names, arena, copy, names->count) ? names->count - 1 : WS_NO_NAME;
}

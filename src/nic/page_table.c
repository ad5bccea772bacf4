#include "nic/page_table.h"

static uint32_t index_at(uint64_t page, uint32_t level)
{
    return (uint32_t)(page >> (level * WS_LEVEL_BITS)) & ((1U << WS_LEVEL_BITS) - 1);
}

/* Lengthens the directory to hold the entry. New entries are 0, as the arena gave them. */
static uint32_t *reach(ws_arena *arena, ws_page_directory *directory, uint32_t index)
{
    if (index >= directory->count) {
        if (!WS_VEC_RESERVE(arena, directory, index + 1 - directory->count))
            return NULL;
        directory->count = index + 1;
    }
    return &directory->items[index];
}

static bool add_directory(ws_arena *arena, ws_page_table *table)
{
    return WS_VEC_PUSH(arena, &table->directories, (ws_page_directory){0});
}

bool ws_page_table_set(ws_arena *arena, ws_page_table *table, uint32_t levels, uint64_t page,
                       uint32_t entry)
{
    uint32_t directory = 0;

    if (!table->directories.count && !add_directory(arena, table))
        return false;
    for (uint32_t level = levels - 1;; level--) {
        uint32_t *slot = reach(arena, &table->directories.items[directory], index_at(page, level));

        if (!slot)
            return false;
        if (level == 0) {
            *slot = entry;
            return true;
        }
        if (!*slot) {
            if (!add_directory(arena, table))
                return false;
            *slot = table->directories.count - 1;
        }
        directory = *slot;
    }
}

uint32_t *ws_page_table_walk(const ws_page_table *table, uint32_t levels, uint64_t page)
{
    const ws_page_directory *directory = table->directories.items;

    for (uint32_t level = levels - 1; level > 0; level--)
        directory = &table->directories.items[directory->items[index_at(page, level)]];
    return &directory->items[index_at(page, 0)];
}

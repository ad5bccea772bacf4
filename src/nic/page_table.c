#include "nic/page_table.h"

#include "base/bits.h"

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

uint32_t *ws_page_table_walk(ws_arena *arena, ws_page_table *table, uint32_t levels, uint64_t page)
{
    uint32_t directory = 0;

    if (!table->directories.count && !add_directory(arena, table))
        return NULL;
    for (uint32_t level = levels - 1;; level--) {
        uint32_t *slot = reach(arena, &table->directories.items[directory], index_at(page, level));

        if (!slot || level == 0)
            return slot;
        if (!*slot) {
            if (!add_directory(arena, table))
                return NULL;
            *slot = table->directories.count - 1;
        }
        directory = *slot;
    }
}

/* `first` and `last` count from the directory's own first page. */
static void clear(ws_page_table *table, uint32_t directory, uint32_t level, uint64_t first,
                  uint64_t last)
{
    const ws_page_directory *entries = &table->directories.items[directory];
    uint32_t shift = level * WS_LEVEL_BITS;

    for (uint64_t at = first >> shift; at <= last >> shift && at < entries->count; at++) {
        uint64_t start = at << shift;

        if (level == 0)
            entries->items[at] = 0;
        else if (entries->items[at])
            clear(table, entries->items[at], level - 1, WS_MAX(first, start) - start, last - start);
    }
}

void ws_page_table_clear(ws_page_table *table, uint32_t levels, uint64_t first, uint64_t count)
{
    if (table->directories.count && count)
        clear(table, 0, levels - 1, first, first + count - 1);
}

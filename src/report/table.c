#include "report/table.h"

#include "base/json.h"
#include "base/suggest.h"

#include <string.h>

uint32_t ws_table_find(const ws_table *table, const char *column)
{
    const json_t *index = json_object_get(table->column_index, column);

    return index ? (uint32_t)json_integer_value(index) : WS_NO_COLUMN;
}

ws_status ws_table_need(const ws_table *table, const char *column, ws_loc loc, uint32_t *index,
                        ws_error *err)
{
    ws_suggestion suggestion = {.typed = column};

    *index = ws_table_find(table, column);
    if (*index != WS_NO_COLUMN)
        return WS_OK;
    for (uint32_t i = 0; i < table->columns.count; i++)
        ws_suggestion_offer(&suggestion, table->columns.items[i], strlen(table->columns.items[i]));
    ws_error_set(err, WS_EINPUT, loc, "there is no column '%s'", column);
    ws_suggestion_append(&suggestion, err);
    return WS_EINPUT;
}

const char *ws_table_cell(const ws_table *table, uint32_t row, uint32_t column)
{
    const ws_texts *cells = &table->rows.items[row];

    return column < cells->count && cells->items[column] ? cells->items[column] : "";
}

bool ws_table_add_row(ws_table *table)
{
    ws_texts cells = {0};

    return WS_VEC_RESERVE(table->arena, &cells, table->columns.count) &&
           WS_VEC_PUSH(table->arena, &table->rows, cells);
}

static bool add_column(ws_table *table, const char *column)
{
    const char *name = ws_arena_strdup(table->arena, column);

    if (!table->column_index)
        table->column_index = ws_json_keep(table->arena, json_object());
    return name &&
           !json_object_set_new_nocheck(table->column_index, name,
                                        json_integer(table->columns.count)) &&
           WS_VEC_PUSH(table->arena, &table->columns, name);
}

bool ws_table_set(ws_table *table, const char *column, const char *text)
{
    ws_texts *cells = &table->rows.items[table->rows.count - 1];
    uint32_t index = ws_table_find(table, column);

    if (index == WS_NO_COLUMN) {
        index = table->columns.count;
        if (!add_column(table, column))
            return false;
    }
    while (cells->count <= index)
        if (!WS_VEC_PUSH(table->arena, cells, NULL))
            return false;
    cells->items[index] = text;
    return text != NULL;
}

#include "report/text_table.h"

#include "base/bits.h"

#include <string.h>

enum { INDENT = 2, GAP = 2, CELL_BYTES_MAX = 40 };

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

void ws_text_write_safely(const char *text, size_t length, FILE *to)
{
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)text[i];
        fputc((byte < ' ' && byte != '\t' && byte != '\n') || byte == 0x7f ? '?' : byte, to);
    }
}

void ws_text_table_add(ws_text_table *table, const char *text)
{
    size_t length = strlen(text);
    bool cut = length > CELL_BYTES_MAX;

    if (cut) {
        for (length = CELL_BYTES_MAX - strlen("..."); length && continues_character(text[length]);)
            length--;
    }
    const char *copy = ws_arena_printf(table->arena, "%.*s%s", (int)length, text, cut ? "..." : "");
    table->memory_ran_out |= !copy || !WS_VEC_PUSH(table->arena, &table->cells, copy);
}

static int width_of(const char *text)
{
    int width = 0;

    for (; *text; text++)
        width += !continues_character(*text);
    return width;
}

ws_status ws_text_table_write(const ws_text_table *table, FILE *to, ws_error *err)
{
    int *widths = WS_NEW(table->arena, int, table->columns);
    int blanks = INDENT; /* owed, and written only before more text */

    if (!widths || table->memory_ran_out)
        return ws_fail_memory(err);
    for (uint32_t i = 0; i < table->cells.count; i++) {
        int *width = &widths[i % table->columns];
        *width = WS_MAX(*width, width_of(table->cells.items[i]));
    }
    for (uint32_t i = 0; i < table->cells.count; i++) {
        const char *cell = table->cells.items[i];
        uint32_t column = i % table->columns;
        int padding = widths[column] - width_of(cell);

        blanks += column < table->left_columns ? 0 : padding;
        if (*cell) {
            fprintf(to, "%*s", blanks, "");
            ws_text_write_safely(cell, strlen(cell), to);
            blanks = 0;
        }
        blanks += GAP + (column < table->left_columns ? padding : 0);
        if (column + 1 == table->columns) {
            fputc('\n', to);
            blanks = INDENT;
        }
    }
    return WS_OK;
}

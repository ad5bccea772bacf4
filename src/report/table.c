#include "report/table.h"

#include "base/bits.h"
#include "base/suggest.h"

#include <string.h>

uint32_t ws_table_find(const ws_table *table, const char *column)
{
    return ws_names_get(&table->column_index, column);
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

uint32_t ws_table_column(ws_table *table, const char *column)
{
    uint32_t index = ws_table_find(table, column);

    if (index != WS_NO_COLUMN)
        return index;

    const char *name = ws_arena_strdup(table->arena, column);
    if (!name || !ws_names_add(&table->column_index, table->arena, name, table->columns.count) ||
        !WS_VEC_PUSH(table->arena, &table->columns, name))
        return WS_NO_COLUMN;
    return table->columns.count - 1;
}

bool ws_table_set(ws_table *table, const char *column, const char *text)
{
    ws_texts *cells = &table->rows.items[table->rows.count - 1];
    uint32_t index = ws_table_column(table, column);

    if (index == WS_NO_COLUMN)
        return false;
    while (cells->count <= index)
        if (!WS_VEC_PUSH(table->arena, cells, NULL))
            return false;
    cells->items[index] = text;
    return text != NULL;
}

/* Writes the text to `out`, unless that is NULL, and returns its width in characters. */
static int print_cell(FILE *out, const char *text)
{
    int width = 0;

    for (; *text; text++) {
        width += (*text == '|') + ((*text & 0xc0) != 0x80);
        if (out && *text == '|')
            fputc('\\', out);
        if (out)
            fputc((unsigned char)*text < ' ' ? ' ' : *text, out);
    }
    return width;
}

void ws_table_print(FILE *out, const ws_table *table, uint32_t most_rows)
{
    uint32_t rows = WS_MIN(table->rows.count, most_rows), columns = table->columns.count;
    int *widths = WS_NEW(table->arena, int, columns);

    for (uint32_t line = 0; widths && line <= rows; line++) {
        for (uint32_t column = 0; column < columns; column++) {
            int width = print_cell(NULL, ws_table_line_cell(table, line, column));

            widths[column] = WS_MAX(widths[column], width);
        }
    }
    for (uint32_t line = 0; widths && rows && line <= rows; line++) {
        for (uint32_t column = 0; column < columns; column++) {
            fputs("| ", out);

            int width = print_cell(out, ws_table_line_cell(table, line, column));
            fprintf(out, "%*s", widths[column] - width + 1, "");
        }
        fputs("|\n", out);
        for (uint32_t column = 0; line == 0 && column < columns; column++) {
            for (int i = 0; i < widths[column] + 3; i++)
                fputc(i ? '-' : '|', out);
            fputs(column + 1 == columns ? "|\n" : "", out);
        }
    }
    if (rows < table->rows.count)
        fprintf(out, "and %u more rows\n", table->rows.count - rows);
}

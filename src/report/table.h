/* A table of text with named columns, and its CSV form (RFC 4180). */
#ifndef WS_REPORT_TABLE_H
#define WS_REPORT_TABLE_H

#include "base/names.h"
#include "base/vec.h"

#include <stdio.h>

typedef WS_VEC(const char *) ws_texts;

/* Start with {.arena = ...}. Texts are not copied. */
typedef struct {
    ws_arena *arena;
    ws_texts columns;
    ws_names column_index;
    WS_VEC(ws_texts) rows; /* a cell that is NULL or past its row's end is empty */
} ws_table;

#define WS_NO_COLUMN WS_NO_NAME

uint32_t ws_table_find(const ws_table *table, const char *column);

/* The same, but an absent column is an error that blames `loc`. */
ws_status ws_table_need(const ws_table *table, const char *column, ws_loc loc, uint32_t *index,
                        ws_error *err);

const char *ws_table_cell(const ws_table *table, uint32_t row, uint32_t column);

/* The same, where line 0 is the header. */
static inline const char *ws_table_line_cell(const ws_table *table, uint32_t line, uint32_t column)
{
    return line ? ws_table_cell(table, line - 1, column) : table->columns.items[column];
}

/* Adds the column if it is new, and gives its index; WS_NO_COLUMN if memory ran out. */
uint32_t ws_table_column(ws_table *table, const char *column);

/* These return false if memory ran out. The second sets a cell of the last row, and adds the column
 * if it is new; NULL text stands for memory having run out. */
bool ws_table_add_row(ws_table *table);
bool ws_table_set(ws_table *table, const char *column, const char *text);

/* Aligned for a terminal, and also valid Markdown. Says how many rows past `most_rows` it left out.
 */
void ws_table_print(FILE *out, const ws_table *table, uint32_t most_rows);

/* Text that a spreadsheet would run as a formula gets an apostrophe in front. */
void ws_csv_write(FILE *out, const ws_table *table);

/* Fills an empty table from a file with a header line, which shows whether commas, semicolons or
 * tabs separate the cells. Those lose their surrounding spaces. */
ws_status ws_csv_read(ws_table *table, const char *path, ws_error *err);

#endif

/* Columns of text for a terminal: the first few to the left, numbers to the right. */
#ifndef WS_REPORT_TEXT_TABLE_H
#define WS_REPORT_TEXT_TABLE_H

#include "base/vec.h"

#include <stdio.h>

/* Set the first three fields and zero the rest. */
typedef struct {
    ws_arena *arena;
    uint32_t columns, left_columns;
    WS_VEC(const char *) cells;
    bool memory_ran_out;
} ws_text_table;

/* Fills the next cell, row by row, with a copy of `text`. */
void ws_text_table_add(ws_text_table *table, const char *text);

ws_status ws_text_table_write(const ws_text_table *table, FILE *to, ws_error *err);

/* Writes text that came from outside, with '?' for each control character but tab and newline. */
void ws_text_write_safely(const char *text, size_t length, FILE *to);

#endif

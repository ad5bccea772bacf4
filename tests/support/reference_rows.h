/* The rows of a CSV file of reference data, whose cells hold no commas. */
#ifndef WS_TESTS_REFERENCE_ROWS_H
#define WS_TESTS_REFERENCE_ROWS_H

#include "support/support.h"

typedef struct {
    char *names, *row, *rest;
    fixture *f;
} reference_rows;

/* `name` is within the folder `shared`. */
reference_rows open_rows(fixture *f, const char *name);

/* Moves to the first row, then the next; false at the end. */
bool next_reference_row(reference_rows *rows);

/* The current row's cell in a column, which must exist. */
const char *cell_text(const reference_rows *rows, const char *column);
double cell_number(const reference_rows *rows, const char *column);

#endif

#include "support/reference_rows.h"

#include <stdlib.h>
#include <string.h>

reference_rows open_rows(fixture *f, const char *name)
{
    reference_rows rows = {.f = f};

    rows.names = strtok_r(ws_arena_strdup(&f->arena, file_text(f, shared_path(f, name))), "\r\n",
                          &rows.rest);
    return rows;
}

bool next_reference_row(reference_rows *rows)
{
    rows->row = strtok_r(NULL, "\r\n", &rows->rest);
    return rows->row;
}

static const char *after_cell(const char *at)
{
    at += strcspn(at, ",");
    return at + (*at == ',');
}

const char *cell_text(const reference_rows *rows, const char *column)
{
    const char *cell = rows->row;

    for (const char *name = rows->names; *name; name = after_cell(name), cell = after_cell(cell))
        if (strcspn(name, ",") == strlen(column) && strncmp(name, column, strlen(column)) == 0)
            return ws_arena_strndup(&rows->f->arena, cell, strcspn(cell, ","));
    fail_msg("there is no column '%s'", column);
    return "";
}

double cell_number(const reference_rows *rows, const char *column)
{
    return strtod(cell_text(rows, column), NULL);
}

#include "base/reader.h"
#include "base/units.h"
#include "report/table.h"

#include <string.h>

#define BLANKS " \t"

static bool is_formula(const char *text)
{
    double number;

    return *text && strchr("=+-@\t\r", *text) && ws_real_parse(text, &number);
}

static void write_cell(FILE *out, const char *text)
{
    bool quoted = strpbrk(text, ",;\"\r\n\t") != NULL;

    if (quoted)
        fputc('"', out);
    if (is_formula(text))
        fputc('\'', out);
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1)
        fprintf(out, "%.*s\"\"", (int)(quote - text), text);
    fputs(text, out);
    if (quoted)
        fputc('"', out);
}

void ws_csv_write(FILE *out, const ws_table *table)
{
    for (uint32_t line = 0; line <= table->rows.count; line++) {
        for (uint32_t column = 0; column < table->columns.count; column++) {
            write_cell(out, ws_table_line_cell(table, line, column));
            fputc(column + 1 < table->columns.count ? ',' : '\n', out);
        }
    }
}

typedef struct {
    ws_arena *arena;
    ws_reader *reader;
    char *at; /* in the current line; NULL at the end of the file */
    WS_VEC(char) quoted;
    ws_error *err;
} parser;

/* Takes the text up to the closing quote, which may be on a later line. */
static ws_status read_quoted(parser *p, const char **cell)
{
    ws_loc start = ws_reader_loc(p->reader);

    p->quoted.count = 0;
    for (p->at++; p->at[0] != '"' || p->at[1] == '"';) {
        if (!WS_VEC_PUSH(p->arena, &p->quoted, *p->at ? *p->at : (char)'\n'))
            return ws_fail_memory(p->err);
        if (*p->at)
            p->at += *p->at == '"' ? 2 : 1;
        else
            WS_TRY(ws_reader_line(p->reader, &p->at, p->err));
        if (!p->at)
            return ws_fail(p->err, WS_EINPUT, start, "a quote opens here and never closes");
    }
    p->at += 1 + strspn(p->at + 1, BLANKS);
    if (*p->at && *p->at != ',')
        return ws_fail(p->err, WS_EINPUT, ws_reader_loc(p->reader),
                       "expected a comma after the closing quote");
    *cell = ws_arena_strndup(p->arena, p->quoted.count ? p->quoted.items : "", p->quoted.count);
    return WS_OK;
}

static const char *read_plain(parser *p)
{
    const char *start = p->at;
    size_t length = strcspn(start, ",");

    p->at += length;
    while (length && strchr(BLANKS, start[length - 1]))
        length--;
    return ws_arena_strndup(p->arena, start, length);
}

/* Gives no cells at the end of the file. Skips blank lines. */
static ws_status read_row(parser *p, ws_texts *cells)
{
    *cells = (ws_texts){0};
    do
        WS_TRY(ws_reader_line(p->reader, &p->at, p->err));
    while (p->at && !p->at[strspn(p->at, BLANKS ",")]);

    for (bool more = p->at != NULL; more; more = *p->at++ == ',') {
        const char *cell = NULL;

        p->at += strspn(p->at, BLANKS);
        if (*p->at == '"')
            WS_TRY(read_quoted(p, &cell));
        else
            cell = read_plain(p);
        /* Undoes the guard against formulas. */
        if (!cell || !WS_VEC_PUSH(p->arena, cells, cell + (*cell == '\'' && is_formula(cell + 1))))
            return ws_fail_memory(p->err);
    }
    return WS_OK;
}

static ws_status read_rows(parser *p, ws_table *table)
{
    ws_texts header, cells;

    WS_TRY(read_row(p, &header));
    if (header.count == 1 && strpbrk(header.items[0], ";\t"))
        return ws_fail(p->err, WS_EINPUT, ws_reader_loc(p->reader),
                       "the columns must be separated by commas, not by tabs or semicolons");
    for (;;) {
        WS_TRY(read_row(p, &cells));
        if (!cells.count)
            return WS_OK;
        while (cells.count > header.count && !*cells.items[cells.count - 1])
            cells.count--;
        if (cells.count > header.count)
            return ws_fail(p->err, WS_EINPUT, ws_reader_loc(p->reader),
                           "%u cells, but the header names %u", cells.count, header.count);
        if (!ws_table_add_row(table))
            return ws_fail_memory(p->err);
        for (uint32_t i = 0; i < header.count; i++)
            if (!ws_table_set(table, header.items[i], i < cells.count ? cells.items[i] : ""))
                return ws_fail_memory(p->err);
    }
}

ws_status ws_csv_read(ws_table *table, const char *path, ws_error *err)
{
    parser p = {.arena = table->arena, .err = err};

    WS_TRY(ws_reader_open(path, (ws_loc){.file = path}, &p.reader, err));
    ws_status status = read_rows(&p, table);
    ws_reader_close(p.reader);
    if (status == WS_OK && !table->rows.count)
        return ws_fail(err, WS_EINPUT, (ws_loc){.file = path}, "there are no rows below a header");
    return status;
}

#include "base/reader.h"
#include "base/units.h"
#include "report/table.h"

#include <string.h>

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
    char separator[2];
    WS_VEC(char) quoted;
    ws_texts cells; /* of the row last read */
    ws_error *err;
} parser;

static bool is_blank(const parser *p, char c)
{
    return (c == ' ' || c == '\t') && c != *p->separator;
}

static void skip_blanks(parser *p)
{
    while (is_blank(p, *p->at))
        p->at++;
}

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
    p->at++;
    skip_blanks(p);
    if (*p->at && *p->at != *p->separator)
        return ws_fail(p->err, WS_EINPUT, ws_reader_loc(p->reader),
                       "the cell goes on after its closing quote");
    *cell = ws_arena_strndup(p->arena, p->quoted.count ? p->quoted.items : "", p->quoted.count);
    return WS_OK;
}

static const char *read_plain(parser *p)
{
    const char *start = p->at;
    size_t length = strcspn(start, p->separator);

    p->at += length;
    while (length && is_blank(p, start[length - 1]))
        length--;
    return ws_arena_strndup(p->arena, start, length);
}

/* A comma if the header has one outside quotes; else a semicolon, else a tab. */
static char separator_of(const char *header)
{
    char found = '\0';

    for (bool quoted = false; *header && found != ','; header++) {
        quoted ^= *header == '"';
        if (!quoted && (*header == ',' || *header == ';' || (*header == '\t' && !found)))
            found = *header;
    }
    if (!found)
        return ',';
    return found;
}

/* Gives no cells at the end of the file. Skips empty rows. */
static ws_status read_row(parser *p)
{
    p->cells.count = 0;
    do
        WS_TRY(ws_reader_line(p->reader, &p->at, p->err));
    while (p->at && !p->at[strspn(p->at, " \t,;")]);

    if (p->at && !*p->separator)
        *p->separator = separator_of(p->at);
    for (bool more = p->at != NULL; more; more = *p->at++ != '\0') {
        const char *cell = NULL;

        skip_blanks(p);
        if (*p->at == '"')
            WS_TRY(read_quoted(p, &cell));
        else
            cell = read_plain(p);
        /* Undoes the guard against formulas. */
        if (!cell ||
            !WS_VEC_PUSH(p->arena, &p->cells, cell + (*cell == '\'' && is_formula(cell + 1))))
            return ws_fail_memory(p->err);
    }
    return WS_OK;
}

#define fail_row(p, ...) ws_fail((p)->err, WS_EINPUT, ws_reader_loc((p)->reader), __VA_ARGS__)

static ws_status read_header(parser *p, ws_table *table)
{
    WS_TRY(read_row(p));
    for (uint32_t i = 0; i < p->cells.count; i++) {
        const char *given = p->cells.items[i];
        const char *name = *given ? given : ws_arena_printf(p->arena, "column %u", i + 1);
        uint32_t column = name ? ws_table_column(table, name) : WS_NO_COLUMN;

        if (column == WS_NO_COLUMN)
            return ws_fail_memory(p->err);
        if (strchr(name, '\r'))
            return fail_row(p, "a lone carriage return; end lines with LF or CRLF");
        if (column != i)
            return fail_row(p, "two columns have the name '%s'", name);
    }
    return WS_OK;
}

static ws_status read_rows(parser *p, ws_table *table)
{
    ws_texts *cells = &p->cells;

    WS_TRY(read_header(p, table));
    for (;;) {
        WS_TRY(read_row(p));
        if (!cells->count)
            return WS_OK;
        while (cells->count > table->columns.count && !*cells->items[cells->count - 1])
            cells->count--;
        if (cells->count > table->columns.count)
            return fail_row(p, "%u cells, but the header names %u", cells->count,
                            table->columns.count);

        ws_texts row = {WS_NEW(p->arena, const char *, cells->count), cells->count, cells->count};
        if (!row.items || !WS_VEC_PUSH(p->arena, &table->rows, row))
            return ws_fail_memory(p->err);
        for (uint32_t i = 0; i < row.count; i++)
            row.items[i] = cells->items[i];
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

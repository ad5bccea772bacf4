#include "cli/diagnostics.h"

#include "base/bits.h"
#include "base/reader.h"
#include "report/text_table.h"

#include <string.h>
#include <sys/stat.h>

/* Of a long line, this much on each side of the column is shown. */
enum { CONTEXT_CHARACTERS = 70 };

static void print_safely(const char *text, size_t length)
{
    ws_text_write_safely(text, length, stderr);
}

static const char *skip_characters(const char *text, uint32_t count)
{
    for (; *text && count; count--) {
        for (text++; (*text & 0xc0) == 0x80;)
            text++;
    }
    return text;
}

static void print_with_caret(const char *line, uint32_t column)
{
    uint32_t before = column ? column - 1 : 0;
    const char *start = skip_characters(line, before - WS_MIN(before, CONTEXT_CHARACTERS));
    const char *blamed = skip_characters(line, before);

    print_safely(start, (size_t)(skip_characters(blamed, CONTEXT_CHARACTERS) - start));
    fputc('\n', stderr);
    if (!column)
        return;
    for (const char *at = start; at < blamed; at = skip_characters(at, 1))
        fputc(*at == '\t' ? '\t' : ' ', stderr);
    fputs("^\n", stderr);
}

static void print_source(const ws_error *err)
{
    struct stat file;
    ws_error ignored;
    ws_reader *reader;
    char *line = NULL;

    /* A pipe cannot be read twice. */
    if (stat(err->file, &file) || !S_ISREG(file.st_mode) ||
        ws_reader_open(err->file, WS_NOWHERE, &reader, &ignored) != WS_OK)
        return;
    for (uint32_t number = 1; ws_reader_line(reader, &line, &ignored) == WS_OK && line; number++) {
        if (number == err->line) {
            print_with_caret(line, err->column);
            break;
        }
    }
    ws_reader_close(reader);
}

void ws_print_error(const ws_error *err)
{
    const char *origin = *err->file ? err->file : "weftsim";
    size_t headline = strcspn(err->message, "\n");

    print_safely(origin, strlen(origin));
    if (err->line)
        fprintf(stderr, ":%u", err->line);
    if (err->line && err->column)
        fprintf(stderr, ":%u", err->column);
    fputs(": error: ", stderr);
    print_safely(err->message, headline);
    fputc('\n', stderr);
    if (err->line)
        print_source(err);
    if (err->message[headline]) {
        print_safely(err->message + headline + 1, strlen(err->message + headline + 1));
        fputc('\n', stderr);
    }
}

void ws_print_warnings(const json_t *results)
{
    size_t index;
    const json_t *warning;

    json_array_foreach (json_object_get(results, "warnings"), index, warning) {
        fputs("weftsim: warning: ", stderr);
        print_safely(json_string_value(warning), json_string_length(warning));
        fputc('\n', stderr);
    }
}

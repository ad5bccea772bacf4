#include "kernel/trace/scanner.h"

enum { LONGEST_QUOTE = 40 };

const uint8_t ws_hex_digits[256] = {
    ['0'] = 1,  ['1'] = 2,  ['2'] = 3,  ['3'] = 4,  ['4'] = 5,  ['5'] = 6,  ['6'] = 7,  ['7'] = 8,
    ['8'] = 9,  ['9'] = 10, ['a'] = 11, ['b'] = 12, ['c'] = 13, ['d'] = 14, ['e'] = 15, ['f'] = 16,
    ['A'] = 11, ['B'] = 12, ['C'] = 13, ['D'] = 14, ['E'] = 15, ['F'] = 16,
};

bool ws_take_text(const char **at, const char *text)
{
    const char *next = *at;

    for (; *text; text++) {
        if (*text == ' ')
            next = ws_skip_blanks(next);
        else if (*next++ != *text)
            return false;
    }
    *at = ws_skip_blanks(next);
    return true;
}

bool ws_take_triple(const char **at, uint64_t values[3])
{
    for (int i = 0; i < 3; i++) {
        const char *stop = ws_scan_digits(*at, &values[i]);
        if (stop == *at || stop - *at > 10)
            return false;
        *at = ws_skip_blanks(stop);
        if (i < 2 && !ws_take_text(at, ","))
            return false;
    }
    return true;
}

void ws_scanner_skip_line(ws_scanner *scanner, const char *within)
{
    if (*within != '\n')
        within = memchr(within, '\n', (size_t)(scanner->end - within));
    scanner->at = within + 1;
    scanner->line++;
}

ws_status ws_scanner_seek(ws_scanner *scanner)
{
    for (;;) {
        if (scanner->at == scanner->end)
            WS_TRY(ws_reader_lines(scanner->reader, scanner->line, &scanner->at, &scanner->end,
                                   scanner->err));
        if (scanner->at == scanner->end)
            return WS_OK;

        const char *first = ws_skip_blanks(scanner->at);
        const char *probe = first;
        if (*first != '\n' && (*first != '#' || ws_take_text(&probe, "#BEGIN_TB") ||
                               ws_take_text(&probe, "#END_TB"))) {
            scanner->at = first;
            return WS_OK;
        }
        ws_scanner_skip_line(scanner, first);
    }
}

ws_loc ws_scanner_loc(const ws_scanner *scanner, const char *within)
{
    if (scanner->at == scanner->end)
        return (ws_loc){scanner->path, WS_MAX(scanner->line - 1, 1), 1};
    return (ws_loc){scanner->path, scanner->line, (uint32_t)(within - scanner->at) + 1};
}

void ws_scanner_complain(const ws_scanner *scanner, const char *within, const char *what)
{
    ws_loc loc = ws_scanner_loc(scanner, within);

    if (scanner->at == scanner->end) {
        ws_error_set(scanner->err, WS_EINPUT, loc,
                     "the trace is truncated: expected %s, found the end of the file", what);
        return;
    }
    int length = (int)WS_MIN(ws_word_length(within), LONGEST_QUOTE);
    /* A file that was cut mostly ends in half a field. */
    if (*within == '\n' || within + length + 1 == scanner->end)
        ws_error_set(scanner->err, WS_EINPUT, loc, "the line is truncated: expected %s", what);
    else if (length == 0)
        ws_error_set(scanner->err, WS_EINPUT, loc,
                     "expected %s, found a byte that is not ASCII text", what);
    else
        ws_error_set(scanner->err, WS_EINPUT, loc, "expected %s, found '%.*s'", what, length,
                     within);
}

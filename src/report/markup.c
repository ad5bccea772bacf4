#include "report/markup.h"

#include "base/json.h"

#include <string.h>

/* U+FFFE and U+FFFF are valid UTF-8, but not characters in XML 1.0. */
static bool is_noncharacter(const char *at)
{
    return strncmp(at, "\xef\xbf\xbe", 3) == 0 || strncmp(at, "\xef\xbf\xbf", 3) == 0;
}

void ws_markup_text(FILE *out, const char *text)
{
    bool valid = ws_is_utf8(text);

    for (const char *at = text; *at; at++) {
        if (strchr("&<>\"'\n\t", *at)) {
            fprintf(out, "&#%d;", *at);
        } else if (is_noncharacter(at)) {
            fputc('?', out);
            at += 2;
        } else {
            fputc((unsigned char)*at < ' ' || (!valid && *at & 0x80) ? '?' : *at, out);
        }
    }
}

void ws_markup_wrap(FILE *out, const char *before, const char *text, const char *after)
{
    fputs(before, out);
    ws_markup_text(out, text);
    fputs(after, out);
}

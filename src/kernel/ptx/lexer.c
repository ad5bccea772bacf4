#include "kernel/ptx/lexer.h"

#include "base/bits.h"
#include "base/units.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NUMBER_TEXT_MAX = 80, QUOTED_MAX = 60 };

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_name_part(char c)
{
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
}

static void step(ptx_token *at, size_t bytes)
{
    for (; bytes > 0; bytes--) {
        bool newline = at->text[0] == '\n' || (at->text[0] == '\r' && at->text[1] != '\n');

        at->text++;
        at->line += newline;
        at->column = newline ? 1 : at->column + 1;
    }
}

static size_t blank_length(const char *text)
{
    if (text[0] == '/' && text[1] == '/')
        return strcspn(text, "\r\n");
    if (text[0] == '/' && text[1] == '*') {
        const char *end = strstr(text + 2, "*/");
        return end ? (size_t)(end - text) + 2 : strlen(text);
    }
    return strspn(text, " \t\r\n\f");
}

static const char *end_of_word(const char *text)
{
    while (is_name_part(*text) || (text[0] == ':' && text[1] == ':'))
        text += *text == ':' ? 2 : 1;
    return text;
}

static const char *end_of_number(const char *text)
{
    bool decimal = text[0] != '0' || !text[1] || !strchr("xXfFdD", text[1]);

    for (text++; is_name_part(*text) || *text == '.'; text++)
        if (decimal && (*text == 'e' || *text == 'E') && (text[1] == '-' || text[1] == '+'))
            text++;
    return text;
}

static void scan(ptx_token *token)
{
    step(token, (size_t)token->length);
    for (size_t blank; (blank = blank_length(token->text)) > 0;)
        step(token, blank);

    const char *text = token->text, *end = text + 1;
    if (!*text) {
        token->kind = PTX_END;
        end = text;
    } else if (is_digit(*text)) {
        token->kind = PTX_NUMBER;
        end = end_of_number(text);
    } else if (is_name_part(*text) || *text == '%' || *text == '.') {
        token->kind = *text == '.' ? PTX_DIRECTIVE : PTX_NAME;
        end = end_of_word(text + 1);
    } else if (*text == '"') {
        token->kind = PTX_STRING;
        end += strcspn(end, "\"\n");
        end += *end == '"';
    } else {
        token->kind = PTX_PUNCTUATION;
    }
    token->length = (int)(end - text);
}

ptx_lexer ws_ptx_lexer(const char *file, const char *text, ws_error *err)
{
    ptx_lexer lexer = {.file = file, .token = {.text = text, .line = 1, .column = 1}, .err = err};

    scan(&lexer.token);
    return lexer;
}

void ws_ptx_seek(ptx_lexer *lexer, ptx_token token)
{
    if (lexer->status == WS_OK)
        lexer->token = token;
}

ptx_token ws_ptx_take(ptx_lexer *lexer)
{
    ptx_token taken = lexer->token;

    scan(&lexer->token);
    return taken;
}

bool ws_ptx_is(ptx_token token, const char *text)
{
    return token.text[0] == text[0] && strncmp(token.text, text, (size_t)token.length) == 0 &&
           text[token.length] == '\0';
}

bool ws_ptx_accept(ptx_lexer *lexer, const char *text)
{
    bool found = ws_ptx_is(lexer->token, text);

    if (found)
        scan(&lexer->token);
    return found;
}

static void stop(ptx_lexer *lexer, ws_status status)
{
    lexer->status = status;
    lexer->token = (ptx_token){.kind = PTX_END, .text = ""};
}

void ws_ptx_fail(ptx_lexer *lexer, ptx_token at, const char *format, ...)
{
    char message[WS_ERROR_MESSAGE_MAX];
    va_list arguments;

    if (lexer->status != WS_OK)
        return;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    ws_loc loc = {lexer->file, at.line, at.column};
    stop(lexer, ws_fail(lexer->err, WS_EINPUT, loc, "%s", message));
}

void ws_ptx_fail_expected(ptx_lexer *lexer, const char *what)
{
    ptx_token found = lexer->token;

    if (found.kind == PTX_END)
        ws_ptx_fail(lexer, found, "expected %s, but the file ends", what);
    else
        ws_ptx_fail(lexer, found, "expected %s, found '%.*s'", what,
                    WS_MIN(found.length, QUOTED_MAX), found.text);
}

bool ws_ptx_allocated(ptx_lexer *lexer, bool succeeded)
{
    if (!succeeded && lexer->status == WS_OK)
        stop(lexer, ws_fail_memory(lexer->err));
    return succeeded;
}

void ws_ptx_expect(ptx_lexer *lexer, const char *text)
{
    char quoted[QUOTED_MAX];

    if (ws_ptx_accept(lexer, text))
        return;
    (void)snprintf(quoted, sizeof quoted, "'%s'", text);
    ws_ptx_fail_expected(lexer, quoted);
}

ptx_token ws_ptx_take_name(ptx_lexer *lexer)
{
    if (lexer->token.kind != PTX_NAME)
        ws_ptx_fail_expected(lexer, "a name");
    return ws_ptx_take(lexer);
}

static bool read_digits(const char *digits, int base, uint64_t *out)
{
    char *end;

    errno = 0;
    *out = strtoull(digits, &end, base);
    return errno == 0 && end != digits && (!*end || strcmp(end, "U") == 0);
}

static bool read_literal(const char *text, ptx_literal *literal)
{
    int prefix = text[0] == '0' ? text[1] | ('a' - 'A') : 0;
    double real;

    if (prefix == 'f' || prefix == 'd') {
        literal->kind = prefix == 'f' ? PTX_SINGLE : PTX_DOUBLE;
        return strlen(text + 2) == (prefix == 'f' ? 8U : 16U) &&
               read_digits(text + 2, 16, &literal->bits);
    }
    if (prefix == 'b')
        return read_digits(text + 2, 2, &literal->bits);
    if (prefix == 'x' || !strpbrk(text, ".eE"))
        return read_digits(text, 0, &literal->bits);
    if (ws_real_parse(text, &real))
        return false;
    literal->kind = PTX_DOUBLE;
    memcpy(&literal->bits, &real, sizeof real);
    return true;
}

ptx_literal ws_ptx_take_literal(ptx_lexer *lexer)
{
    bool negative = ws_ptx_accept(lexer, "-");
    ptx_literal literal = {0};
    char text[NUMBER_TEXT_MAX];

    if (lexer->token.kind != PTX_NUMBER ||
        snprintf(text, sizeof text, "%.*s", lexer->token.length, lexer->token.text) >=
            NUMBER_TEXT_MAX ||
        !read_literal(text, &literal))
        ws_ptx_fail_expected(lexer, "a number");
    ws_ptx_take(lexer);
    if (negative && literal.kind == PTX_INTEGER)
        literal.bits = -literal.bits;
    else if (negative)
        literal.bits ^= ws_bit(literal.kind == PTX_SINGLE ? 31 : 63);
    return literal;
}

uint64_t ws_ptx_take_count(ptx_lexer *lexer, uint64_t most)
{
    ptx_token at = lexer->token;
    ptx_literal literal = ws_ptx_take_literal(lexer);

    if (literal.kind == PTX_INTEGER && literal.bits <= most)
        return literal.bits;
    ws_ptx_fail(lexer, at, "expected a whole number from 0 to %" PRIu64, most);
    return 0;
}

void ws_ptx_skip_line(ptx_lexer *lexer)
{
    uint32_t line = lexer->token.line;

    while (lexer->token.kind != PTX_END && lexer->token.line == line)
        scan(&lexer->token);
}

void ws_ptx_skip_through(ptx_lexer *lexer, const char *close)
{
    int64_t depth = 0;

    while (lexer->token.kind != PTX_END && (depth > 0 || !ws_ptx_is(lexer->token, close))) {
        depth += ws_ptx_is(lexer->token, "{") - ws_ptx_is(lexer->token, "}");
        scan(&lexer->token);
    }
    ws_ptx_expect(lexer, close);
}

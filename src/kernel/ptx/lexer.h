/* PTX text as tokens. The first error is kept and turns the rest of the text into its end, so a
 * parser may carry on and look at `status` once. */
#ifndef WS_KERNEL_PTX_LEXER_H
#define WS_KERNEL_PTX_LEXER_H

#include "base/error.h"

typedef enum {
    PTX_END,
    PTX_NAME,      /* ld, %r1, $L__BB0_2 */
    PTX_DIRECTIVE, /* .reg, .f32, .L2::128B */
    PTX_NUMBER,
    PTX_STRING,
    PTX_PUNCTUATION,
} ptx_token_kind;

typedef struct {
    ptx_token_kind kind;
    const char *text; /* not terminated */
    int length;
    uint32_t line, column;
} ptx_token;

typedef struct {
    const char *file;
    ptx_token token; /* the next to be taken */
    ws_status status;
    ws_error *err;
} ptx_lexer;

typedef enum { PTX_INTEGER, PTX_SINGLE, PTX_DOUBLE } ptx_literal_kind;

typedef struct {
    ptx_literal_kind kind;
    uint64_t bits;
} ptx_literal;

/* `text` ends in a NUL. */
ptx_lexer ws_ptx_lexer(const char *file, const char *text, ws_error *err);

/* Goes back, or on, to a token that was seen before. */
void ws_ptx_seek(ptx_lexer *lexer, ptx_token token);

ptx_token ws_ptx_take(ptx_lexer *lexer);
bool ws_ptx_is(ptx_token token, const char *text);

/* Takes the next token if it is `text`. */
bool ws_ptx_accept(ptx_lexer *lexer, const char *text);
void ws_ptx_expect(ptx_lexer *lexer, const char *text);
ptx_token ws_ptx_take_name(ptx_lexer *lexer);

/* A number with an optional sign. */
ptx_literal ws_ptx_take_literal(ptx_lexer *lexer);

/* A whole number from 0 to `most`. */
uint64_t ws_ptx_take_count(ptx_lexer *lexer, uint64_t most);

/* Skips the tokens that are left on the line of the next one. */
void ws_ptx_skip_line(ptx_lexer *lexer);

/* Skips to the first `close` that is outside any braces opened on the way, and takes it. */
void ws_ptx_skip_through(ptx_lexer *lexer, const char *close);

void ws_ptx_fail(ptx_lexer *lexer, ptx_token at, const char *format, ...) WS_PRINTF(3);

/* Fails with "expected `what`" at the next token. */
void ws_ptx_fail_expected(ptx_lexer *lexer, const char *what);

/* Fails if an allocation did not succeed, and returns whether it did. */
bool ws_ptx_allocated(ptx_lexer *lexer, bool succeeded);

#endif

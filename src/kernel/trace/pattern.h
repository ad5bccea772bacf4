/* The start of a line that was seen before, kept so that later lines can be compared with it. */
#ifndef WS_KERNEL_TRACE_PATTERN_H
#define WS_KERNEL_TRACE_PATTERN_H

#include "base/bits.h"
#include "base/reader.h"

#include <string.h>

/* The head is compared whole and under a mask, so no branch depends on the length. */
enum { WS_PATTERN_HEAD = WS_READER_SLACK, WS_PATTERN_BYTES = 2 * WS_PATTERN_HEAD };

/* Zeroed, it matches nothing. */
typedef struct {
    uint32_t length;
    char compared[WS_PATTERN_HEAD]; /* all ones, or zero */
    char text[WS_PATTERN_BYTES];
} ws_pattern;

/* Text that is too long gives a pattern that matches nothing. */
static inline void ws_pattern_set(ws_pattern *pattern, const char *start, const char *end)
{
    pattern->length = end - start <= WS_PATTERN_BYTES ? (uint32_t)(end - start) : 0;
    memcpy(pattern->text, start, pattern->length);
    memset(pattern->compared, 0, WS_PATTERN_HEAD);
    memset(pattern->compared, -1, WS_MIN(pattern->length, WS_PATTERN_HEAD));
}

/* Lets any bytes stand there, if that is in the head. */
static inline void ws_pattern_leave_gap(ws_pattern *pattern, size_t offset, size_t bytes)
{
    if (offset + bytes <= WS_PATTERN_HEAD)
        memset(pattern->compared + offset, 0, bytes);
}

/* `at` is in a reader's text. */
WS_INLINE bool ws_pattern_matches(const ws_pattern *pattern, const char *at)
{
    typedef uint64_t chunk __attribute__((vector_size(32), aligned(1), may_alias));
    chunk different = {0};

    for (size_t i = 0; i < WS_PATTERN_HEAD / sizeof(chunk); i++)
        different |= (((const chunk *)at)[i] ^ ((const chunk *)pattern->text)[i]) &
                     ((const chunk *)pattern->compared)[i];
    if (different[0] | different[1] | different[2] | different[3])
        return false;
    return WS_LIKELY(pattern->length - 1 < WS_PATTERN_HEAD) ||
           (pattern->length && memcmp(at + WS_PATTERN_HEAD, pattern->text + WS_PATTERN_HEAD,
                                      pattern->length - WS_PATTERN_HEAD) == 0);
}

#endif

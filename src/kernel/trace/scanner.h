/* A cursor over a trace's text, and the fields that its lines are made of. Every line ends in
 * '\n', so scanning needs no bounds checks. */
#ifndef WS_KERNEL_TRACE_SCANNER_H
#define WS_KERNEL_TRACE_SCANNER_H

#include "base/bits.h"
#include "base/reader.h"

#include <string.h>

typedef struct {
    ws_reader *reader;
    const char *path;
    const char *at;  /* the start of the current line */
    const char *end; /* of the text at hand */
    uint32_t line;   /* the current line's number */
    ws_error *err;
} ws_scanner;

/* Moves to the next line that is neither blank nor a comment; `at == end` if there is none.
 * `#BEGIN_TB` and `#END_TB` are not comments. */
ws_status ws_scanner_seek(ws_scanner *scanner);

/* Moves past the line that holds `within`. */
void ws_scanner_skip_line(ws_scanner *scanner, const char *within);

/* The place of `within` in the current line or, at the end of the file, the last line. */
ws_loc ws_scanner_loc(const ws_scanner *scanner, const char *within);

/* Fails with "expected WHAT", and what stands at `within` instead. */
void ws_scanner_complain(const ws_scanner *scanner, const char *within, const char *what);

static inline ws_status ws_scanner_expected(const ws_scanner *scanner, const char *within,
                                            const char *what)
{
    ws_scanner_complain(scanner, within, what);
    return WS_EINPUT;
}

/* Each of these takes one field and the blanks after it, and returns false if it is not there. */

/* Matches `text`, in which a space stands for any number of blanks. */
bool ws_take_text(const char **at, const char *text);

/* Three whole numbers with commas between. */
bool ws_take_triple(const char **at, uint64_t values[3]);

static inline bool ws_is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

WS_INLINE const char *ws_skip_blanks(const char *at)
{
    while (ws_is_blank(*at))
        at++;
    return at;
}

static inline size_t ws_word_length(const char *at)
{
    size_t length = 0;

    while (at[length] > ' ' && at[length] <= '~')
        length++;
    return length;
}

WS_INLINE bool ws_end_field(const char **at, const char *start, const char *stop, int longest)
{
    if (stop == start || stop - start > longest || (unsigned char)*stop > ' ')
        return false;
    *at = ws_skip_blanks(stop + (*stop == ' '));
    return true;
}

/* Digits are also read eight at a time, the first in a word's lowest byte. Then no branch depends
 * on how many there are, which a processor cannot predict. */

#define WS_EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

WS_INLINE uint64_t ws_eight_bytes(const char *at)
{
    uint64_t word;

    memcpy(&word, at, sizeof word);
    return word;
}

/* The top bit of each byte that is outside `first` to `last`. */
WS_INLINE uint64_t ws_bytes_outside(uint64_t word, uint8_t first, uint8_t last)
{
    uint64_t low = word & WS_EACH_BYTE(0x7f);

    return (word | ~(low + WS_EACH_BYTE(0x80U - first)) | (low + WS_EACH_BYTE(0x7fU - last))) &
           WS_EACH_BYTE(0x80);
}

/* Joins eight digits, each in a byte, into one number. */
WS_INLINE uint32_t ws_join_digits(uint64_t digits, uint64_t base)
{
    uint64_t pairs = (digits * (base << 8 | 1) >> 8) & UINT64_C(0x00ff00ff00ff00ff);
    uint64_t fours = (pairs * (base * base << 16 | 1) >> 16) & UINT64_C(0x0000ffff0000ffff);

    return (uint32_t)(fours * (base * base * base * base << 32 | 1) >> 32);
}

WS_INLINE bool ws_eight_hex_digits(uint64_t word, uint32_t *value)
{
    *value = ws_join_digits((word & WS_EACH_BYTE(15)) + 9 * (word >> 6 & WS_EACH_BYTE(1)), 16);
    return !(ws_bytes_outside(word, '0', '9') & ws_bytes_outside(word, 'a', 'f'));
}

/* One more than the value of a hexadecimal digit; 0 for any other byte. */
extern const uint8_t ws_hex_digits[256];

WS_INLINE bool ws_take_hex(const char **at, uint64_t *value)
{
    const char *start = *at + ((*at)[0] == '0' && (*at)[1] == 'x' ? 2 : 0);
    const char *stop = start;
    uint64_t sum = 0;
    uint32_t eight;

    if (ws_eight_hex_digits(ws_eight_bytes(start), &eight)) {
        sum = eight;
        stop += 8;
    }
    for (uint32_t digit; (digit = ws_hex_digits[(uint8_t)*stop]); stop++)
        sum = sum * 16 + digit - 1;
    *value = sum;
    return ws_end_field(at, start, stop, 16);
}

WS_INLINE const char *ws_scan_digits(const char *at, uint64_t *value)
{
    uint64_t sum = 0;

    for (uint32_t digit; (digit = (uint32_t)(uint8_t)*at - '0') < 10; at++)
        sum = sum * 10 + digit;
    *value = sum;
    return at;
}

WS_INLINE bool ws_take_decimal(const char **at, uint64_t *value)
{
    return ws_end_field(at, *at, ws_scan_digits(*at, value), 19);
}

/* A negative value comes back in two's complement. */
WS_INLINE bool ws_take_signed(const char **at, uint64_t *value)
{
    uint64_t negative = **at == '-';
    const char *start = *at + negative;
    const char *stop = ws_scan_digits(start, value);

    *value = (*value ^ -negative) + negative;
    return ws_end_field(at, start, stop, 20);
}

/* The same, for numbers whose length changes from one to the next. */
WS_INLINE bool ws_take_delta(const char **at, uint64_t *value)
{
    uint64_t negative = **at == '-';
    const char *start = *at + negative;
    uint64_t word = ws_eight_bytes(start), others = ws_bytes_outside(word, '0', '9');

    if (WS_UNLIKELY(!others))
        return ws_take_signed(at, value);

    uint32_t digits = ws_lowest(others) / 8;
    uint64_t size = ws_join_digits((word & WS_EACH_BYTE(15)) << 8 << (56 - 8 * digits), 10);
    *value = (size ^ -negative) + negative;
    return ws_end_field(at, start, start + digits, 8);
}

#endif

#include "base/units.h"

#include "base/bits.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define KILO UINT64_C(1000)
#define MEGA (KILO * KILO)
#define GIGA (MEGA * KILO)
#define TERA (GIGA * KILO)

enum {
    PRINTED = 1,  /* the spelling that we write */
    ANY_CASE = 2, /* no other unit differs from it by case alone */
    IN_BITS = 4,
};

typedef struct {
    const char *name;
    uint64_t scale;
    ws_param_kind kind;
    uint32_t flags;
} unit;

/* Within a kind, printed units stand in order of preference, the best last. */
static const unit units[] = {
    {"", 1, WS_COUNT, PRINTED},
    {"", 1, WS_BYTES, 0},
    {"B", 1, WS_BYTES, PRINTED},
    {"byte", 1, WS_BYTES, ANY_CASE},
    {"bytes", 1, WS_BYTES, ANY_CASE},
    {"kB", KILO, WS_BYTES, 0},
    {"KB", KILO, WS_BYTES, 0},
    {"MB", MEGA, WS_BYTES, 0},
    {"GB", GIGA, WS_BYTES, 0},
    {"TB", TERA, WS_BYTES, 0},
    {"KiB", UINT64_C(1) << 10, WS_BYTES, PRINTED | ANY_CASE},
    {"MiB", UINT64_C(1) << 20, WS_BYTES, PRINTED | ANY_CASE},
    {"GiB", UINT64_C(1) << 30, WS_BYTES, PRINTED | ANY_CASE},
    {"TiB", UINT64_C(1) << 40, WS_BYTES, PRINTED | ANY_CASE},
    {"ps", 1, WS_TIME, PRINTED | ANY_CASE},
    {"ns", KILO, WS_TIME, PRINTED | ANY_CASE},
    {"us", MEGA, WS_TIME, PRINTED | ANY_CASE},
    {"\xc2\xb5s", MEGA, WS_TIME, 0}, /* the micro sign */
    {"\xce\xbcs", MEGA, WS_TIME, 0}, /* Greek mu */
    {"ms", GIGA, WS_TIME, PRINTED | ANY_CASE},
    {"s", TERA, WS_TIME, PRINTED | ANY_CASE},
    {"cycle", 1, WS_CYCLES, ANY_CASE},
    {"cycles", 1, WS_CYCLES, PRINTED | ANY_CASE},
    {"Hz", 1, WS_FREQUENCY, PRINTED | ANY_CASE},
    {"kHz", KILO, WS_FREQUENCY, PRINTED | ANY_CASE},
    {"MHz", MEGA, WS_FREQUENCY, PRINTED | ANY_CASE},
    {"GHz", GIGA, WS_FREQUENCY, PRINTED | ANY_CASE},
    {"B/s", 1, WS_RATE, PRINTED},
    {"kB/s", KILO, WS_RATE, PRINTED},
    {"KB/s", KILO, WS_RATE, 0},
    {"MB/s", MEGA, WS_RATE, PRINTED},
    {"GB/s", GIGA, WS_RATE, PRINTED},
    {"TB/s", TERA, WS_RATE, PRINTED},
    {"KiB/s", UINT64_C(1) << 10, WS_RATE, 0},
    {"MiB/s", UINT64_C(1) << 20, WS_RATE, 0},
    {"GiB/s", UINT64_C(1) << 30, WS_RATE, 0},
    {"bit/s", 1, WS_RATE, IN_BITS | ANY_CASE},
    {"kbit/s", KILO, WS_RATE, IN_BITS | ANY_CASE},
    {"Mbit/s", MEGA, WS_RATE, IN_BITS | ANY_CASE},
    {"Gbit/s", GIGA, WS_RATE, IN_BITS | ANY_CASE},
    {"Tbit/s", TERA, WS_RATE, IN_BITS | ANY_CASE},
    {"Mb/s", MEGA, WS_RATE, IN_BITS},
    {"Gb/s", GIGA, WS_RATE, IN_BITS},
    {"Mbps", MEGA, WS_RATE, IN_BITS},
    {"Gbps", GIGA, WS_RATE, IN_BITS},
};

static const char *const expectations[] = {
    [WS_COUNT] = "is not a whole number",
    [WS_BYTES] = "is not a size, such as 64 KiB (B, KiB, MiB, GiB; kB, MB and GB are decimal)",
    [WS_TIME] = "is not a time, such as 124 ns (ps, ns, us, ms, s)",
    [WS_CYCLES] = "is not a number of cycles or a time, such as 28 cycles or 124 ns",
    [WS_FREQUENCY] = "is not a frequency, such as 1132 MHz",
    [WS_RATE] = "is not a rate, such as 2.4 GB/s or 34 Gbit/s",
    [WS_REAL] = "is not a number",
};

static const char too_large[] = "is too large";
static const char has_comma[] = "has a comma: write a decimal point, and no thousands separator";

/* A number as digits x 10^exponent, which keeps decimal fractions exact. */
typedef struct {
    uint64_t digits;
    int exponent;
    bool negative;
    bool clipped; /* digits before the point did not fit */
    const char *unit;
} decimal;

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static const char *scan_exponent(const char *at, decimal *number)
{
    enum { BEYOND_ANY_DOUBLE = 10000 };
    char *end;

    if ((*at != 'e' && *at != 'E') || !is_digit(at[at[1] == '+' || at[1] == '-' ? 2 : 1]))
        return at;
    long exponent = strtol(at + 1, &end, 10);
    number->exponent += (int)WS_MAX(WS_MIN(exponent, BEYOND_ANY_DOUBLE), -BEYOND_ANY_DOUBLE);
    return end;
}

static bool scan_decimal(const char *at, decimal *number)
{
    bool any = false, fraction = false, full = false;

    *number = (decimal){.negative = *at == '-'};
    at += *at == '-' || *at == '+';
    for (;; at++) {
        uint64_t wider;
        if (is_digit(*at)) {
            any = true;
            full = full || __builtin_mul_overflow(number->digits, 10, &wider) ||
                   __builtin_add_overflow(wider, *at - '0', &wider);
            number->digits = full ? number->digits : wider;
            number->exponent += (int)full - (int)fraction;
            number->clipped |= full && !fraction;
        } else if (*at == '.' && !fraction) {
            fraction = true;
        } else if (*at != '_' || !any) { /* YAML allows 1_000 */
            break;
        }
    }
    at = scan_exponent(at, number);
    number->unit = at + strspn(at, " \t" WS_NO_BREAK_SPACE);
    /* The micro sign starts with the same byte as a no-break space. */
    number->unit -= number->unit > at && number->unit[-1] == WS_NO_BREAK_SPACE[0];
    return any;
}

static const unit *find_unit(ws_param_kind kind, const char *name)
{
    for (const unit *u = units; u < units + WS_LENGTH(units); u++)
        if (u->kind == kind && (u->flags & ANY_CASE ? strcasecmp : strcmp)(u->name, name) == 0)
            return u;
    return NULL;
}

/* Rounds to the nearest, and says whether it had to. */
static const char *scale_decimal(decimal number, const unit *u, uint64_t *out, bool *rounded)
{
    ws_u128 value = (ws_u128)number.digits * u->scale;
    ws_u128 divisor = u->flags & IN_BITS ? 8 : 1;

    for (; number.exponent > 0 && value <= UINT64_MAX; number.exponent--)
        value *= 10;
    for (; number.exponent < 0 && divisor >> 120 == 0; number.exponent++)
        divisor *= 10;
    *rounded = value % divisor != 0;
    value = (value + divisor / 2) / divisor;
    if (number.clipped || number.exponent > 0 || value > UINT64_MAX)
        return too_large;
    *out = (uint64_t)value;
    return NULL;
}

static const char *time_to_cycles(uint64_t clock_hz, uint64_t *value)
{
    ws_u128 cycles = ((ws_u128)*value * clock_hz + WS_PS_PER_S / 2) / WS_PS_PER_S;

    *value = (uint64_t)cycles;
    return cycles > UINT64_MAX ? too_large : NULL;
}

static bool parse_hexadecimal(const char *text, uint64_t *out)
{
    size_t digits = strncmp(text, "0x", 2) ? 0 : strspn(text + 2, "0123456789abcdefABCDEF");

    if (digits == 0 || digits > 16 || text[2 + digits])
        return false;
    *out = strtoull(text, NULL, 16);
    return true;
}

const char *ws_quantity_parse(ws_param_kind kind, const char *text, uint64_t clock_hz,
                              uint64_t *out)
{
    decimal number;
    bool rounded;

    if ((kind == WS_COUNT || kind == WS_BYTES) && parse_hexadecimal(text, out))
        return NULL;
    if (!scan_decimal(text, &number))
        return expectations[kind];
    if (*number.unit == ',')
        return has_comma;
    if (number.negative && number.digits)
        return "is negative";
    if (!*number.unit && !number.digits) { /* zero is zero in any unit */
        *out = 0;
        return NULL;
    }

    const unit *u = find_unit(kind, number.unit);
    if (!u && kind == WS_CYCLES && clock_hz)
        u = find_unit(WS_TIME, number.unit);
    if (!u && !*number.unit)
        return kind == WS_CYCLES      ? "needs a unit, such as 28 cycles or 124 ns"
               : kind == WS_TIME      ? "needs a unit, such as 124 ns"
               : kind == WS_FREQUENCY ? "needs a unit, such as 1132 MHz"
                                      : "needs a unit, such as 2.4 GB/s or 34 Gbit/s";
    if (!u)
        return expectations[kind];

    const char *cause = scale_decimal(number, u, out, &rounded);
    if (cause)
        return cause;
    if (rounded && (u->kind == WS_COUNT || u->kind == WS_BYTES || u->kind == WS_CYCLES))
        return u->kind == WS_BYTES ? "is not a whole number of bytes" : expectations[WS_COUNT];
    return u->kind == kind ? NULL : time_to_cycles(clock_hz, out);
}

const char *ws_real_parse(const char *text, double *out)
{
    decimal number;
    char plain[WS_QUANTITY_TEXT_MAX];

    if (!scan_decimal(text, &number))
        return expectations[WS_REAL];
    if (*number.unit == ',')
        return has_comma;
    if (strcmp(number.unit, "%") == 0)
        number.exponent -= 2;
    else if (*number.unit)
        return expectations[WS_REAL];

    /* Up to 10^22 a power of ten is exact, and then one division rounds as strtod would. */
    if (number.digits >> 53 == 0 && number.exponent <= 0 && number.exponent >= -22) {
        double power = number.negative ? -1 : 1;
        for (; number.exponent; number.exponent++)
            power *= 10;
        *out = (double)number.digits / power;
        return NULL;
    }
    /* With no decimal point left in it, strtod reads the number alike in every locale. */
    snprintf(plain, sizeof plain, "%s%" PRIu64 "e%d", number.negative ? "-" : "", number.digits,
             number.exponent);
    *out = strtod(plain, NULL);
    return isfinite(*out) ? NULL : too_large;
}

void ws_quantity_format(ws_param_kind kind, uint64_t value, char text[WS_QUANTITY_TEXT_MAX])
{
    uint64_t scale = 1;
    const char *name = "";

    for (const unit *u = units; u < units + WS_LENGTH(units); u++)
        if (u->kind == kind && u->flags & PRINTED && value % u->scale == 0 &&
            (value || u->scale == 1)) {
            scale = u->scale;
            name = u->name;
        }
    snprintf(text, WS_QUANTITY_TEXT_MAX, "%" PRIu64 "%s%s", value / scale, *name ? " " : "", name);
}

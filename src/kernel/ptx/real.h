/* What one lane computes in floating point. Every result is made of IEEE 754's basic operations,
 * and every NaN is the canonical one, so the bits depend on neither the host nor its C library. */
#ifndef WS_KERNEL_PTX_REAL_H
#define WS_KERNEL_PTX_REAL_H

#include "kernel/ptx/instruction.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* The value of a number of any real type but a pair. */
double ws_ptx_widen(uint32_t type, uint64_t bits);

/* What `set` writes for true. */
uint64_t ws_ptx_truth(uint32_t type);

/* Arithmetic, `set` and conversions where either type has 16 bits, or the result is .tf32. */
uint64_t ws_ptx_evaluate_half(ptx_form form, uint64_t a, uint64_t b, uint64_t c);

double ws_ptx_tanh(double x);

WS_INLINE float ptx_to_f32(uint64_t bits)
{
    uint32_t word = (uint32_t)bits;
    float value;

    memcpy(&value, &word, sizeof value);
    return value;
}

WS_INLINE double ptx_to_f64(uint64_t bits)
{
    double value;

    memcpy(&value, &bits, sizeof value);
    return value;
}

WS_INLINE uint32_t ptx_from_f32(float value)
{
    uint32_t bits;

    memcpy(&bits, &value, sizeof bits);
    return isnan(value) ? UINT32_C(0x7fffffff) : bits;
}

WS_INLINE uint64_t ptx_from_f64(double value)
{
    uint64_t bits;

    memcpy(&bits, &value, sizeof bits);
    return isnan(value) ? UINT64_C(0xfff8000000000000) : bits;
}

/* Under .ftz, a subnormal single becomes a zero of its sign. */
WS_INLINE uint32_t ptx_flush(ptx_form form, uint64_t single)
{
    uint32_t bits = (uint32_t)single;

    return form.flags & PTX_FTZ && !(bits & 0x7f800000) ? bits & 0x80000000 : bits;
}

WS_INLINE double ptx_round_whole(double x, uint32_t rounding)
{
    switch (rounding) {
    case PTX_TO_ZERO:
        return trunc(x);
    case PTX_DOWN:
        return floor(x);
    case PTX_UP:
        return ceil(x);
    case PTX_NEAREST_AWAY:
        return round(x);
    default:
        return nearbyint(x);
    }
}

/* The approximate functions are Taylor series in double precision, good to a single's last bit. */

#define PTX_LN2 0.693147180559945309

WS_INLINE double ptx_exp2(double x)
{
    const double to_integer = 0x1.8p52;
    double low = x < -200 ? -200 : x, bounded = low > 200 ? 200 : low;
    double shifted = bounded + to_integer, r = (bounded - (shifted - to_integer)) * PTX_LN2;
    double tail = 1 / 120.0 + r * (1 / 720.0 + r * (1 / 5040.0 + r * (1 / 40320.0)));
    uint64_t power;

    memcpy(&power, &shifted, sizeof power);
    return (1 + r * (1 + r * (1 / 2.0 + r * (1 / 6.0 + r * (1 / 24.0 + r * tail))))) *
           ptx_to_f64((power + 1023) << 52);
}

WS_INLINE double ptx_log2(double x)
{
    const uint64_t root_half = UINT64_C(0x3fe6a09e667f3bcd);
    uint64_t bits = ptx_from_f64(x), above = bits - root_half;
    double m = ptx_to_f64(bits - (above >> 52 << 52)), s = (m - 1) / (m + 1), z = s * s;
    double series = 1 + z * (1 / 3.0 + z * (1 / 5.0 + z * (1 / 7.0 + z * (1 / 9.0 + z / 11))));
    double result = ((int32_t)(above >> 32) >> 20) + s * series * (2 / PTX_LN2);

    result = x == INFINITY ? x : result;
    result = x == 0 ? -INFINITY : result;
    return x >= 0 ? result : NAN;
}

/* The sine of `x` radians and `turns` turns. */
WS_INLINE double ptx_sine(double x, double turns)
{
    const double turn = 6.283185307179586477;
    double whole = x * (1 / turn) + turns, angle = (whole - nearbyint(whole)) * turn, sum = 1;

#pragma GCC unroll 16
    for (int n = 24; n > 0; n -= 2)
        sum = 1 - angle * angle * (1.0 / (n * (n + 1))) * sum;
    return x == 0 && turns == 0 ? x : angle * sum;
}

WS_INLINE bool ptx_related(uint32_t relations, bool less, bool equal, bool greater)
{
    uint32_t holds = (less ? PTX_LESS : 0) | (equal ? PTX_EQUAL : 0) | (greater ? PTX_GREATER : 0);

    return (relations & (holds ? holds : PTX_UNORDERED)) != 0;
}

/* Arithmetic in each precision, in the host's current rounding mode. Minimum and maximum prefer a
 * number to a NaN, and put -0 below +0. */
#define PTX_DEFINE_ARITHMETIC(name, real, f)                                                       \
    WS_INLINE real name##_extreme(ptx_form form, real a, real b)                                   \
    {                                                                                              \
        bool below = (a < b) | ((a == b) & (copysign##f(1, a) < 0));                               \
        real chosen = (below == (form.opcode == PTX_MIN) && !isnan(a)) | isnan(b) ? a : b;         \
        return form.flags & PTX_KEEP_NAN && isunordered(a, b) ? NAN : chosen;                      \
    }                                                                                              \
                                                                                                   \
    WS_INLINE real name(ptx_form form, real a, real b, real c)                                     \
    {                                                                                              \
        switch (form.opcode) {                                                                     \
        case PTX_ADD:                                                                              \
            return a + b;                                                                          \
        case PTX_SUB:                                                                              \
            return a - b;                                                                          \
        case PTX_MUL:                                                                              \
            return a * b;                                                                          \
        case PTX_MAD:                                                                              \
            return fma##f(a, b, c);                                                                \
        case PTX_DIV:                                                                              \
            return a / b;                                                                          \
        case PTX_ABS:                                                                              \
            return fabs##f(a);                                                                     \
        case PTX_NEG:                                                                              \
            return -a;                                                                             \
        case PTX_COPYSIGN:                                                                         \
            return copysign##f(b, a);                                                              \
        case PTX_RCP:                                                                              \
            return 1 / a;                                                                          \
        case PTX_SQRT:                                                                             \
            return sqrt##f(a);                                                                     \
        case PTX_RSQRT:                                                                            \
            return 1 / sqrt##f(a);                                                                 \
        case PTX_SIN:                                                                              \
            return (real)ptx_sine(a, 0);                                                           \
        case PTX_COS:                                                                              \
            return (real)ptx_sine(a, 0.25);                                                        \
        case PTX_LG2:                                                                              \
            return (real)ptx_log2(a);                                                              \
        case PTX_EX2:                                                                              \
            return (real)ptx_exp2(a);                                                              \
        case PTX_TANH:                                                                             \
            return (real)ws_ptx_tanh(a);                                                           \
        default:                                                                                   \
            return name##_extreme(form, a, b);                                                     \
        }                                                                                          \
    }                                                                                              \
                                                                                                   \
    /* .sat and .relu. */                                                                          \
    WS_INLINE real name##_limit(ptx_form form, real x)                                             \
    {                                                                                              \
        if (form.flags & PTX_SAT)                                                                  \
            return x > 0 ? (x < 1 ? x : 1) : 0;                                                    \
        return form.flags & PTX_RELU && x <= 0 ? 0 : x;                                            \
    }

PTX_DEFINE_ARITHMETIC(ptx_single, float, f)
PTX_DEFINE_ARITHMETIC(ptx_double, double, )

#endif

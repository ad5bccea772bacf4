#include "kernel/ptx/real.h"

#include "kernel/ptx/evaluate.h"

/* A binary format narrower than single precision, without its sign. */
typedef struct {
    int exponent_bits, fraction_bits;
} format;

static format format_of(uint32_t type)
{
    return type == PTX_F16 ? (format){5, 10} : (format){8, type == PTX_BF16 ? 7 : 10};
}

static int least_exponent(format f)
{
    return 2 - (1 << (f.exponent_bits - 1));
}

static double power_of_two(int exponent)
{
    return ptx_to_f64((uint64_t)(exponent + 1023) << 52);
}

double ws_ptx_widen(uint32_t type, uint64_t bits)
{
    if (type == PTX_F64)
        return ptx_to_f64(bits);
    if (type != PTX_F16)
        return ptx_to_f32(type == PTX_BF16 ? bits << 16 : bits);

    int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    double size = exponent == 31  ? (fraction ? NAN : INFINITY)
                  : exponent == 0 ? fraction * 0x1p-24
                                  : (fraction + 1024) * power_of_two(exponent - 25);
    return bits & 0x8000 ? -size : size;
}

static uint64_t narrow(ptx_form form, uint32_t type, double value)
{
    format f = format_of(type);
    uint64_t sign = ws_bit((uint32_t)(f.exponent_bits + f.fraction_bits));
    uint64_t infinity = sign - ws_bit((uint32_t)f.fraction_bits);
    uint32_t rounding = form.flags & PTX_ROUNDED ? form.rounding : PTX_NEAREST;
    bool negative = signbit(value);
    uint64_t bits = infinity;

    if (isnan(value))
        return sign - 1;
    if (!isinf(value)) {
        int exponent = WS_MAX((int)(ptx_from_f64(fabs(value)) >> 52) - 1023, least_exponent(f));
        double units = ptx_round_whole(value * power_of_two(f.fraction_bits - exponent), rounding);
        bool stays_finite = rounding == PTX_TO_ZERO || rounding == (negative ? PTX_UP : PTX_DOWN);

        /* The leading one carries into the exponent field, which is what makes a number normal. */
        bits =
            ((uint64_t)(exponent - least_exponent(f)) << f.fraction_bits) + (uint64_t)fabs(units);
        bits = WS_MIN(bits, infinity - stays_finite);
    }
    if (form.flags & PTX_SATFINITE)
        bits = WS_MIN(bits, infinity - 1);
    return negative ? sign | bits : bits;
}

uint64_t ws_ptx_truth(uint32_t type)
{
    static const uint64_t ones[PTX_TYPES] = {
        [PTX_F16] = 0x3c00,    [PTX_BF16] = 0x3f80,    [PTX_F16X2] = 0x3c00,
        [PTX_BF16X2] = 0x3f80, [PTX_F32] = 0x3f800000, [PTX_F64] = UINT64_C(0x3ff0000000000000),
    };

    return ptx_is_real(type) ? ones[type] : UINT64_MAX;
}

double ws_ptx_tanh(double x)
{
    if (fabs(x) < 0x1p-5)
        return x * (1 - x * x * (1 / 3.0 - x * x * (2 / 15.0)));
    return 1 - 2 / (ptx_exp2(x * (2 / PTX_LN2)) + 1);
}

static uint64_t flush_half(ptx_form form, uint32_t type, uint64_t bits)
{
    return form.flags & PTX_FTZ && type == PTX_F16 && !(bits & 0x7c00) ? bits & 0x8000 : bits;
}

static uint64_t convert(ptx_form form, uint64_t a)
{
    uint32_t from = form.source_type;
    double value = from == PTX_F32       ? ptx_to_f32(ptx_flush(form, a))
                   : ptx_is_real(from)   ? ws_ptx_widen(from, a)
                   : ptx_is_signed(from) ? (double)(int64_t)ptx_extend(from, a)
                                         : (double)ptx_extend(from, a);

    if (form.type < PTX_F16 || form.type > PTX_TF32) {
        form.source_type = PTX_F64;
        return ptx_convert(form, ptx_from_f64(value));
    }
    if (form.flags & PTX_INTEGRAL)
        value = ptx_round_whole(value, form.rounding);
    uint64_t bits = narrow(form, form.type, ptx_double_limit(form, value));
    return form.type == PTX_TF32 ? bits << 13 : bits;
}

static uint64_t evaluate_element(ptx_form form, uint64_t a, uint64_t b, uint64_t c)
{
    uint32_t from = form.source_type;

    if (form.opcode == PTX_CVT)
        return convert(form, a);

    double x = ws_ptx_widen(from, flush_half(form, from, a));
    double y = ws_ptx_widen(from, flush_half(form, from, b));
    if (form.opcode == PTX_SETP || form.opcode == PTX_SET) {
        bool holds = ptx_related(form.mode, x<y, x == y, x> y);
        return form.opcode == PTX_SET && holds ? ws_ptx_truth(form.type) : holds;
    }
    double result = ptx_double(form, x, y, ws_ptx_widen(from, flush_half(form, from, c)));
    return flush_half(form, from, narrow(form, from, ptx_double_limit(form, result)));
}

uint64_t ws_ptx_evaluate_half(ptx_form form, uint64_t a, uint64_t b, uint64_t c)
{
    bool pairs = ptx_is_pair(form.type) || ptx_is_pair(form.source_type);

    form.type = (uint8_t)ptx_element_type(form.type);
    form.source_type = (uint8_t)ptx_element_type(form.source_type);
    if (!pairs)
        return evaluate_element(form, a, b, c);
    if (form.opcode == PTX_CVT)
        return convert(form, a) << 16 | convert(form, b);
    return evaluate_element(form, a >> 16, b >> 16, c >> 16) << 16 |
           (evaluate_element(form, a, b, c) & 0xffff);
}

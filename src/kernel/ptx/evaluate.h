/* What one lane computes: the only definition of each instruction's values. It is inline so that,
 * given a constant form, it shrinks to a few operations that the compiler can vectorise. Sources
 * may hold anything above their type's bits, and so may the result, except for a conversion's. */
#ifndef WS_KERNEL_PTX_EVALUATE_H
#define WS_KERNEL_PTX_EVALUATE_H

#include "kernel/ptx/real.h"

/* The integer instructions that are too rare or too long to inline (integer.c). */
uint64_t ws_ptx_evaluate_rare(ptx_form form, uint64_t a, uint64_t b, uint64_t c);

/* ptx_evaluate, for a form that is not a constant. */
uint64_t ws_ptx_evaluate(ptx_form form, uint64_t a, uint64_t b, uint64_t c);

/* Extends the low bits that a value of the type has. */
WS_INLINE uint64_t ptx_extend(uint32_t type, uint64_t value)
{
    if (ptx_bits(type) == 32)
        return ptx_is_signed(type) ? (uint64_t)(int64_t)(int32_t)value : (uint32_t)value;

    uint32_t spare = 64 - ptx_bits(type);
    return ptx_is_signed(type) ? (uint64_t)((int64_t)(value << spare) >> spare)
                               : value << spare >> spare;
}

WS_INLINE bool ptx_less(uint32_t type, uint64_t a, uint64_t b)
{
    if (ptx_bits(type) == 32)
        return ptx_is_signed(type) ? (int32_t)a < (int32_t)b : (uint32_t)a < (uint32_t)b;
    a = ptx_extend(type, a);
    b = ptx_extend(type, b);
    return ptx_is_signed(type) ? (int64_t)a < (int64_t)b : a < b;
}

WS_INLINE uint64_t ptx_greatest(uint32_t type)
{
    return UINT64_MAX >> (64 - ptx_bits(type) + ptx_is_signed(type));
}

WS_INLINE uint64_t ptx_least(uint32_t type)
{
    return ptx_is_signed(type) ? ~ptx_greatest(type) : 0;
}

/* `value` is extended, and signed if `is_signed`. */
WS_INLINE uint64_t ptx_saturate(uint32_t type, uint64_t value, bool is_signed)
{
    if (is_signed && (int64_t)value < 0)
        return (uint64_t)WS_MAX((int64_t)value, (int64_t)ptx_least(type));
    return WS_MIN(value, ptx_greatest(type));
}

WS_INLINE uint64_t ptx_high_product(uint32_t type, uint64_t a, uint64_t b)
{
    if (ptx_bits(type) < 64)
        return ptx_extend(type, a) * ptx_extend(type, b) >> ptx_bits(type);

    uint64_t high = (uint64_t)((ws_u128)a * b >> 64);
    return ptx_is_signed(type) ? high - (a >> 63) * b - (b >> 63) * a : high;
}

WS_INLINE uint64_t ptx_shift_left(uint32_t type, uint64_t a, uint32_t by)
{
    if (ptx_bits(type) == 64)
        return by < 64 ? a << (by & 63) : 0;
    return by < 32 ? (uint32_t)a << (by & 31) : 0;
}

WS_INLINE uint64_t ptx_shift_right(uint32_t type, uint64_t a, uint32_t by)
{
    a = ptx_extend(type, a);
    if (ptx_bits(type) == 64)
        return ptx_is_signed(type) ? (uint64_t)((int64_t)a >> WS_MIN(by, 63))
                                   : (by < 64 ? a >> (by & 63) : 0);
    return ptx_is_signed(type) ? (uint32_t)((int32_t)a >> WS_MIN(by, 31))
                               : (by < 32 ? (uint32_t)a >> (by & 31) : 0);
}

WS_INLINE uint64_t ptx_funnel(ptx_form form, uint32_t low, uint32_t high, uint32_t by)
{
    uint64_t both = (uint64_t)high << 32 | low;

    by = form.flags & PTX_CLAMP ? WS_MIN(by, 32) : by % 32;
    return form.opcode == PTX_SHF_LEFT ? both << by >> 32 : both >> by;
}

WS_INLINE uint64_t ptx_integer(ptx_form form, uint64_t a, uint64_t b, uint64_t c)
{
    uint32_t type = form.type;

    switch (form.flags & (PTX_SAT | PTX_RELU | PTX_PAIRED) ? PTX_OPCODES : form.opcode) {
    case PTX_ADD:
        return a + b;
    case PTX_SUB:
        return a - b;
    case PTX_MUL:
        return a * b;
    case PTX_MAD:
        return a * b + c;
    case PTX_MUL_HI:
        return ptx_high_product(type, a, b);
    case PTX_MAD_HI:
        return ptx_high_product(type, a, b) + c;
    case PTX_MUL_WIDE:
        return ptx_extend(type, a) * ptx_extend(type, b);
    case PTX_MAD_WIDE:
        return ptx_extend(type, a) * ptx_extend(type, b) + c;
    case PTX_NEG:
        return -a;
    case PTX_ABS:
        return ptx_less(type, a, 0) ? -a : a;
    case PTX_MIN:
        return ptx_less(type, a, b) ? a : b;
    case PTX_MAX:
        return ptx_less(type, a, b) ? b : a;
    case PTX_AND:
        return a & b;
    case PTX_OR:
        return a | b;
    case PTX_XOR:
        return a ^ b;
    case PTX_NOT:
        return type == PTX_PRED ? a ^ 1 : ~a;
    case PTX_SHL:
        return ptx_shift_left(type, a, (uint32_t)b);
    case PTX_SHR:
        return ptx_shift_right(type, a, (uint32_t)b);
    case PTX_SHF_LEFT:
    case PTX_SHF_RIGHT:
        return ptx_funnel(form, (uint32_t)a, (uint32_t)b, (uint32_t)c);
    default:
        return ws_ptx_evaluate_rare(form, a, b, c);
    }
}

WS_INLINE bool ptx_compare(ptx_form form, uint64_t a, uint64_t b)
{
    uint32_t type = form.source_type;

    if (type == PTX_F32) {
        float x = ptx_to_f32(ptx_flush(form, a)), y = ptx_to_f32(ptx_flush(form, b));
        return ptx_related(form.mode, x<y, x == y, x> y);
    }
    if (type == PTX_F64) {
        double x = ptx_to_f64(a), y = ptx_to_f64(b);
        return ptx_related(form.mode, x<y, x == y, x> y);
    }
    return (form.mode & (ptx_less(type, a, b)   ? PTX_LESS
                         : ptx_less(type, b, a) ? PTX_GREATER
                                                : PTX_EQUAL)) != 0;
}

WS_INLINE bool ptx_is_of_class(ptx_form form, uint64_t a)
{
    double size = fabs(form.type == PTX_F32 ? ptx_to_f32(a) : ptx_to_f64(a));
    bool tiny = size != 0 && size < (form.type == PTX_F32 ? FLT_MIN : DBL_MIN);

    return (form.mode & (isnan(size)   ? PTX_IS_NAN
                         : isinf(size) ? PTX_IS_INFINITE
                         : tiny        ? PTX_IS_SUBNORMAL
                                       : PTX_IS_NORMAL)) != 0;
}

/* Out of range, a real saturates. A NaN gives 0 where a single becomes at most 32 bits, and
 * otherwise the top bit alone. */
WS_INLINE uint64_t ptx_real_to_integer(ptx_form form, double whole)
{
    uint32_t type = form.type;

    if (isnan(whole))
        return ptx_bits(type) == 64 || form.source_type == PTX_F64
                   ? ptx_extend(type, ws_bit(ptx_bits(type) - 1))
                   : 0;
    if (whole >= (double)ptx_greatest(type))
        return ptx_greatest(type);
    if (whole <= (double)(int64_t)ptx_least(type))
        return ptx_least(type);
    return type == PTX_U64 ? (uint64_t)whole : (uint64_t)(int64_t)whole;
}

WS_INLINE uint64_t ptx_integer_to_real(ptx_form form, uint64_t a)
{
    uint32_t from = form.source_type;
    double wide = from == PTX_U64   ? (double)a
                  : from == PTX_S32 ? (double)(int32_t)a
                                    : (double)(int64_t)ptx_extend(from, a);
    float single = from == PTX_U64 ? (float)a : from == PTX_S64 ? (float)(int64_t)a : (float)wide;

    return form.type == PTX_F32 ? ptx_from_f32(ptx_single_limit(form, single))
                                : ptx_from_f64(ptx_double_limit(form, wide));
}

WS_INLINE uint64_t ptx_convert(ptx_form form, uint64_t a)
{
    uint32_t from = form.source_type;

    if (!ptx_is_real(from) && ptx_is_real(form.type))
        return ptx_integer_to_real(form, a);
    if (!ptx_is_real(from))
        return form.flags & PTX_SAT
                   ? ptx_saturate(form.type, ptx_extend(from, a), ptx_is_signed(from))
                   : ptx_extend(form.type, ptx_extend(from, a));

    double value = from == PTX_F32 ? ptx_to_f32(ptx_flush(form, a)) : ptx_to_f64(a);
    if (form.flags & PTX_INTEGRAL)
        value = ptx_round_whole(value, form.rounding);
    if (!ptx_is_real(form.type))
        return ptx_real_to_integer(form, value);
    value = ptx_double_limit(form, value);
    return form.type == PTX_F32 ? ptx_flush(form, ptx_from_f32((float)value)) : ptx_from_f64(value);
}

WS_INLINE uint64_t ptx_real(ptx_form form, uint64_t a, uint64_t b, uint64_t c)
{
    if (form.type == PTX_F64)
        return ptx_from_f64(ptx_double(form, ptx_to_f64(a), ptx_to_f64(b), ptx_to_f64(c)));

    float result = ptx_single(form, ptx_to_f32(ptx_flush(form, a)), ptx_to_f32(ptx_flush(form, b)),
                              ptx_to_f32(ptx_flush(form, c)));
    return ptx_flush(form, ptx_from_f32(ptx_single_limit(form, result)));
}

WS_INLINE uint64_t ptx_evaluate(ptx_form form, uint64_t a, uint64_t b, uint64_t c)
{
    uint32_t opcode = form.opcode, bits = ptx_bits(form.type);

    if (opcode == PTX_MOV)
        return a;
    if (opcode == PTX_SELP)
        return (uint32_t)c ? a : b;
    if (opcode == PTX_PACK)
        return (a & (ws_bit(bits / 2) - 1)) | b << bits / 2;
    if (opcode == PTX_UNPACK)
        return ptx_extend(form.type, form.mode ? a >> bits % 64 : a);
    if (ptx_is_half(form.source_type) ||
        (opcode == PTX_CVT && (ptx_is_half(form.type) || form.type == PTX_TF32)))
        return ws_ptx_evaluate_half(form, a, b, c);
    if (opcode == PTX_SETP)
        return ptx_compare(form, a, b);
    if (opcode == PTX_SET)
        return ptx_compare(form, a, b) ? ws_ptx_truth(form.type) : 0;
    if (opcode == PTX_TESTP)
        return ptx_is_of_class(form, a);
    if (opcode == PTX_CVT)
        return ptx_convert(form, a);
    return ptx_is_real(form.type) ? ptx_real(form, a, b, c) : ptx_integer(form, a, b, c);
}

#endif

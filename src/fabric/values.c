#include "fabric/values.h"

#include "base/random.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define FLOAT_SCALE 0.1

/* Small enough that 65,536 steps overflow no type. */
typedef struct {
    int64_t base, step;
    uint64_t hash;
} progression;

typedef union {
    int64_t whole;
    double real;
} number;

/* Data that is only moved is taken as 64-bit words. */
static ws_value_type type_of(const ws_demand *demand)
{
    return demand->kind == WS_SPREAD ? WS_I64 : demand->type;
}

WS_INLINE bool is_real(ws_value_type type)
{
    return type == WS_F32 || type == WS_F64;
}

WS_INLINE progression progression_at(const ws_chunk *chunk, ws_value_type type, uint32_t i)
{
    uint64_t element = chunk->offset / ws_value_bytes(type) + i;
    uint64_t hash = ws_splitmix64(chunk->key + element * WS_GOLDEN_GAMMA);
    int64_t base = (int64_t)hash >> (type == WS_I64 ? 20 : 48);

    return (progression){base, (int64_t)(hash & 0xfff) * 2 - 0xfff, hash};
}

WS_INLINE number load(ws_value_type type, const void *data, uint32_t i)
{
    const char *at = (const char *)data + (size_t)i * ws_value_bytes(type);
    number wide;
    union {
        int32_t whole;
        float real;
    } narrow;

    if (ws_value_bytes(type) == sizeof wide) {
        memcpy(&wide, at, sizeof wide);
        return wide;
    }
    memcpy(&narrow, at, sizeof narrow);
    return is_real(type) ? (number){.real = narrow.real} : (number){.whole = narrow.whole};
}

/* The sum of two floats, made in double and rounded again here, is the sum that floats give. */
WS_INLINE void store(ws_value_type type, void *data, uint32_t i, number value)
{
    char *at = (char *)data + (size_t)i * ws_value_bytes(type);

    if (type == WS_F32)
        memcpy(at, &(float){(float)value.real}, sizeof(float));
    else if (type == WS_I32)
        memcpy(at, &(uint32_t){(uint32_t)value.whole}, sizeof(uint32_t));
    else
        memcpy(at, &value, sizeof value);
}

WS_INLINE number as_type(ws_value_type type, int64_t whole)
{
    number value = {.whole = whole};
    uint64_t bits;

    if (is_real(type))
        value.real = (double)whole * FLOAT_SCALE;
    store(type, &bits, 0, value);
    return load(type, &bits, 0);
}

WS_INLINE uint32_t elements_in(ws_value_type type, uint32_t bytes)
{
    return (uint32_t)ws_ceil_div(bytes, ws_value_bytes(type));
}

/* Calls a function whose first argument is the type, so that each type gets a loop of its own. */
#define FOR_TYPE(type, function, ...)                                                              \
    ((type) == WS_F32   ? function(WS_F32, __VA_ARGS__)                                            \
     : (type) == WS_F64 ? function(WS_F64, __VA_ARGS__)                                            \
     : (type) == WS_I32 ? function(WS_I32, __VA_ARGS__)                                            \
                        : function(WS_I64, __VA_ARGS__))

WS_INLINE void contribute(ws_value_type type, const ws_chunk *chunk, uint32_t rank, void *data)
{
    for (uint32_t i = 0; i < elements_in(type, chunk->bytes); i++) {
        progression p = progression_at(chunk, type, i);
        uint64_t place = rank + ((p.hash >> 12 & UINT32_MAX) * chunk->sources >> 32);

        place -= place >= chunk->sources ? chunk->sources : 0;
        store(type, data, i, as_type(type, p.base + p.step * (int64_t)(place + 1)));
    }
}

WS_MULTIVERSION void ws_values_contribute(const ws_chunk *chunk, uint32_t rank, void *data)
{
    const ws_chunk fixed = *chunk; /* which the stores cannot change */

    FOR_TYPE(type_of(chunk->demand), contribute, &fixed, rank, data);
}

WS_INLINE void combine(ws_value_type type, ws_reduce_op op, void *into, const void *from,
                       uint32_t bytes)
{
    for (uint32_t i = 0; i < elements_in(type, bytes); i++) {
        number a = load(type, into, i), b = load(type, from, i);
        bool less = is_real(type) ? b.real < a.real : b.whole < a.whole;

        if (op != WS_SUM)
            a = less == (op == WS_MINIMUM) ? b : a;
        else if (is_real(type))
            a.real += b.real;
        else
            a.whole += b.whole;
        store(type, into, i, a);
    }
}

void ws_values_combine(const ws_demand *demand, void *into, const void *from, uint32_t bytes)
{
    FOR_TYPE(type_of(demand), combine, demand->op, into, from, bytes);
}

WS_INLINE bool is_right(ws_value_type type, ws_reduce_op op, const ws_chunk *chunk, progression p,
                        number got)
{
    int64_t n = chunk->sources, first = p.base + p.step, last = p.base + p.step * n;

    if (op != WS_SUM)
        return got.whole ==
               as_type(type, op == WS_MINIMUM ? WS_MIN(first, last) : WS_MAX(first, last)).whole;

    int64_t sum = p.base * n + p.step * (n * (n + 1) / 2);

    if (!is_real(type))
        return got.whole == as_type(type, sum).whole;

    double magnitude = (double)(n * (WS_MAX(first, -first) + WS_MAX(last, -last))) / 2;
    double rounding = (type == WS_F32 ? FLT_EPSILON : DBL_EPSILON) / 2 * (chunk->additions + 3.0);

    return fabs(got.real - (double)sum * FLOAT_SCALE) <= rounding * magnitude * FLOAT_SCALE;
}

WS_INLINE ws_value_check check(ws_value_type type, ws_reduce_op op, const ws_chunk *chunk,
                               const void *data)
{
    ws_value_check result = {.checked = elements_in(type, chunk->bytes)};

    for (uint32_t i = 0; i < result.checked; i++) {
        progression p = progression_at(chunk, type, i);
        number got = load(type, data, i);
        uint64_t bits = (uint64_t)got.whole;

        result.wrong += !is_right(type, op, chunk, p, got);
        result.checksum += (bits ^ bits >> 29) * (p.hash | 1);
    }
    return result;
}

WS_MULTIVERSION ws_value_check ws_values_check(const ws_chunk *chunk, const void *data)
{
    const ws_demand *demand = chunk->demand;

    if (demand->kind == WS_SPREAD)
        return check(
            WS_I64, WS_SUM,
            &(ws_chunk){
                .key = chunk->key, .offset = chunk->offset, .bytes = chunk->bytes, .sources = 1},
            data);
    if (demand->op == WS_SUM)
        return FOR_TYPE(demand->type, check, WS_SUM, chunk, data);
    return FOR_TYPE(demand->type, check, demand->op, chunk, data);
}

/* Spreads addresses over any number of slices, sets or banks. Each aligned run of `count` numbers
 * covers every place once, and a hash rotates each run, so strides do not pile up on one place. */
#ifndef WS_GPU_MEMORY_SPREAD_H
#define WS_GPU_MEMORY_SPREAD_H

#include "base/random.h"

/* Divides by multiplying; exact for numbers below 2^50 and counts up to 2^13. */
typedef struct {
    uint64_t inverse;
    uint32_t count;
} ws_divisor;

static inline ws_divisor ws_divisor_of(uint32_t count)
{
    return (ws_divisor){ws_ceil_div(ws_bit(63), count), count};
}

static inline uint64_t ws_divide(uint64_t number, ws_divisor by)
{
    return (uint64_t)(((ws_u128)(number * 2) * by.inverse) >> 64);
}

/* Gives the place; `*run` then tells apart the numbers that share it. */
static inline uint32_t ws_spread(uint64_t number, ws_divisor places, uint64_t *run)
{
    *run = ws_divide(number, places);

    /* Multiples of the golden ratio fall more evenly than random rotations would. */
    uint64_t turn = (uint64_t)(((ws_u128)(*run * WS_GOLDEN_GAMMA) * places.count) >> 64);
    uint64_t place = number - *run * places.count + turn;
    return (uint32_t)(place < places.count ? place : place - places.count);
}

#endif

/* Reproducible random numbers: SplitMix64 (Steele, Lea and Flood, OOPSLA 2014). */
#ifndef WS_BASE_RANDOM_H
#define WS_BASE_RANDOM_H

#include "base/bits.h"

#define WS_GOLDEN_GAMMA UINT64_C(0x9e3779b97f4a7c15)

typedef struct {
    uint64_t state;
} ws_random;

/* The generator's output for the state `value`; also a good hash of an integer. */
static inline uint64_t ws_splitmix64(uint64_t value)
{
    value += WS_GOLDEN_GAMMA;
    value = (value ^ (value >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ (value >> 27)) * UINT64_C(0x94d049bb133111eb);
    return value ^ (value >> 31);
}

/* One of a seed's independent streams. Each node has its own, so that threads change nothing. */
static inline ws_random ws_random_stream(uint64_t seed, uint64_t stream)
{
    return (ws_random){ws_splitmix64(ws_splitmix64(seed) + stream)};
}

static inline uint64_t ws_random_next(ws_random *random)
{
    uint64_t value = ws_splitmix64(random->state);

    random->state += WS_GOLDEN_GAMMA;
    return value;
}

/* Uniform in [0, bound). */
static inline uint64_t ws_random_below(ws_random *random, uint64_t bound)
{
    return (uint64_t)(((ws_u128)ws_random_next(random) * bound) >> 64);
}

/* Uniform in [0, 1). */
static inline double ws_random_unit(ws_random *random)
{
    return (double)(ws_random_next(random) >> 11) * 0x1p-53;
}

#endif

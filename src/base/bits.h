/* Small integer and bit-mask helpers for the hot paths. */
#ifndef WS_BASE_BITS_H
#define WS_BASE_BITS_H

#include <stdint.h>

#define WS_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define WS_MIN(a, b) ((a) < (b) ? (a) : (b))
#define WS_MAX(a, b) ((a) > (b) ? (a) : (b))
#define WS_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define WS_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define WS_INLINE static inline __attribute__((always_inline))

/* Compiles a hot function once more for recent x86 processors; the loader picks the version. The
 * loader does so before ThreadSanitizer is ready, so that build has the plain version only. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) &&                            \
    !defined(__SANITIZE_THREAD__) && __GNUC__ >= 12
#define WS_MULTIVERSION __attribute__((target_clones("default", "arch=x86-64-v3")))
#else
#define WS_MULTIVERSION
#endif

__extension__ typedef unsigned __int128 ws_u128;

static inline uint64_t ws_bit(uint32_t index)
{
    return UINT64_C(1) << index;
}

/* The index of the lowest set bit; `mask` is not 0. */
static inline uint32_t ws_lowest(uint64_t mask)
{
    return (uint32_t)__builtin_ctzll(mask);
}

/* The index of the highest set bit; `mask` is not 0. */
static inline uint32_t ws_highest(uint64_t mask)
{
    return 63 - (uint32_t)__builtin_clzll(mask);
}

static inline uint32_t ws_popcount(uint64_t mask)
{
    return (uint32_t)__builtin_popcountll(mask);
}

/* Removes the lowest set bit and returns its index. */
static inline uint32_t ws_take_lowest(uint64_t *mask)
{
    uint32_t index = ws_lowest(*mask);

    *mask &= *mask - 1;
    return index;
}

/* A round-robin arbiter: the first requester at or after `pointer` (below 64), wrapping round. */
static inline uint32_t ws_round_robin(uint64_t requests, uint32_t pointer)
{
    uint64_t ahead = requests & (~UINT64_C(0) << pointer);

    return ws_lowest(ahead ? ahead : requests);
}

static inline uint64_t ws_ceil_div(uint64_t value, uint64_t divisor)
{
    return value / divisor + (value % divisor != 0);
}

static inline uint64_t ws_round_up(uint64_t value, uint64_t unit)
{
    return ws_ceil_div(value, unit) * unit;
}

/* The least power of two that is at least `value`. */
static inline uint64_t ws_ceil_pow2(uint64_t value)
{
    return value <= 1 ? 1 : ws_bit(ws_highest(value - 1) + 1);
}

#endif

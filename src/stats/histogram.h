/* A distribution of whole numbers that costs no allocation and no search per sample. Count, mean,
 * min and max are exact. A percentile is the largest sample in its bucket: exact below 1,024 or
 * where a bucket holds one value, and otherwise at most 0.2% high. Merging is exact, so results do
 * not depend on how samples were split between partitions. */
#ifndef WS_STATS_HISTOGRAM_H
#define WS_STATS_HISTOGRAM_H

#include "base/bits.h"

enum {
    WS_HISTOGRAM_OCTAVE_BITS = 9,
    WS_HISTOGRAM_BUCKETS = (65 - WS_HISTOGRAM_OCTAVE_BITS) << WS_HISTOGRAM_OCTAVE_BITS,
};

/* Zeroed means empty. It is large but sparse: take it from an arena, whose pages cost nothing
 * until touched, and keep one per partition, not one per node. */
typedef struct {
    ws_u128 sum;
    uint64_t count, min, max;
    struct {
        uint64_t count, largest;
    } buckets[WS_HISTOGRAM_BUCKETS];
} ws_histogram;

static inline uint32_t ws_histogram_bucket(uint64_t value)
{
    uint32_t shift =
        ws_highest(value | ws_bit(WS_HISTOGRAM_OCTAVE_BITS)) - WS_HISTOGRAM_OCTAVE_BITS;

    return (shift << WS_HISTOGRAM_OCTAVE_BITS) + (uint32_t)(value >> shift);
}

static inline void ws_histogram_add(ws_histogram *histogram, uint64_t value)
{
    uint32_t at = ws_histogram_bucket(value);

    histogram->min = histogram->count ? WS_MIN(histogram->min, value) : value;
    histogram->max = WS_MAX(histogram->max, value);
    histogram->count++;
    histogram->sum += value;
    histogram->buckets[at].count++;
    histogram->buckets[at].largest = WS_MAX(histogram->buckets[at].largest, value);
}

void ws_histogram_merge(ws_histogram *into, const ws_histogram *from);

/* The nearest-rank percentile, `percent` from 1 to 100; 0 if there are no samples. */
uint64_t ws_histogram_percentile(const ws_histogram *histogram, uint32_t percent);

double ws_histogram_mean(const ws_histogram *histogram);

#endif

#include "stats/histogram.h"

void ws_histogram_merge(ws_histogram *into, const ws_histogram *from)
{
    if (!from->count)
        return;
    for (uint32_t at = ws_histogram_bucket(from->min); at <= ws_histogram_bucket(from->max); at++) {
        into->buckets[at].count += from->buckets[at].count;
        into->buckets[at].largest = WS_MAX(into->buckets[at].largest, from->buckets[at].largest);
    }
    into->min = into->count ? WS_MIN(into->min, from->min) : from->min;
    into->max = WS_MAX(into->max, from->max);
    into->count += from->count;
    into->sum += from->sum;
}

uint64_t ws_histogram_percentile(const ws_histogram *histogram, uint32_t percent)
{
    uint64_t rank = (uint64_t)(((ws_u128)histogram->count * percent + 99) / 100);
    uint32_t at = ws_histogram_bucket(histogram->min);

    for (; rank > histogram->buckets[at].count; at++)
        rank -= histogram->buckets[at].count;
    return histogram->buckets[at].largest;
}

double ws_histogram_mean(const ws_histogram *histogram)
{
    return histogram->count ? (double)histogram->sum / (double)histogram->count : 0;
}

/* The numbers that collectives carry. Element e of the n contributions to a flow is, in some order,
 * base + step, base + 2 step, ... base + n step, where the base, the step and who holds which come
 * from a hash of e. So each contribution matters, and the reference is a closed form that costs the
 * same for any n. Floats are a tenth of that, so that their sums round. */
#ifndef WS_FABRIC_VALUES_H
#define WS_FABRIC_VALUES_H

#include "fabric/schedule/demand.h"

/* A piece of one round of a flow. A last element that `bytes` cuts short still counts whole. */
typedef struct {
    const ws_demand *demand;
    uint64_t key;    /* tells flows and rounds apart */
    uint64_t offset; /* in bytes */
    uint32_t bytes;
    uint32_t sources;
    uint32_t additions; /* the most on any contribution's way, which bounds the rounding error */
} ws_chunk;

void ws_values_contribute(const ws_chunk *chunk, uint32_t rank, void *data);
void ws_values_combine(const ws_demand *demand, void *into, const void *from, uint32_t bytes);

typedef struct {
    uint32_t checked, wrong;
    uint64_t checksum; /* of their bits and places; the sum over chunks is the same however they are
                          cut */
} ws_value_check;

ws_value_check ws_values_check(const ws_chunk *chunk, const void *data);

#endif

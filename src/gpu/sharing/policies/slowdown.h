/* Estimates a job's speed, as a share of its speed alone, from counters that hardware could have.
 */
#ifndef WS_GPU_SHARING_SLOWDOWN_H
#define WS_GPU_SHARING_SLOWDOWN_H

#include "gpu/sharing/policies/counters.h"

/* Zeroed at the start. */
typedef struct {
    double alone_cycles; /* that its work so far would have taken */
    double lately;
    double per_sm; /* the speed that one SM gives it while memory keeps up */
    struct {
        double alone, on_sms, on_memory, shared;
    } recent; /* cycles for its recent work: alone, by each kind of bound, and as it was */
} ws_speed;

/* Call once an epoch. */
void ws_speed_update(ws_speed *speed, const ws_gpu_view *gpu, uint32_t job);

#endif

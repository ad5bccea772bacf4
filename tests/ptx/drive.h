/* Runs a kernel to its end as an SM would, but without timing. A stream that breaks the rules of
 * kernel/op.h is an internal error. */
#ifndef WS_TESTS_PTX_DRIVE_H
#define WS_TESTS_PTX_DRIVE_H

#include "kernel/kernel.h"

typedef struct {
    uint64_t instructions, lanes;
    uint64_t of_kind[WS_OP_KINDS];
    uint64_t counts[WS_OP_KINDS]; /* lines, or passes through the banks */
    uint64_t load_sectors;
    uint64_t digest; /* of every word of the stream */
    /* The start of the first warp's instructions. */
    ws_op first[512];
    uint32_t first_count;
} stream_totals;

/* `slots` CTAs take turns. `buffers` and `results` may be NULL. */
ws_status drive(const ws_kernel *kernel, ws_buffers *buffers, uint32_t slots, stream_totals *totals,
                json_t *results, ws_error *err);

/* The same for no more than the first `ctas`. */
ws_status drive_some(const ws_kernel *kernel, ws_buffers *buffers, uint32_t slots, uint64_t ctas,
                     stream_totals *totals, json_t *results, ws_error *err);

#endif

/* One kernel's trace as a source of warp instructions. */
#ifndef WS_KERNEL_TRACE_SOURCE_H
#define WS_KERNEL_TRACE_SOURCE_H

#include "kernel/kernel.h"

/* Reads the header. A kernel small enough to be resident at once is decoded now, for every node and
 * launch to share, and its bytes are taken from `*budget`. Any other, or any once the budget is
 * spent, is streamed by each launch. */
ws_status ws_trace_kernel_load(ws_arena *arena, ws_inputs *inputs, const char *path, ws_loc from,
                               uint64_t *budget, const ws_kernel **out, ws_error *err);

#endif

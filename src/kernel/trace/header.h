/* The `-key = value` lines that open a kernel's trace. */
#ifndef WS_KERNEL_TRACE_HEADER_H
#define WS_KERNEL_TRACE_HEADER_H

#include "base/arena.h"
#include "kernel/trace/scanner.h"

typedef struct {
    const char *name;
    uint64_t grid[3], block[3];
    uint64_t ctas;
    uint32_t threads, warps;
    uint64_t shared_bytes, registers, binary_version, stream;
    uint64_t shared_base, local_base; /* of the windows in generic addresses; 0 if unknown */
    uint64_t tracer_version;          /* its whole part */
    uint64_t line_numbers;
    bool raw; /* warps are interleaved, not grouped by CTA */
} ws_trace_header;

/* Reads up to the first line of the body. The name lives in `arena`. */
ws_status ws_trace_header_read(ws_scanner *scanner, ws_arena *arena, ws_trace_header *header);

#endif

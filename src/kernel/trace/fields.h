/* The fields of an instruction line that are the same each time it runs: registers, opcode and
 * access width. */
#ifndef WS_KERNEL_TRACE_FIELDS_H
#define WS_KERNEL_TRACE_FIELDS_H

#include "kernel/trace/decoder.h"

/* Groups of asynchronous copies that are tracked at once, each by a register number from the top.
 */
enum { WS_ASYNC_GROUPS = 8 };

typedef struct {
    ws_op op;     /* but for its lanes and its count */
    uint8_t role; /* ws_sass_role */
    uint8_t width;
    bool varies; /* what follows on the line has to be read each time, or at least skipped */
} ws_trace_fields;

/* Reads from after the mask up to the addresses. */
ws_status ws_trace_fields_read(ws_decoder *decoder, const char **at, ws_trace_fields *fields);

#endif

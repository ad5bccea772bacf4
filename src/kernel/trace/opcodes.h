/* What SASS opcodes mean for timing, from Pascal (sm_61) to Hopper (sm_90). */
#ifndef WS_KERNEL_TRACE_OPCODES_H
#define WS_KERNEL_TRACE_OPCODES_H

#include "kernel/op.h"

#include <stddef.h>

/* What a line needs beyond its kind. */
typedef enum {
    WS_SASS_PLAIN,
    WS_SASS_EXIT,
    WS_SASS_GLOBAL,
    WS_SASS_SHARED,
    WS_SASS_LOCAL,
    WS_SASS_GENERIC, /* its address tells which of the three spaces */
    WS_SASS_COMMIT,  /* closes a group of asynchronous copies */
    WS_SASS_AWAIT,   /* waits for all but the latest groups */
} ws_sass_role;

typedef struct {
    uint8_t kind; /* ws_op_kind */
    uint8_t role; /* ws_sass_role */
    bool known;   /* if not, the kind is WS_OP_INT */
} ws_sass_class;

/* `opcode` is the whole word, such as `LDG.E.STRONG.GPU`. */
ws_sass_class ws_sass_classify(const char *opcode, uint32_t binary_version);

#endif

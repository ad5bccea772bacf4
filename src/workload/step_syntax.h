/* The kinds of step that a workload file may hold, and the keys of each. */
#ifndef WS_WORKLOAD_STEP_SYNTAX_H
#define WS_WORKLOAD_STEP_SYNTAX_H

#include "workload/job.h"

#define WS_MEMORY_NAMES "host|gpu"
#define WS_NOT_GIVEN UINT64_MAX

/* One step as written. A memory that is not given is WS_MEMORIES. */
typedef struct {
    ws_step_kind kind;
    ws_collective_kind collective;
    const ws_node *body;

    const char *name;
    const ws_node *after, *nodes;
    const char *launch, *trace;
    const ws_node *synthetic, *with;
    const ws_node *to, *root, *buffer, *local;
    uint64_t time, size, offset, local_offset;
    uint32_t from, into, count, cpu, op, type;
} ws_step_fields;

/* Rewrites an item of `steps` as {KIND: {...}}: `- barrier` and `- compute: 5 us` grow a mapping,
 * and keys written beside the kind move into it. */
ws_status ws_step_normalize(ws_arena *arena, ws_node *item, ws_error *err);

/* `item` is normalized. */
ws_status ws_step_fields_read(const ws_node *item, ws_step_fields *out, ws_error *err);

/* The table of each kind in turn, then NULL. */
const ws_schema *ws_step_schema(size_t index);

#endif

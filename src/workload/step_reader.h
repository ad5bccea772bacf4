/* What the readers of the different kinds of step share. */
#ifndef WS_WORKLOAD_STEP_READER_H
#define WS_WORKLOAD_STEP_READER_H

#include "base/names.h"
#include "workload/step_syntax.h"

typedef struct {
    const ws_loader *loader;
    ws_job *job;
    ws_error *err;
    ws_memory_kind default_memory;
    bool *is_member, *is_guest; /* by node id */
    bool *registration_seen;    /* by declared buffer */
    ws_names buffer_names;      /* of the declared ones, which are the job's first */

    /* The step being read, and the nodes that take it. */
    ws_step_fields fields;
    const uint32_t *takers;
    uint32_t taker_count;
} ws_step_reader;

/* Each adds the step's details to the job, and fills in its `detail` and `amount`. */
ws_status ws_kernel_step_read(ws_step_reader *reader, ws_step *step);
ws_status ws_copy_step_read(ws_step_reader *reader, ws_step *step);
ws_status ws_registration_step_read(ws_step_reader *reader, ws_step *step);
ws_status ws_transfer_step_read(ws_step_reader *reader, ws_step *step);
ws_status ws_collective_step_read(ws_step_reader *reader, ws_step *step);

#endif

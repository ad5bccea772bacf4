/* Turns the `steps` of a job into its graph. */
#ifndef WS_WORKLOAD_STEPS_H
#define WS_WORKLOAD_STEPS_H

#include "workload/job.h"

/* The job has its nodes and its declared buffers. The items of `steps` are normalized. */
ws_status ws_steps_read(const ws_loader *loader, const ws_node *steps, ws_job *job, ws_error *err);

#endif

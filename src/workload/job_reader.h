/* Reads one item of a workload's `jobs`. */
#ifndef WS_WORKLOAD_JOB_READER_H
#define WS_WORKLOAD_JOB_READER_H

#include "workload/job.h"

extern const ws_schema ws_job_schema, ws_job_buffer_schema;

/* The job's steps are normalized. `job` is zeroed. */
ws_status ws_job_read(const ws_loader *loader, const ws_node *item, ws_job *job, ws_error *err);

#endif

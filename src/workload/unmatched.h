/* Finds the message in a trace that has no partner, to explain a run that could not end. */
#ifndef WS_WORKLOAD_UNMATCHED_H
#define WS_WORKLOAD_UNMATCHED_H

#include "workload/job.h"

/* Whether the job has as many sends as receives. */
bool ws_job_is_balanced(const ws_job *job);

/* Fails with WS_EDEADLOCK at a receive that no send fits, or else at a send that no receive takes,
 * if there is either. */
ws_status ws_job_check_matches(const ws_job *job, ws_error *err);

/* Appends "send 'l1' of 8 bytes to rank 3, tag 7", or the same of a receive. */
void ws_message_describe(const ws_step *step, ws_error *err);

#endif

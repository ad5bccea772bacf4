/* Walks one job's graph on one node: starts each step once all that it waits for are done. */
#ifndef WS_CLUSTER_RUNNER_H
#define WS_CLUSTER_RUNNER_H

#include "cluster/state.h"

/* The events that a host takes. The argument is the job, and for a step, job << 32 | step. */
enum { WS_JOB_ARRIVES = 1, WS_STEP_ENDS };

/* The runner has its host, run, job and rank. Queues its arrival. */
ws_status ws_runner_init(ws_runner *runner, ws_error *err);

void ws_runner_arrive(ws_runner *runner);

/* A kernel step or a compute step has ended. */
void ws_runner_end_step(ws_runner *runner, uint32_t step);

void ws_runner_complete(ws_runner *runner, const ws_nic_completion *completion);

/* Appends a line for each of the first few steps that are under way. */
void ws_runner_describe_wait(const ws_runner *runner, ws_error *err);

/* Relaunches under `steady` are not. */
static inline bool ws_runner_is_counted(const ws_runner *runner)
{
    return runner->iteration < runner->run->job->repeat;
}

static inline ws_notice ws_runner_notice(const ws_runner *runner, uint32_t step)
{
    return (ws_notice){&runner->host->component, WS_STEP_ENDS, (uint64_t)runner->job << 32 | step};
}

/* Means the same step on every node, so a put can name it to its target. */
static inline uint64_t ws_runner_cookie(const ws_runner *runner, uint32_t step)
{
    return (uint64_t)runner->iteration << 32 | step;
}

#endif

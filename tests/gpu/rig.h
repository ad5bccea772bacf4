/* Runs jobs on one GPU, with nothing else around it. */
#ifndef WS_TESTS_GPU_RIG_H
#define WS_TESTS_GPU_RIG_H

#include "gpu/gpu.h"
#include "support/support.h"

typedef struct {
    const char *machine;     /* YAML, laid over the preset */
    const char *preset;      /* or NULL for the defaults */
    const ws_policy *policy; /* an extra one, or NULL */
    ws_kernel_list jobs[8];  /* as many as have kernels */
    ws_time start;
} gpu_rig;

ws_status rig_config(fixture *f, const gpu_rig *rig, const ws_gpu_config **config);

/* Gives `jobs[].kernels[]`, `jobs[].time_ns` and `sharing`, which last as long as the fixture. */
ws_status rig_run(fixture *f, const gpu_rig *rig, json_t **results);

ws_kernel_list synthetic_kernel(fixture *f, const char *yaml);
ws_kernel_list traced_kernels(fixture *f, const char *path);

/* Runs one job, which must succeed, and gives its first kernel's results. */
json_t *run_alone(fixture *f, const char *machine, ws_kernel_list kernels);

/* The sum of a value over the first job's kernels. */
double sum_over_kernels(json_t *results, const char *path);

#endif

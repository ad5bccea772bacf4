/* One GPU, as the rest of a node sees it: jobs submit kernels, and a DMA engine reaches memory. */
#ifndef WS_GPU_GPU_H
#define WS_GPU_GPU_H

#include "config/params.h"
#include "engine/memory_port.h"
#include "engine/model.h"
#include "kernel/kernel.h"

typedef struct ws_gpu ws_gpu;
typedef struct ws_gpu_config ws_gpu_config;

/* Counts for one kernel of one job, summed over its launches. Keep one for each partition. */
typedef struct ws_kernel_counts ws_kernel_counts;

/* Counts of what was shared, summed over GPUs. */
typedef struct ws_sharing_counts ws_sharing_counts;

extern const ws_model ws_gpu_model;

/* Reads the `gpu` section. One configuration serves every node. */
ws_status ws_gpu_config_read(const ws_config *config, const ws_gpu_config **out, ws_error *err);

/* `gpu.sharing.steady`: whether the host relaunches jobs until each has finished once. */
bool ws_gpu_config_steady(const ws_gpu_config *config);

/* Refuses a kernel that does not fit on an SM. */
ws_status ws_gpu_check_kernel(const ws_gpu_config *config, const ws_kernel *kernel, ws_error *err);

/* A job with kernels on this GPU. */
typedef struct {
    const char *name;
    ws_loc loc;
    double qos; /* the share of its speed alone that it must keep; 0 for none */
    /* From its run alone, or 0: its warp instructions on a GPU, and its time with kernels there. */
    uint64_t alone_instructions;
    ws_time alone_busy;
} ws_gpu_job;

/* The GPU lives in the partition's arena. Below, a job is its index in `jobs`. */
ws_status ws_gpu_create(const ws_gpu_config *config, ws_partition *partition, uint32_t node,
                        const ws_gpu_job *jobs, uint32_t job_count, ws_gpu **out, ws_error *err);

typedef struct {
    uint32_t job;
    ws_kernel_list kernels;
    ws_buffers *buffers;       /* may be NULL */
    ws_kernel_counts **counts; /* one for each kernel, or NULL to count nothing */
    json_t **results;          /* one object for each kernel, for its outputs; or NULL */
    ws_time *started;          /* optional: gets the time at which the first kernel began */
    ws_notice done;            /* posted when the last kernel has ended */
} ws_gpu_work;

/* Queues work at ws_now. Submissions may overlap, like streams. A fault fails the run. */
void ws_gpu_submit(ws_gpu *gpu, const ws_gpu_work *work);

/* The job will submit no more, so the others may have its SMs. */
void ws_gpu_retire(ws_gpu *gpu, uint32_t job);

/* Undoes that. A job that arrives late is retired until then. */
void ws_gpu_admit(ws_gpu *gpu, uint32_t job);

ws_memory_port ws_gpu_memory_port(ws_gpu *gpu);

/* What the job has done on this GPU so far, as ws_gpu_job wants it from the run alone. */
void ws_gpu_job_usage(const ws_gpu *gpu, uint32_t job, uint64_t *instructions, ws_time *busy);

/* How many of the job's launches have ended, with a fraction for each that is under way. */
double ws_gpu_launches_done(const ws_gpu *gpu, uint32_t job);

/* After the run: checks conservation, and adds this GPU's counts to `sharing`. */
ws_status ws_gpu_finish(const ws_gpu *gpu, ws_sharing_counts *sharing, ws_error *err);

/* These return NULL if memory ran out. */
ws_kernel_counts *ws_kernel_counts_new(ws_arena *arena);
ws_sharing_counts *ws_sharing_counts_new(ws_arena *arena);

/* Gives a job the next place in the report, whichever GPU ends first. False if memory ran out. */
bool ws_sharing_counts_list(ws_sharing_counts *sharing, const char *name);

void ws_kernel_counts_merge(ws_kernel_counts *into, const ws_kernel_counts *from);

/* Fill an entry of `jobs[].kernels[]`, and add to the results' `sharing` object. */
ws_status ws_kernel_report(const ws_gpu_config *config, const ws_kernel *kernel,
                           const ws_kernel_counts *counts, json_t *object, ws_error *err);
ws_status ws_sharing_report(const ws_gpu_config *config, const ws_sharing_counts *counts,
                            json_t *object, ws_error *err);

#endif

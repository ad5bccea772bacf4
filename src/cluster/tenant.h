/* A job as a GPU sees it. */
#ifndef WS_CLUSTER_TENANT_H
#define WS_CLUSTER_TENANT_H

#include "cluster/cluster.h"

ws_gpu_job ws_tenant_of(const ws_cluster_plan *plan, uint32_t job);

/* Makes the job's buffers on one GPU. */
ws_status ws_tenant_buffers(const ws_job *job, ws_arena *arena, ws_buffers **out, ws_error *err);

/* Counts for each of so many kernels, or NULL if memory ran out. */
ws_kernel_counts **ws_tenant_counts(ws_arena *arena, uint32_t kernels);

#endif

#include "cluster/tenant.h"

#include "kernel/buffers.h"

ws_gpu_job ws_tenant_of(const ws_cluster_plan *plan, uint32_t job)
{
    ws_gpu_job tenant = {.name = plan->jobs[job].name, .loc = plan->jobs[job].loc};

    if (plan->baselines) {
        tenant.qos = plan->jobs[job].qos;
        tenant.alone_instructions = plan->baselines[job].gpu_instructions;
        tenant.alone_busy = plan->baselines[job].gpu_busy;
    }
    return tenant;
}

ws_status ws_tenant_buffers(const ws_job *job, ws_arena *arena, ws_buffers **out, ws_error *err)
{
    *out = ws_buffers_new(arena);
    if (!*out)
        return ws_fail_memory(err);
    for (uint32_t i = 0; i < job->buffers.count; i++) {
        const ws_job_buffer *buffer = &job->buffers.items[i];
        if (buffer->name && buffer->in == WS_IN_GPU)
            WS_TRY(ws_buffers_declare(*out, buffer->name, buffer->place.bytes, buffer->loc, err));
    }
    return WS_OK;
}

ws_kernel_counts **ws_tenant_counts(ws_arena *arena, uint32_t kernels)
{
    ws_kernel_counts **counts = WS_NEW(arena, ws_kernel_counts *, kernels);

    for (uint32_t i = 0; counts && i < kernels; i++) {
        if (!(counts[i] = ws_kernel_counts_new(arena)))
            return NULL;
    }
    return counts;
}

/* Copies between host and GPU, over the GPU's own PCIe link. Each direction has one engine, which
 * moves a chunk at a time; a chunk needs both the link and, if it is modelled, the GPU's memory. */
#include "nic/state.h"

/* Long enough to hide the memory's latency, and short enough to share it with kernels. */
enum { CHUNK_BYTES = 64 * 1024 };

static void begin(ws_nic *nic, ws_copy *copy)
{
    ws_path *path = &copy->done.path;

    ws_path_extend(path, WS_PATH_QUEUEING, ws_nic_now(nic));
    copy->waits = 1;
    ws_nic_at(nic, path->end + nic->config->gpu.copy_latency, WS_ON_COPY_STEP, copy);
}

void ws_copy_start(ws_nic *nic, const ws_copy *request)
{
    ws_copy *copy = ws_nic_take(nic, &nic->copies, sizeof *copy);

    if (!copy)
        return;
    *copy = *request;
    WS_QUEUE_PUSH(&nic->copying[copy->into], copy);
    if (nic->copying[copy->into].first == copy)
        begin(nic, copy);
}

static void move_chunk(ws_nic *nic, ws_copy *copy)
{
    const ws_memory_port *gpu = &nic->setup.memory[WS_IN_GPU];
    uint64_t bytes = gpu->memory ? WS_MIN(copy->bytes, CHUNK_BYTES) : copy->bytes;
    ws_memory_access access = {
        .address = copy->gpu_address,
        .bytes = (uint32_t)bytes,
        .write = copy->into == WS_IN_GPU,
        .done = {&nic->component, WS_ON_COPY_STEP, ws_record_handle(copy)},
    };

    copy->gpu_address += bytes;
    copy->bytes -= bytes;
    copy->waits = gpu->memory ? 2 : 1;
    ws_notify(access.done, ws_nic_now(nic) + ws_pcie_time(&nic->config->gpu_link, bytes));
    if (gpu->memory)
        gpu->access(gpu->memory, &access);
}

static void end(ws_nic *nic, ws_copy *copy)
{
    ws_copy ended = *copy;

    ws_path_extend(&ended.done.path, WS_PATH_PCIE, ws_nic_now(nic));
    WS_QUEUE_POP(&nic->copying[copy->into]);
    ws_nic_give(&nic->copies, copy);
    if (ended.next) {
        if (ended.done.job == ended.next->done.job)
            ws_path_join(&ended.next->done.path, &ended.done.path);
        begin(nic, ended.next);
    }
    ended.then(nic, &ended);
}

void ws_on_copy_step(ws_nic *nic, void *record)
{
    ws_copy *copy = record;

    if (--copy->waits > 0)
        return;
    if (copy->bytes)
        move_chunk(nic, copy);
    else
        end(nic, copy);
}

static void tell_host(ws_nic *nic, const ws_copy *copy)
{
    nic->setup.complete(nic->setup.host, &copy->done);
}

void ws_nic_copy(ws_nic *nic, const ws_nic_copy_request *copy)
{
    ws_copy_start(nic, &(ws_copy){.done = ws_nic_begin(nic, WS_NIC_DONE, copy->job, nic->setup.node,
                                                       copy->cookie),
                                  .into = copy->into,
                                  .gpu_address = copy->gpu_address,
                                  .bytes = copy->bytes,
                                  .then = tell_host});
}

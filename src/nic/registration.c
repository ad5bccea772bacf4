/* Registration and deregistration. The driver pins or unpins the pages, and then the firmware
 * changes the buffer list, the page table and the TLB in one task, so no packet sees half of it. */
#include "nic/state.h"

static uint64_t pages_to_preload(const ws_nic_config *config, ws_nic_buffer buffer)
{
    const ws_tlb_config *tlb = &config->tlb;

    if (!tlb->enabled || tlb->fill != WS_FILL_AT_REGISTRATION || !buffer.exposed)
        return 0;
    return WS_MIN(ws_buffer_pages(config, buffer), tlb->entries);
}

ws_status ws_nic_preregister(ws_nic *nic, uint32_t job, ws_nic_buffer buffer, ws_error *err)
{
    ws_process *process = ws_nic_process(nic, job);

    if (process && ws_space_find(&process->space, buffer.address))
        return WS_OK;
    if (!process || !ws_space_add(&process->space, nic->config, nic->arena, &nic->frames, buffer))
        return ws_fail_memory(err);
    return ws_translate_preload(nic, job, buffer, pages_to_preload(nic->config, buffer), err);
}

static void start(ws_nic *nic, uint32_t job, ws_nic_buffer buffer, uint64_t cookie, bool deregister)
{
    const ws_nic_config *config = nic->config;
    ws_process *process = ws_nic_process(nic, job);
    ws_request *request = ws_nic_take(nic, &nic->requests, sizeof *request);
    ws_time length = config->host.pin + ws_buffer_pages(config, buffer) * config->host.pin_per_page;

    if (!process || !request)
        return;

    ws_time end = ws_server_book(&process->driver, ws_nic_now(nic), length);
    *request = (ws_request){.done = ws_nic_begin(nic, WS_NIC_DONE, job, nic->setup.node, cookie),
                            .buffer = buffer,
                            .deregister = deregister};
    ws_path_extend(&request->done.path, WS_PATH_PCIE, end + config->pcie.latency);
    ws_nic_at(nic, request->done.path.end, WS_ON_PINNED, request);
}

void ws_nic_register(ws_nic *nic, uint32_t job, ws_nic_buffer buffer, uint64_t cookie)
{
    start(nic, job, buffer, cookie, false);
}

void ws_nic_deregister(ws_nic *nic, uint32_t job, ws_nic_buffer buffer, uint64_t cookie)
{
    start(nic, job, buffer, cookie, true);
}

void ws_on_pinned(ws_nic *nic, void *record)
{
    ws_request *request = record;
    const ws_processor_config *cost = &nic->config->processor;
    uint64_t cycles = cost->registration +
                      ws_buffer_pages(nic->config, request->buffer) * cost->registration_per_page;

    if (!request->deregister)
        cycles += pages_to_preload(nic->config, request->buffer) * cost->tlb_fill;
    ws_nic_run_task(nic, WS_TASK_REGISTRATION, cycles, &request->done.path);
    ws_nic_at(nic, request->done.path.end, WS_ON_TABLES_WRITTEN, request);
}

void ws_on_tables_written(ws_nic *nic, void *record)
{
    ws_request *request = record;
    ws_nic_completion *done = &request->done;
    ws_space *space = &nic->processes[done->job]->space;

    if (!request->deregister) {
        (void)ws_nic_preregister(nic, done->job, request->buffer,
                                 ws_component_error(&nic->component));
    } else if (ws_space_find(space, request->buffer.address)) {
        ws_space_remove(space, nic->config, request->buffer.address);
        ws_tlb_invalidate(&nic->tlb, done->job, request->buffer.address);
    } else {
        nic->setup.counts->jobs[done->job].protection_errors++;
        done->failed = true;
    }
    /* The answer cannot pass the writes that are already on their way to memory. */
    ws_path_extend(&done->path, WS_PATH_QUEUEING, nic->upstream.server.free_at);
    ws_path_extend(&done->path, WS_PATH_PCIE, done->path.end + nic->config->pcie.latency);
    ws_nic_at(nic, done->path.end, WS_ON_REQUEST_DONE, request);
}

void ws_on_request_done(ws_nic *nic, void *record)
{
    ws_request *request = record;

    ws_nic_complete(nic, &nic->requests, request, request->done);
}

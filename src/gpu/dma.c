/* DMA into and out of the GPU's memory. It goes through L2 and DRAM like an SM's accesses. */
#include "gpu/device.h"
#include "kernel/coalesce.h"

typedef struct {
    ws_notice done;
    ws_gpu_launch *launch; /* that waits for it, in place of `done` */
    uint32_t lines_left;
    uint64_t last_reply;
} ws_transfer;

/* `space` is the number of the first line of the job, or of DMA, whose addresses these are. */
static void start_transfer(ws_gpu *gpu, const ws_memory_access *access, ws_gpu_launch *launch,
                           uint64_t space, uint64_t cycle)
{
    uint64_t address = access->address, end = address + access->bytes;
    ws_transfer *transfer =
        ws_spares_take(&gpu->spare_transfers, gpu->arena, sizeof *transfer, gpu->err);

    if (!transfer)
        return;
    *transfer = (ws_transfer){.done = access->done, .launch = launch};
    for (; address < end && ws_requests_reserve(&gpu->memory.pool); transfer->lines_left++) {
        uint64_t bytes = WS_MIN(end - address, WS_LINE_BYTES - address % WS_LINE_BYTES);
        ws_request *request = ws_request_take(&gpu->memory.pool);
        ws_word word;

        ws_coalesce_run(address, bytes, &word);
        *request = (ws_request){.line = space + word.line.number % ws_bit(WS_JOB_LINE_BITS),
                                .owner = transfer,
                                .account = launch ? &launch->base.account : &gpu->dma,
                                .port = (uint16_t)gpu->memory.dma_port,
                                .kind = access->write ? WS_REQUEST_WRITE : WS_REQUEST_READ,
                                .sectors = word.line.sectors,
                                .missing = word.line.full,
                                .passes = word.line.repeats};
        ws_memory_send(&gpu->memory, request, cycle);
        address += bytes;
    }
}

static void access_memory(ws_component *self, const ws_memory_access *access)
{
    ws_gpu *gpu = (ws_gpu *)self;

    start_transfer(gpu, access, NULL, 0, ws_gpu_accept(gpu));
}

/* Code lies above any data, and kernels of different sizes lie apart. */
void ws_dma_fetch_launch(ws_gpu *gpu, ws_gpu_launch *launch, uint64_t cycle)
{
    uint32_t code_bytes = launch->base.kernel->code_bytes;
    ws_memory_access access = {.address = ws_bit(50) + ((uint64_t)code_bytes << 20),
                               .bytes = gpu->config->sm.launch_bytes + code_bytes};

    start_transfer(gpu, &access, launch, ws_job_first_line(launch->base.job), cycle);
}

ws_memory_port ws_gpu_memory_port(ws_gpu *gpu)
{
    return (ws_memory_port){&gpu->component, access_memory};
}

void ws_dma_take_replies(ws_gpu *gpu)
{
    ws_port *port = &gpu->memory.ports[gpu->memory.dma_port];

    for (uint32_t i = 0; i < port->inbox.count; i++) {
        ws_request *reply = port->inbox.items[i];
        ws_transfer *transfer = reply->owner;

        transfer->last_reply = WS_MAX(transfer->last_reply, reply->cycle);
        ws_request_give(&gpu->memory.pool, reply);
        if (--transfer->lines_left > 0)
            continue;
        if (transfer->launch)
            transfer->launch->timer = transfer->last_reply;
        else
            ws_notify(transfer->done, ws_clock_time(gpu->config->clock, transfer->last_reply));
        ws_spares_give(&gpu->spare_transfers, transfer);
    }
    port->inbox.count = 0;
}

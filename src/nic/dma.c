/* DMA over the NIC's PCIe link. A write goes upstream. A read is cut into requests, each of which
 * goes upstream and is answered downstream; reads of the host hold a tag meanwhile, and reads of
 * the GPU are paced by its peer-to-peer limit. A modelled memory adds its own time. */
#include "nic/state.h"

static ws_time book_link(ws_nic *nic, ws_pcie_direction *direction, ws_time length)
{
    ws_nic_counts *counts = nic->setup.counts;
    ws_time end = ws_server_book(&direction->server, ws_nic_now(nic), length);

    direction->busy += length;
    counts->pcie_busy = WS_MAX(counts->pcie_busy, direction->busy);
    counts->booked_until = WS_MAX(counts->booked_until, end);
    return end;
}

/* What follows the memory's answer. */
static ws_nic_event_kind after_memory(const ws_dma *dma)
{
    return dma->parcel->inbound ? WS_ON_DMA_DONE : WS_ON_READ_ANSWERED;
}

static void reach_memory(ws_nic *nic, ws_dma *dma, ws_time time)
{
    ws_nic_at(nic, time,
              nic->setup.memory[dma->memory].memory ? WS_ON_DMA_AT_MEMORY : after_memory(dma), dma);
}

void ws_on_dma_at_memory(ws_nic *nic, void *record)
{
    ws_dma *dma = record;
    const ws_memory_port *port = &nic->setup.memory[dma->memory];
    ws_memory_access access = {
        .address = dma->physical,
        .bytes = dma->bytes,
        .write = dma->parcel->inbound != NULL,
        .done = {&nic->component, after_memory(dma), ws_record_handle(dma)},
    };

    port->access(port->memory, &access);
}

static void start_write(ws_nic *nic, ws_dma *dma)
{
    ws_parcel *parcel = dma->parcel;
    ws_time length = ws_pcie_time(&nic->config->link, dma->bytes);
    ws_time end = book_link(nic, &nic->upstream, length);
    ws_path *written = &nic->processes[parcel->header.job]->written;
    ws_path path = parcel->header.path;

    ws_path_join(&path, written);
    ws_path_extend(&path, WS_PATH_QUEUEING, end - length);
    ws_path_extend(&path, WS_PATH_PCIE, end);
    *written = path;
    if (parcel->mapped == parcel->bytes)
        parcel->header.path = path;
    if (parcel->collective == WS_UNICAST)
        nic->setup.counts->unicast_delivered += dma->bytes;
    reach_memory(nic, dma, end + nic->config->pcie.latency);
}

/* Sends one request for the start of `piece`, and returns whether some of that is left. A request
 * takes link time, but slips between the PCIe packets of a long write instead of waiting for it. */
static bool request_read(ws_nic *nic, ws_dma *piece)
{
    const ws_nic_config *config = nic->config;
    ws_time length = ws_pcie_time(&config->link, 0);
    ws_time time = ws_nic_now(nic) + length + config->pcie.latency;
    bool more = piece->bytes > config->pcie.read_request;
    ws_dma *request = more ? ws_nic_take(nic, &nic->dmas, sizeof *request) : piece;

    if (!request)
        return false;
    if (more) {
        *request = *piece;
        request->bytes = config->pcie.read_request;
        piece->physical += request->bytes;
        piece->bytes -= request->bytes;
    }
    book_link(nic, &nic->upstream, length);
    if (request->memory == WS_IN_HOST)
        time += config->host.read_latency;
    else
        time = ws_server_book(&nic->gpu_reads, time + config->gpu.read_latency,
                              ws_rate_time(config->gpu.read_rate, request->bytes));
    reach_memory(nic, request, time);
    return more;
}

static void use_free_tags(ws_nic *nic)
{
    while (nic->untagged.first && nic->tags_used < nic->config->pcie.tags) {
        nic->tags_used++;
        if (!request_read(nic, nic->untagged.first))
            WS_QUEUE_POP(&nic->untagged);
    }
}

void ws_dma_start(ws_nic *nic, ws_parcel *parcel, uint64_t physical)
{
    uint64_t page = ws_bit(nic->config->page_bits[ws_memory_of(parcel->region.buffer)]);
    uint32_t bytes = (uint32_t)WS_MIN(parcel->bytes - parcel->mapped, page - physical % page);
    ws_dma *dma = ws_nic_take(nic, &nic->dmas, sizeof *dma);

    parcel->mapped += bytes;
    parcel->in_dma += bytes;
    if (!dma)
        return;
    *dma = (ws_dma){NULL, parcel, physical, bytes, ws_dma_memory(nic, parcel->region)};
    if (parcel->inbound) {
        start_write(nic, dma);
    } else if (dma->memory == WS_IN_HOST) {
        WS_QUEUE_PUSH(&nic->untagged, dma);
        use_free_tags(nic);
    } else {
        while (request_read(nic, dma))
            continue;
    }
}

void ws_on_read_answered(ws_nic *nic, void *record)
{
    ws_dma *dma = record;
    ws_time end = book_link(nic, &nic->downstream, ws_pcie_time(&nic->config->link, dma->bytes));

    ws_nic_at(nic, end + nic->config->pcie.latency, WS_ON_DMA_DONE, dma);
}

static void end_if_moved(ws_nic *nic, ws_parcel *parcel)
{
    if (parcel->in_dma || parcel->mapped < parcel->bytes)
        return;
    if (parcel->inbound)
        ws_receive_landed(nic, parcel);
    else
        ws_transmit_read(nic, parcel);
}

void ws_on_dma_done(ws_nic *nic, void *record)
{
    ws_dma dma = *(ws_dma *)record;

    ws_nic_give(&nic->dmas, record);
    if (dma.parcel->outbound && dma.memory == WS_IN_HOST) {
        nic->tags_used--;
        use_free_tags(nic);
    }
    dma.parcel->in_dma -= dma.bytes;
    end_if_moved(nic, dma.parcel);
}

void ws_dma_refuse(ws_nic *nic, ws_parcel *parcel)
{
    if (parcel->inbound && parcel->collective == WS_UNICAST)
        nic->setup.counts->unicast_refused += parcel->bytes - parcel->mapped;
    parcel->header.failed = true;
    parcel->mapped = parcel->bytes;
    end_if_moved(nic, parcel);
}

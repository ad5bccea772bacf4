/* The send side. Flows take turns, a packet at a time. A packet needs room in the send buffer and
 * a DMA engine, or room in the GPU's read window; once read, it goes to the fabric in its flow's
 * order. A collective has a lane of its own, since the fabric may hold its packets until the other
 * members start, and they may be waiting for a put from here. */
#include "nic/state.h"

#include <string.h>

/* The least room that a packet takes, so that empty ones are bounded too. */
enum { ENVELOPE_BYTES = 32 };

_Static_assert(sizeof(ws_wire_header) <= sizeof((ws_packet){0}.header), "the header must fit");

ws_outbound *ws_outbound_new(ws_nic *nic, ws_wire_type type, ws_nic_completion done,
                             ws_nic_region local, uint64_t bytes)
{
    ws_process *process = ws_nic_process(nic, done.job);
    ws_outbound *outbound = process ? ws_nic_take(nic, &nic->outbounds, sizeof *outbound) : NULL;

    if (outbound)
        *outbound = (ws_outbound){
            .done = done,
            .header = {.type = (uint8_t)type,
                       .job = done.job,
                       .serial = nic->next_serial++,
                       .message_bytes = bytes,
                       .posted = done.path.start,
                       .path = done.path},
            .flow = &process->flow,
            .local = local,
            .messages = 1,
        };
    return outbound;
}

static uint64_t payload_of(const ws_outbound *outbound)
{
    return ws_wire_is_control(&outbound->header) ? 0 : outbound->header.message_bytes;
}

static void on_staged(ws_nic *nic, const ws_copy *copy);

static void stage_next(ws_nic *nic, ws_outbound *outbound)
{
    ws_copy_start(
        nic, &(ws_copy){.done = {.job = outbound->done.job, .path = ws_path_at(ws_nic_now(nic))},
                        .into = WS_IN_HOST,
                        .gpu_address = outbound->local.buffer + outbound->local.offset,
                        .bytes = payload_of(outbound),
                        .then = on_staged,
                        .owner = outbound});
}

/* A message is posted once its copy has ended, while the next one is copied. */
static void on_staged(ws_nic *nic, const ws_copy *copy)
{
    ws_outbound *outbound = copy->owner;

    if (outbound->messages_staged++ == outbound->messages_cut)
        outbound->ready = WS_MAX(outbound->ready, ws_nic_now(nic) + outbound->interval);
    if (outbound->messages_staged < outbound->messages)
        stage_next(nic, outbound);
    ws_transmit_pump(nic);
}

void ws_transmit_queue(ws_nic *nic, ws_outbound *outbound)
{
    ws_flow *flow = outbound->flow;

    outbound->ready = outbound->header.path.end;
    outbound->messages_cut = 0;
    outbound->messages_staged = outbound->messages;
    if (payload_of(outbound) && ws_is_staged(nic, outbound->local)) {
        outbound->messages_staged = 0;
        stage_next(nic, outbound);
    }
    if (!flow->waiting.first) {
        flow->blocked_by = WS_PATH_PCIE;
        WS_QUEUE_PUSH(&nic->flows, flow);
    }
    WS_QUEUE_PUSH(&flow->waiting, outbound);
    ws_wake_at(&nic->component, outbound->ready);
}

void ws_transmit_post(ws_nic *nic, ws_outbound *outbound)
{
    const ws_nic_config *config = nic->config;
    ws_time all = config->host.post * outbound->messages;
    ws_server *driver = &nic->processes[outbound->done.job]->driver;
    ws_time start = ws_server_book(driver, ws_nic_now(nic), all) - all;

    ws_path_extend(&outbound->header.path, WS_PATH_PCIE,
                   start + config->host.post + config->pcie.latency);
    outbound->interval = config->host.post;
    ws_transmit_queue(nic, outbound);
}

/* Each test leaves room for a full packet, so that small ones cannot starve large ones. */
static bool may_cut(ws_nic *nic, ws_flow *flow)
{
    const ws_nic_config *config = nic->config;
    const ws_outbound *outbound = flow->waiting.first;

    if (flow->lane->bytes && flow->lane->bytes + config->max_payload > config->send_buffer) {
        uint64_t unread = (uint64_t)flow->reading.count * config->max_payload;

        flow->blocked_by = 2 * unread > flow->lane->bytes ? WS_PATH_PCIE : WS_PATH_LINKS;
        return false;
    }

    bool may = outbound->messages_staged > outbound->messages_cut;
    if (outbound->ready > ws_nic_now(nic)) {
        ws_wake_at(&nic->component, outbound->ready);
        may = false;
    } else if (may && payload_of(outbound)) {
        may = ws_dma_memory(nic, outbound->local) == WS_IN_HOST
                  ? nic->engines_busy < config->dma_engines
                  : nic->gpu_window_used + config->max_payload <= config->gpu.read_window;
    }
    if (!may)
        flow->blocked_by = WS_PATH_PCIE;
    return may;
}

/* The driver, or for the GPU the firmware, has already translated the node's own sends. */
static void read_source(ws_nic *nic, ws_parcel *parcel)
{
    if (parcel->header.type == WS_WIRE_REPLY) {
        ws_translate(nic, parcel);
        return;
    }

    ws_space *space = &nic->processes[parcel->header.job]->space;
    const ws_registration *source =
        ws_space_cover(space, parcel->region, parcel->header.message_bytes);
    uint32_t page_bits = nic->config->page_bits[ws_memory_of(parcel->region.buffer)];

    if (!source)
        ws_dma_refuse(nic, parcel);
    while (source && parcel->mapped < parcel->bytes) {
        uint64_t address = ws_parcel_address(parcel);
        const uint32_t *entry = ws_space_entry(space, nic->config, nic->arena, source, address);

        if (!ws_check_memory(&nic->component, entry != NULL))
            return;
        ws_dma_start(nic, parcel, ws_physical(*entry, page_bits, address));
    }
}

void ws_on_gpu_read_asked(ws_nic *nic, void *record)
{
    read_source(nic, record);
}

static void start_read(ws_nic *nic, ws_parcel *parcel)
{
    if (!parcel->bytes) {
        ws_transmit_read(nic, parcel);
    } else if (ws_dma_memory(nic, parcel->region) == WS_IN_HOST) {
        nic->engines_busy++;
        read_source(nic, parcel);
    } else {
        nic->gpu_window_used += parcel->bytes;
        ws_nic_run_task(nic, WS_TASK_GPU_READ, nic->config->processor.gpu_read,
                        &parcel->header.path);
        ws_nic_at(nic, parcel->header.path.end, WS_ON_GPU_READ_ASKED, parcel);
    }
}

static void end_message(ws_outbound *outbound)
{
    outbound->header.offset = 0;
    outbound->ready += outbound->interval;
    if (++outbound->messages_cut == outbound->messages)
        WS_QUEUE_POP(&outbound->flow->waiting);
}

/* Cuts the flow's next packet. */
static ws_parcel *cut(ws_nic *nic, ws_flow *flow)
{
    ws_outbound *outbound = flow->waiting.first;
    ws_wire_header *header = &outbound->header;
    uint64_t left = payload_of(outbound) - header->offset;
    ws_parcel *parcel = ws_nic_take(nic, &nic->parcels, sizeof *parcel);

    if (!parcel ||
        !ws_check_memory(&nic->component, WS_RING_PUSH(nic->arena, &flow->reading, parcel)))
        return NULL;
    ws_path_extend(&header->path, WS_PATH_PCIE, outbound->ready);
    if (nic->last_cut_job == header->job) {
        ws_path_join(&header->path, &nic->last_cut);
        ws_path_extend(&header->path, flow->blocked_by, ws_nic_now(nic));
    }
    ws_path_extend(&header->path, WS_PATH_QUEUEING, ws_nic_now(nic));
    if (!header->offset && outbound->messages_cut)
        header->posted = ws_nic_now(nic);
    *parcel = (ws_parcel){.header = *header,
                          .outbound = outbound,
                          .bytes = (uint32_t)WS_MIN(left, nic->config->max_payload),
                          .region = outbound->local};
    flow->lane->bytes += WS_MAX(parcel->bytes, ENVELOPE_BYTES);
    outbound->packets_inside++;
    nic->last_cut_job = header->job;
    nic->last_cut = header->path;
    header->offset += parcel->bytes;
    if (parcel->bytes == left)
        end_message(outbound);
    return parcel;
}

void ws_transmit_pump(ws_nic *nic)
{
    ws_flow *before = NULL;

    for (ws_flow **link = &nic->flows.first; *link;) {
        ws_flow *flow = *link;

        if (!may_cut(nic, flow)) {
            before = flow;
            link = &flow->next;
            continue;
        }

        ws_parcel *parcel = cut(nic, flow);
        if (!parcel)
            return;
        *link = flow->next;
        if (!flow->next)
            nic->flows.last = before;
        if (flow->waiting.first)
            WS_QUEUE_PUSH(&nic->flows, flow);
        start_read(nic, parcel);
    }
}

static void offer(ws_nic *nic, ws_flow *flow, ws_parcel *parcel)
{
    ws_nic_counts *counts = nic->setup.counts;
    ws_packet packet = {.source = nic->setup.node,
                        .destination = parcel->outbound->done.peer,
                        .collective = flow->collective,
                        .round = parcel->outbound->round_number,
                        .bytes = parcel->header.failed ? 0 : parcel->bytes,
                        .offset = parcel->header.offset};

    ws_path_extend(&parcel->header.path, WS_PATH_PCIE, ws_nic_now(nic));
    memcpy(packet.header, &parcel->header, sizeof parcel->header);
    flow->offered = parcel->header.path;
    flow->offered_round = packet.round + 1;
    parcel->outbound->done.failed |= parcel->header.failed;
    counts->packets++;
    if (flow->collective == WS_UNICAST)
        counts->unicast_sent += packet.bytes;
    WS_QUEUE_PUSH(&flow->lane->offered, parcel);
    nic->port.send(nic->port.terminal, &packet);
}

/* The pump may be the caller, so it is left to an alarm to use what this frees. */
void ws_transmit_read(ws_nic *nic, ws_parcel *parcel)
{
    ws_flow *flow = parcel->outbound->flow;

    WS_ASSERT(!parcel->header.failed || flow->collective == WS_UNICAST);
    if (ws_dma_memory(nic, parcel->region) == WS_IN_GPU)
        nic->gpu_window_used -= parcel->bytes;
    else
        nic->engines_busy -= parcel->bytes > 0;
    parcel->read = true;
    while (flow->reading.count && WS_RING_FRONT(&flow->reading)->read) {
        offer(nic, flow, WS_RING_FRONT(&flow->reading));
        WS_RING_POP(&flow->reading);
    }
    if (nic->flows.first)
        ws_wake_at(&nic->component, ws_nic_now(nic));
}

void ws_transmit_sent(ws_component *endpoint, const ws_packet *packet, ws_time time)
{
    ws_nic *nic = (ws_nic *)endpoint;
    ws_lane *lane = packet->collective == WS_UNICAST
                        ? &nic->unicast
                        : &ws_collective_group(nic, packet->collective)->lane;
    ws_parcel *parcel = lane->offered.first;

    WS_QUEUE_POP(&lane->offered);
    ws_nic_at(nic, time, WS_ON_SENT, parcel);
}

/* Its last packet has left. A READY_TO_SEND stays, to carry the data once it is cleared. */
static void end_outbound(ws_nic *nic, ws_outbound *outbound, const ws_parcel *last)
{
    ws_path *path = &outbound->done.path;

    if (last->header.type == WS_WIRE_READY_TO_SEND)
        return;
    if (ws_wire_is_control(&last->header)) {
        ws_nic_give(&nic->outbounds, outbound);
        return;
    }
    *path = last->header.path;
    ws_path_extend(path, WS_PATH_LINKS, ws_nic_now(nic));
    ws_path_extend(path, WS_PATH_PCIE, path->end + nic->config->pcie.latency);
    if (outbound->round) {
        ws_inbound_release(nic, outbound->round, path);
        ws_nic_give(&nic->outbounds, outbound);
    } else {
        ws_nic_at(nic, path->end, WS_ON_OUTBOUND_DONE, outbound);
    }
}

void ws_on_sent(ws_nic *nic, void *record)
{
    ws_parcel *parcel = record;
    ws_outbound *outbound = parcel->outbound;

    outbound->flow->lane->bytes -= WS_MAX(parcel->bytes, ENVELOPE_BYTES);
    if (--outbound->packets_inside == 0 && outbound->messages_cut == outbound->messages)
        end_outbound(nic, outbound, parcel);
    ws_nic_give(&nic->parcels, parcel);
    ws_transmit_pump(nic);
}

void ws_on_outbound_done(ws_nic *nic, void *record)
{
    ws_outbound *outbound = record;

    ws_nic_complete(nic, &nic->outbounds, outbound, outbound->done);
}

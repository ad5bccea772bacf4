/* The receive side. A packet holds its room in the receive buffer until its payload is in memory.
 * Once a message's worth has landed, the firmware raises its completion. */
#include "nic/state.h"

#include <string.h>

static ws_map *map_of(ws_nic *nic, ws_wire_type type)
{
    return type == WS_WIRE_COLLECTIVE ? &nic->rounds : &nic->arriving;
}

ws_inbound *ws_inbound_new(ws_nic *nic, ws_wire_type type, uint64_t key, ws_nic_completion done,
                           uint64_t message_bytes, uint32_t messages)
{
    ws_inbound *inbound = ws_nic_take(nic, &nic->inbounds, sizeof *inbound);
    uint64_t unit = type == WS_WIRE_COLLECTIVE ? 1 : nic->config->max_payload;

    if (!inbound || !ws_nic_process(nic, done.job) ||
        !ws_nic_remember(nic, map_of(nic, type), key, inbound))
        return NULL;
    *inbound = (ws_inbound){
        .done = done,
        .type = type,
        .key = key,
        .message_bytes = message_bytes,
        .units_per_message = WS_MAX(ws_ceil_div(message_bytes, unit), 1),
        .messages_left = messages,
        .holds = messages > 0,
    };
    return inbound;
}

void ws_inbound_release(ws_nic *nic, ws_inbound *inbound, const ws_path *path)
{
    ws_path_join(&inbound->done.path, path);
    if (--inbound->holds > 0)
        return;
    ws_nic_forget(nic, map_of(nic, inbound->type), inbound->key);
    ws_nic_at(nic, inbound->done.path.end, WS_ON_INBOUND_DONE, inbound);
}

void ws_on_inbound_done(ws_nic *nic, void *record)
{
    ws_inbound *inbound = record;

    if (inbound->in_ring)
        ws_message_leave_ring(nic, inbound);
    else
        ws_nic_complete(nic, &nic->inbounds, inbound, inbound->done);
}

void ws_receive_deliver(ws_component *endpoint, const ws_packet *packet, ws_time time)
{
    ws_nic *nic = (ws_nic *)endpoint;
    ws_parcel *parcel = ws_nic_take(nic, &nic->parcels, sizeof *parcel);

    if (!parcel)
        return;
    *parcel = (ws_parcel){.source = packet->source,
                          .collective = packet->collective,
                          .round = packet->round,
                          .bytes = packet->bytes};
    if (packet->collective == WS_UNICAST)
        memcpy(&parcel->header, packet->header, sizeof parcel->header);
    else
        parcel->header = (ws_wire_header){
            .type = WS_WIRE_COLLECTIVE, .offset = packet->offset, .path = ws_path_at(time)};
    ws_nic_at(nic, time, WS_ON_ARRIVAL, parcel);
}

static ws_inbound *inbound_of(ws_nic *nic, ws_parcel *parcel)
{
    ws_wire_type type = parcel->header.type;

    if (type == WS_WIRE_COLLECTIVE)
        return ws_collective_open(nic, parcel);

    uint32_t source = type == WS_WIRE_REPLY ? WS_OWN_SERIAL : parcel->source;
    ws_inbound *known = ws_nic_recall(nic, &nic->arriving, ws_key(source, parcel->header.serial));
    if (known)
        return known;
    return type == WS_WIRE_PUT ? ws_put_open(nic, parcel) : ws_message_open(nic, parcel);
}

void ws_on_arrival(ws_nic *nic, void *record)
{
    ws_parcel *parcel = record;
    ws_nic_counts *counts = nic->setup.counts;

    ws_path_extend(&parcel->header.path, WS_PATH_LINKS, ws_nic_now(nic));
    if (ws_wire_is_control(&parcel->header)) {
        ws_nic_run_task(nic, WS_TASK_REQUEST, nic->config->processor.request, &parcel->header.path);
        ws_nic_at(nic, parcel->header.path.end, WS_ON_CONTROL, parcel);
        return;
    }
    nic->received_bytes += parcel->bytes;
    counts->receive_buffer_bytes = WS_MAX(counts->receive_buffer_bytes, nic->received_bytes);
    parcel->inbound = inbound_of(nic, parcel);
    if (!parcel->inbound)
        return;
    parcel->region = parcel->inbound->region;
    if (parcel->bytes)
        ws_translate(nic, parcel);
    else
        ws_receive_landed(nic, parcel);
}

void ws_on_control(ws_nic *nic, void *record)
{
    ws_parcel *parcel = record;

    if (parcel->header.type == WS_WIRE_GET)
        ws_get_serve(nic, parcel);
    else if (parcel->header.type == WS_WIRE_READY_TO_SEND)
        (void)ws_message_open(nic, parcel);
    else
        ws_message_resume(nic, parcel);
    ws_nic_give(&nic->parcels, parcel);
}

/* A message is where it was wanted, at the end of `path`. */
static void end_message(ws_nic *nic, ws_inbound *inbound, const ws_path *path, ws_time posted,
                        bool failed)
{
    if (!failed && inbound->type != WS_WIRE_COLLECTIVE)
        ws_histogram_add(nic->setup.counts->jobs[inbound->done.job].message_ps, path->end - posted);
    ws_path_join(&inbound->done.path, path);
    if (--inbound->messages_left == 0)
        ws_inbound_release(nic, inbound, path);
}

static void on_staged(ws_nic *nic, const ws_copy *copy)
{
    end_message(nic, copy->owner, &copy->done.path, copy->posted, false);
}

static void raise_completion(ws_nic *nic, ws_inbound *inbound, const ws_parcel *last)
{
    ws_path path = last->header.path;
    bool failed = inbound->message_failed;

    inbound->message_failed = false;
    inbound->done.failed |= failed;
    nic->setup.counts->jobs[inbound->done.job].protection_errors += failed;
    ws_nic_run_task(nic, WS_TASK_COMPLETION, nic->config->processor.completion, &path);
    ws_path_extend(&path, WS_PATH_PCIE, path.end + nic->config->pcie.latency);
    if (failed || !inbound->message_bytes || !ws_is_staged(nic, inbound->region))
        end_message(nic, inbound, &path, last->header.posted, failed);
    else
        ws_copy_start(nic,
                      &(ws_copy){.done = {.job = inbound->done.job, .path = path},
                                 .into = WS_IN_GPU,
                                 .gpu_address = inbound->region.buffer + inbound->region.offset,
                                 .bytes = inbound->message_bytes,
                                 .then = on_staged,
                                 .owner = inbound,
                                 .posted = last->header.posted});
}

void ws_receive_landed(ws_nic *nic, ws_parcel *parcel)
{
    ws_inbound *inbound = parcel->inbound;

    nic->received_bytes -= parcel->bytes;
    nic->port.release(nic->port.terminal, parcel->bytes);
    ws_path_extend(&parcel->header.path, WS_PATH_PCIE, ws_nic_now(nic));
    inbound->message_failed |= parcel->header.failed;
    inbound->units_landed += inbound->type == WS_WIRE_COLLECTIVE ? WS_MAX(parcel->bytes, 1) : 1;
    if (inbound->units_landed == inbound->units_per_message) {
        inbound->units_landed = 0;
        raise_completion(nic, inbound, parcel);
    }
    ws_nic_give(&nic->parcels, parcel);
}

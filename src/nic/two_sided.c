/* Sends and receives. An eager message is matched when its first packet arrives: it lands at its
 * receive if one is posted, and otherwise in a ring, from which the host copies it later. A longer
 * one announces itself, and its data follows the receiver's answer. */
#include "nic/state.h"

void ws_nic_send(ws_nic *nic, const ws_nic_message *send)
{
    ws_envelope to = send->envelope;
    bool eager = send->bytes <= nic->config->eager_limit;
    ws_outbound *outbound = ws_outbound_new(
        nic, eager ? WS_WIRE_EAGER : WS_WIRE_READY_TO_SEND,
        ws_nic_begin(nic, WS_NIC_SENT, to.job, to.peer, send->cookie), send->local, send->bytes);

    if (!outbound ||
        !ws_check_memory(&nic->component,
                         ws_matcher_number(&nic->matcher, to, &outbound->header.number)) ||
        (!eager && !ws_nic_remember(nic, &nic->held, outbound->header.serial, outbound)))
        return;
    outbound->header.tag = to.tag;
    ws_transmit_post(nic, outbound);
}

void ws_nic_receive(ws_nic *nic, const ws_nic_message *receive)
{
    ws_request *request = ws_nic_take(nic, &nic->requests, sizeof *request);

    if (!request)
        return;
    *request = (ws_request){.done.cookie = receive->cookie, .region = receive->local};
    ws_check_memory(&nic->component,
                    ws_matcher_post(&nic->matcher, receive->envelope, ws_record_handle(request)));
}

/* The ring gives addresses to translate. It is taken to be long enough for any backlog. */
static bool place_in_ring(ws_nic *nic, ws_inbound *inbound)
{
    ws_process *process = nic->processes[inbound->done.job];
    ws_nic_buffer ring = ws_eager_ring(nic->config);

    if (!ws_fits(process->ring_offset, inbound->message_bytes, ring.bytes))
        process->ring_offset = 0;
    inbound->in_ring = true;
    inbound->region = (ws_nic_region){ring.address, process->ring_offset};
    process->ring_offset += inbound->message_bytes;
    return ws_nic_preregister(nic, inbound->done.job, ring, ws_component_error(&nic->component)) ==
           WS_OK;
}

ws_inbound *ws_message_open(ws_nic *nic, const ws_parcel *parcel)
{
    const ws_wire_header *header = &parcel->header;
    ws_envelope from = {header->job, parcel->source, header->tag};
    ws_inbound *inbound = ws_inbound_new(
        nic, header->type, ws_key(parcel->source, header->serial),
        (ws_nic_completion){WS_NIC_RECEIVED, from.job, from.peer, 0, false, header->path},
        header->message_bytes, 1);

    if (!inbound)
        return NULL;
    inbound->serial = header->serial;
    inbound->holds++;
    if (!ws_check_memory(&nic->component, ws_matcher_arrive(&nic->matcher, from, header->number,
                                                            ws_record_handle(inbound))))
        return NULL;

    bool unexpected = header->type == WS_WIRE_EAGER && inbound->holds > 1;
    return unexpected && !place_in_ring(nic, inbound) ? NULL : inbound;
}

void ws_message_matched(void *context, uint64_t receive, uint64_t message)
{
    ws_nic *nic = context;
    ws_request *request = ws_handle_record(receive);
    ws_inbound *inbound = ws_handle_record(message);
    ws_path now = ws_path_at(ws_nic_now(nic));

    *(inbound->in_ring ? &inbound->destination : &inbound->region) = request->region;
    inbound->done.cookie = request->done.cookie;
    ws_nic_give(&nic->requests, request);
    ws_inbound_release(nic, inbound, &now);
    if (inbound->type == WS_WIRE_READY_TO_SEND)
        ws_nic_at(nic, now.end, WS_ON_CLEARED, inbound);
}

/* The answer has a flow of its own, or it would wait behind the job's data going the other way. */
void ws_on_cleared(ws_nic *nic, void *record)
{
    const ws_inbound *inbound = record;
    ws_outbound *answer =
        ws_outbound_new(nic, WS_WIRE_CLEAR_TO_SEND, inbound->done, (ws_nic_region){0}, 0);

    if (!answer)
        return;
    answer->header.serial = inbound->serial;
    answer->flow = &nic->answers;
    ws_transmit_queue(nic, answer);
}

void ws_message_resume(ws_nic *nic, const ws_parcel *clearance)
{
    ws_outbound *outbound = ws_nic_recall(nic, &nic->held, clearance->header.serial);

    ws_nic_forget(nic, &nic->held, clearance->header.serial);
    outbound->header.type = WS_WIRE_RENDEZVOUS;
    outbound->header.path = clearance->header.path;
    ws_transmit_queue(nic, outbound);
}

static void on_copied(ws_nic *nic, const ws_copy *copy)
{
    ws_inbound *inbound = copy->owner;

    inbound->done.path = copy->done.path;
    ws_on_inbound_done(nic, inbound);
}

void ws_message_leave_ring(ws_nic *nic, ws_inbound *inbound)
{
    ws_nic_completion *done = &inbound->done;
    ws_nic_region to = inbound->destination;
    uint64_t bytes = done->failed ? 0 : inbound->message_bytes;

    inbound->in_ring = false;
    if (bytes && !ws_space_cover(&nic->processes[done->job]->space, to, bytes)) {
        nic->setup.counts->jobs[done->job].protection_errors++;
        done->failed = true;
        bytes = 0;
    }
    if (bytes && ws_memory_of(to.buffer) == WS_IN_GPU) {
        ws_copy_start(nic, &(ws_copy){.done = *done,
                                      .into = WS_IN_GPU,
                                      .gpu_address = to.buffer + to.offset,
                                      .bytes = bytes,
                                      .then = on_copied,
                                      .owner = inbound});
        return;
    }
    ws_path_extend(&done->path, WS_PATH_PCIE,
                   done->path.end + ws_rate_time(nic->config->host.copy_rate, bytes));
    ws_nic_at(nic, done->path.end, WS_ON_INBOUND_DONE, inbound);
}

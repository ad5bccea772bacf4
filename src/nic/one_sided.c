/* Puts and gets. A get is a request to the peer's firmware, which answers as if with a put. */
#include "nic/state.h"

static ws_outbound *open_transfer(ws_nic *nic, ws_wire_type type, const ws_nic_transfer *transfer)
{
    ws_outbound *outbound = ws_outbound_new(
        nic, type, ws_nic_begin(nic, WS_NIC_SENT, transfer->job, transfer->peer, transfer->cookie),
        transfer->local, transfer->bytes);

    if (outbound) {
        outbound->header.count = transfer->count;
        outbound->header.cookie = transfer->cookie;
        outbound->header.region = transfer->remote;
    }
    return outbound;
}

void ws_nic_put(ws_nic *nic, const ws_nic_transfer *put)
{
    ws_outbound *outbound = open_transfer(nic, WS_WIRE_PUT, put);

    if (!outbound)
        return;
    outbound->messages = put->count;
    ws_transmit_post(nic, outbound);
}

ws_inbound *ws_put_open(ws_nic *nic, const ws_parcel *parcel)
{
    const ws_wire_header *header = &parcel->header;
    ws_inbound *inbound =
        ws_inbound_new(nic, WS_WIRE_PUT, ws_key(parcel->source, header->serial),
                       (ws_nic_completion){WS_NIC_ARRIVED, header->job, parcel->source,
                                           header->cookie, false, header->path},
                       header->message_bytes, header->count);

    if (inbound)
        inbound->region = header->region;
    return inbound;
}

void ws_nic_get(ws_nic *nic, const ws_nic_transfer *get)
{
    ws_outbound *request = open_transfer(nic, WS_WIRE_GET, get);
    ws_inbound *reply = NULL;

    if (request)
        reply = ws_inbound_new(nic, WS_WIRE_REPLY, ws_key(WS_OWN_SERIAL, request->header.serial),
                               ws_nic_begin(nic, WS_NIC_GOT, get->job, get->peer, get->cookie),
                               get->bytes, get->count);
    if (!reply)
        return;
    reply->region = get->local;
    ws_transmit_post(nic, request);
}

void ws_get_serve(ws_nic *nic, const ws_parcel *request)
{
    const ws_wire_header *header = &request->header;
    ws_outbound *reply = ws_outbound_new(
        nic, WS_WIRE_REPLY,
        ws_nic_begin(nic, WS_NIC_SERVED, header->job, request->source, header->cookie),
        header->region, header->message_bytes);

    if (!reply)
        return;
    reply->header = *header;
    reply->header.type = WS_WIRE_REPLY;
    reply->messages = header->count;
    /* The request stands for `count`, which the peer's driver posts one after another. */
    reply->interval = nic->config->host.post;
    ws_transmit_queue(nic, reply);
}

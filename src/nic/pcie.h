/* Time on a PCIe link, and the first-come-first-served resource that models one direction of it. */
#ifndef WS_NIC_PCIE_H
#define WS_NIC_PCIE_H

#include "engine/clock.h"

typedef struct {
    double ps_per_byte;
    uint32_t max_payload, header;
} ws_pcie_link;

/* The time for which data holds one direction. No data is a bare header: a read request. */
static inline ws_time ws_pcie_time(const ws_pcie_link *link, uint64_t bytes)
{
    uint64_t packets = bytes ? ws_ceil_div(bytes, link->max_payload) : 1;

    return (ws_time)((double)(bytes + packets * link->header) * link->ps_per_byte);
}

static inline ws_time ws_rate_time(uint64_t bytes_per_s, uint64_t bytes)
{
    return (ws_time)((double)bytes * (double)WS_PS_PER_S / (double)bytes_per_s);
}

/* Serves in the order booked, so it needs no queue and no event. */
typedef struct {
    ws_time free_at;
} ws_server;

/* Returns when the service ends. A backlog past the engine's limit on time stops there, and so
 * ends the run. */
static inline ws_time ws_server_book(ws_server *server, ws_time ready, ws_time duration)
{
    server->free_at = WS_MIN(WS_MAX(server->free_at, ready), WS_TIME_MAX) + duration;
    return server->free_at;
}

#endif

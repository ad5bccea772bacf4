/* Where a node meets its switch: the queue of packets to send, and the hand-over to the endpoint.
 */
#ifndef WS_FABRIC_TERMINAL_TERMINAL_H
#define WS_FABRIC_TERMINAL_TERMINAL_H

#include "fabric/state.h"

typedef struct ws_terminal {
    ws_block *block;
    ws_random random;
    uint32_t node;
    uint32_t queue;           /* of worms that have not begun to leave */
    uint64_t queued, started; /* worms so far */
    uint32_t leaving; /* a copy of the endpoint's packet that is entering the switch, or 0 */
    uint32_t next_vc;
    uint32_t streams; /* those to be advanced, in order: the first plus 1, or 0 */
    bool closed;      /* whether its ejection channels are */
    ws_endpoint endpoint;
    uint64_t room_used;             /* of the endpoint's receive buffer */
    WS_RING(ws_packet) undelivered; /* arrived, but with no room there */
} ws_terminal;

ws_status ws_terminals_create(ws_fabric *fabric, ws_error *err);

/* Queues a unicast packet; the caller sees that the terminal is served. */
void ws_terminal_enqueue(ws_terminal *terminal, ws_worm worm);

/* Takes in the packets that arrive in this cycle. */
void ws_terminals_land(ws_block *block);

/* Does whatever the node's terminal can do in this cycle. Serving it for nothing is harmless. */
void ws_terminal_serve(ws_block *block, uint32_t node);

/* Hands a packet to the endpoint, at `cycle` or as soon after as there is room. */
void ws_terminal_deliver(ws_terminal *terminal, const ws_packet *packet, uint64_t cycle);

static inline void ws_count_latency(ws_fabric_counts *counts, uint64_t since_created,
                                    uint64_t since_injected)
{
    ws_histogram_add(&counts->packet_latency, since_created);
    ws_histogram_add(&counts->network_latency, since_injected);
}

#endif

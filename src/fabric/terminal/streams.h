/* A stream is one node's part in one collective. It cuts the endpoint's contribution into chunks,
 * in the order and at the pace of the schedule, and gathers checked results into packets. Endpoints
 * see only counts of bytes, so a buffer is taken to be laid out in the order that the schedule
 * needs. */
#ifndef WS_FABRIC_TERMINAL_STREAMS_H
#define WS_FABRIC_TERMINAL_STREAMS_H

#include "fabric/terminal/terminal.h"

/* At an endpoint: the chunks that a stream may run ahead of the vertex that takes them. */
enum { WS_ENDPOINT_WINDOW = 8 };

typedef struct {
    uint64_t bytes, chunks;
} ws_amount;

/* An arc that takes a node's contribution, with what is needed of it to make a chunk. */
typedef struct {
    uint32_t arc, tree;
    uint32_t time; /* in the timetable; at endpoints it only gives the order */
    uint32_t rank;
} ws_injection;

typedef struct ws_stream {
    uint32_t plan, node;
    ws_amount sends, receives; /* in each round */
    uint32_t next_awake;       /* in its terminal's list: the next plus 1, or 0 */
    bool awake;

    ws_injection *steps; /* a wave sends one chunk on each */
    uint32_t step_count, waves;
    uint32_t round, wave, step;
    /* Bytes, over all rounds; an empty contribution counts as one. */
    uint64_t supplied, consumed, acknowledged;
    WS_RING(ws_packet) unsent;
    uint64_t chunks_sent;
    uint64_t round_start, alarm; /* cycles */
    uint32_t last_arc;
    uint64_t queue_mark; /* the terminal's count of packets queued, after its last chunk */

    WS_RING(ws_amount) arrived; /* of each round from `receive_round` on */
    uint32_t receive_round;
    uint64_t delivered;    /* bytes of that round */
    uint64_t last_arrival; /* a cycle */
} ws_stream;

/* A plan's streams, which are in the order of their nodes. */
typedef struct ws_roster {
    ws_range streams;
    const uint32_t *members; /* as they were given */
    uint32_t additions;      /* see ws_chunk */
    /* Where nothing takes time, one member could send all its chunks before another sent any. No
     * result comes of them until the last has, so members make chunks in step, up to this wave. */
    uint64_t horizon;
    uint32_t at_horizon; /* members */
} ws_roster;

/* enroll.c: makes the streams and the running state of the graph's last plan. */
ws_status ws_streams_enroll(ws_fabric *fabric, const uint32_t *members, uint32_t count,
                            ws_error *err);

uint32_t ws_stream_find(const ws_fabric *fabric, uint32_t plan, uint32_t node);

/* streams.c: takes a packet of the endpoint's contribution, and returns its stream. */
uint32_t ws_stream_supply(ws_terminal *terminal, const ws_packet *packet);

/* Has the stream advanced in this cycle; before terminals have been served. */
void ws_stream_wake(ws_block *block, uint32_t index);
void ws_streams_advance(ws_terminal *terminal);

/* Checks, counts and frees a token that reaches the terminal in `cycle`. */
void ws_stream_receive(ws_block *block, uint32_t index, uint64_t cycle);

/* relay.c: a token reaches a vertex at an endpoint, which sends on whatever that completes. */
void ws_relay(ws_block *block, uint32_t token);

#endif

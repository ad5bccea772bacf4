/* How a node's endpoint (its NIC or, without one, its host) meets the fabric. Both ends are in one
 * partition and call each other directly. Each direction is credited, so a full receiver holds
 * flits in the fabric, and a full fabric holds the sender. */
#ifndef WS_ENGINE_PACKET_PORT_H
#define WS_ENGINE_PACKET_PORT_H

#include "engine/engine.h"

enum { WS_PACKET_HEADER_WORDS = 14 };

#define WS_UNICAST UINT32_MAX

/* A plain value with no pointers, since it crosses partitions.
 *
 * A collective looks the same to an endpoint however the fabric runs it: each member sends its
 * contribution as packets in order, and receives its result as packets, possibly before it has sent
 * anything. The n-th use of a collective on one member meets the n-th use on the others. */
typedef struct {
    uint32_t source;
    uint32_t destination; /* of a unicast packet; may be the source */
    uint32_t collective;  /* the id that the fabric gave when it was planned, or WS_UNICAST */
    uint32_t round;       /* which use of the collective, from 0 */
    uint32_t bytes;       /* payload; may be 0 */
    uint64_t offset;      /* in a collective: of the payload within the contribution or result */
    uint64_t header[WS_PACKET_HEADER_WORDS]; /* the endpoints' own; unicast carries it unread */
} ws_packet;

/* What the fabric calls. Neither call may reach back into the port; post an event for that. */
typedef struct {
    ws_component *component;
    /* The receive buffer: a packet leaves the fabric only if its payload fits, or the buffer is
     * empty. The endpoint returns the room with `release`. */
    uint64_t receive_bytes;
    /* The most payload that the fabric may gather into one packet of a collective's result. */
    uint32_t max_payload;
    /* The packet's last flit arrives at `time`, which is not before ws_now. */
    void (*deliver)(ws_component *endpoint, const ws_packet *packet, ws_time time);
    /* The last flit of a packet that was sent entered the switch at `time`, not before ws_now.
     * Unicast packets do so in the order sent, and so do those of one collective. */
    void (*sent)(ws_component *endpoint, const ws_packet *packet, ws_time time);
} ws_endpoint;

/* What the endpoint calls. */
typedef struct {
    void *terminal;
    /* Queues a packet at ws_now. The endpoint bounds the bytes that are not yet `sent`, for each
     * collective apart from all else: one may wait for a late member, and must hold up no other. */
    void (*send)(void *terminal, const ws_packet *packet);
    void (*release)(void *terminal, uint32_t bytes);
} ws_packet_port;

#endif

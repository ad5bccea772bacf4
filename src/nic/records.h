/* What passes through a NIC: operations, their packets, and the DMA of those. Each record starts
 * with a link, for the one queue that it is in or for the list of spares. */
#ifndef WS_NIC_RECORDS_H
#define WS_NIC_RECORDS_H

#include "nic/nic.h"

#define WS_QUEUE(type)                                                                             \
    struct {                                                                                       \
        type *first, *last;                                                                        \
    }

#define WS_QUEUE_PUSH(queue, item)                                                                 \
    ((item)->next = NULL, *((queue)->first ? &(queue)->last->next : &(queue)->first) = (item),     \
     (queue)->last = (item))
#define WS_QUEUE_PUSH_FRONT(queue, item)                                                           \
    ((item)->next = (queue)->first, (queue)->last = (queue)->first ? (queue)->last : (item),       \
     (queue)->first = (item))
#define WS_QUEUE_POP(queue) ((queue)->first = (queue)->first->next)

typedef enum {
    WS_WIRE_PUT,
    WS_WIRE_REPLY, /* the data of a get */
    WS_WIRE_EAGER,
    WS_WIRE_RENDEZVOUS, /* the data that follows a CLEAR_TO_SEND */
    WS_WIRE_COLLECTIVE,
    /* The rest have no payload, and are for the firmware. */
    WS_WIRE_GET,
    WS_WIRE_READY_TO_SEND,
    WS_WIRE_CLEAR_TO_SEND,
} ws_wire_type;

/* What one NIC tells another, in ws_packet's header. */
typedef struct {
    uint8_t type; /* a ws_wire_type */
    bool failed;  /* the payload could not be read, and is left out */
    uint32_t job;
    uint32_t serial; /* of the operation, on the NIC that began it */
    union {
        uint32_t count;  /* one-sided: messages in the operation */
        uint32_t number; /* two-sided: from the matcher */
    };
    union {
        uint64_t cookie; /* one-sided */
        uint64_t tag;    /* two-sided */
    };
    ws_nic_region region; /* on the NIC that a put or a get request goes to */
    uint64_t message_bytes;
    uint64_t offset; /* of the payload in its message */
    ws_time posted;
    ws_path path;
} ws_wire_header;

static inline bool ws_wire_is_control(const ws_wire_header *header)
{
    return header->type >= WS_WIRE_GET;
}

/* An operation that is landing here, or is expected to. */
typedef struct ws_inbound {
    struct ws_inbound *next;
    ws_nic_completion done;
    ws_wire_type type;
    uint32_t serial;
    uint64_t key; /* in the map of its kind */
    ws_nic_region region;
    uint64_t message_bytes;
    /* Progress is in packets or, since the fabric cuts a collective's result, in its bytes. */
    uint64_t units_per_message, units_landed;
    uint32_t messages_left;
    uint32_t holds; /* what it waits for: its data, a receive, this node's contribution */
    bool message_failed;
    bool in_ring; /* it came before its receive, which wants it at: */
    ws_nic_region destination;
} ws_inbound;

/* An operation that is leaving. */
typedef struct ws_outbound {
    struct ws_outbound *next;
    ws_nic_completion done;
    ws_wire_header header; /* of its next packet */
    struct ws_flow *flow;
    ws_inbound *round; /* of a collective */
    uint32_t round_number;
    ws_nic_region local;
    uint32_t messages, messages_cut, messages_staged;
    uint32_t packets_inside; /* cut, and not yet in the fabric */
    ws_time ready, interval; /* when its next message is posted, and the gap to the one after */
} ws_outbound;

/* A packet inside the NIC, on its way in or out. */
typedef struct ws_parcel {
    struct ws_parcel *next;
    ws_wire_header header;
    ws_inbound *inbound;
    ws_outbound *outbound;
    uint32_t source, collective, round;
    uint32_t bytes;
    ws_nic_region region; /* of its message, on this node */
    uint32_t mapped;      /* bytes given to DMA, or refused */
    uint32_t in_dma;      /* bytes given to DMA and not yet moved */
    bool read;
} ws_parcel;

/* Part of a packet within one page, or one read request for part of that. */
typedef struct ws_dma {
    struct ws_dma *next;
    ws_parcel *parcel;
    uint64_t physical;
    uint32_t bytes;
    ws_memory_kind memory;
} ws_dma;

/* A copy between host and GPU. */
typedef struct ws_copy {
    struct ws_copy *next;
    ws_nic_completion done;
    ws_memory_kind into;
    uint64_t gpu_address, bytes;
    uint32_t waits; /* for its current chunk: the link, the memory */
    /* Called when it ends. */
    void (*then)(ws_nic *nic, const struct ws_copy *copy);
    void *owner;
    ws_time posted; /* of the owner's message */
} ws_copy;

/* A registration, a deregistration, or a receive that waits for its message. */
typedef struct ws_request {
    struct ws_request *next;
    ws_nic_completion done;
    ws_nic_buffer buffer;
    ws_nic_region region;
    bool deregister;
} ws_request;

/* Room in the send buffer, and the packets that the fabric holds, oldest first. */
typedef struct {
    uint64_t bytes;
    WS_QUEUE(ws_parcel) offered;
} ws_lane;

/* A queue of operations that leave in order: a job's, or a collective's. Flows take turns. */
typedef struct ws_flow {
    struct ws_flow *next;
    WS_QUEUE(ws_outbound) waiting;
    WS_RING(ws_parcel *) reading; /* not linked, since they may queue for translation */
    ws_lane *lane;
    ws_path_part blocked_by;
    uint32_t collective;
    /* Of the packet last given to the fabric: its path, and its round counted from 1. */
    ws_path offered;
    uint32_t offered_round;
} ws_flow;

#endif

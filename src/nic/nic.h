/* One RDMA NIC, as the rest of a node sees it: jobs register buffers and post work, and the NIC
 * answers with completions. NICs know each other only through the packets that they exchange. */
#ifndef WS_NIC_NIC_H
#define WS_NIC_NIC_H

#include "config/params.h"
#include "engine/matcher.h"
#include "engine/memory_port.h"
#include "engine/model.h"
#include "engine/packet_port.h"
#include "nic/path.h"

typedef struct ws_nic ws_nic;
typedef struct ws_nic_config ws_nic_config;

/* Counts summed over NICs. Keep one for each partition. */
typedef struct ws_nic_counts ws_nic_counts;

extern const ws_model ws_nic_model;

/* Reads the `nic` section. One configuration serves every node. */
ws_status ws_nic_config_read(const ws_config *config, const ws_nic_config **out, ws_error *err);

typedef enum { WS_IN_HOST, WS_IN_GPU, WS_MEMORIES } ws_memory_kind;

/* A job's virtual addresses so far. Zeroed means empty. One layout serves all the job's nodes, so
 * that a sender knows where a buffer lies on its peers. */
typedef struct {
    uint64_t used[WS_MEMORIES];
} ws_nic_layout;

typedef struct {
    uint64_t address; /* virtual, never 0; it also tells which memory holds the buffer */
    uint64_t bytes;
    /* Whether packets may land in it or a peer may read it. The firmware searches only these, so
     * leave it false for an implicit buffer that is only sent from. */
    bool exposed;
} ws_nic_buffer;

/* Gives an exposed buffer the next free pages, or refuses one that is too large, blaming `loc`. */
ws_status ws_nic_place(const ws_nic_config *config, ws_nic_layout *layout, ws_memory_kind in,
                       uint64_t bytes, ws_loc loc, ws_nic_buffer *out, ws_error *err);

/* A place in a buffer. It may lie outside it: that is a protection error when it is used. */
typedef struct {
    uint64_t buffer; /* the buffer's address */
    uint64_t offset;
} ws_nic_region;

typedef enum {
    WS_NIC_SENT,     /* a put or a send has left this node */
    WS_NIC_ARRIVED,  /* a peer's put has landed here; the cookie is the one that the peer gave */
    WS_NIC_GOT,      /* a get has landed here */
    WS_NIC_SERVED,   /* a peer's get has left this node; the cookie is the peer's */
    WS_NIC_RECEIVED, /* a receive has its message */
    WS_NIC_DONE,     /* a collective, copy, registration or deregistration has ended */
} ws_nic_event;

/* One for each call at each end, whatever its `count`. */
typedef struct {
    ws_nic_event event;
    uint32_t job;
    uint32_t peer; /* a node; this one if there is no other */
    uint64_t cookie;
    bool failed;  /* a protection error: counted, and the data was not delivered */
    ws_path path; /* ends now, and may begin on the peer, before or after this node's call */
} ws_nic_completion;

typedef struct {
    uint32_t node;
    uint32_t job_count; /* below, a job is an index under this, the same on every node */
    uint64_t seed;
    ws_nic_counts *counts;              /* the partition's */
    ws_memory_port memory[WS_MEMORIES]; /* zeroed where the memory is not modelled */
    /* `complete` is called at ws_now from the NIC's own events, never from within a call below. It
     * may make such calls. */
    ws_component *host;
    void (*complete)(ws_component *host, const ws_nic_completion *completion);
} ws_nic_setup;

/* The NIC lives in the partition's arena. */
ws_status ws_nic_create(const ws_nic_config *config, ws_partition *partition,
                        const ws_nic_setup *setup, ws_nic **out, ws_error *err);

/* The two halves of the link to the fabric. Copies and registrations need neither. */
ws_endpoint ws_nic_endpoint(ws_nic *nic);
void ws_nic_attach(ws_nic *nic, ws_packet_port port);

/* Registers a buffer at once and at no cost, unless it is registered. For before the run. */
ws_status ws_nic_preregister(ws_nic *nic, uint32_t job, ws_nic_buffer buffer, ws_error *err);

/* This node's part in a planned collective. */
typedef struct {
    uint32_t job;
    uint32_t collective;  /* the fabric's id */
    bool sends, receives; /* either may be of 0 bytes, which is one empty packet */
    ws_nic_region from;   /* in a buffer that stays registered */
    ws_nic_region into;
    uint64_t send_bytes, receive_bytes;
} ws_nic_member;

/* Before the run, once for each collective, so that a result can land before this node starts. */
ws_status ws_nic_join(ws_nic *nic, const ws_nic_member *member, ws_error *err);

/* The calls below start at ws_now and may overlap. A fault fails the run. */

void ws_nic_register(ws_nic *nic, uint32_t job, ws_nic_buffer buffer, uint64_t cookie);
void ws_nic_deregister(ws_nic *nic, uint32_t job, ws_nic_buffer buffer, uint64_t cookie);

typedef struct {
    uint32_t job;
    uint32_t peer; /* a node, which may be this one */
    ws_nic_region local, remote;
    uint64_t bytes; /* of each message; may be 0, and then no buffer is needed */
    uint32_t count; /* messages, back to back between the same two places; at least 1 */
    uint64_t cookie;
} ws_nic_transfer;

void ws_nic_put(ws_nic *nic, const ws_nic_transfer *put);
void ws_nic_get(ws_nic *nic, const ws_nic_transfer *get);

/* A send of at most `nic.eager.limit` completes locally; a larger one waits for its receive. The
 * whole message lands at the receive's region, so that must have room for the longest match. */
typedef struct {
    ws_envelope envelope; /* its peer is a node; a receive may use wildcards */
    ws_nic_region local;
    uint64_t bytes; /* of a send */
    uint64_t cookie;
} ws_nic_message;

void ws_nic_send(ws_nic *nic, const ws_nic_message *send);
void ws_nic_receive(ws_nic *nic, const ws_nic_message *receive);

/* Starts the next round of a joined collective. It is done once the contribution has left and the
 * result has landed. Waiting for other members looks like time on the links. */
void ws_nic_collective(ws_nic *nic, uint32_t collective, uint64_t cookie);

typedef struct {
    uint32_t job;
    ws_memory_kind into;  /* from the other one */
    uint64_t gpu_address; /* need not be registered */
    uint64_t bytes;
    uint64_t cookie;
} ws_nic_copy_request;

/* Copies between host and GPU, over the GPU's own PCIe link. */
void ws_nic_copy(ws_nic *nic, const ws_nic_copy_request *copy);

/* After a run that ended by itself: checks that nothing is left inside the NIC. */
ws_status ws_nic_finish(const ws_nic *nic, ws_error *err);

/* How one job's messages fared. */
typedef struct {
    uint64_t protection_errors;
    ws_histogram *message_ps; /* from posting to completion at the target; puts, gets and sends */
} ws_nic_job_counts;

/* Returns NULL if memory ran out. */
ws_nic_counts *ws_nic_counts_new(ws_arena *arena, uint32_t job_count);
void ws_nic_counts_merge(ws_nic_counts *into, const ws_nic_counts *from);
const ws_nic_job_counts *ws_nic_counts_job(const ws_nic_counts *counts, uint32_t job);

/* With all partitions merged, after a run that ended by itself: checks that each byte sent was
 * delivered once or refused. */
ws_status ws_nic_counts_check(const ws_nic_counts *counts, ws_error *err);

/* Fills the results' `nic` object, for a run that took `duration`. */
ws_status ws_nic_report(const ws_nic_counts *counts, ws_time duration, json_t *object,
                        ws_error *err);

#endif

/* The inside of a NIC, shared by the files that each model one of its stages.
 *
 *   one_sided.c, two_sided.c            the protocols: puts and gets, sends and receives
 *   collective.c                        a member's part in a collective
 *   transmit.c                          cuts them into packets and offers those to the fabric
 *   receive.c                           takes packets from the fabric and completes messages
 *   translate.c                         the TLB's timing and the firmware behind it
 *   dma.c, copy.c                       PCIe: the NIC's link, and the GPU's
 *   registration.c                      adds buffers to address spaces and removes them */
#ifndef WS_NIC_STATE_H
#define WS_NIC_STATE_H

#include "base/pool.h"
#include "base/spares.h"
#include "nic/counts.h"
#include "nic/records.h"
#include "nic/space.h"

/* Each event's kind, and the function that gets the record which it carries. */
#define WS_NIC_EVENTS(X)                                                                           \
    X(WS_ON_GPU_READ_ASKED, ws_on_gpu_read_asked)                                                  \
    X(WS_ON_SENT, ws_on_sent)                                                                      \
    X(WS_ON_OUTBOUND_DONE, ws_on_outbound_done)                                                    \
    X(WS_ON_ARRIVAL, ws_on_arrival)                                                                \
    X(WS_ON_CONTROL, ws_on_control)                                                                \
    X(WS_ON_INBOUND_DONE, ws_on_inbound_done)                                                      \
    X(WS_ON_CLEARED, ws_on_cleared)                                                                \
    X(WS_ON_LOOKED_UP, ws_on_looked_up)                                                            \
    X(WS_ON_WALKED, ws_on_walked)                                                                  \
    X(WS_ON_DMA_AT_MEMORY, ws_on_dma_at_memory)                                                    \
    X(WS_ON_READ_ANSWERED, ws_on_read_answered)                                                    \
    X(WS_ON_DMA_DONE, ws_on_dma_done)                                                              \
    X(WS_ON_COPY_STEP, ws_on_copy_step)                                                            \
    X(WS_ON_PINNED, ws_on_pinned)                                                                  \
    X(WS_ON_TABLES_WRITTEN, ws_on_tables_written)                                                  \
    X(WS_ON_REQUEST_DONE, ws_on_request_done)

#define WS_NIC_EVENT_KIND(kind, handler) kind,
#define WS_NIC_EVENT_HANDLER(kind, handler) void handler(ws_nic *nic, void *record);

typedef enum { WS_ON_ALARM = WS_ALARM, WS_NIC_EVENTS(WS_NIC_EVENT_KIND) } ws_nic_event_kind;

WS_NIC_EVENTS(WS_NIC_EVENT_HANDLER)

/* One job on this node. */
typedef struct {
    ws_space space;
    ws_flow flow;
    ws_server driver;
    uint64_t ring_offset;
    /* When its packets last left each stage. Time behind those goes to whatever held them up. */
    ws_path translated, written;
} ws_process;

/* A collective that this node has joined. */
typedef struct {
    ws_nic_member member;
    ws_flow flow;
    ws_lane lane;
    uint32_t rounds_started;
} ws_group;

/* One direction of the NIC's PCIe link. */
typedef struct {
    ws_server server;
    ws_time busy;
} ws_pcie_direction;

/* Records of one kind, counted so that none can be lost unnoticed. */
typedef struct {
    ws_spares spares;
    uint32_t live;
} ws_stock;

struct ws_nic {
    ws_component component;
    const ws_nic_config *config;
    ws_arena *arena;
    ws_nic_setup setup;
    ws_packet_port port;
    ws_stock inbounds, outbounds, parcels, dmas, copies, requests;

    ws_process **processes; /* by job; made on first use */
    ws_frames frames;
    WS_VEC(ws_group *) groups;
    ws_map group_index;

    ws_server processor;
    ws_time processor_busy;

    uint32_t next_serial;
    WS_QUEUE(ws_flow) flows; /* those with operations waiting, next turn first */
    uint32_t last_cut_job;
    ws_path last_cut;
    ws_flow answers; /* to READY_TO_SEND */
    ws_lane unicast;
    uint32_t engines_busy;
    uint64_t gpu_window_used;

    ws_map arriving; /* inbound operations, by source and serial */
    ws_map rounds;   /* those of collectives, by collective and round */
    ws_map held;     /* sends that wait for a CLEAR_TO_SEND, by serial */
    ws_pool mapped;  /* pointers to the records, which those three index */
    uint64_t received_bytes;
    ws_matcher matcher;

    ws_tlb tlb;
    WS_QUEUE(ws_parcel) lookups, misses;
    bool looking, walking;
    ws_time walk_time; /* of the translation that the firmware is doing */

    ws_pcie_direction upstream, downstream; /* from the NIC, and to it */
    ws_server gpu_reads;
    WS_QUEUE(ws_dma) untagged;
    uint32_t tags_used;

    WS_QUEUE(ws_copy) copying[WS_MEMORIES]; /* by destination; the first is under way */
};

/* nic.c. What returns NULL or false has run out of memory, and has failed the run. */

/* A record that the caller initialises. */
static inline void *ws_nic_take(ws_nic *nic, ws_stock *stock, size_t size)
{
    stock->live++;
    return ws_spares_take(&stock->spares, nic->arena, size, ws_component_error(&nic->component));
}

static inline void ws_nic_give(ws_stock *stock, void *record)
{
    stock->live--;
    ws_spares_give(&stock->spares, record);
}

ws_process *ws_nic_process(ws_nic *nic, uint32_t job);

/* Records by key, for packets, which cannot point to them. */
bool ws_nic_remember(ws_nic *nic, ws_map *map, uint64_t key, void *record);
void *ws_nic_recall(const ws_nic *nic, const ws_map *map, uint64_t key);
void ws_nic_forget(ws_nic *nic, ws_map *map, uint64_t key);

/* Books the processor for a task that is ready where `path` ends, and extends the path over the
 * wait and the task. Returns the task's length. */
ws_time ws_nic_run_task(ws_nic *nic, ws_task task, uint64_t cycles, ws_path *path);

/* Frees the record and tells the host. */
void ws_nic_complete(ws_nic *nic, ws_stock *stock, void *record, ws_nic_completion completion);

static inline ws_time ws_nic_now(const ws_nic *nic)
{
    return ws_now(&nic->component);
}

static inline uint64_t ws_record_handle(const void *record)
{
    return (uintptr_t)record;
}

static inline void *ws_handle_record(uint64_t handle)
{
    return (void *)(uintptr_t)handle; /* NOLINT(performance-no-int-to-ptr) */
}

static inline void ws_nic_at(ws_nic *nic, ws_time time, ws_nic_event_kind kind, void *record)
{
    ws_post(&nic->component, time, kind, ws_record_handle(record));
}

static inline ws_nic_completion ws_nic_begin(const ws_nic *nic, ws_nic_event event, uint32_t job,
                                             uint32_t peer, uint64_t cookie)
{
    return (ws_nic_completion){event, job, peer, cookie, false, ws_path_at(ws_nic_now(nic))};
}

/* The memory that DMA reaches for a buffer, and whether it is a copy of the GPU's. */
static inline ws_memory_kind ws_dma_memory(const ws_nic *nic, ws_nic_region region)
{
    return nic->config->dma_memory[ws_memory_of(region.buffer)];
}

static inline bool ws_is_staged(const ws_nic *nic, ws_nic_region region)
{
    return ws_dma_memory(nic, region) != ws_memory_of(region.buffer);
}

/* The virtual address of the first byte that is not yet mapped. */
static inline uint64_t ws_parcel_address(const ws_parcel *parcel)
{
    return parcel->region.buffer + parcel->region.offset + parcel->header.offset + parcel->mapped;
}

/* transmit.c */

/* A new operation of one message. The caller fills in the rest and then queues or posts it. */
ws_outbound *ws_outbound_new(ws_nic *nic, ws_wire_type type, ws_nic_completion done,
                             ws_nic_region local, uint64_t bytes);
void ws_transmit_queue(ws_nic *nic, ws_outbound *outbound);
/* The same, after the job's driver has posted it. */
void ws_transmit_post(ws_nic *nic, ws_outbound *outbound);
void ws_transmit_pump(ws_nic *nic);
void ws_transmit_read(ws_nic *nic, ws_parcel *parcel);
void ws_transmit_sent(ws_component *endpoint, const ws_packet *packet, ws_time time);

/* receive.c */

/* A new operation of `messages`, which holds itself until they have landed. */
ws_inbound *ws_inbound_new(ws_nic *nic, ws_wire_type type, uint64_t key, ws_nic_completion done,
                           uint64_t message_bytes, uint32_t messages);
/* One thing that it waited for has happened, where `path` ends. */
void ws_inbound_release(ws_nic *nic, ws_inbound *inbound, const ws_path *path);
void ws_receive_deliver(ws_component *endpoint, const ws_packet *packet, ws_time time);
void ws_receive_landed(ws_nic *nic, ws_parcel *parcel);

static inline uint64_t ws_key(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* Stands for the source in the key of a get, whose serial is this node's own. */
#define WS_OWN_SERIAL UINT32_MAX

/* one_sided.c, two_sided.c and collective.c: what the first packet of an operation opens, and
 * what a control packet does. */
ws_inbound *ws_put_open(ws_nic *nic, const ws_parcel *parcel);
void ws_get_serve(ws_nic *nic, const ws_parcel *request);
ws_inbound *ws_message_open(ws_nic *nic, const ws_parcel *parcel);
void ws_message_matched(void *context, uint64_t receive, uint64_t message);
void ws_message_resume(ws_nic *nic, const ws_parcel *clearance);
void ws_message_leave_ring(ws_nic *nic, ws_inbound *inbound);
ws_inbound *ws_collective_open(ws_nic *nic, ws_parcel *parcel);
ws_group *ws_collective_group(const ws_nic *nic, uint32_t collective);

/* translate.c: checks and translates each page of a packet, and gives it to DMA. */
void ws_translate(ws_nic *nic, ws_parcel *parcel);
/* Puts the first pages of a registered buffer in the TLB. */
ws_status ws_translate_preload(ws_nic *nic, uint32_t job, ws_nic_buffer buffer, uint64_t pages,
                               ws_error *err);

/* dma.c: moves the packet's next bytes, up to the end of their page, or gives up on the rest. Once
 * nothing is left, the packet goes to ws_transmit_read or ws_receive_landed. */
void ws_dma_start(ws_nic *nic, ws_parcel *parcel, uint64_t physical);
void ws_dma_refuse(ws_nic *nic, ws_parcel *parcel);

/* copy.c: queues a copy that is ready now. */
void ws_copy_start(ws_nic *nic, const ws_copy *request);

#endif

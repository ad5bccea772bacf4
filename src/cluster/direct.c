#include "cluster/direct.h"

#include "base/pool.h"

#include <string.h>

/* Enough that the fabric never waits for the next packet. */
enum { PACKETS_UNSENT_MAX = 4 };

enum { PACKET_LEFT = 1, MESSAGE_ARRIVED, RESULT_ARRIVED, COMPLETED };

typedef enum {
    PUT_DATA,
    GET_REQUEST,
    GET_DATA,
    EAGER_DATA,
    READY_TO_SEND,
    CLEAR_TO_SEND,
    MATCHED_DATA,
    CONTRIBUTION,
} purpose;

/* Every packet carries this whole, so whichever arrives last can complete the message. */
typedef struct {
    purpose purpose;
    uint32_t job, count;
    uint32_t serial; /* tells apart a source's messages */
    uint32_t number; /* for the matcher */
    uint64_t bytes;  /* of each of the `count` */
    uint64_t tag, cookie, receive_cookie;
    ws_time posted;   /* by the sender's host */
    ws_time began;    /* when its last wait for a peer ended */
    ws_time queued;   /* when it joined a lane, after any request or answer had travelled */
    ws_time released; /* when its first packet went to the fabric */
} message;

_Static_assert(sizeof(message) <= sizeof((ws_packet *)0)->header, "a message fits in a header");

typedef struct {
    message message;
    uint32_t peer;
    uint64_t packets; /* those dealt with so far */
} passage;

/* Messages that leave in order: one job's unicast ones, or the contributions to one collective. */
typedef struct {
    WS_RING(passage) queue;
    uint32_t released; /* messages at its front whose packets have all gone to the fabric */
    uint32_t unsent;
    uint64_t front_left; /* packets of the first message that have entered the switch */

    ws_nic_member member;   /* of a collective's lane */
    WS_RING(message) joins; /* rounds that the host began and that are not done */
    uint32_t rounds_released, rounds_sent, rounds_received, rounds_done;
} lane;

struct ws_direct {
    ws_component component;
    ws_direct_setup setup;
    ws_arena *arena;
    ws_packet_port port;
    WS_VEC(lane) lanes;
    ws_map lane_of; /* by lane_key */
    uint32_t next_serial;
    ws_matcher matcher;
    ws_pool completions; /* on their way through an event */
    ws_pool arrivals;    /* passages that are incomplete, or complete and not yet matched */
    ws_map arrival_of;
};

static ws_time now(const ws_direct *self)
{
    return ws_now(&self->component);
}

/* Copies a record into the pool. Returns 0, and fails the run, if memory ran out. */
static uint32_t store(ws_direct *self, ws_pool *pool, const void *record)
{
    uint32_t index = ws_pool_take(pool, self->arena, ws_component_error(&self->component));

    if (index)
        memcpy(ws_pool_at(pool, index), record, pool->size);
    return index;
}

/* Moves a record out of the pool. */
static void fetch(ws_pool *pool, uint64_t index, void *record)
{
    memcpy(record, ws_pool_at(pool, (uint32_t)index), pool->size);
    ws_pool_give(pool, (uint32_t)index);
}

/* The host may be calling us, so it hears through an event. */
static void complete(ws_direct *self, ws_nic_event event, uint32_t peer, const message *done,
                     uint64_t cookie)
{
    ws_nic_completion completion = {event, done->job, peer, cookie, false, ws_path_at(done->began)};

    ws_path_extend(&completion.path, WS_PATH_LINKS, done->queued);
    ws_path_extend(&completion.path, WS_PATH_QUEUEING, done->released);
    ws_path_extend(&completion.path, WS_PATH_LINKS, now(self));
    ws_post(&self->component, now(self), COMPLETED, store(self, &self->completions, &completion));
}

static bool carries_data(const message *one)
{
    return one->purpose != GET_REQUEST && one->purpose != READY_TO_SEND &&
           one->purpose != CLEAR_TO_SEND;
}

static uint64_t packets_in_each(const ws_direct *self, const message *one)
{
    return WS_MAX(ws_ceil_div(one->bytes, self->setup.config->packet_payload), 1);
}

static void send_packet(ws_direct *self, ws_packet *packet, const message *header)
{
    packet->source = self->setup.node;
    memcpy(packet->header, header, sizeof *header);
    self->port.send(self->port.terminal, packet);
}

/* Requests and answers pass the data that waits in the lane. */
static void send_control(ws_direct *self, uint32_t peer, purpose why, message header)
{
    header.purpose = why;
    send_packet(self, &(ws_packet){.destination = peer, .collective = WS_UNICAST}, &header);
}

static void release_packets(ws_direct *self, lane *from)
{
    uint64_t payload = self->setup.config->packet_payload;

    while (from->unsent < PACKETS_UNSENT_MAX && from->released < from->queue.count) {
        passage *next = &WS_RING_AT(&from->queue, from->released);
        uint64_t each = packets_in_each(self, &next->message);
        uint64_t offset = next->packets % each * payload;
        ws_packet packet = {.destination = next->peer,
                            .collective = from->member.collective,
                            .round = from->rounds_released,
                            .bytes = (uint32_t)WS_MIN(payload, next->message.bytes - offset),
                            .offset = offset};
        if (next->packets++ == 0)
            next->message.released = now(self);
        if (next->packets == each * next->message.count) {
            from->released++;
            from->rounds_released += next->message.purpose == CONTRIBUTION;
        }
        from->unsent++;
        send_packet(self, &packet, &next->message);
    }
}

static uint64_t lane_key(uint32_t collective, uint32_t job)
{
    return collective == WS_UNICAST ? (uint64_t)job << 32 | WS_UNICAST : collective;
}

static lane *lane_of(ws_direct *self, uint64_t key)
{
    return &self->lanes.items[ws_map_get(&self->lane_of, key)];
}

static void send_data(ws_direct *self, lane *by, uint32_t peer, purpose why, message data)
{
    data.purpose = why;
    data.queued = now(self);
    data.serial = self->next_serial++;
    if (ws_check_memory(&self->component,
                        WS_RING_PUSH(self->arena, &by->queue, (passage){data, peer, 0})))
        release_packets(self, by);
}

static void send_unicast(ws_direct *self, uint32_t peer, purpose why, message data)
{
    send_data(self, lane_of(self, lane_key(WS_UNICAST, data.job)), peer, why, data);
}

static void finish_rounds(ws_direct *self, lane *of)
{
    while (of->joins.count && (!of->member.sends || of->rounds_sent != of->rounds_done) &&
           (!of->member.receives || of->rounds_received != of->rounds_done)) {
        const message *join = &WS_RING_FRONT(&of->joins);
        complete(self, WS_NIC_DONE, self->setup.node, join, join->cookie);
        WS_RING_POP(&of->joins);
        of->rounds_done++;
    }
}

static void packet_left(ws_direct *self, lane *from)
{
    const passage *front = &WS_RING_FRONT(&from->queue);
    const message *sent = &front->message;

    from->unsent--;
    if (++from->front_left == packets_in_each(self, sent) * sent->count) {
        if (sent->purpose == CONTRIBUTION) {
            from->rounds_sent++;
            finish_rounds(self, from);
        } else {
            complete(self, sent->purpose == GET_DATA ? WS_NIC_SERVED : WS_NIC_SENT, front->peer,
                     sent, sent->cookie);
        }
        WS_RING_POP(&from->queue);
        from->released--;
        from->front_left = 0;
    }
    release_packets(self, from);
}

static void matched(void *context, uint64_t receive_cookie, uint64_t index)
{
    ws_direct *self = context;
    passage found;

    fetch(&self->arrivals, index, &found);
    if (found.message.purpose == EAGER_DATA) {
        complete(self, WS_NIC_RECEIVED, found.peer, &found.message, receive_cookie);
    } else {
        found.message.began = now(self);
        found.message.receive_cookie = receive_cookie;
        send_control(self, found.peer, CLEAR_TO_SEND, found.message);
    }
}

static void message_arrived(ws_direct *self, uint32_t index)
{
    const passage *whole = ws_pool_at(&self->arrivals, index);
    message got = whole->message;
    uint32_t peer = whole->peer;

    if (got.purpose == EAGER_DATA || got.purpose == READY_TO_SEND) {
        ws_envelope from = {got.job, peer, got.tag};
        ws_check_memory(&self->component,
                        ws_matcher_arrive(&self->matcher, from, got.number, index));
        return;
    }
    ws_pool_give(&self->arrivals, index);
    if (got.purpose == GET_REQUEST || got.purpose == CLEAR_TO_SEND) {
        send_unicast(self, peer, got.purpose == GET_REQUEST ? GET_DATA : MATCHED_DATA, got);
    } else if (got.purpose == MATCHED_DATA) {
        complete(self, WS_NIC_RECEIVED, peer, &got, got.receive_cookie);
    } else {
        complete(self, got.purpose == PUT_DATA ? WS_NIC_ARRIVED : WS_NIC_GOT, peer, &got,
                 got.cookie);
    }
}

static void unicast_arrived(ws_direct *self, const ws_packet *packet, ws_time time)
{
    passage first = {.peer = packet->source};

    memcpy(&first.message, packet->header, sizeof first.message);
    bool data = carries_data(&first.message);
    uint64_t each = data ? packets_in_each(self, &first.message) : 1;
    uint64_t total = data ? each * first.message.count : 1;
    uint64_t key = (uint64_t)packet->source << 32 | first.message.serial;
    uint32_t index = total > 1 ? ws_map_get(&self->arrival_of, key) : WS_ABSENT;

    if (index == WS_ABSENT) {
        index = store(self, &self->arrivals, &first);
        if (!index ||
            (total > 1 && !ws_check_memory(&self->component,
                                           ws_map_put(self->arena, &self->arrival_of, key, index))))
            return;
    }
    uint64_t arrived = ++((passage *)ws_pool_at(&self->arrivals, index))->packets;
    if (data && arrived % each == 0)
        ws_histogram_add(&self->setup.message_ps[first.message.job], time - first.message.posted);
    if (arrived < total)
        return;
    if (total > 1)
        ws_map_remove(&self->arrival_of, key);
    ws_post(&self->component, time, MESSAGE_ARRIVED, index);
}

/* Only a message's last packet makes an event, so packets take no memory here. */
static void deliver(ws_component *component, const ws_packet *packet, ws_time time)
{
    ws_direct *self = (ws_direct *)component;

    if (packet->collective == WS_UNICAST)
        unicast_arrived(self, packet, time);
    else if (packet->offset + packet->bytes ==
             lane_of(self, packet->collective)->member.receive_bytes)
        ws_post(component, time, RESULT_ARRIVED, packet->collective);
}

static void handle(ws_component *component, uint32_t kind, uint64_t argument)
{
    ws_direct *self = (ws_direct *)component;

    if (kind == PACKET_LEFT) {
        packet_left(self, lane_of(self, argument));
    } else if (kind == MESSAGE_ARRIVED) {
        message_arrived(self, (uint32_t)argument);
    } else if (kind == RESULT_ARRIVED) {
        lane_of(self, argument)->rounds_received++;
        finish_rounds(self, lane_of(self, argument));
    } else {
        ws_nic_completion completion;
        fetch(&self->completions, argument, &completion);
        self->setup.complete(self->setup.host, &completion);
    }
}

static void sent(ws_component *component, const ws_packet *packet, ws_time time)
{
    message header;

    memcpy(&header, packet->header, sizeof header);
    if (packet->collective != WS_UNICAST || carries_data(&header))
        ws_post(component, time, PACKET_LEFT, lane_key(packet->collective, header.job));
}

ws_status ws_direct_join(ws_direct *direct, const ws_nic_member *member, ws_error *err)
{
    if (!ws_map_put(direct->arena, &direct->lane_of, lane_key(member->collective, member->job),
                    direct->lanes.count) ||
        !WS_VEC_PUSH(direct->arena, &direct->lanes, (lane){.member = *member}))
        return ws_fail_memory(err);
    return WS_OK;
}

ws_status ws_direct_create(const ws_direct_setup *setup, ws_direct **out, ws_error *err)
{
    static const ws_component_type type = {.handle = handle};
    ws_partition *partition = setup->host->partition;
    ws_arena *arena = ws_partition_arena(partition);
    ws_direct *self = WS_NEW(arena, ws_direct, 1);

    if (!self)
        return ws_fail_memory(err);
    WS_TRY(ws_component_init(&self->component, &type, partition, WS_RANK_NIC, setup->node, err));
    self->setup = *setup;
    self->arena = arena;
    self->completions.size = sizeof(ws_nic_completion);
    self->arrivals.size = sizeof(passage);
    self->matcher = (ws_matcher){.arena = arena, .matched = matched, .context = self};

    ws_endpoint endpoint = {.component = &self->component,
                            .receive_bytes = UINT64_MAX, /* so room need never be released */
                            .max_payload = setup->config->packet_payload,
                            .deliver = deliver,
                            .sent = sent};
    self->port = ws_fabric_attach(setup->fabric, setup->node, &endpoint);
    *out = self;
    return WS_OK;
}

static message post(const ws_direct *self, uint32_t job, uint64_t bytes, uint32_t count,
                    uint64_t cookie)
{
    return (message){.job = job,
                     .count = count,
                     .bytes = bytes,
                     .cookie = cookie,
                     .posted = now(self),
                     .began = now(self)};
}

void ws_direct_put(ws_direct *direct, const ws_nic_transfer *put)
{
    send_unicast(direct, put->peer, PUT_DATA,
                 post(direct, put->job, put->bytes, put->count, put->cookie));
}

void ws_direct_get(ws_direct *direct, const ws_nic_transfer *get)
{
    send_control(direct, get->peer, GET_REQUEST,
                 post(direct, get->job, get->bytes, get->count, get->cookie));
}

void ws_direct_send(ws_direct *direct, const ws_nic_message *send)
{
    message data = post(direct, send->envelope.job, send->bytes, 1, send->cookie);

    data.tag = send->envelope.tag;
    if (!ws_check_memory(&direct->component,
                         ws_matcher_number(&direct->matcher, send->envelope, &data.number)))
        return;
    if (send->bytes <= direct->setup.config->eager_limit)
        send_unicast(direct, send->envelope.peer, EAGER_DATA, data);
    else
        send_control(direct, send->envelope.peer, READY_TO_SEND, data);
}

void ws_direct_receive(ws_direct *direct, const ws_nic_message *receive)
{
    ws_check_memory(&direct->component,
                    ws_matcher_post(&direct->matcher, receive->envelope, receive->cookie));
}

void ws_direct_collective(ws_direct *direct, uint32_t collective, uint64_t cookie)
{
    lane *of = lane_of(direct, collective);
    message join = post(direct, of->member.job, of->member.send_bytes, 1, cookie);

    if (!ws_check_memory(&direct->component, WS_RING_PUSH(direct->arena, &of->joins, join)))
        return;
    if (of->member.sends)
        send_data(direct, of, direct->setup.node, CONTRIBUTION, join);
    finish_rounds(direct, of);
}

#include "engine/partition.h"

enum { NODE_BITS = 22, SEQUENCE_BITS = 40 };

static bool is_before(const ws_event *a, const ws_event *b)
{
    return ((ws_u128)a->time << 64 | a->tie) < ((ws_u128)b->time << 64 | b->tie);
}

static void sift_up(ws_event *heap, uint32_t at, ws_event event)
{
    for (; at > 0 && is_before(&event, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = event;
}

/* Sinks the hole to a leaf and lets the last event rise from there: it is usually a late one. */
static void remove_first(ws_partition *partition)
{
    ws_event *heap = partition->events.items;
    uint32_t count = --partition->events.count;
    uint32_t at = 0;

    for (uint32_t child = 1; child < count; at = child, child = 2 * child + 1) {
        child += child + 1 < count && is_before(&heap[child + 1], &heap[child]);
        heap[at] = heap[child];
    }
    sift_up(heap, at, heap[count]);
}

ws_time ws_partition_next(const ws_partition *partition)
{
    return partition->events.count ? partition->events.items[0].time : WS_NEVER;
}

void ws_partition_run(ws_partition *partition, ws_time limit)
{
    partition->limit = limit;
    while (ws_partition_next(partition) < limit && partition->error.status == WS_OK) {
        ws_event event = partition->events.items[0];

        remove_first(partition);
        if (event.kind == WS_ALARM) {
            if (event.to->alarm != event.time) /* an earlier alarm replaced it */
                continue;
            event.to->alarm = WS_NEVER;
        }
        partition->now = event.time;
        event.to->type->handle(event.to, event.kind, event.argument);
        partition->failed_order = event.to->order;
    }
}

void ws_partition_exchange(ws_partition *partition)
{
    for (uint32_t i = 0; i < partition->exchangers.count; i++)
        partition->exchangers.items[i]->type->exchange(partition->exchangers.items[i]);
}

ws_arena *ws_partition_arena(ws_partition *partition)
{
    return &partition->arena;
}

ws_status ws_component_init(ws_component *self, const ws_component_type *type,
                            ws_partition *partition, ws_rank rank, uint32_t node, ws_error *err)
{
    WS_ASSERT(node < ws_bit(NODE_BITS));
    *self = (ws_component){.type = type,
                           .partition = partition,
                           .order = (uint32_t)rank << NODE_BITS | node,
                           .alarm = WS_NEVER};
    if (!WS_VEC_PUSH(&partition->arena, &partition->components, self) ||
        (type->exchange && !WS_VEC_PUSH(&partition->arena, &partition->exchangers, self)))
        return ws_fail_memory(err);
    return WS_OK;
}

ws_time ws_now(const ws_component *self)
{
    return self->partition->now;
}

void ws_post(ws_component *to, ws_time time, uint32_t kind, uint64_t argument)
{
    ws_partition *partition = to->partition;
    uint64_t sequence = to->sequence++ & (ws_bit(SEQUENCE_BITS) - 1);

    WS_ASSERT(time >= partition->now);
    if (!WS_VEC_RESERVE(&partition->arena, &partition->events, 1)) {
        (void)ws_fail_memory(&partition->error);
        return;
    }
    sift_up(partition->events.items, partition->events.count++,
            (ws_event){time, (uint64_t)to->order << SEQUENCE_BITS | sequence, to, argument, kind});
}

void ws_wake_at(ws_component *self, ws_time time)
{
    if (time >= self->alarm)
        return;
    self->alarm = time;
    ws_post(self, time, WS_ALARM, 0);
}

ws_time ws_horizon(const ws_component *self)
{
    const ws_partition *partition = self->partition;

    if (partition->error.status != WS_OK)
        return partition->now;
    return WS_MIN(ws_partition_next(partition), partition->limit);
}

bool ws_advance(ws_component *self, ws_time time)
{
    if (time >= ws_horizon(self)) {
        ws_wake_at(self, time);
        return false;
    }
    self->partition->now = time;
    return true;
}

ws_error *ws_component_error(ws_component *self)
{
    return &self->partition->error;
}

void ws_partition_record(ws_partition *partition, ws_recorder *recorder)
{
    partition->recorder = recorder;
}

ws_recorder *ws_recorder_of(const ws_component *self)
{
    return self->partition->recorder;
}

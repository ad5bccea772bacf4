/* The engine's own view of a partition: its components and its queue of events. */
#ifndef WS_ENGINE_PARTITION_H
#define WS_ENGINE_PARTITION_H

#include "base/vec.h"
#include "engine/recorder.h"

typedef struct {
    ws_time time;
    uint64_t tie; /* the component's order, then its sequence number */
    ws_component *to;
    uint64_t argument;
    uint32_t kind;
} ws_event;

struct ws_partition {
    ws_time now;
    ws_time limit;           /* the end of the window */
    WS_VEC(ws_event) events; /* a binary heap */
    WS_VEC(ws_component *) components;
    WS_VEC(ws_component *) exchangers;
    ws_arena arena;
    ws_recorder *recorder;
    ws_error error;
    uint32_t failed_order; /* of the component that filled `error` */
};

/* When the next event is due, or WS_NEVER. */
ws_time ws_partition_next(const ws_partition *partition);

/* Handles the events before `limit`, or stops early if a component fails. */
void ws_partition_run(ws_partition *partition, ws_time limit);

/* Lets components take what other partitions sent. */
void ws_partition_exchange(ws_partition *partition);

#endif

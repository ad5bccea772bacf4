/* A timing wheel: for each of the next few cycles, one queue of indices for each kind of work. The
 * order within a queue depends on how nodes are partitioned, so no result may depend on it. */
#ifndef WS_FABRIC_WHEEL_H
#define WS_FABRIC_WHEEL_H

#include "base/arena.h"
#include "base/bits.h"

/* In the order in which a cycle does them. */
typedef enum {
    WS_Q_CREDITS,      /* lanes that get a credit back */
    WS_Q_SINK_CREDITS, /* likewise, from a sink: these count the flits accepted */
    WS_Q_FLITS,        /* lanes that get a flit */
    WS_Q_FLIT_RUNS,    /* starts and ends of runs of flits: see switch/runs.h */
    WS_Q_CREDIT_RUNS,  /* and of credits */
    WS_Q_RUN_ALARMS,   /* lanes whose run may have to end */
    WS_Q_SLOTS,        /* arcs that get a slot of the next switch's pool back */
    WS_Q_TOKENS,       /* table-routed flits that have been looked up */
    WS_Q_ARRIVALS,     /* packets whose tail reaches the sink */
    WS_Q_STREAMS,      /* streams that may be able to go on */
    WS_Q_TERMINALS,    /* nodes whose terminal has something to do */
    WS_Q_HEADS,        /* lanes whose head flit is ready to bid for a VC */
    WS_Q_BIDS,         /* lanes whose front flit is ready to bid for the switch */
    WS_Q_FAR_FLITS,    /* flits sent in this cycle to another partition */
    WS_Q_FAR_CREDITS,  /* and credits */
    WS_Q_NOWHERE,      /* credits that a source's queue has no use for */
    WS_QUEUES,         /* a power of two */
} ws_queue_kind;

typedef struct {
    uint32_t *items;
    uint32_t count, capacity;
} ws_queue;

typedef struct {
    ws_queue *queues;
    bool *marks;   /* for each cycle, whether it may have work; so that idle ones cost nothing */
    uint32_t mask; /* of a queue's index, which is cycle * WS_QUEUES + kind */
    ws_arena *arena;
    ws_error *error; /* filled if memory runs out */
} ws_wheel;

/* Makes room for work up to `reach` cycles ahead. Returns false if memory ran out. */
bool ws_wheel_init(ws_wheel *wheel, uint32_t reach, ws_arena *arena, ws_error *error);

/* The first cycle after `cycle` that has work, or UINT64_MAX. */
uint64_t ws_wheel_next(const ws_wheel *wheel, uint64_t cycle);

bool ws_queue_grow(const ws_wheel *wheel, ws_queue *queue, uint32_t extra);

static inline uint32_t ws_wheel_cycles(const ws_wheel *wheel)
{
    return wheel->mask / WS_QUEUES + 1;
}

static inline ws_queue *ws_wheel_at(const ws_wheel *wheel, uint64_t cycle, ws_queue_kind kind)
{
    return &wheel->queues[((uint32_t)cycle * WS_QUEUES + kind) & wheel->mask];
}

/* Returns false if memory ran out. */
static inline bool ws_queue_reserve(const ws_wheel *wheel, ws_queue *queue, uint32_t extra)
{
    return WS_LIKELY(queue->capacity - queue->count >= extra) || ws_queue_grow(wheel, queue, extra);
}

WS_INLINE void ws_queue_push(const ws_wheel *wheel, ws_queue *queue, uint32_t item)
{
    uint32_t count = queue->count;

    if (WS_LIKELY(count < queue->capacity) || ws_queue_grow(wheel, queue, 1)) {
        queue->items[count] = item;
        queue->count = count + 1;
    }
}

/* For whoever may have added to one of the cycle's queues other than by ws_wheel_add. */
static inline void ws_wheel_mark(const ws_wheel *wheel, uint64_t cycle)
{
    wheel->marks[cycle & wheel->mask / WS_QUEUES] = true;
}

static inline void ws_wheel_add(const ws_wheel *wheel, uint64_t cycle, ws_queue_kind kind,
                                uint32_t item)
{
    ws_queue_push(wheel, ws_wheel_at(wheel, cycle, kind), item);
    ws_wheel_mark(wheel, cycle);
}

/* Empties a queue. What it held can be read until something is added to it again. */
static inline ws_queue ws_wheel_take(const ws_wheel *wheel, uint64_t cycle, ws_queue_kind kind)
{
    ws_queue *queue = ws_wheel_at(wheel, cycle, kind);
    ws_queue taken = {.items = queue->items, .count = queue->count};

    queue->count = 0;
    return taken;
}

#endif

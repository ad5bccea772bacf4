/* The discrete-event core. Components sleep until an event or their own alarm is due. Events at one
 * time run in the order of (component, the component's own sequence number), so the order does not
 * depend on how components are spread over partitions.
 *
 * A cycle-driven model is one component for many parts: it keeps their near events in timing
 * wheels of its own and asks the engine only for its next busy cycle.
 *
 * Partitions share nothing while they run. They advance together in windows of the lookahead, on a
 * fixed grid, and a component takes what other partitions sent it between two windows. */
#ifndef WS_ENGINE_ENGINE_H
#define WS_ENGINE_ENGINE_H

#include "base/arena.h"
#include "engine/clock.h"

typedef struct ws_engine ws_engine;
typedef struct ws_partition ws_partition;
typedef struct ws_component ws_component;

/* The kind of event that ws_wake_at delivers. A component numbers its own kinds from 1. */
enum { WS_ALARM = 0 };

typedef struct {
    /* Handles one event, at ws_now. */
    void (*handle)(ws_component *self, uint32_t kind, uint64_t argument);
    /* Optional. Takes what other partitions sent in the window that just ended. No partition is
     * handling events meanwhile, but others are in their own `exchange`. */
    void (*exchange)(ws_component *self);
    /* Optional. Appends a line, starting with "\n  ", for each thing that it waits for. */
    void (*describe_wait)(const ws_component *self, ws_error *err);
} ws_component_type;

/* At equal times, ranks run in this order, and within a rank, nodes. */
typedef enum { WS_RANK_FABRIC, WS_RANK_NIC, WS_RANK_HOST, WS_RANK_GPU } ws_rank;

/* The first member of a model's own struct. */
struct ws_component {
    const ws_component_type *type;
    ws_partition *partition;
    uint32_t order;
    uint64_t sequence;
    ws_time alarm;
};

/* Whom to tell when something is done, and with which event. */
typedef struct {
    ws_component *to;
    uint32_t kind;
    uint64_t argument;
} ws_notice;

/* Global decisions. They are taken between windows, on one thread. */
typedef struct {
    void *context;
    /* Optional. Called after each window in which something happened, with the window's end. It
     * may post events from that time on. Setting `*stop` ends the run; so does an error. */
    ws_status (*after_window)(void *context, ws_time end, bool *stop, ws_error *err);
    /* Asked when no event is left: false means that the system has deadlocked. */
    bool (*finished)(void *context);
} ws_supervisor;

/* `lookahead` is the least time in which one partition can affect another. One partition may take
 * any value, which then sets how often the supervisor is called. Lives in `arena`. */
ws_status ws_engine_create(ws_arena *arena, uint32_t partitions, ws_time lookahead, ws_engine **out,
                           ws_error *err);

ws_partition *ws_engine_partition(ws_engine *engine, uint32_t index);

/* Runs, a thread to a partition, until no event is left, the supervisor stops it or a component
 * fails. A blocked component must sleep, never poll: then a deadlock is exactly an empty queue with
 * work unfinished, and the watchdog returns WS_EDEADLOCK with who waits for what. */
ws_status ws_engine_run(ws_engine *engine, const ws_supervisor *supervisor, ws_error *err);

/* For the partition's components: it lasts as long as the engine, and one thread uses it at a time.
 */
ws_arena *ws_partition_arena(ws_partition *partition);

ws_status ws_component_init(ws_component *self, const ws_component_type *type,
                            ws_partition *partition, ws_rank rank, uint32_t node, ws_error *err);

ws_time ws_now(const ws_component *self);

/* Queues an event, not before ws_now, for a component of the caller's own partition. */
void ws_post(ws_component *to, ws_time time, uint32_t kind, uint64_t argument);

static inline void ws_notify(ws_notice notice, ws_time time)
{
    ws_post(notice.to, time, notice.kind, notice.argument);
}

/* Sets the component's one alarm, unless it is already set to ring no later. */
void ws_wake_at(ws_component *self, ws_time time);

/* The time before which nothing else happens in the partition. A component may work on up to it
 * inside one `handle`, calling ws_advance as it goes, and asking again after it posts anything. */
ws_time ws_horizon(const ws_component *self);

/* Moves ws_now to `time` and returns true, if that is before the horizon. Otherwise sets the alarm
 * for `time` and returns false. */
bool ws_advance(ws_component *self, ws_time time);

/* A component fails the run by filling this; the run ends once it returns from `handle`. */
ws_error *ws_component_error(ws_component *self);

/* Fails the run unless `enough_memory`, and passes that on. */
static inline bool ws_check_memory(ws_component *self, bool enough_memory)
{
    if (WS_UNLIKELY(!enough_memory))
        (void)ws_fail_memory(ws_component_error(self));
    return enough_memory;
}

#endif

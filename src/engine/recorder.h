/* What a run tells an onlooker, such as a timeline, as it goes. A model asks for the recorder, and
 * says nothing if there is none; recording never changes a result. */
#ifndef WS_ENGINE_RECORDER_H
#define WS_ENGINE_RECORDER_H

#include "engine/engine.h"

/* Levels that the HTML report draws, by job. */
#define WS_LEVEL_SMS "SMs in use"
#define WS_LEVEL_REGISTERS_BORROWED "register bytes borrowed"
#define WS_LEVEL_SHARED_BORROWED "shared memory bytes borrowed"

/* Where something happened. The texts need to last only for the call. */
typedef struct {
    uint32_t node;
    const char *job;   /* its name, or NULL */
    const char *track; /* `kernels`, `steps`; or for a level, what it measures */
} ws_place;

typedef struct ws_recorder ws_recorder;

/* Partitions may call these at the same time. */
struct ws_recorder {
    /* Something took from `start` to `end`. Spans on a track may overlap, and come in any order. */
    void (*span)(ws_recorder *self, ws_place place, const char *name, ws_time start, ws_time end);
    /* A quantity, 0 at first, is `value` from `time` on. For one place, times do not go back. */
    void (*level)(ws_recorder *self, ws_place place, ws_time time, uint64_t value);
};

/* Before the run, for each partition. */
void ws_partition_record(ws_partition *partition, ws_recorder *recorder);

/* NULL unless the run is being recorded. */
ws_recorder *ws_recorder_of(const ws_component *self);

#endif

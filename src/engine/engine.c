/* Runs the partitions in conservative windows, and watches for deadlock. */
#include "engine/engine.h"

#include "engine/crew.h"
#include "engine/partition.h"

#include <string.h>

enum { MAX_DESCRIBED_BYTES = WS_ERROR_MESSAGE_MAX * 3 / 4 };

struct ws_engine {
    ws_partition *partitions;
    uint32_t count;
    ws_time lookahead;
    ws_time window_end;
};

static void release_partition(void *partition)
{
    ws_arena_free(ws_partition_arena(partition));
}

ws_status ws_engine_create(ws_arena *arena, uint32_t partitions, ws_time lookahead, ws_engine **out,
                           ws_error *err)
{
    ws_engine *engine = WS_NEW(arena, ws_engine, 1);

    WS_ASSERT(partitions > 0 && lookahead > 0);
    if (!engine || !(engine->partitions = WS_NEW(arena, ws_partition, partitions)))
        return ws_fail_memory(err);
    for (uint32_t i = 0; i < partitions; i++)
        if (!ws_arena_defer(arena, release_partition, &engine->partitions[i]))
            return ws_fail_memory(err);
    engine->count = partitions;
    engine->lookahead = WS_MIN(lookahead, WS_TIME_MAX);
    *out = engine;
    return WS_OK;
}

ws_partition *ws_engine_partition(ws_engine *engine, uint32_t index)
{
    return &engine->partitions[index];
}

static void run_partition(void *context, uint32_t index)
{
    ws_engine *engine = context;

    ws_partition_run(&engine->partitions[index], engine->window_end);
}

static void exchange(void *context, uint32_t index)
{
    ws_partition_exchange(ws_engine_partition(context, index));
}

static ws_time next_event(const ws_engine *engine)
{
    ws_time next = WS_NEVER;

    for (uint32_t i = 0; i < engine->count; i++)
        next = WS_MIN(next, ws_partition_next(&engine->partitions[i]));
    return next;
}

/* Of several failures, the one that a single thread would have met first. */
static ws_status first_failure(const ws_engine *engine, ws_error *err)
{
    const ws_partition *first = NULL;

    for (const ws_partition *p = engine->partitions; p < engine->partitions + engine->count; p++)
        if (p->error.status != WS_OK &&
            (!first || p->now < first->now ||
             (p->now == first->now && p->failed_order < first->failed_order)))
            first = p;
    if (!first)
        return WS_OK;
    *err = first->error;
    return first->error.status;
}

static ws_status report_deadlock(const ws_engine *engine, ws_error *err)
{
    ws_time last = 0;

    for (uint32_t i = 0; i < engine->count; i++)
        last = WS_MAX(last, engine->partitions[i].now);
    ws_error_set(err, WS_EDEADLOCK, WS_NOWHERE, "deadlock: nothing can move after %llu ns",
                 (unsigned long long)(last / WS_PS_PER_NS));
    for (const ws_partition *p = engine->partitions; p < engine->partitions + engine->count; p++)
        for (uint32_t i = 0; i < p->components.count; i++) {
            const ws_component *component = p->components.items[i];
            if (strlen(err->message) > MAX_DESCRIBED_BYTES) {
                ws_error_append(err, "\n  and perhaps more");
                return WS_EDEADLOCK;
            }
            if (component->type->describe_wait)
                component->type->describe_wait(component, err);
        }
    return WS_EDEADLOCK;
}

static ws_status run_windows(ws_engine *engine, ws_crew *crew, const ws_supervisor *supervisor,
                             ws_error *err)
{
    for (bool stop = false; !stop;) {
        ws_time next = next_event(engine);

        WS_TRY(first_failure(engine, err));
        if (next == WS_NEVER)
            return supervisor->finished(supervisor->context) ? WS_OK : report_deadlock(engine, err);
        if (next >= WS_TIME_MAX)
            return ws_fail(err, WS_EINPUT, WS_NOWHERE,
                           "simulated time passes its limit of 53 days");
        engine->window_end = (next / engine->lookahead + 1) * engine->lookahead;
        ws_crew_round(crew, run_partition, engine);
        ws_crew_round(crew, exchange, engine);
        WS_TRY(first_failure(engine, err));
        if (supervisor->after_window)
            WS_TRY(supervisor->after_window(supervisor->context, engine->window_end, &stop, err));
    }
    return WS_OK;
}

ws_status ws_engine_run(ws_engine *engine, const ws_supervisor *supervisor, ws_error *err)
{
    ws_crew *crew;

    WS_TRY(ws_crew_start(engine->count, &crew, err));
    ws_status status = run_windows(engine, crew, supervisor, err);
    ws_crew_stop(crew);
    return status;
}

#include "study/batch.h"

#include "base/cores.h"
#include "base/json.h"
#include "base/map.h"
#include "study/rows.h"
#include "study/workers.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

/* The key covers the resolved configuration and workload, the seed and the files read so far. */
static ws_status load(const ws_batch *batch, uint32_t index, ws_arena *arena,
                      ws_experiment **experiment, uint64_t *key, ws_error *err)
{
    json_t *identity = ws_json_keep(arena, json_object());

    if (!identity)
        return ws_fail_memory(err);
    WS_TRY(ws_experiment_load(arena, &batch->requests.items[index], experiment, err));
    WS_TRY(ws_experiment_describe(*experiment, identity, err));

    char *text = json_dumps(identity, JSON_COMPACT);
    if (!text)
        return ws_fail_memory(err);
    *key = ws_store_key(&batch->store, text);
    free(text);
    return WS_OK;
}

static ws_status validate_in(const ws_batch *batch, uint32_t index, ws_arena *arena, ws_error *err)
{
    ws_run_slot *slot = &batch->slots[index];
    ws_experiment *experiment;
    json_t *record;

    WS_TRY(load(batch, index, arena, &experiment, &slot->key, err));
    WS_TRY(ws_store_read(&batch->store, arena, slot->key, WS_POINT_ROWS, &record, err));
    if (ws_store_is_fresh(&batch->store, record)) {
        slot->state = WS_RUN_STORED;
        return WS_OK;
    }
    slot->state = WS_RUN_PENDING;
    return ws_experiment_validate(experiment, err);
}

ws_status ws_batch_explain(const ws_batch *batch, uint32_t index, ws_error *err)
{
    ws_arena arena = {0};
    ws_status status = validate_in(batch, index, &arena, err);

    if (status != WS_OK)
        batch->slots[index].state = status == WS_EIO ? WS_RUN_LACKS_FILE : WS_RUN_INVALID;
    ws_arena_free(&arena);
    return status;
}

static bool validate_task(void *context, uint32_t index)
{
    const ws_batch *batch = context;
    ws_error err;
    ws_status status = ws_batch_explain(batch, index, &err);

    return status == WS_OK || (status == WS_EIO && batch->past_missing_files);
}

/* A point that crashed while it was being built will do so again, and is recorded then. */
static ws_status validation_died(void *context, uint32_t index, const char *how, ws_error *err)
{
    const ws_batch *batch = context;

    if (batch->slots[index].state == WS_RUN_PENDING)
        return WS_OK;
    return ws_fail(err, WS_EINPUT, WS_NOWHERE, "the process that read point %u %s", index, how);
}

static uint32_t jobs_of(const ws_batch *batch)
{
    return batch->study->options.jobs ? batch->study->options.jobs : ws_core_count();
}

static ws_tasks tasks_of(ws_batch *batch, const char *stage, uint32_t count)
{
    return (ws_tasks){.stage = stage,
                      .count = count,
                      .jobs = jobs_of(batch),
                      .progress = batch->study->options.progress,
                      .context = batch};
}

ws_status ws_batch_validate(ws_batch *batch, const char *folder, bool past_missing_files,
                            ws_error *err)
{
    ws_arena *arena = batch->study->arena;
    ws_tasks tasks = tasks_of(batch, "validating", batch->requests.count);

    batch->past_missing_files = past_missing_files;
    batch->slots = ws_shared_alloc(arena, batch->requests.count, sizeof *batch->slots);
    batch->store_error = ws_shared_alloc(arena, 1, sizeof *batch->store_error);
    if (!batch->slots || !batch->store_error)
        return ws_fail_memory(err);
    WS_TRY(ws_store_open(&batch->store, batch->study, folder, err));
    tasks.work = validate_task;
    tasks.died = validation_died;
    return ws_workers_run(&tasks, err);
}

ws_status ws_batch_prepare(ws_batch *batch, ws_error *err)
{
    ws_arena *arena = batch->study->arena;
    ws_map seen = {0};

    WS_TRY(ws_store_make_folders(&batch->store, arena, err));
    for (uint32_t i = 0; i < batch->requests.count; i++) {
        ws_run_slot *slot = &batch->slots[i];

        if (slot->state == WS_RUN_PENDING && ws_map_get(&seen, slot->key) != WS_ABSENT)
            slot->state = WS_RUN_SKIPPED;
        if (slot->state != WS_RUN_PENDING)
            continue;

        const char *stale = ws_store_path(&batch->store, arena, slot->key, WS_POINT_ROWS);
        if (!stale || !ws_map_put(arena, &seen, slot->key, i) ||
            !WS_VEC_PUSH(arena, &batch->pending, i))
            return ws_fail_memory(err);
        unlink(stale);
    }
    return WS_OK;
}

static ws_status store_failure(const ws_batch *batch, uint32_t index, const ws_error *failure,
                               ws_error *err)
{
    json_t *record = ws_rows_of_failure(failure);
    ws_status status =
        ws_store_write(&batch->store, batch->slots[index].key, WS_POINT_ROWS, record, err);

    json_decref(record);
    return status;
}

static ws_status simulate(const ws_batch *batch, uint32_t index, ws_arena *arena, json_t **results,
                          ws_error *err)
{
    ws_experiment *experiment;
    uint64_t key;

    WS_TRY(load(batch, index, arena, &experiment, &key, err));
    if (key != batch->slots[index].key)
        return ws_fail(err, WS_EINPUT, WS_NOWHERE, "an input changed after it was validated");
    WS_TRY(ws_store_run(&batch->store, experiment, results, err));
    return ws_json_keep(arena, *results) ? WS_OK : ws_fail_memory(err);
}

static ws_status run_and_store(const ws_batch *batch, uint32_t index, ws_arena *arena,
                               ws_error *err)
{
    uint64_t key = batch->slots[index].key;
    ws_error failure;
    json_t *results;

    if (simulate(batch, index, arena, &results, &failure) != WS_OK)
        return store_failure(batch, index, &failure, err);
    WS_TRY(ws_store_write(&batch->store, key, WS_POINT_RESULTS, results, err));
    return ws_store_write(&batch->store, key, WS_POINT_ROWS,
                          ws_json_keep(arena, ws_rows_of_results(results)), err);
}

/* If the store cannot be written, as on a full disk, there is no use in going on. */
static bool run_task(void *context, uint32_t task)
{
    const ws_batch *batch = context;
    ws_arena arena = {0};
    ws_error err;
    ws_status status = run_and_store(batch, batch->pending.items[task], &arena, &err);

    ws_arena_free(&arena);
    if (status != WS_OK)
        *batch->store_error = err;
    return status == WS_OK;
}

static ws_status run_died(void *context, uint32_t task, const char *how, ws_error *err)
{
    const ws_batch *batch = context;
    ws_error failure;

    ws_error_set(&failure, WS_EINTERNAL, WS_NOWHERE, "the simulation %s", how);
    return store_failure(batch, batch->pending.items[task], &failure, err);
}

ws_status ws_batch_run(ws_batch *batch, ws_error *err)
{
    ws_tasks tasks = tasks_of(batch, "running", batch->pending.count);

    tasks.work = run_task;
    tasks.died = run_died;
    WS_TRY(ws_workers_run(&tasks, err));
    if (batch->store_error->status != WS_OK)
        *err = *batch->store_error;
    return batch->store_error->status;
}

/* One thread's part of the records: every `stride`-th from its own. */
typedef struct {
    const ws_batch *batch;
    const ws_run_slot *slots;
    json_t **records;
    uint32_t own, stride, count;
    ws_arena arena;
    pthread_t thread;
    bool threaded;
    ws_error err;
} reader;

static void *read_share(void *context)
{
    reader *r = context;

    for (uint32_t i = r->own; i < r->count; i += r->stride)
        (void)ws_store_read(&r->batch->store, &r->arena, r->slots[i].key, WS_POINT_ROWS,
                            &r->records[i], &r->err);
    return NULL;
}

static void release_share(void *context)
{
    ws_arena_free(&((reader *)context)->arena);
}

ws_status ws_batch_read_rows(const ws_batch *batch, uint32_t first, uint32_t count, ws_arena *arena,
                             json_t **records, ws_error *err)
{
    uint32_t threads = WS_MIN(jobs_of(batch), count);
    reader *readers = WS_NEW(arena, reader, threads);

    for (uint32_t i = 0; i < threads; i++) {
        if (!readers || !ws_arena_defer(arena, release_share, &readers[i]))
            return ws_fail_memory(err);
        readers[i] = (reader){.batch = batch,
                              .slots = &batch->slots[first],
                              .records = records,
                              .own = i,
                              .stride = threads,
                              .count = count};
    }
    for (uint32_t i = 1; i < threads; i++)
        readers[i].threaded =
            pthread_create(&readers[i].thread, NULL, read_share, &readers[i]) == 0;
    for (uint32_t i = 0; i < threads; i++) {
        if (readers[i].threaded)
            pthread_join(readers[i].thread, NULL);
        else
            read_share(&readers[i]);
    }
    for (uint32_t i = 0; i < threads; i++) {
        if (readers[i].err.status != WS_OK) {
            *err = readers[i].err;
            return err->status;
        }
    }
    return WS_OK;
}

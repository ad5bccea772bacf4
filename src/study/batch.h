/* A list of runs: all are validated, and then those that the store lacks are run. */
#ifndef WS_STUDY_BATCH_H
#define WS_STUDY_BATCH_H

#include "study/plan.h"
#include "study/store.h"

typedef enum {
    WS_RUN_UNCHECKED,
    WS_RUN_INVALID,
    WS_RUN_LACKS_FILE,
    WS_RUN_PENDING,
    WS_RUN_STORED,  /* it had succeeded before */
    WS_RUN_SKIPPED, /* not wanted after all, or the same as an earlier one */
} ws_run_state;

typedef struct {
    uint64_t key;
    ws_run_state state;
} ws_run_slot;

/* Set the first two fields and zero the rest. */
typedef struct {
    const ws_study *study;
    ws_requests requests;
    ws_store store;
    ws_run_slot *slots;       /* one for each request */
    WS_VEC(uint32_t) pending; /* indices of requests */
    ws_error *store_error;    /* shared with the workers */
    bool past_missing_files;
} ws_batch;

/* Sets each slot, but leaves some unchecked after one that is invalid or, unless told to go
 * `past_missing_files`, lacks a file. */
ws_status ws_batch_validate(ws_batch *batch, const char *folder, bool past_missing_files,
                            ws_error *err);

/* The error of a request that is invalid or lacks a file. */
ws_status ws_batch_explain(const ws_batch *batch, uint32_t index, ws_error *err);

/* Makes the store's folders, and lists the pending runs, each distinct one once. A run that failed
 * before is tried again, so its record is removed. */
ws_status ws_batch_prepare(ws_batch *batch, ws_error *err);

/* Runs those, and stores each one's results or failure. */
ws_status ws_batch_run(ws_batch *batch, ws_error *err);

/* Sets `records[i]` to the rows of run `first + i` (study/rows.h), or NULL. They belong to `arena`,
 * and are parsed on several threads, since on short runs that is most of what is left to do. */
ws_status ws_batch_read_rows(const ws_batch *batch, uint32_t first, uint32_t count, ws_arena *arena,
                             json_t **records, ws_error *err);

#endif

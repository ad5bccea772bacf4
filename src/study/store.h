/* A folder of finished work, under keys made from the inputs and the simulator's build.
 *
 *   points/KEY.json        a run's results, as `weftsim run --json` gives them
 *   points/KEY.rows.json   its status and its rows of results.csv; written last
 *   alone/KEY.json         a job's run alone
 *
 * Traces are read only as they run, so their contents are not in the key. Each record lists the
 * files that went into it, and counts only while those are unchanged. */
#ifndef WS_STUDY_STORE_H
#define WS_STUDY_STORE_H

#include "study/study.h"

#define WS_POINTS "points"

/* The `shelf` and `ending` of the calls below. */
#define WS_POINT_RESULTS WS_POINTS, ".json"
#define WS_POINT_ROWS WS_POINTS, ".rows.json"

typedef struct {
    const char *folder;
    uint64_t build;    /* a checksum of the simulator and its plug-ins */
    json_t *checksums; /* of the files that this process has looked at, by path */
} ws_store;

/* Once the study has all its plug-ins. The folder need not exist until something is written. */
ws_status ws_store_open(ws_store *store, const ws_study *study, const char *folder, ws_error *err);
ws_status ws_store_make_folders(const ws_store *store, ws_arena *arena, ws_error *err);

uint64_t ws_store_key(const ws_store *store, const char *text);

/* NULL if memory ran out. */
const char *ws_store_path(const ws_store *store, ws_arena *arena, uint64_t key, const char *shelf,
                          const char *ending);

/* Gives the record, which the arena releases; NULL if it is absent or damaged. */
ws_status ws_store_read(const ws_store *store, ws_arena *arena, uint64_t key, const char *shelf,
                        const char *ending, json_t **record, ws_error *err);

ws_status ws_store_write(const ws_store *store, uint64_t key, const char *shelf, const char *ending,
                         const json_t *record, ws_error *err);

/* Whether the record has `inputs`, and each still has its checksum. */
bool ws_store_is_fresh(const ws_store *store, const json_t *record);

/* Runs the experiment, and shares its jobs' runs alone with other points and processes. */
ws_status ws_store_run(const ws_store *store, const ws_experiment *experiment, json_t **results,
                       ws_error *err);

#endif

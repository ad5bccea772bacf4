/* An experiment: a machine, workloads and settings, read once and then run. Experiments share
 * nothing, so several threads may each work on their own. */
#ifndef WS_CLUSTER_EXPERIMENT_H
#define WS_CLUSTER_EXPERIMENT_H

#include "cluster/baseline.h"
#include "config/inputs.h"
#include "engine/recorder.h"
#include "policy/registry.h"
#include "weftsim/weftsim.h"

typedef struct ws_experiment ws_experiment;

typedef struct {
    const char *name;
    ws_loc from; /* the place that named it, beside which it is looked for; or WS_NOWHERE */
} ws_file_name;

/* Changes the value at a dotted path of the machine or the workload. */
typedef struct {
    const char *path;
    const char *text;     /* YAML, as --set takes it; or NULL, and then */
    const ws_node *value; /* a value from a file, which is copied and is blamed if it is wrong */
} ws_setting;

/* What it points to must outlive the experiment. */
typedef struct {
    const char *const *preset_dirs; /* ends with NULL */
    const ws_registry *registry;    /* see ws_machine_register; only read */
    ws_file_name machine;
    const ws_file_name *workloads;
    size_t workload_count;
    const ws_setting *settings;
    size_t setting_count;
    uint64_t seed;
} ws_request;

/* `key` is text that holds the job, the seed and all of the machine that can affect the job alone.
 * It names files but does not cover their contents: a cache that outlives those must add them. */
typedef struct {
    void *context;
    bool (*find)(void *context, const char *key, ws_baseline *out);
    void (*keep)(void *context, const char *key, const ws_baseline *baseline);
} ws_baseline_cache;

typedef struct {
    uint32_t threads;               /* 0: as many as pay */
    ws_progress_hook progress;      /* may be zeroed */
    const ws_baseline_cache *cache; /* may be NULL */
    ws_recorder *recorder;          /* of the shared run; may be NULL */
} ws_run_options;

/* Reads every file, but of a kernel trace only the headers. The result lives in `arena`. */
ws_status ws_experiment_load(ws_arena *arena, const ws_request *request, ws_experiment **out,
                             ws_error *err);

/* Builds the cluster and schedules its collectives as a run would, and runs nothing. */
ws_status ws_experiment_validate(const ws_experiment *experiment, ws_error *err);

/* Adds what identifies the experiment: `format_version`, `version`, `seed`, `config`, `workload`,
 * `inputs` (the checksums of the files read whole so far) and `warnings`. */
ws_status ws_experiment_describe(const ws_experiment *experiment, json_t *object, ws_error *err);

/* These give a new JSON object, which the caller releases. `tables` is a folder, or NULL. */
ws_status ws_experiment_run(const ws_experiment *experiment, const ws_run_options *options,
                            json_t **results, ws_error *err);
ws_status ws_experiment_schedule(const ws_experiment *experiment, const char *tables,
                                 json_t **results, ws_error *err);

#endif

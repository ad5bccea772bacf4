/* One run: builds the nodes that the jobs need, wires them to the fabric, and drives the engine. */
#ifndef WS_CLUSTER_CLUSTER_H
#define WS_CLUSTER_CLUSTER_H

#include "cluster/baseline.h"
#include "cluster/machine.h"
#include "engine/recorder.h"

/* With no links to set it, this is how often a run is watched and may be stopped. */
#define WS_USUAL_WINDOW (1000 * WS_PS_PER_NS)

typedef struct ws_cluster ws_cluster;

typedef struct {
    const ws_machine *machine;
    const ws_job *jobs;
    uint32_t job_count;
    const ws_node *study;         /* the workload's root, if there are no jobs */
    bool alone;                   /* a baseline: the one job starts at 0, on GPUs of its own */
    const ws_baseline *baselines; /* one for each job, or NULL */
    uint64_t seed;
    uint32_t threads; /* 0: as many as pay */
    ws_recorder *recorder;
} ws_cluster_plan;

/* Called between windows. Returning false cancels the run. */
typedef struct {
    bool (*watch)(void *context, const ws_cluster *cluster, ws_time time);
    void *context;
} ws_watcher;

/* Makes the engine and the fabric, and schedules the collectives. It lives in `arena`. */
ws_status ws_cluster_create(ws_arena *arena, const ws_cluster_plan *plan, ws_cluster **out,
                            ws_error *err);

/* NULL if the machine has none. */
const ws_fabric *ws_cluster_fabric(const ws_cluster *cluster);

/* Builds the nodes, runs to the end, and checks that nothing was lost. `watcher.watch` may be
 * NULL. */
ws_status ws_cluster_run(ws_cluster *cluster, ws_watcher watcher, ws_error *err);

/* For a watcher: the share of the work that is done, or -1 if that cannot be known. */
double ws_cluster_share_done(const ws_cluster *cluster);

/* After the run: how it went for one job. */
ws_baseline ws_cluster_outcome(const ws_cluster *cluster, uint32_t job);

#endif

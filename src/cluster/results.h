/* The results of a run, as JSON. */
#ifndef WS_CLUSTER_RESULTS_H
#define WS_CLUSTER_RESULTS_H

#include "cluster/cluster.h"

/* What the run cost. These are the only results that may differ between two runs. */
typedef struct {
    double cpu_s, wall_s;
    uint64_t peak_rss_bytes, threads;
} ws_host_usage;

extern const ws_stat_table ws_run_stats, ws_job_stats, ws_fairness_stats, ws_host_stats;

/* After the run: adds `time_ns`, `jobs`, `sharing`, `nic` and `fabric`. */
ws_status ws_cluster_report(const ws_cluster *cluster, json_t *results, ws_error *err);

uint32_t ws_cluster_threads(const ws_cluster *cluster);

#endif

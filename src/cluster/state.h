/* The inside of a run, shared by the files of this folder. */
#ifndef WS_CLUSTER_STATE_H
#define WS_CLUSTER_STATE_H

#include "base/pool.h"
#include "cluster/cluster.h"
#include "cluster/direct.h"
#include "cluster/reuse.h"

#include <stdatomic.h>

typedef struct ws_runner ws_runner;

/* One of a job's collectives, once the fabric has planned it. */
typedef struct {
    uint32_t id;
    /* For each round, when its last member joined. A member reads this only once it has a result
     * that depends on them all, so threads cannot change what it sees. It serves the critical path
     * alone, and never the simulation. */
    _Atomic ws_time *joined;
    uint64_t rounds;
} ws_planned_collective;

typedef struct {
    const ws_job *job;
    ws_time arrival;
    ws_runner *runners; /* one for each rank, then each guest */
    ws_planned_collective *collectives;
    json_t **kernels; /* the entries of `kernels[]`, which first launches fill; NULL if alone */
} ws_job_run;

/* What one job did on the nodes of one partition. Relaunches under `steady` count nothing. */
typedef struct {
    ws_kernel_counts **kernels; /* NULL if alone */
    ws_histogram *iteration_ps;
    uint64_t messages, bytes;
} ws_job_tally;

/* A block of nodes: one partition's share of the run. */
typedef struct {
    ws_job_tally *jobs;
    ws_nic_counts *nic;
    ws_histogram *direct_message_ps; /* one for each job */
    uint32_t unfinished;             /* runners */
} ws_block;

/* A node's processor, which runs the jobs, and the parts that it drives. */
typedef struct {
    ws_component component;
    const ws_cluster *cluster;
    ws_block *block;
    uint32_t node;
    ws_runner **runners; /* by job; NULL for one that is not here */
    uint32_t runner_count;
    ws_gpu *gpu; /* at most one of these two, */
    ws_replay *replay;
    ws_nic *nic; /* and of these */
    ws_direct *direct;
} ws_host;

/* A step that is ready or under way. */
typedef struct {
    uint32_t outstanding; /* completions still to come */
    ws_time since;        /* when it became ready, and then when it started */
    uint64_t round;       /* of a collective */
    ws_breakdown path;    /* up to `since` */
} ws_activity;

typedef struct {
    bool busy;
    WS_RING(uint32_t) waiting; /* steps */
} ws_cpu;

typedef struct {
    ws_collective_role role;
    uint64_t rounds; /* begun */
} ws_membership;

/* One job on one node. */
struct ws_runner {
    ws_host *host;
    const ws_job_run *run;
    const ws_step_graph *graph;
    ws_job_tally *tally;
    uint32_t job, rank;

    uint32_t iteration, steps_left;
    uint64_t steps_done;
    ws_time iteration_began;
    uint32_t *waits;       /* by step: the edges that still hold it */
    uint32_t *activity_of; /* by step; 0 for none */
    ws_pool activities;
    WS_RING(uint32_t) ready; /* steps */
    ws_cpu *cpus;
    ws_map early; /* puts that landed before their step started here, counted by cookie */

    uint32_t gpu_job;  /* its index among the GPU's jobs, or WS_ABSENT */
    uint32_t launches; /* of kernels, in an iteration */
    ws_buffers *buffers;
    ws_time *kernel_began;      /* by kernel step */
    ws_membership *memberships; /* by collective */

    bool finished;
    ws_breakdown path; /* once it has */
};

struct ws_cluster {
    ws_cluster_plan plan;
    ws_arena *arena;
    const ws_gpu_config *gpu;
    ws_time relaunch_until; /* under `steady`; otherwise 0 */

    ws_engine *engine;
    ws_block **blocks;
    uint32_t block_count;
    uint32_t *block_of; /* by node */
    ws_fabric *fabric;
    ws_host **hosts; /* by node; NULL where no job runs */
    ws_job_run *jobs;
    ws_timings *timings; /* with `cluster.reuse_kernels` */
    ws_sharing_counts *sharing;

    ws_watcher watcher;
    ws_time stopped_at; /* under `steady`; 0 if the run ended by itself */
};

#endif

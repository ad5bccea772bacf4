/* Makes a machine and jobs from a seed, and works out for itself what the jobs must do. */
#ifndef WS_TESTS_CLUSTER_RANDOM_CLUSTER_H
#define WS_TESTS_CLUSTER_RANDOM_CLUSTER_H

#include "support/support.h"

enum { RANDOM_JOBS_MAX = 3 };

/* Counts are over all its nodes and repeats. */
typedef struct {
    const char *workload; /* YAML, with this job alone */
    uint64_t messages, bytes, iterations, warp_instructions;
    uint64_t transfers; /* the messages that are puts, gets or sends */
    uint64_t overruns;  /* those of them that reach outside their buffer */
    bool races;         /* some may meet a buffer that is not registered at the time */
    double least_ns;    /* its longest compute step, in each repeat */
} random_job;

typedef struct {
    const char *machine; /* YAML */
    uint32_t radix[3], nodes;
    bool has_gpu, has_nic, has_fabric, mesh, ideal, steady;
    random_job jobs[RANDOM_JOBS_MAX];
    uint32_t job_count;
} random_cluster;

/* Traces go into the scratch folder. */
random_cluster make_random_cluster(fixture *f, uint64_t seed);

#endif

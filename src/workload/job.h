/* A job, read and fitted to a machine: its nodes, a graph for each, and what the steps refer to. */
#ifndef WS_WORKLOAD_JOB_H
#define WS_WORKLOAD_JOB_H

#include "fabric/fabric.h"
#include "gpu/gpu.h"
#include "nic/nic.h"
#include "weftsim/policy/mapping.h"
#include "workload/graph.h"

#define WS_STEP_BYTES_MAX (UINT64_C(1) << 40)
#define WS_STEP_TIME_MAX (UINT64_C(86400) * WS_PS_PER_S)

enum { WS_OPERATION_TYPES = 5 };

/* What jobs must know of the machine. A part that is not modelled is NULL. */
typedef struct {
    const ws_gpu_config *gpu;
    const ws_nic_config *nic;
    const ws_fabric_config *fabric;
    uint32_t node_count;
    uint32_t radix[3];
    const ws_mapping_policy *mapping;
    const void *mapping_params;
} ws_platform;

/* Kernels are decoded once, however many steps name their file. */
typedef struct {
    const char *path;
    bool is_trace;
    ws_kernel_list kernels;
} ws_kernel_file;

typedef WS_VEC(ws_kernel_file) ws_kernel_files;

typedef struct {
    ws_arena *arena;
    ws_inputs *inputs;
    const ws_platform *platform;
    uint64_t seed;
    ws_kernel_files *kernel_files;
} ws_loader;

typedef struct {
    const char *name; /* NULL for one that a step brought */
    ws_loc loc;
    ws_memory_kind in;
    ws_nic_buffer place;
    bool registered; /* before the run */
} ws_job_buffer;

typedef struct {
    ws_kernel_list list;
    uint32_t first; /* the number of its first kernel among the job's */
    uint32_t node;  /* whose first launch gives the outputs */
} ws_kernel_step;

#define WS_NO_DIRECTION UINT32_MAX

/* Of a put, get, copy, registration or deregistration. */
typedef struct {
    uint32_t direction; /* of the peer, or WS_NO_DIRECTION if that is the node `peer` */
    uint32_t peer;
    uint32_t count;
    ws_nic_region local, remote;
    const uint32_t *incoming; /* by node id: for how many peers' calls the step waits there */
    ws_memory_kind into;      /* of a copy */
    uint32_t buffer;          /* to register or deregister */
} ws_transfer;

/* Steps that ask for the same collective share it, and so its room in the switches' tables. */
typedef struct {
    ws_collective plan;
    ws_memory_kind from_memory, into_memory;
    bool named_buffer; /* the result lands in one of the job's declared buffers */
    ws_nic_region from, into;
    uint64_t uses; /* by the steps of all graphs */
} ws_job_collective;

typedef struct {
    const char *name;
    uint64_t count;
} ws_operation_count;

typedef struct {
    const char *name;
    ws_loc loc;
    const ws_node *source;
    uint32_t repeat;
    double qos; /* 0 for none */
    ws_time arrival;

    /* The node of each rank, followed by the guests: nodes that only answer its puts and gets. */
    uint32_t *nodes;
    uint32_t rank_count, guest_count;
    const ws_step_graph *graphs; /* one for each rank of a trace; otherwise one for all */
    bool is_trace;

    ws_nic_layout layout;
    WS_VEC(ws_job_buffer) buffers;
    WS_VEC(ws_kernel_step) kernel_steps;
    uint32_t kernel_count;
    WS_VEC(ws_transfer) transfers;
    WS_VEC(ws_job_collective) collectives;
    ws_nic_region outbox, inbox; /* of a trace: where its messages start and land */
    ws_operation_count operations[WS_OPERATION_TYPES];
} ws_job;

static inline const ws_step_graph *ws_job_graph(const ws_job *job, uint32_t rank)
{
    return &job->graphs[job->is_trace ? rank : 0];
}

/* Guests take only the steps that keep the job's buffers the same on every node. */
static inline bool ws_job_takes(const ws_job *job, const ws_step *step, uint32_t rank)
{
    if (step->nodes)
        return step->nodes[job->nodes[rank]];
    return rank < job->rank_count || step->kind == WS_STEP_REGISTER ||
           step->kind == WS_STEP_DEREGISTER;
}

/* The node that `node` puts to or gets from; WS_FABRIC_NO_NODE past the edge of a mesh. */
uint32_t ws_transfer_peer(const ws_platform *platform, const ws_transfer *transfer, uint32_t node);

/* For traces: has the mapping policy choose `count` of the job's nodes, and makes a graph for each.
 * `loc` is to blame if there are too few. */
ws_status ws_job_make_ranks(const ws_loader *loader, ws_job *job, uint64_t count, ws_loc loc,
                            ws_step_graph **graphs, ws_error *err);

/* Gives the buffer, of `place.bytes`, its address and adds it as the job's last. */
ws_status ws_job_add_buffer(const ws_loader *loader, ws_job *job, ws_job_buffer buffer,
                            ws_error *err);

/* Adds a registered buffer for a step's own use, or nothing if `bytes` is 0. */
ws_status ws_job_add_region(const ws_loader *loader, ws_job *job, ws_memory_kind in, uint64_t bytes,
                            bool exposed, ws_loc loc, ws_nic_region *out, ws_error *err);

/* Counts a use of the collective, which is added unless the job has its like. */
ws_status ws_job_use_collective(const ws_loader *loader, ws_job *job,
                                const ws_job_collective *collective, uint32_t *index,
                                ws_error *err);

/* The most that a member receives. */
uint64_t ws_collective_result_bytes(const ws_collective *collective);

/* Refuses a step whose part of the machine is not modelled. */
ws_status ws_platform_check(const ws_platform *platform, ws_step_kind kind, const char *name,
                            ws_loc loc, ws_error *err);

#endif

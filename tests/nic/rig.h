/* A few NICs on a plain wire, with a host that notes completions and memories that note accesses.
 * The wire has a rate and a latency, honours receive buffers, and runs collectives naively. */
#ifndef WS_TESTS_NIC_RIG_H
#define WS_TESTS_NIC_RIG_H

#include "nic/state.h"
#include "support/support.h"

enum { RIG_NODES = 4, RIG_JOBS = 2 };

#define KIB UINT64_C(1024)
#define MIB (KIB * KIB)
#define MICROSECOND UINT64_C(1000000)

typedef struct rig rig;

typedef struct {
    ws_component component;
    rig *rig;
    ws_server port;
    WS_VEC(ws_memory_access) accesses;
} rig_memory;

typedef struct {
    ws_component component; /* the host, and this node's end of the wire */
    rig *rig;
    ws_nic *nic;
    ws_endpoint endpoint;
    rig_memory memory[WS_MEMORIES];
    WS_VEC(ws_nic_completion) completions;
    WS_RING(ws_packet) unsent;
    bool sending;
    uint64_t held; /* bytes in its receive buffer, or on their way there */
    ws_server ejection;
} rig_node;

/* Zero means the default. */
typedef struct {
    const char *nic;         /* laid over the preset, as YAML: `{tlb: {enabled: false}}` */
    const char *preset;      /* nic/apenet.yaml */
    uint64_t wire_rate;      /* bytes a second; 2.8 GB/s */
    ws_time jitter;          /* random extra flight time, so that packets overtake each other */
    uint64_t memory_rate;    /* if not 0, both memories are modelled, and note their accesses */
    const ws_policy *policy; /* one more for the catalog */
} rig_options;

struct rig {
    fixture *f;
    rig_options options;
    const ws_nic_config *config;
    ws_engine *engine;
    ws_nic_counts *counts;
    ws_nic_layout layouts[RIG_JOBS];
    rig_node nodes[RIG_NODES];
    WS_VEC(ws_packet) in_flight;
    ws_random random;
    /* Called with each completion, if set. */
    void (*react)(rig *r, uint32_t node, const ws_nic_completion *completion);
    void *context;
    /* The one collective: once `contributed` reaches `round_bytes`, all nodes get `result_bytes`.
     */
    uint64_t round_bytes, result_bytes, contributed;
    uint32_t round;
};

ws_status rig_read_config(fixture *f, rig_options options, const ws_nic_config **out);
rig *rig_new(fixture *f, rig_options options);

/* Places a buffer for job 0, and registers it on all nodes. */
ws_nic_buffer rig_buffer(rig *r, ws_memory_kind in, uint64_t bytes);

static inline ws_nic_region rig_start_of(ws_nic_buffer buffer)
{
    return (ws_nic_region){buffer.address, 0};
}

/* Runs until nothing is left to do, and checks conservation. */
ws_status rig_try(rig *r);

/* The same, which must succeed; returns the `nic` results. They last as long as the fixture. */
json_t *rig_run(rig *r);

/* The node's one completion of that kind with that cookie. */
const ws_nic_completion *rig_completion(const rig *r, uint32_t node, ws_nic_event event,
                                        uint64_t cookie);

/* Puts `count` messages from node 0 to node 1 between new buffers, and runs. */
typedef struct {
    json_t *results;
    ws_path path;
    double bytes_per_s;
} rig_stream;

rig_stream rig_put(rig *r, ws_memory_kind from, ws_memory_kind into, uint64_t bytes,
                   uint32_t count);

#endif

/* What one rank of a job does: steps, and which waits for which. Every workload format becomes
 * this, and a graph never changes once built, so ranks, threads and baselines share it. */
#ifndef WS_WORKLOAD_GRAPH_H
#define WS_WORKLOAD_GRAPH_H

#include "base/vec.h"

typedef enum {
    WS_STEP_COMPUTE,
    WS_STEP_KERNEL,
    WS_STEP_COPY,
    WS_STEP_REGISTER,
    WS_STEP_DEREGISTER,
    WS_STEP_PUT,
    WS_STEP_GET,
    WS_STEP_SEND,
    WS_STEP_RECV,
    WS_STEP_COLLECTIVE,
} ws_step_kind;

#define WS_NO_CPU UINT32_MAX

typedef struct {
    ws_step_kind kind;
    uint32_t cpu;      /* the rank's processor that must be free for it to start, or WS_NO_CPU */
    uint64_t amount;   /* picoseconds of a compute step; otherwise bytes, of each message */
    uint64_t tag;      /* of a send or a receive */
    uint32_t peer;     /* the rank at the other end of a send or a receive, or WS_ANY_PEER */
    uint32_t detail;   /* an index into the job's kernel steps, transfers or collectives */
    const bool *nodes; /* by node id, whether it takes the step; NULL if all the job's do */
    const char *name;
    uint32_t line, column;

    uint32_t waits; /* how many edges lead here */
    uint32_t first_edge, edge_count;
} ws_step;

typedef struct {
    uint32_t from, to;
    bool at_start; /* `to` waits only until `from` has started */
} ws_step_edge;

typedef struct {
    const char *file;
    const ws_step *steps;
    const ws_step_edge
        *edges; /* sorted, so that steps that become ready together keep file order */
    uint32_t step_count, cpu_count;
} ws_step_graph;

static inline ws_loc ws_step_loc(const ws_step_graph *graph, const ws_step *step)
{
    return (ws_loc){graph->file, step->line, step->column};
}

/* Collects one graph after another. Set `file` and zero the rest; free `scratch` after the last. */
typedef struct {
    const char *file;
    ws_arena scratch;
    WS_VEC(ws_step) steps;
    WS_VEC(ws_step_edge) edges;
    WS_VEC(uint32_t) counts;
} ws_step_graph_builder;

ws_status ws_step_graph_add_step(ws_step_graph_builder *builder, ws_step step, ws_error *err);
ws_status ws_step_graph_add_edge(ws_step_graph_builder *builder, ws_step_edge edge, ws_error *err);

/* Moves what was added into `arena`. Refuses a dependency cycle, and names its steps. */
ws_status ws_step_graph_build(ws_step_graph_builder *builder, ws_arena *arena, ws_step_graph *out,
                              ws_error *err);

#endif

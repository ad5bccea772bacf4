/* One tree of a plan while it is being built. Vertices and arcs are numbered within the draft. */
#ifndef WS_FABRIC_SCHEDULE_DRAFT_H
#define WS_FABRIC_SCHEDULE_DRAFT_H

#include "fabric/schedule/graph.h"

typedef struct {
    ws_arc arc;
    uint32_t order; /* a vertex combines its inputs from the lowest up */
} ws_draft_arc;

typedef struct {
    ws_arena *arena; /* for this, and other scratch */
    ws_graph *graph;
    ws_plan *plan;
    WS_VEC(ws_vertex) vertices;
    WS_VEC(ws_draft_arc) arcs;
    WS_VEC(uint32_t) orders;
    uint32_t *vertex_at; /* each node's latest vertex */
    bool exhausted;      /* memory ran out; ws_draft_commit reports it */
} ws_draft;

/* A step away from a flow's root. A list of them names each parent before its children. */
typedef struct {
    uint32_t parent, child, port;
} ws_branch;

/* Empties the plan, which is the graph's last. */
void ws_draft_restart(ws_draft *draft);

/* Vertices must be added after those that feed them. */
uint32_t ws_draft_vertex(ws_draft *draft, uint32_t node);
void ws_draft_link(ws_draft *draft, uint32_t from, uint32_t to, uint32_t port, uint32_t order);
void ws_draft_contribution(ws_draft *draft, uint32_t to, uint32_t rank);
void ws_draft_result(ws_draft *draft, uint32_t from);

/* Drafts a whole flow: gathered against the branches of `inward`, spread along those of `outward`,
 * or both, as the demand's kind says. */
void ws_draft_flow(ws_draft *draft, const ws_flow *flow, const ws_branch *inward,
                   const ws_branch *outward, uint32_t count);

/* Adds the draft to the plan as one stripe of a flow, and empties it. */
ws_status ws_draft_commit(ws_draft *draft, uint32_t flow, uint32_t stripe, uint32_t stripes,
                          ws_error *err);

#endif

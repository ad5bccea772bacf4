/* Every collective is compiled to one form, a dataflow graph. A vertex stands at a node. When it
 * has the next chunk from each of its inputs, it combines them in order and sends the result to
 * each of its outputs. In a switch a vertex is a set of table entries and a chunk is a flit; at an
 * endpoint it is a step of an algorithm and a chunk is a packet. */
#ifndef WS_FABRIC_SCHEDULE_GRAPH_H
#define WS_FABRIC_SCHEDULE_GRAPH_H

#include "base/vec.h"
#include "fabric/schedule/demand.h"

/* In place of a vertex: the arc takes a contribution from its node, or hands it a result. */
#define WS_TERMINAL UINT32_MAX

/* One of the `stripes` graphs that carry a flow: it takes chunks stripe, stripe + stripes, and on.
 */
typedef struct {
    uint32_t plan, flow;
    uint32_t stripe, stripes;
    uint32_t chunks; /* in each round */
} ws_tree;

/* A tree's vertices are adjacent, and each comes after those that feed it. */
typedef struct {
    uint32_t node, tree;
    uint32_t first_out; /* in `arcs` */
    uint32_t first_in;  /* in `inputs` */
    uint16_t outs, ins;
} ws_vertex;

typedef struct {
    uint32_t from, to;
    uint32_t time;   /* in the timetable, the cycle in which the first chunk is granted this arc */
    uint16_t height; /* the most arcs between vertices on a path that starts with this one */
    uint16_t rank;   /* of a contribution: its node's place in the flow's group */
    uint8_t port;    /* by which it leaves a switch; WS_TERMINAL_PORT if it is not a link */
} ws_arc;

typedef struct {
    uint32_t first, end;
} ws_range;

typedef struct {
    ws_demand demand;
    ws_range trees, vertices, arcs;
    uint32_t chunk_bytes;
    /* The timetable, in switches only: each arc carries a chunk every `period` cycles. */
    uint32_t period;
    uint64_t cycles;
    /* A paced node keeps to it, but `head_start` cycles early, so that the links have work while
     * the pipeline fills. Others inject as fast as they can. */
    bool paced;
    uint32_t head_start;
} ws_plan;

/* All the collectives of a fabric. */
typedef struct {
    ws_arena *arena;
    const ws_fabric_config *config;
    WS_VEC(ws_plan) plans;
    WS_VEC(ws_tree) trees;
    WS_VEC(ws_vertex) vertices;
    WS_VEC(ws_arc) arcs;
    WS_VEC(uint32_t) inputs; /* arcs, in the order in which their vertex combines them */
    uint32_t (*entries)[WS_TABLES][WS_PORTS]; /* in use at each node */
} ws_graph;

#define WS_EACH_IN(index, range)                                                                   \
    for (uint32_t index = (range).first; (index) < (range).end; (index)++)

/* The vertex that feeds an arc or, for a contribution, that takes it. */
static inline const ws_vertex *ws_arc_vertex(const ws_graph *graph, const ws_arc *arc)
{
    return &graph->vertices.items[arc->from == WS_TERMINAL ? arc->to : arc->from];
}

static inline const ws_arc *ws_vertex_input(const ws_graph *graph, const ws_vertex *vertex,
                                            uint32_t index)
{
    return &graph->arcs.items[graph->inputs.items[vertex->first_in + index]];
}

static inline uint32_t ws_arc_in_port(const ws_arc *arc)
{
    return arc->port == WS_TERMINAL_PORT ? WS_TERMINAL_PORT : arc->port ^ 1U;
}

/* A result leaves by the channel of its vertex's first input. */
static inline uint32_t ws_vertex_channel(const ws_graph *graph, const ws_vertex *vertex)
{
    return ws_ejection_channel(graph->config, ws_arc_in_port(ws_vertex_input(graph, vertex, 0)));
}

#endif

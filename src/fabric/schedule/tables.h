/* A vertex as entries of a switch's tables. Each of its inputs takes a routing entry at that input
 * port. If it has several inputs, it takes a reduction entry at its first output port. If it has
 * several outputs, it takes a multicast entry at its input port or, after a reduction, at the
 * terminal's. */
#ifndef WS_FABRIC_SCHEDULE_TABLES_H
#define WS_FABRIC_SCHEDULE_TABLES_H

#include "fabric/schedule/graph.h"

#define WS_TABLE_NAMES                                                                             \
    {                                                                                              \
        "routing", "multicast", "reduction"                                                        \
    }

static inline uint32_t ws_reduction_port(const ws_graph *graph, const ws_vertex *vertex)
{
    return graph->arcs.items[vertex->first_out].port;
}

static inline uint32_t ws_multicast_port(const ws_graph *graph, const ws_vertex *vertex)
{
    return vertex->ins > 1 ? WS_TERMINAL_PORT : ws_arc_in_port(ws_vertex_input(graph, vertex, 0));
}

/* Counts the plan's entries as in use, or as free again. */
void ws_tables_claim(ws_graph *graph, const ws_plan *plan);
void ws_tables_release(ws_graph *graph, const ws_plan *plan);

/* Fails, blaming the plan, if a table holds more than it can. */
ws_status ws_tables_check(const ws_graph *graph, const ws_plan *plan, ws_error *err);

/* The entries in the fullest table of a kind. */
uint32_t ws_tables_fullest(const ws_graph *graph, ws_table_kind kind);

/* export.c */
ws_status ws_tables_export(const ws_graph *graph, const char *folder, ws_error *err);

#endif

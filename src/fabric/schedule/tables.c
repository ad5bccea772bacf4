#include "fabric/schedule/tables.h"

static void count_entries(ws_graph *graph, const ws_plan *plan, uint32_t change)
{
    WS_EACH_IN (v, plan->vertices) {
        const ws_vertex *vertex = &graph->vertices.items[v];
        uint32_t(*entries)[WS_PORTS] = graph->entries[vertex->node];

        for (uint32_t i = 0; i < vertex->ins; i++)
            entries[WS_ROUTING_TABLE][ws_arc_in_port(ws_vertex_input(graph, vertex, i))] += change;
        if (vertex->outs > 1)
            entries[WS_MULTICAST_TABLE][ws_multicast_port(graph, vertex)] += change;
        if (vertex->ins > 1)
            entries[WS_REDUCTION_TABLE][ws_reduction_port(graph, vertex)] += change;
    }
}

void ws_tables_claim(ws_graph *graph, const ws_plan *plan)
{
    count_entries(graph, plan, 1);
}

void ws_tables_release(ws_graph *graph, const ws_plan *plan)
{
    count_entries(graph, plan, UINT32_MAX);
}

typedef struct {
    uint32_t entries, node, port;
} table_use;

static table_use find_fullest(const ws_graph *graph, ws_table_kind kind)
{
    table_use fullest = {0};

    for (uint32_t node = 0; node < graph->config->grid.node_count; node++)
        for (uint32_t port = 0; port < WS_PORTS; port++)
            if (graph->entries[node][kind][port] > fullest.entries)
                fullest = (table_use){graph->entries[node][kind][port], node, port};
    return fullest;
}

uint32_t ws_tables_fullest(const ws_graph *graph, ws_table_kind kind)
{
    return find_fullest(graph, kind).entries;
}

ws_status ws_tables_check(const ws_graph *graph, const ws_plan *plan, ws_error *err)
{
    static const char *const names[] = WS_TABLE_NAMES;

    for (ws_table_kind kind = 0; kind < WS_TABLES; kind++) {
        table_use use = find_fullest(graph, kind);

        if (use.entries > graph->config->table_entries[kind])
            return ws_fail(
                err, WS_EINPUT, plan->demand.loc,
                "%s: the schedule does not fit the switches: the %s table at node %u's %s "
                "port needs %u entries, but fabric.tables.%s is %u",
                plan->demand.name, names[kind], use.node, ws_port_name(use.port), use.entries,
                names[kind], graph->config->table_entries[kind]);
    }
    return WS_OK;
}

/* Writes each switch's tables, in the formats that docs/fabric.md describes. */
#include "base/json.h"
#include "base/output.h"
#include "fabric/schedule/tables.h"

/* What to do with a flit. Its kind is also the table that it names next, if it is not FORWARD. */
typedef enum {
    FORWARD = WS_ROUTING_TABLE,
    COPY = WS_MULTICAST_TABLE,
    COMBINE = WS_REDUCTION_TABLE
} action_kind;

typedef struct {
    action_kind kind;
    uint32_t port, index, priority;
} action;

typedef struct {
    uint32_t index[WS_TABLES];
    uint32_t next_here; /* the next vertex at its node, plus 1 */
} vertex_entries;

typedef struct {
    const ws_graph *graph;
    uint32_t *arc_index; /* in the routing table at its end, or in its node's list of results */
    vertex_entries *vertices;
    uint32_t *first_at; /* each node's first vertex, plus 1 */
} numbering;

/* One switch's tables as they are being written. */
typedef struct {
    const numbering *numbers;
    json_t *tables[WS_TABLES], *injects, *results;
    ws_output hex[WS_TABLES];
    bool failed; /* memory ran out */
} writer;

static const char *const table_names[] = WS_TABLE_NAMES;

static void number_switch(numbering *n, uint32_t node)
{
    const ws_graph *graph = n->graph;
    uint32_t used[WS_TABLES][WS_PORTS] = {{0}}, results = 0;

    for (uint32_t v = n->first_at[node]; v; v = n->vertices[v - 1].next_here) {
        const ws_vertex *vertex = &graph->vertices.items[v - 1];
        uint32_t *index = n->vertices[v - 1].index;

        for (uint32_t i = 0; i < vertex->ins; i++)
            n->arc_index[graph->inputs.items[vertex->first_in + i]] =
                used[WS_ROUTING_TABLE][ws_arc_in_port(ws_vertex_input(graph, vertex, i))]++;
        for (uint32_t a = vertex->first_out; a < vertex->first_out + vertex->outs; a++)
            if (graph->arcs.items[a].to == WS_TERMINAL)
                n->arc_index[a] = results++;
        if (vertex->outs > 1)
            index[WS_MULTICAST_TABLE] =
                used[WS_MULTICAST_TABLE][ws_multicast_port(graph, vertex)]++;
        if (vertex->ins > 1)
            index[WS_REDUCTION_TABLE] =
                used[WS_REDUCTION_TABLE][ws_reduction_port(graph, vertex)]++;
    }
}

static action forward_by(const numbering *n, uint32_t a)
{
    const ws_arc *arc = &n->graph->arcs.items[a];

    return (action){FORWARD, arc->port, n->arc_index[a], WS_MIN(arc->height, UINT8_MAX)};
}

/* What follows the vertex's reduction, or takes its place. */
static action after_reduction(const numbering *n, uint32_t v)
{
    const ws_vertex *vertex = &n->graph->vertices.items[v];

    if (vertex->outs == 1)
        return forward_by(n, vertex->first_out);
    return (action){COPY, ws_multicast_port(n->graph, vertex),
                    n->vertices[v].index[WS_MULTICAST_TABLE], 0};
}

static void append(writer *w, json_t *list, json_t *value)
{
    w->failed |= json_array_append_new(list, value) != 0;
}

static json_t *write_action(FILE *hex, action a)
{
    static const char *const names[] = {"forward", "multicast", "reduce"};

    fprintf(hex, "%x%x%02x%06x", a.kind + 1U, a.port, a.priority, a.index);
    return json_pack("{s:s, s:s, s:i, s:i}", "action", names[a.kind], "port", ws_port_name(a.port),
                     "index", (int)a.index, "priority", (int)a.priority);
}

/* Starts the entry's line, and returns the JSON list that it belongs in. */
static json_t *begin_entry(writer *w, ws_table_kind kind, uint32_t port, uint32_t index)
{
    fprintf(w->hex[kind].stream, "\n@%x ",
            port * w->numbers->graph->config->table_entries[kind] + index);
    return json_object_get(w->tables[kind], ws_port_name(port));
}

static void write_multicast(writer *w, uint32_t v)
{
    const numbering *n = w->numbers;
    const ws_vertex *vertex = &n->graph->vertices.items[v];
    FILE *hex = w->hex[WS_MULTICAST_TABLE].stream;
    json_t *list = begin_entry(w, WS_MULTICAST_TABLE, ws_multicast_port(n->graph, vertex),
                               n->vertices[v].index[WS_MULTICAST_TABLE]);
    json_t *copies = json_array();

    for (uint32_t i = 0; i < WS_PORTS; i++) {
        if (i < vertex->outs)
            append(w, copies, write_action(hex, forward_by(n, vertex->first_out + i)));
        else
            fputs("0000000000", hex);
    }
    append(w, list, copies);
}

static void write_reduction(writer *w, uint32_t v, const ws_demand *demand)
{
    static const char *const ops[] = {"sum", "min", "max"}, *const types[] = {"f32", "f64", "i32",
                                                                              "i64"};
    const numbering *n = w->numbers;
    const ws_vertex *vertex = &n->graph->vertices.items[v];
    FILE *hex = w->hex[WS_REDUCTION_TABLE].stream;
    json_t *list = begin_entry(w, WS_REDUCTION_TABLE, ws_reduction_port(n->graph, vertex),
                               n->vertices[v].index[WS_REDUCTION_TABLE]);
    json_t *inputs = json_array();
    uint32_t mask = 0;

    for (uint32_t i = 0; i < vertex->ins; i++) {
        uint32_t port = ws_arc_in_port(ws_vertex_input(n->graph, vertex, i));

        mask |= 1U << port;
        append(w, inputs, json_string(ws_port_name(port)));
    }
    fprintf(hex, "%02x%x%x", mask, demand->op, demand->type);
    append(w, list,
           json_pack("{s:o, s:s, s:s, s:o}", "inputs", inputs, "op", ops[demand->op], "type",
                     types[demand->type], "then", write_action(hex, after_reduction(n, v))));
}

static json_t *describe_terminal_arc(const ws_graph *graph, const ws_vertex *vertex,
                                     const ws_arc *arc)
{
    const ws_tree *tree = &graph->trees.items[vertex->tree];
    const ws_plan *plan = &graph->plans.items[tree->plan];

    return json_pack("{s:o, s:i, s:I, s:I, s:I, s:I}", "collective",
                     ws_json_text(plan->demand.name), "tree", (int)vertex->tree, "flits",
                     (json_int_t)tree->chunks, "first_cycle", (json_int_t)arc->time,
                     "period_cycles", (json_int_t)plan->period, "head_start_cycles",
                     (json_int_t)plan->head_start);
}

static void write_vertex(writer *w, uint32_t v)
{
    const numbering *n = w->numbers;
    const ws_graph *graph = n->graph;
    const ws_vertex *vertex = &graph->vertices.items[v];
    action first = after_reduction(n, v);

    if (vertex->ins > 1) {
        first = (action){COMBINE, ws_reduction_port(graph, vertex),
                         n->vertices[v].index[WS_REDUCTION_TABLE], 0};
        write_reduction(w, v, &graph->plans.items[graph->trees.items[vertex->tree].plan].demand);
    }
    if (vertex->outs > 1)
        write_multicast(w, v);
    for (uint32_t i = 0; i < vertex->ins; i++) {
        const ws_arc *arc = ws_vertex_input(graph, vertex, i);
        json_t *list = begin_entry(w, WS_ROUTING_TABLE, ws_arc_in_port(arc),
                                   n->arc_index[arc - graph->arcs.items]);

        append(w, list, write_action(w->hex[WS_ROUTING_TABLE].stream, first));
        if (arc->from == WS_TERMINAL)
            append(w, w->injects, describe_terminal_arc(graph, vertex, arc));
    }
    for (uint32_t a = vertex->first_out; a < vertex->first_out + vertex->outs; a++)
        if (graph->arcs.items[a].to == WS_TERMINAL)
            append(w, w->results, describe_terminal_arc(graph, vertex, &graph->arcs.items[a]));
}

static json_t *add_member(writer *w, json_t *object, const char *key, json_t *value)
{
    w->failed |= json_object_set_new(object, key, value) != 0;
    return json_object_get(object, key);
}

static ws_status open_file(ws_output *output, const char *folder, uint32_t node, const char *ending,
                           ws_error *err)
{
    char path[PATH_MAX + 1];

    snprintf(path, sizeof path, "%s/switch%u.%s", folder, node, ending);
    return ws_output_open(output, path, err);
}

static ws_status fill_files(writer *w, const char *folder, uint32_t node, json_t *root,
                            ws_error *err)
{
    const int32_t *at = w->numbers->graph->config->grid.nodes[node].at;
    ws_output output;

    add_member(w, root, "node", json_integer(node));
    add_member(w, root, "coordinates", json_pack("[iii]", at[0], at[1], at[2]));
    for (ws_table_kind kind = 0; kind < WS_TABLES; kind++) {
        fprintf(w->hex[kind].stream, "// %s tables of switch %u; address = port * %u + index",
                table_names[kind], node, w->numbers->graph->config->table_entries[kind]);
        w->tables[kind] = add_member(w, root, table_names[kind], json_object());
        for (uint32_t port = 0; port < WS_PORTS; port++)
            add_member(w, w->tables[kind], ws_port_name(port), json_array());
    }
    w->injects = add_member(w, root, "injects", json_array());
    w->results = add_member(w, root, "results", json_array());
    for (uint32_t v = w->numbers->first_at[node]; v; v = w->numbers->vertices[v - 1].next_here)
        write_vertex(w, v - 1);
    if (w->failed)
        return ws_fail_memory(err);
    WS_TRY(open_file(&output, folder, node, "json", err));
    json_dumpf(root, output.stream, 0);
    fputc('\n', output.stream);
    return ws_output_close(&output, WS_OK, err);
}

static ws_status write_switch(const numbering *numbers, const char *folder, uint32_t node,
                              ws_error *err)
{
    static const char *const endings[] = {"routing.hex", "multicast.hex", "reduction.hex"};
    writer w = {.numbers = numbers};
    json_t *root = json_object();
    ws_status status = WS_OK;
    uint32_t opened = 0;

    while (opened < WS_TABLES &&
           (status = open_file(&w.hex[opened], folder, node, endings[opened], err)) == WS_OK)
        opened++;
    if (status == WS_OK)
        status = fill_files(&w, folder, node, root, err);
    while (opened-- > 0) {
        fputc('\n', w.hex[opened].stream);
        status = ws_output_close(&w.hex[opened], status, err);
    }
    json_decref(root);
    return status;
}

static ws_status export_all(ws_arena *arena, const ws_graph *graph, const char *folder,
                            ws_error *err)
{
    uint32_t nodes = graph->config->grid.node_count;
    numbering n = {.graph = graph,
                   .arc_index = WS_NEW(arena, uint32_t, graph->arcs.count),
                   .vertices = WS_NEW(arena, vertex_entries, graph->vertices.count),
                   .first_at = WS_NEW(arena, uint32_t, nodes)};

    if (!n.arc_index || !n.vertices || !n.first_at)
        return ws_fail_memory(err);
    for (uint32_t v = graph->vertices.count; v > 0; v--) {
        n.vertices[v - 1].next_here = n.first_at[graph->vertices.items[v - 1].node];
        n.first_at[graph->vertices.items[v - 1].node] = v;
    }
    for (uint32_t node = 0; node < nodes; node++)
        number_switch(&n, node);
    for (uint32_t node = 0; node < nodes; node++)
        WS_TRY(write_switch(&n, folder, node, err));
    return WS_OK;
}

ws_status ws_tables_export(const ws_graph *graph, const char *folder, ws_error *err)
{
    ws_arena arena = {0};
    ws_status status = export_all(&arena, graph, folder, err);

    ws_arena_free(&arena);
    return status;
}

/* A modulo schedule. The period is the number of trees on the busiest port. Each arc takes the
 * first cycle, once its data is there, whose slot in the period is still free on its port.
 * Repeating that every period pipelines all the chunks, and no two ever meet. */
#include "fabric/schedule/compile.h"

/* A node's ports: its links, the injection port, and the ejection channels. */
enum { FIRST_CHANNEL = WS_PORTS, PORTS_PER_NODE = FIRST_CHANNEL + WS_PORTS };

/* If no tree has a second chunk, a longer period costs nothing, and leaves slots to choose from. */
enum { SINGLE_WAVE_STRETCH = 8 };

typedef struct {
    ws_graph *graph;
    ws_plan *plan;
    uint64_t *taken;     /* a bit for each slot of each port */
    uint32_t words;      /* of those, for one port */
    uint32_t first_wave; /* when its last result leaves */
    uint8_t *inputs_timed;
    uint32_t *ready, ready_count; /* vertices whose inputs all have their times */
} timetable;

static size_t port_of(const ws_graph *graph, const ws_arc *arc)
{
    const ws_vertex *vertex = ws_arc_vertex(graph, arc);

    return (size_t)vertex->node * PORTS_PER_NODE +
           (arc->to == WS_TERMINAL ? FIRST_CHANNEL + ws_vertex_channel(graph, vertex) : arc->port);
}

static uint32_t next_free(const uint64_t *taken, uint32_t slot, uint32_t period)
{
    while (slot < period) {
        uint64_t open = ~taken[slot / 64] >> slot % 64;

        if (open)
            return slot + ws_lowest(open);
        slot = (slot | 63) + 1;
    }
    return period;
}

static void place(timetable *t, ws_arc *arc, uint32_t earliest)
{
    const ws_graph *graph = t->graph;
    uint64_t *taken = t->taken + port_of(graph, arc) * t->words;
    uint32_t period = t->plan->period, first = earliest % period;
    uint32_t slot = next_free(taken, first, period);

    if (slot >= period)
        slot = next_free(taken, 0, period);
    taken[slot / 64] |= ws_bit(slot % 64);
    arc->time = earliest + (slot >= first ? slot - first : slot + period - first);
    if (arc->to == WS_TERMINAL) {
        uint64_t chunks = graph->trees.items[graph->vertices.items[arc->from].tree].chunks;
        uint64_t end = arc->time + (chunks - 1) * period + graph->config->delays.eject;

        t->plan->cycles = WS_MAX(t->plan->cycles, end);
        t->first_wave = WS_MAX(t->first_wave, arc->time);
    } else if (++t->inputs_timed[arc->to - t->plan->vertices.first] ==
               graph->vertices.items[arc->to].ins) {
        t->ready[t->ready_count++] = arc->to;
    }
}

/* A paced node injects first what has the farthest to go. Otherwise it goes by the trees' order. */
static ws_status place_contributions(timetable *t, ws_arena *scratch, ws_error *err)
{
    ws_arc *arcs = t->graph->arcs.items;
    uint32_t tallest = 0;

    WS_EACH_IN (a, t->plan->arcs)
        tallest = WS_MAX(tallest, arcs[a].height);

    WS_VEC(uint32_t) *levels = ws_arena_alloc(scratch, tallest + 1, sizeof *levels);

    if (!levels)
        return ws_fail_memory(err);
    WS_EACH_IN (a, t->plan->arcs)
        if (arcs[a].from == WS_TERMINAL &&
            !WS_VEC_PUSH(scratch, &levels[t->plan->paced ? arcs[a].height : 0], a))
            return ws_fail_memory(err);
    for (uint32_t height = tallest + 1; height-- > 0;)
        for (uint32_t i = 0; i < levels[height].count; i++)
            place(t, &arcs[levels[height].items[i]], 0);
    return WS_OK;
}

static void place_outputs(timetable *t, const ws_vertex *vertex)
{
    const ws_fabric_delays *delays = &t->graph->config->delays;
    uint32_t earliest = 0;

    for (uint32_t i = 0; i < vertex->ins; i++) {
        const ws_arc *input = ws_vertex_input(t->graph, vertex, i);
        uint32_t delay = input->from == WS_TERMINAL ? delays->tree_inject : delays->tree_hop;

        earliest = WS_MAX(earliest, input->time + delay);
    }
    for (uint32_t i = 0; i < vertex->outs; i++)
        place(t, &t->graph->arcs.items[vertex->first_out + i], earliest);
}

/* What a pool has beyond a busy link's credit loop. Each cycle of head start takes about one. */
static uint32_t spare_slots(const ws_fabric_config *config)
{
    uint32_t loop = config->delays.tree_hop + config->delays.hop_credit;

    return config->pool_slots - WS_MIN(config->pool_slots, loop);
}

ws_status ws_timetable(ws_arena *scratch, ws_graph *graph, ws_plan *plan, ws_error *err)
{
    size_t ports = (size_t)graph->config->grid.node_count * PORTS_PER_NODE;
    uint32_t vertices = plan->vertices.end - plan->vertices.first, waves = 0;
    uint32_t *trees_on = WS_NEW(scratch, uint32_t, ports);
    timetable t = {.graph = graph, .plan = plan};

    if (!trees_on)
        return ws_fail_memory(err);
    plan->period = 1;
    plan->cycles = 0;
    WS_EACH_IN (a, plan->arcs) {
        uint32_t trees = ++trees_on[port_of(graph, &graph->arcs.items[a])];

        plan->period = WS_MAX(plan->period, trees);
    }
    WS_EACH_IN (tree, plan->trees)
        waves = WS_MAX(waves, graph->trees.items[tree].chunks);
    if (waves == 1 && plan->period > 1)
        plan->period *= SINGLE_WAVE_STRETCH;
    t.words = (uint32_t)ws_ceil_div(plan->period, 64);
    if (!(t.taken = WS_NEW(scratch, uint64_t, ports * t.words)) ||
        !(t.inputs_timed = WS_NEW(scratch, uint8_t, vertices)) ||
        !(t.ready = WS_NEW(scratch, uint32_t, vertices)))
        return ws_fail_memory(err);
    WS_TRY(place_contributions(&t, scratch, err));

    /* Level by level across all the trees, which is nearly in order of time. */
    for (uint32_t i = 0; i < t.ready_count; i++)
        place_outputs(&t, &graph->vertices.items[t.ready[i]]);

    plan->head_start = WS_MIN(t.first_wave, spare_slots(graph->config) / 2);
    return WS_OK;
}

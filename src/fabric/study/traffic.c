#include "fabric/study/traffic.h"

#include "fabric/block.h"

#include <math.h>

typedef enum { UNIFORM, TRANSPOSE, TORNADO, BITCOMP, NEIGHBOR } traffic_pattern;

enum {
    DRAIN_FACTOR = 10,
    /* Saturated: the source queues end the window holding more than a part in this many of what was
     * created, and more than a packet for every two nodes, which chance alone can leave. */
    BACKLOG_PART = 50,
};

typedef struct {
    ws_random random;       /* for times alone, so that every pattern gets the same ones */
    uint64_t created;       /* the cycle of its next packet */
    uint64_t packets, late; /* created by the window's end, and of those, still queued then */
    bool asleep;            /* until `created` */
    bool owing;             /* it may yet send a packet that is measured */
} source;

struct ws_traffic {
    traffic_pattern pattern;
    const ws_node *load;
    uint32_t packet_flits;
    uint64_t warmup_cycles, measure_cycles, drain_cycles;
    bool inject_during_drain;

    double offered;
    double gap_scale;  /* turns the logarithm of a uniform number into idle cycles */
    uint64_t deadline; /* no packet is begun from this cycle on */
    source *sources;
};

static const ws_param params[] = {
    {"pattern", WS_FIELD(ws_traffic, pattern), .kind = WS_CHOICE,
     .choices = "uniform|transpose|tornado|bitcomp|neighbor", .fallback = "uniform",
     .doc = "Where each node sends."},
    {"load", WS_FIELD(ws_traffic, load), .kind = WS_NODE,
     .doc = "Flits that each node creates in a cycle, or `saturate`: a packet every cycle."},
    {"packet_flits", WS_FIELD(ws_traffic, packet_flits), .kind = WS_COUNT, .fallback = "4",
     .min = "1", .max = "65536", .doc = "Length of each packet."},
    {"warmup_cycles", WS_FIELD(ws_traffic, warmup_cycles), .kind = WS_COUNT, .fallback = "2500",
     .max = "1e11", .doc = "Before the window of measurement."},
    {"measure_cycles", WS_FIELD(ws_traffic, measure_cycles), .kind = WS_COUNT, .fallback = "7500",
     .min = "1", .max = "1e11", .doc = "Length of the window."},
    {"inject_during_drain", WS_FIELD(ws_traffic, inject_during_drain), .kind = WS_BOOL,
     .fallback = "true",
     .doc = "Whether traffic goes on until every packet created by the window's end has arrived."},
    {"drain_cycles", WS_FIELD(ws_traffic, drain_cycles), .kind = WS_COUNT, .optional = true,
     .max = "1e12", .doc = "The longest that it goes on; ten times warm-up and window by default."},
};

const ws_schema ws_traffic_schema = WS_SCHEMA("traffic", ws_traffic, params);

/* A trial in every cycle makes the gaps geometric. */
static uint64_t idle_cycles(const ws_traffic *traffic, source *s)
{
    double gap = log(1 - ws_random_unit(&s->random)) * traffic->gap_scale;

    return gap < 0x1p60 ? (uint64_t)gap : ws_bit(60);
}

static uint32_t destination_of(const ws_traffic *traffic, const ws_grid *grid,
                               ws_terminal *terminal)
{
    uint32_t node = terminal->node;
    uint32_t half_bits = ws_highest(grid->node_count) / 2;
    ws_grid_node place = grid->nodes[node];

    switch (traffic->pattern) {
    case UNIFORM:
        return (uint32_t)ws_random_below(&terminal->random, grid->node_count);
    case TRANSPOSE:
        return (node << half_bits | node >> half_bits) & (grid->node_count - 1);
    case BITCOMP:
        return grid->node_count - 1 - node;
    default:
        for (uint32_t d = 0; d < WS_DIMENSIONS; d++)
            place.at[d] =
                (place.at[d] + (traffic->pattern == NEIGHBOR ? 1 : (grid->radix[d] - 1) / 2)) %
                grid->radix[d];
        return ws_grid_node_at(grid, place.at);
    }
}

static void step_source(const ws_fabric *fabric, source *s, uint64_t front)
{
    s->packets += s->created < fabric->measure_until;
    s->late += s->created < fabric->measure_until && front >= fabric->measure_until;
    s->created += 1 + idle_cycles(fabric->traffic, s);
}

static void settle(ws_block *block, source *s)
{
    bool owing = s->created < block->fabric->measure_until;

    block->counts->traffic_owed += (uint64_t)owing - s->owing;
    s->owing = owing;
}

void ws_traffic_generate(ws_terminal *terminal)
{
    ws_block *block = terminal->block;
    const ws_fabric *fabric = block->fabric;
    const ws_traffic *traffic = fabric->traffic;
    source *s = &traffic->sources[terminal->node];

    if (WS_MAX(block->cycle, s->created) >= traffic->deadline)
        return;
    if (s->created > block->cycle) {
        if (!s->asleep)
            ws_block_schedule(block, s->created, WS_Q_TERMINALS, terminal->node);
        s->asleep = true;
        return;
    }

    bool measured = block->cycle >= fabric->measure_from && s->created < fabric->measure_until;

    ws_terminal_enqueue(terminal, (ws_worm){.flits = traffic->packet_flits,
                                            .created = s->created,
                                            .destination = (uint16_t)destination_of(
                                                traffic, &block->config->grid, terminal),
                                            .kind = measured ? WS_MEASURED : WS_UNMEASURED});
    block->counts->traffic_owed += measured;
    s->asleep = false;
    step_source(fabric, s, block->cycle);
    settle(block, s);
}

void ws_fabric_after_window(ws_fabric *fabric, ws_time end)
{
    ws_traffic *traffic = fabric->traffic;
    uint64_t owed = 0;

    if (!traffic)
        return;
    for (uint32_t i = 0; i < fabric->block_count; i++)
        owed += fabric->blocks[i]->counts->traffic_owed;
    if (!owed)
        traffic->deadline =
            WS_MIN(traffic->deadline,
                   WS_MAX(ws_clock_cycle(fabric->config->clock, end), fabric->measure_until));
}

ws_traffic_outcome ws_traffic_conclude(const ws_fabric *fabric)
{
    const ws_traffic *traffic = fabric->traffic;
    uint32_t nodes = fabric->config->grid.node_count;
    uint64_t packets = 0, late = 0, unsent = 0;

    for (uint32_t node = 0; node < nodes; node++) {
        source s = traffic->sources[node];

        for (; s.created < fabric->measure_until; unsent++)
            step_source(fabric, &s, fabric->measure_until);
        packets += s.packets;
        late += s.late;
    }
    return (ws_traffic_outcome){.offered_load = traffic->offered,
                                .unsent = unsent,
                                .saturated = late > packets / BACKLOG_PART && 2 * late > nodes};
}

static ws_status read_load(ws_traffic *traffic, ws_error *err)
{
    const ws_node *load = traffic->load;

    traffic->offered = traffic->packet_flits;
    if (load->text && !strcmp(load->text, "saturate"))
        return WS_OK;
    if (ws_node_real(load, "traffic.load", &traffic->offered, err) != WS_OK) {
        ws_error_append(err, "; give flits for each node and cycle, or `saturate`");
        return err->status;
    }
    if (!(traffic->offered >= 0 && traffic->offered <= traffic->packet_flits))
        return ws_fail(
            err, WS_EINPUT, load->loc,
            "traffic.load: %s is outside [0, %u], since a node creates at most a packet a cycle",
            load->text, traffic->packet_flits);
    return WS_OK;
}

ws_status ws_traffic_load(ws_fabric *fabric, const ws_node *section, ws_error *err)
{
    uint32_t nodes = fabric->config->grid.node_count;
    ws_traffic *traffic = fabric->traffic = WS_NEW(fabric->arena, ws_traffic, 1);

    if (!traffic || !(traffic->sources = WS_NEW(fabric->arena, source, nodes)))
        return ws_fail_memory(err);
    traffic->drain_cycles = UINT64_MAX;
    WS_TRY(ws_params_read(&ws_traffic_schema, section, traffic, err));
    WS_TRY(read_load(traffic, err));
    if (traffic->pattern == TRANSPOSE && (ws_popcount(nodes) != 1 || ws_highest(nodes) % 2))
        return ws_fail(
            err, WS_EINPUT, ws_node_find(section, "pattern")->loc,
            "traffic.pattern: transpose swaps the halves of a node's number, so it needs "
            "a power of 4 nodes, not %u",
            nodes);
    fabric->measure_from = traffic->warmup_cycles;
    fabric->measure_until = traffic->warmup_cycles + traffic->measure_cycles;
    if (traffic->drain_cycles == UINT64_MAX)
        traffic->drain_cycles = DRAIN_FACTOR * fabric->measure_until;
    traffic->deadline =
        fabric->measure_until + (traffic->inject_during_drain ? traffic->drain_cycles : 0);
    traffic->gap_scale = 1 / log1p(-traffic->offered / traffic->packet_flits);
    for (uint32_t node = 0; node < nodes; node++) {
        source *s = &traffic->sources[node];

        s->random = ws_random_stream(fabric->seed, (uint64_t)'T' << 32 | node);
        s->created = idle_cycles(traffic, s);
        settle(ws_block_of(fabric, node), s);
        ws_block_interrupt(ws_block_of(fabric, node), 0, WS_Q_TERMINALS, node);
    }
    return WS_OK;
}

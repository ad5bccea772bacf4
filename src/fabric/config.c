#include "fabric/config.h"

#define FIELD(name) WS_FIELD(ws_fabric_config, name)

static const ws_param params[] = {
    {"clock", FIELD(clock_hz), .kind = WS_FREQUENCY, .fallback = "1 GHz", .min = "1 MHz",
     .max = "100 GHz", .doc = "Switch clock. A link moves one flit a cycle each way."},
    {"topology", FIELD(topology), .kind = WS_CHOICE, .choices = "torus|mesh|ideal",
     .fallback = "torus", .doc = "How nodes are linked. `ideal` takes no time: the what-if bound."},
    {"shape", FIELD(shape), .kind = WS_COUNT, .fallback = "[4, 4, 4]", .min = "1", .max = "4096",
     .doc = "One to three radices, for at most 65,536 nodes."},
    {"failed_links", FIELD(failed_links), .kind = WS_NODE, .optional = true,
     .doc = "Links that carry nothing either way, as a list of `{node: 0, direction: +x}`."},
    {"vcs", FIELD(vcs), .kind = WS_COUNT, .fallback = "2", .min = "1", .max = "16",
     .doc = "Virtual channels on each link."},
    {"vc_depth", FIELD(vc_depth), .kind = WS_COUNT, .fallback = "8", .min = "1", .max = "32768",
     .doc = "Flits that a virtual channel buffers."},
    {"link_latency", FIELD(link_latency), .kind = WS_CYCLES, .fallback = "1 cycle",
     .min = "1 cycle", .max = "16384 cycles",
     .doc = "Flight of a flit or a credit between switches."},
    {"credit_delay", FIELD(credit_delay), .kind = WS_CYCLES, .fallback = "1 cycle",
     .max = "16384 cycles", .doc = "From a credit reaching a switch to its use."},
    {"terminal_latency", FIELD(terminal_latency), .kind = WS_CYCLES, .fallback = "1 cycle",
     .max = "1024 cycles", .doc = "Flight between a switch and its own node."},
    {"pipeline.route", FIELD(route_cycles), .kind = WS_CYCLES, .fallback = "1 cycle",
     .max = "1024 cycles",
     .doc = "Stages before a head flit bids for a VC; 0 is look-ahead routing."},
    {"pipeline.allocate", FIELD(allocate_cycles), .kind = WS_CYCLES, .fallback = "1 cycle",
     .max = "1024 cycles", .doc = "Stages from winning a VC to bidding for the switch."},
    {"pipeline.lookup", FIELD(lookup_cycles), .kind = WS_CYCLES, .fallback = "2 cycles",
     .min = "1 cycle", .max = "1024 cycles",
     .doc = "Stages before a table-routed flit bids for the switch, in place of the two above."},
    {"pipeline.traverse", FIELD(traverse_cycles), .kind = WS_CYCLES, .fallback = "2 cycles",
     .min = "1 cycle", .max = "1024 cycles", .doc = "Stages from a winning bid to the link."},
    {"ejection_width", FIELD(ejection_width), .kind = WS_COUNT, .fallback = "1", .min = "1",
     .max = "7", .doc = "Flits that a node takes in a cycle; 7 is one from every input."},
    {"flit_payload", FIELD(flit_payload), .kind = WS_BYTES, .fallback = "16 B", .min = "8 B",
     .max = "4 KiB", .doc = "Data in a flit; a multiple of 8 bytes."},
    {"header_flits", FIELD(header_flits), .kind = WS_COUNT, .fallback = "0", .max = "1024",
     .doc = "Flits before the payload of an endpoint's unicast packet."},
    {"footer_flits", FIELD(footer_flits), .kind = WS_COUNT, .fallback = "0", .max = "1024",
     .doc = "Flits after it."},
    {"routing", FIELD(routing_choice), .kind = WS_POLICY, .policy_kind = WS_ROUTING_POLICY,
     .fallback = "dor", .doc = "How unicast packets find their way."},
    {"arbitration", FIELD(arbitration_choice), .kind = WS_POLICY,
     .policy_kind = WS_ARBITRATION_POLICY, .fallback = "round_robin",
     .doc = "Who wins a contended VC or port."},
    {"collectives", FIELD(collectives), .kind = WS_CHOICE, .choices = "static|online|unicast",
     .fallback = "static",
     .doc =
         "In the switches from an offline schedule, in the switches by RPM, or at the endpoints."},
    {"scheduler", FIELD(scheduler_choice), .kind = WS_POLICY, .policy_kind = WS_TREE_POLICY,
     .fallback = "balanced", .doc = "What builds the trees of static collectives."},
    {"pool.slots", FIELD(pool_slots), .kind = WS_COUNT, .fallback = "256", .max = "1000000",
     .doc = "Flit slots that the trees at an input share, beyond the one reserved for each."},
    {"pool.window", FIELD(pool_window), .kind = WS_COUNT, .fallback = "128", .min = "1",
     .max = "1000000", .doc = "The most slots that one tree may hold at an input."},
    {"tables.routing", FIELD(table_entries[WS_ROUTING_TABLE]), .kind = WS_COUNT, .fallback = "4096",
     .min = "1", .max = "65536",
     .doc = "Entries at each input: one for each tree that enters there."},
    {"tables.multicast", FIELD(table_entries[WS_MULTICAST_TABLE]), .kind = WS_COUNT,
     .fallback = "4096", .max = "65536", .doc = "Entries at each input for trees that branch."},
    {"tables.reduction", FIELD(table_entries[WS_REDUCTION_TABLE]), .kind = WS_COUNT,
     .fallback = "4096", .max = "65536", .doc = "Entries at each output for trees that merge."},
    {"unicast.algorithm", FIELD(algorithm), .kind = WS_CHOICE, .choices = "auto|tree|ring",
     .fallback = "auto",
     .doc = "At the endpoints: binomial trees and recursive doubling, rings, or whichever suits "
            "the size."},
    {"unicast.segment", FIELD(segment_bytes), .kind = WS_BYTES, .fallback = "1 KiB", .min = "8 B",
     .max = "64 KiB", .doc = "The most payload in one of their packets; a multiple of 8 bytes."},
    {"unicast.relay_delay", FIELD(relay_cycles), .kind = WS_CYCLES, .fallback = "0 cycles",
     .max = "1000000 cycles", .doc = "What an endpoint takes to act on one of their packets."},
    {"counters", FIELD(counters), .kind = WS_CHOICE, .choices = "totals|links|buffers",
     .fallback = "links",
     .doc = "Detail in the results: each link's flits, and each buffer's peak too."},
};

const ws_schema ws_fabric_schema = WS_SCHEMA("fabric", ws_fabric_config, params);

static ws_fabric_delays find_delays(const ws_fabric_config *config)
{
    uint32_t hop = config->traverse_cycles + config->link_latency;
    uint32_t terminal = 1 + config->terminal_latency;
    uint32_t eject = config->traverse_cycles + config->terminal_latency;

    return (ws_fabric_delays){
        .hop = hop,
        .hop_credit = 1 + config->link_latency + config->credit_delay,
        .terminal = terminal,
        .eject = eject,
        .eject_credit = eject + terminal + config->credit_delay,
        .tree_hop = hop + config->lookup_cycles,
        .tree_inject = config->terminal_latency + config->lookup_cycles,
    };
}

static ws_status check_whole_words(const ws_config *source, const char *path, uint32_t bytes,
                                   ws_error *err)
{
    if (bytes % sizeof(uint64_t))
        return ws_fail(err, WS_EINPUT, ws_config_loc(source, path),
                       "%s: %u bytes is not a multiple of 8, so values would straddle flits", path,
                       bytes);
    return WS_OK;
}

static ws_status read_policies(const ws_config *source, ws_fabric_config *config, ws_error *err)
{
    uint64_t hz = config->clock_hz;

    config->routing = (const ws_routing_policy *)config->routing_choice;
    config->arbitration = (const ws_arbitration_policy *)config->arbitration_choice;
    config->ages_count = config->arbitration->rank && !config->arbitration->ignores_age;
    config->trees = config->collectives == WS_ONLINE
                        ? &ws_tree_rpm
                        : (const ws_tree_policy *)config->scheduler_choice;
    config->routing_loc = ws_config_loc(source, "fabric.routing");
    config->arbitration_loc = ws_config_loc(source, "fabric.arbitration");
    config->collectives_loc = ws_config_loc(source, "fabric.collectives");
    WS_TRY(ws_config_read_policy(source, &config->routing->base, hz, &config->routing_params, err));
    WS_TRY(ws_config_read_policy(source, &config->arbitration->base, hz,
                                 &config->arbitration_params, err));
    return ws_config_read_policy(source, &config->trees->base, hz, &config->tree_params, err);
}

static ws_status check_deadlock_freedom(const ws_config *source, const ws_fabric_config *config,
                                        ws_error *err)
{
    if (config->topology == WS_IDEAL || !config->routing->refuse)
        return WS_OK;

    const char *reason =
        config->routing->refuse(config->routing_params, &config->grid, config->vcs);

    if (reason)
        return ws_fail(err, WS_EINPUT, ws_config_loc(source, "fabric.vcs"),
                       "fabric.vcs: %s routing can deadlock with %u: %s",
                       config->routing->base.name, config->vcs, reason);
    return WS_OK;
}

ws_status ws_fabric_config_read(const ws_config *config, const ws_fabric_config **out,
                                ws_error *err)
{
    ws_fabric_config *read = WS_NEW(config->arena, ws_fabric_config, 1);

    if (!read)
        return ws_fail_memory(err);
    WS_TRY(ws_config_read(config, &ws_fabric_schema, 0, read, err));
    WS_TRY(check_whole_words(config, "fabric.flit_payload", read->flit_payload, err));
    WS_TRY(check_whole_words(config, "fabric.unicast.segment", read->segment_bytes, err));
    WS_TRY(ws_grid_build(config, read, err));
    WS_TRY(read_policies(config, read, err));
    WS_TRY(check_deadlock_freedom(config, read, err));
    read->clock = ws_clock_of(read->clock_hz);
    read->delays = find_delays(read);
    read->in_switches = read->collectives != WS_BY_UNICAST && read->topology != WS_IDEAL;
    *out = read;
    return WS_OK;
}

ws_time ws_fabric_lookahead(const ws_fabric_config *config)
{
    if (config->topology == WS_IDEAL)
        return 0;
    return ws_clock_time(config->clock, WS_MIN(config->delays.hop, config->delays.hop_credit));
}

#include "fabric/report.h"

#include "base/json.h"
#include "fabric/study/batch.h"
#include "fabric/study/traffic.h"
#include "fabric/switch/trees.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

typedef struct {
    uint64_t cycles;
    ws_histogram *packet_latency, *network_latency;
    double offered_load, accepted_load, routers_visited, max_link_load;
    uint64_t flit_hops, max_buffer_flits, unsent_packets, values_checked;
    bool saturated;
    const char *values_checksum;
} results;

static const ws_stat stats[] = {
    {"cycles", WS_STAT_FIELD(results, cycles), "cycles", "When the last flit reached a terminal."},
    {"packet_latency_cycles", WS_STAT_FIELD(results, packet_latency), "cycles",
     "From creation to the tail's arrival; in a batch, at the last destination."},
    {"network_latency_cycles", WS_STAT_FIELD(results, network_latency), "cycles",
     "From the head leaving its source to the same point."},
    {"offered_load", WS_STAT_FIELD(results, offered_load), "flits/node/cycle",
     "What a study's sources create."},
    {"accepted_load", WS_STAT_FIELD(results, accepted_load), "flits/node/cycle",
     "What reached terminals, in the window of `traffic` or else over the run."},
    {"saturated", WS_STAT_FIELD(results, saturated), "",
     "Whether the queues of `traffic` sources ended the window holding over 2% of all it created."},
    {"unsent_packets", WS_STAT_FIELD(results, unsent_packets), "packets",
     "Created by the window's end, but still queued when the sources stopped."},
    {"flit_hops", WS_STAT_FIELD(results, flit_hops), "flits",
     "Crossings of links between switches."},
    {"routers_visited", WS_STAT_FIELD(results, routers_visited), "switches",
     "Mean, for measured unicast packets."},
    {"max_link_load", WS_STAT_FIELD(results, max_link_load), "flits/cycle",
     "Of the busiest link, over the run."},
    {"max_buffer_flits", WS_STAT_FIELD(results, max_buffer_flits), "flits",
     "The most that one VC, or one input's pool for collectives, ever held."},
    {"values_checked", WS_STAT_FIELD(results, values_checked), "values",
     "Results of collectives that were found equal to the reference."},
    {"values_checksum", WS_STAT_FIELD(results, values_checksum), "",
     "Of the bits of those results."},
};

const ws_stat_table ws_fabric_stats = WS_STAT_TABLE("fabric", stats);

static uint64_t last_arrival(const ws_fabric *fabric)
{
    uint64_t last = 0;

    for (uint32_t i = 0; i < fabric->block_count; i++)
        last = WS_MAX(last, fabric->blocks[i]->counts->last_arrival);
    return last;
}

ws_time ws_fabric_end_time(const ws_fabric *fabric)
{
    return ws_clock_time(fabric->config->clock, last_arrival(fabric));
}

static void sum_counts(const ws_fabric *fabric, ws_fabric_counts *sum)
{
    for (uint32_t i = 0; i < fabric->block_count; i++) {
        const ws_fabric_counts *counts = fabric->blocks[i]->counts;

        ws_histogram_merge(&sum->packet_latency, &counts->packet_latency);
        ws_histogram_merge(&sum->network_latency, &counts->network_latency);
        sum->hops += counts->hops;
        sum->packets += counts->packets;
        sum->flits_accepted += counts->flits_accepted;
        sum->values_checked += counts->values_checked;
        sum->values_checksum += counts->values_checksum;
    }
    if (fabric->batch)
        ws_batch_conclude(fabric, sum);
}

/* Counters of a node, by number. */
typedef uint64_t counter(const ws_fabric *fabric, uint32_t node, uint32_t number);

static uint64_t link_flits(const ws_fabric *fabric, uint32_t node, uint32_t port)
{
    if (fabric->config->grid.nodes[node].neighbor[port] == WS_NO_LINK)
        return 0;

    uint32_t link = ws_output_link(fabric, node, port);

    return fabric->link_flits[link] + (fabric->tree_ports ? fabric->tree_ports[link].flits : 0);
}

static uint64_t vc_peak(const ws_fabric *fabric, uint32_t node, uint32_t number)
{
    uint32_t vcs = fabric->config->vcs;

    return fabric->lanes[ws_node_link(fabric, node, number / vcs) << fabric->vc_bits | number % vcs]
        .peak;
}

static uint64_t pool_peak(const ws_fabric *fabric, uint32_t node, uint32_t port)
{
    return fabric->tree_ports ? fabric->tree_ports[ws_node_link(fabric, node, port)].peak : 0;
}

typedef struct {
    uint64_t total, most;
} summary;

static summary summarize(const ws_fabric *fabric, counter *read, uint32_t per_node)
{
    summary result = {0};

    for (uint32_t node = 0; fabric->links && node < fabric->config->grid.node_count; node++)
        for (uint32_t number = 0; number < per_node; number++) {
            uint64_t value = read(fabric, node, number);

            result.total += value;
            result.most = WS_MAX(result.most, value);
        }
    return result;
}

/* An array for each node, or NULL if memory ran out. */
static json_t *tabulate(const ws_fabric *fabric, counter *read, uint32_t per_node)
{
    json_t *rows = json_array();
    bool failed = false;

    for (uint32_t node = 0; node < fabric->config->grid.node_count && !failed; node++) {
        json_t *row = json_array();

        for (uint32_t number = 0; number < per_node; number++)
            failed |= json_array_append_new(
                          row, json_integer((json_int_t)read(fabric, node, number))) != 0;
        failed |= json_array_append_new(rows, row) != 0;
    }
    if (failed)
        json_decref(rows);
    return failed ? NULL : rows;
}

static ws_status report_counters(const ws_fabric *fabric, json_t *object, ws_error *err)
{
    const ws_fabric_config *config = fabric->config;

    if (!fabric->links || config->counters == WS_COUNT_TOTALS)
        return WS_OK;
    WS_TRY(ws_json_put(object, "link_flits", tabulate(fabric, link_flits, WS_LINK_PORTS), err));
    if (config->counters == WS_COUNT_LINKS)
        return WS_OK;
    WS_TRY(ws_json_put(object, "vc_peak_flits", tabulate(fabric, vc_peak, WS_PORTS * config->vcs),
                       err));
    return ws_json_put(object, "pool_peak_flits", tabulate(fabric, pool_peak, WS_PORTS), err);
}

static ws_status report_totals(const ws_fabric *fabric, ws_fabric_counts *sum, json_t *object,
                               ws_error *err)
{
    const ws_fabric_config *config = fabric->config;
    uint64_t cycles = last_arrival(fabric);
    uint64_t window = fabric->traffic ? fabric->measure_until - fabric->measure_from : cycles;
    summary links = summarize(fabric, link_flits, WS_LINK_PORTS);
    summary vcs = summarize(fabric, vc_peak, WS_PORTS * config->vcs),
            pools = summarize(fabric, pool_peak, WS_PORTS);
    ws_traffic_outcome outcome = {.offered_load =
                                      fabric->batch ? ws_batch_rate(fabric->batch) : NAN};
    char checksum[sizeof "0123456789abcdef"];

    if (fabric->traffic)
        outcome = ws_traffic_conclude(fabric);
    sum_counts(fabric, sum);
    snprintf(checksum, sizeof checksum, "%016" PRIx64, sum->values_checksum);

    results all = {
        .cycles = cycles,
        .packet_latency = &sum->packet_latency,
        .network_latency = &sum->network_latency,
        .offered_load = outcome.offered_load,
        .accepted_load =
            window ? (double)sum->flits_accepted / ((double)window * config->grid.node_count) : NAN,
        .routers_visited = ws_ratio(sum->hops + sum->packets, sum->packets),
        .max_link_load = ws_ratio(links.most, cycles),
        .flit_hops = links.total,
        .max_buffer_flits = WS_MAX(vcs.most, pools.most),
        .unsent_packets = outcome.unsent,
        .values_checked = sum->values_checked,
        .saturated = outcome.saturated,
        .values_checksum = sum->values_checked ? checksum : NULL,
    };

    return ws_stats_export(&ws_fabric_stats, &all, object, err);
}

ws_status ws_fabric_report(const ws_fabric *fabric, json_t *object, ws_error *err)
{
    ws_arena arena = {0};
    ws_fabric_counts *sum = WS_NEW(&arena, ws_fabric_counts, 1);
    ws_status status = sum ? report_totals(fabric, sum, object, err) : ws_fail_memory(err);

    ws_arena_free(&arena);
    return status == WS_OK ? report_counters(fabric, object, err) : status;
}

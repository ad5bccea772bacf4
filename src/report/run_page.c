#include "report/run_page.h"

#include "base/choices.h"
#include "base/json.h"
#include "fabric/fabric.h"
#include "report/markup.h"
#include "report/measure.h"
#include "report/page.h"

#include <math.h>
#include <string.h>

enum { MOST_BARS = 40, MOST_COLUMNS = 128, MOST_ROWS = 1024, DIRECTIONS = 6 };

typedef struct {
    FILE *out;
    ws_arena arena;
    json_t *results, *jobs;
    const ws_history *history;
    bool ok; /* memory has not run out */
} page;

/* NaN if there is none. */
static double number_at(json_t *object, const char *path)
{
    const json_t *value = ws_json_find(object, path);

    return json_is_number(value) ? json_number_value(value) : (double)NAN;
}

static void write_headlines(const page *p)
{
    static const char *const figures[][3] = {
        {"time_ns", "ns", "simulated time"},
        {"nodes", "", "nodes"},
        {"sharing.stp", "", "system throughput (STP)"},
        {"sharing.antt", "", "mean slowdown (ANTT)"},
        {"sharing.fairness", "", "fairness, 0 to 1"},
        {"nic.message_ns.p50", "ns", "median message"},
        {"nic.tlb_hit_rate", "", "TLB hit rate"},
        {"nic.processor_load", "", "busiest NIC processor's load"},
        {"fabric.packet_latency_cycles.mean", "cycles", "mean packet latency"},
        {"fabric.offered_load", "", "offered flits/node/cycle"},
        {"fabric.accepted_load", "", "accepted flits/node/cycle"},
    };

    for (size_t i = 0; i < WS_LENGTH(figures); i++) {
        double value = number_at(p->results, figures[i][0]);
        bool needs_company = strncmp(figures[i][0], "sharing", strlen("sharing")) == 0;

        if (!isnan(value) && (!needs_company || json_array_size(p->jobs) > 1))
            ws_page_figure(p->out, ws_measure_show(value, figures[i][1]).text, figures[i][2]);
    }
}

static void write_warnings(const page *p)
{
    size_t index;
    json_t *warning;

    json_array_foreach (json_object_get(p->results, "warnings"), index, warning)
        ws_markup_wrap(p->out, "<p><b>Warning:</b> ", json_string_value(warning), "</p>\n");
}

static void write_job_table(page *p)
{
    static const char *const columns[][3] = {
        {"time_ns", "ns", "time"},    {"alone_ns", "ns", "alone"}, {"slowdown", "", "slowdown"},
        {"messages", "", "messages"}, {"bytes", "B", "sent"},      {"bytes_per_s", "B/s", "rate"},
    };
    ws_table table = {.arena = &p->arena};
    size_t index;
    json_t *job;

    json_array_foreach (p->jobs, index, job) {
        const json_t *met = json_object_get(job, "qos_met");

        p->ok = p->ok && ws_table_add_row(&table) &&
                ws_table_set(&table, "job", ws_json_text_at(job, "name"));
        for (size_t i = 0; i < WS_LENGTH(columns); i++) {
            double value = number_at(job, columns[i][0]);

            p->ok = p->ok &&
                    (isnan(value) ||
                     ws_table_set(
                         &table, columns[i][2],
                         ws_arena_strdup(&p->arena, ws_measure_show(value, columns[i][1]).text)));
        }
        p->ok = p->ok && ws_table_set(&table, "bottleneck", ws_json_text_at(job, "bottleneck")) &&
                (!json_is_boolean(met) ||
                 ws_table_set(&table, "QoS", json_is_true(met) ? "met" : "missed"));
    }
    if (p->ok)
        ws_page_table(p->out, &table, MOST_ROWS);
}

/* A bar chart whose bars are objects with the same keys. */
typedef struct {
    ws_bar_chart chart;
    WS_VEC(double) values;
    bool as_shares;
} bars;

static void add_bar(page *p, bars *b, const char *name, json_t *parts)
{
    bool first = b->chart.bars.count == 0;
    double total = 0;
    const char *key;
    json_t *part;

    json_object_foreach (parts, key, part)
        total += json_number_value(part);
    if (total == 0 || b->chart.bars.count == MOST_BARS)
        return;
    p->ok = p->ok && name && WS_VEC_PUSH(&p->arena, &b->chart.bars, name);
    json_object_foreach (parts, key, part) {
        size_t length = strlen(key);

        length -= length > 3 && strcmp(key + length - 3, "_ns") == 0 ? 3 : 0;
        const char *label = ws_arena_strndup(&p->arena, key, length);
        p->ok = p->ok && label && (!first || WS_VEC_PUSH(&p->arena, &b->chart.parts, label)) &&
                WS_VEC_PUSH(&p->arena, &b->values,
                            json_number_value(part) / (b->as_shares ? total : 1));
    }
}

static void write_bars(const page *p, bars *b)
{
    b->chart.values = b->values.items;
    if (p->ok && b->chart.bars.count)
        ws_bar_chart_write(p->out, &b->chart);
}

static void write_jobs(page *p)
{
    bars slowdowns = {
        .chart = {.title = "Slowdown", .axis = {"time shared", "times the time alone", false}}};
    bars paths = {.chart = {.title = "Critical path", .axis = {"time", "ns", false}}};
    bool shared = json_array_size(p->jobs) > 1;
    size_t index;
    json_t *job;

    ws_page_section(p->out, "Jobs", NULL);
    write_job_table(p);
    json_array_foreach (p->jobs, index, job) {
        const char *name = ws_json_text_at(job, "name");

        add_bar(p, &paths, name, json_object_get(job, "critical_path"));
        if (!shared)
            continue;
        add_bar(p, &paths, ws_arena_printf(&p->arena, "%s, alone", name),
                json_object_get(job, "alone_critical_path"));
        add_bar(p, &slowdowns, name,
                ws_json_keep(&p->arena,
                             json_pack("{s:O}", "slowdown", json_object_get(job, "slowdown"))));
    }
    write_bars(p, &slowdowns);
    write_bars(p, &paths);
}

static void write_level(page *p, const char *level, const char *title, ws_plot_axis y)
{
    ws_plot plot = {.title = title, .style = WS_PLOT_STEPS, .x = {"time", "ns", false}, .y = y};
    size_t index;
    json_t *job;

    json_array_foreach (p->jobs, index, job) {
        ws_series series = {
            .name = ws_json_text_at(job, "name"), .colour = (uint32_t)index, .dash = index % 2};

        p->ok = p->ok &&
                ws_history_series(p->history, series.name, level, number_at(p->results, "time_ns"),
                                  &p->arena, &series) &&
                (!series.points.count || WS_VEC_PUSH(&p->arena, &plot.series, series));
    }
    if (plot.series.count)
        ws_plot_write(p->out, &plot);
}

static void write_gpu(page *p)
{
    bars stalls = {.chart = {.title = "Where the warp schedulers' cycles went",
                             .axis = {"share of cycles", "fraction", false}},
                   .as_shares = true};
    size_t index, kernel_index;
    json_t *job, *kernel;

    json_array_foreach (p->jobs, index, job)
        json_array_foreach (json_object_get(job, "kernels"), kernel_index, kernel)
            add_bar(p, &stalls,
                    ws_arena_printf(&p->arena, "%.16s: %.26s", ws_json_text_at(job, "name"),
                                    ws_json_text_at(kernel, "name")),
                    json_object_get(kernel, "stalls"));
    if (!stalls.chart.bars.count)
        return;
    ws_page_section(p->out, "GPU",
                    "Plots over time are of each job's first GPU. Stalls are of up to 40 kernels.");
    if (p->history) {
        write_level(p, WS_LEVEL_SMS, "SM ownership", (ws_plot_axis){"owned", "SMs", false});
        write_level(p, WS_LEVEL_REGISTERS_BORROWED, "Register loans",
                    (ws_plot_axis){"borrowed", "registers", false});
        write_level(p, WS_LEVEL_SHARED_BORROWED, "Shared memory loans",
                    (ws_plot_axis){"borrowed", "B", false});
    }
    write_bars(p, &stalls);
}

static void add_cdf(page *p, ws_plot *plot, const char *name, json_t *distribution)
{
    static const struct {
        const char *key;
        double share;
    } quantiles[] = {{"min", 0}, {"p50", 0.5}, {"p90", 0.9}, {"p99", 0.99}, {"max", 1}};
    ws_series series = {.name = name, .colour = plot->series.count};

    if (!(number_at(distribution, "count") > 0))
        return;
    for (size_t i = 0; i < WS_LENGTH(quantiles); i++)
        p->ok = p->ok && WS_VEC_PUSH(&p->arena, &series.points,
                                     (ws_plot_point){number_at(distribution, quantiles[i].key),
                                                     quantiles[i].share, 0});
    p->ok = p->ok && WS_VEC_PUSH(&p->arena, &plot->series, series);
}

static void write_latencies(page *p)
{
    const ws_plot_axis share = {"share at or below", "fraction", false};
    ws_plot plots[] = {
        {.title = "Message latency", .x = {"latency", "ns", false}, .y = share},
        {.title = "Address translation", .x = {"latency", "ns", false}, .y = share},
        {.title = "Packet latency", .x = {"latency", "cycles", false}, .y = share},
    };
    size_t index;
    json_t *job;

    json_array_foreach (p->jobs, index, job)
        add_cdf(p, &plots[0], ws_json_text_at(job, "name"), json_object_get(job, "message_ns"));
    add_cdf(p, &plots[1], "", ws_json_find(p->results, "nic.translation_ns"));
    add_cdf(p, &plots[2], "from creation",
            ws_json_find(p->results, "fabric.packet_latency_cycles"));
    add_cdf(p, &plots[2], "in the network",
            ws_json_find(p->results, "fabric.network_latency_cycles"));
    if (plots[0].series.count + plots[1].series.count + plots[2].series.count)
        ws_page_section(p->out, "Latency",
                        "Cumulative distributions, drawn through the least value, the 50th, 90th "
                        "and 99th percentiles, and the greatest.");
    for (size_t i = 0; i < WS_LENGTH(plots); i++)
        if (plots[i].series.count)
            ws_plot_write(p->out, &plots[i]);
}

static void write_links(page *p)
{
    const char *directions[DIRECTIONS];
    const json_t *flits = ws_json_find(p->results, "fabric.link_flits");
    double cycles = number_at(p->results, "fabric.cycles");
    uint32_t nodes = (uint32_t)json_array_size(flits);

    if (!nodes || !(cycles > 0))
        return;

    uint32_t stride = (uint32_t)ws_ceil_div(nodes, MOST_COLUMNS);
    uint32_t columns = (uint32_t)ws_ceil_div(nodes, stride);
    double *loads = WS_NEW(&p->arena, double, DIRECTIONS *columns);
    p->ok = p->ok && loads;
    WS_EACH_CHOICE (direction, WS_FABRIC_DIRECTIONS) {
        directions[direction.index] = ws_arena_strndup(&p->arena, direction.name, direction.length);
        p->ok = p->ok && directions[direction.index];
    }
    for (uint32_t link = 0; loads && link < nodes * DIRECTIONS; link++) {
        uint32_t node = link / DIRECTIONS, direction = link % DIRECTIONS;
        double *cell = &loads[direction * columns + node / stride];

        *cell =
            fmax(*cell, json_number_value(json_array_get(json_array_get(flits, node), direction)) /
                            cycles);
    }
    ws_page_section(p->out, "Links",
                    stride > 1 ? "Each cell is the busiest link of several nodes." : NULL);
    if (p->ok)
        ws_heat_map_write(p->out, &(ws_heat_map){.title = "Load of each link, over the run",
                                                 .unit = "flits/cycle",
                                                 .column_label = "the node that it leaves",
                                                 .columns = columns,
                                                 .column_stride = stride,
                                                 .rows = {directions, DIRECTIONS, DIRECTIONS},
                                                 .values = loads});
}

static void write_inputs(page *p)
{
    ws_table table = {.arena = &p->arena};
    size_t index;
    json_t *input;

    json_array_foreach (json_object_get(p->results, "inputs"), index, input)
        p->ok = p->ok && ws_table_add_row(&table) &&
                ws_table_set(&table, "file", ws_json_text_at(input, "path")) &&
                ws_table_set(&table, "checksum", ws_json_text_at(input, "checksum"));
    ws_page_section(p->out, "Inputs", NULL);
    if (p->ok)
        ws_page_table(p->out, &table, MOST_BARS);
}

ws_status ws_run_page_write(FILE *out, json_t *results, const ws_history *history, ws_error *err)
{
    page p = {out, {0}, results, json_object_get(results, "jobs"), history, true};
    char subtitle[256];

    snprintf(subtitle, sizeof subtitle, "Version %s, seed %.0f.%s",
             ws_json_text_at(results, "version"), number_at(results, "seed"),
             json_is_true(ws_json_find(results, "reuse.enabled"))
                 ? " Kernel timings were reused, so they are approximate."
                 : "");
    ws_page_open(out, "A weftsim run", subtitle);
    write_headlines(&p);
    write_warnings(&p);
    if (json_array_size(p.jobs))
        write_jobs(&p);
    write_gpu(&p);
    write_latencies(&p);
    write_links(&p);
    write_inputs(&p);
    ws_page_close(out);
    ws_arena_free(&p.arena);
    return p.ok ? WS_OK : ws_fail_memory(err);
}

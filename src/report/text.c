#include "report/text.h"

#include "base/bits.h"
#include "base/json.h"
#include "report/measure.h"
#include "report/text_table.h"

#include <math.h>
#include <string.h>

enum { KERNELS_SHOWN = 6, COLLECTIVES_SHOWN = 12 };

/* A figure, by its path in the results. Its unit is "%" for a share, "x" for a factor, and
 * otherwise as in report/measure.h. Figures that a run lacks are left out. */
typedef struct {
    const char *title, *path, *unit;
} figure;

static const figure job_columns[] = {
    {"nodes", "nodes", ""},
    {"time", "time_ns", "ns"},
    {"alone", "alone_ns", "ns"},
    {"slowdown", "slowdown", "x"},
    {"QoS met", "qos_met", ""},
    {"messages", "messages", ""},
    {"sent", "bytes", "B"},
    {"rate", "bytes_per_s", "B/s"},
    {"p99 latency", "message_ns.p99", "ns"},
};

static const figure kernel_columns[] = {
    {"cycles", "cycles", ""},
    {"warp instructions", "warp_instructions", ""},
    {"IPC", "ipc", ""},
    {"CTAs/SM", "ctas_per_sm", ""},
    {"L1 hits", "l1_hit_rate", "%"},
    {"L2 hits", "l2_hit_rate", "%"},
};

static const struct {
    const char *name, *title, *meaning;
} path_parts[] = {
    {"kernel", "kernels", "running kernels"},
    {"gpu_wait", "GPU wait", "waiting for the GPU"},
    {"compute", "host", "computing on the host"},
    {"translation", "translation", "translating addresses in the NIC"},
    {"pcie", "PCIe", "crossing PCIe"},
    {"links", "links", "crossing the fabric"},
    {"queueing", "queueing", "queueing behind other messages"},
    {"peers", "peers", "waiting for other nodes"},
};

static const figure sharing_figures[] = {
    {"throughput (STP; 1 is the same as taking turns)", "sharing.stp", ""},
    {"mean slowdown (ANTT)", "sharing.antt", "x"},
    {"fairness (1 when all are slowed alike)", "sharing.fairness", ""},
    {"thread blocks run on borrowed resources", "sharing.loans", ""},
    {"registers lent to them", "sharing.registers_lent_bytes", "B"},
    {"shared memory lent to them", "sharing.shared_lent_bytes", "B"},
};

static const figure nic_figures[] = {
    {"TLB hit rate", "nic.tlb_hit_rate", "%"},
    {"translation, median", "nic.translation_ns.p50", "ns"},
    {"message latency, median", "nic.message_ns.p50", "ns"},
    {"load of the busiest soft processor", "nic.processor_load", "%"},
};

static const figure fabric_figures[] = {
    {"cycles", "fabric.cycles", ""},
    {"packet latency in cycles, mean", "fabric.packet_latency_cycles.mean", ""},
    {"packet latency in cycles, p99", "fabric.packet_latency_cycles.p99", ""},
    {"load of the busiest link", "fabric.max_link_load", "%"},
    {"flit-hops", "fabric.flit_hops", ""},
};

static const figure traffic_figures[] = {
    {"offered load, flits a node a cycle", "fabric.offered_load", ""},
    {"accepted load", "fabric.accepted_load", ""},
    {"saturated", "fabric.saturated", ""},
};

static const figure schedule_figures[] = {
    {"length in cycles", "cycles", ""},
    {"lower bound", "lower_bound_cycles", ""},
    {"entries in the fullest table", "max_table_entries", ""},
    {"verified", "verified", ""},
};

static const figure collective_columns[] = {
    {"cycles", "cycles", ""},
    {"lower bound", "lower_bound_cycles", ""},
};

typedef struct {
    ws_arena arena;
    const json_t *results;
    FILE *to;
    ws_error *err;
} report;

static double number_at(const json_t *root, const char *path)
{
    return json_number_value(ws_json_find(root, path));
}

static ws_measure_text show_number(double value, const char *unit)
{
    ws_measure_text shown;

    if (strcmp(unit, "%") == 0)
        snprintf(shown.text, sizeof shown.text, value > 0 && value < 0.005 ? "<1%%" : "%.0f%%",
                 100 * value);
    else if (strcmp(unit, "x") == 0)
        snprintf(shown.text, sizeof shown.text, "%.2fx", value);
    else if (!*unit && (value == floor(value) || value >= 1000))
        snprintf(shown.text, sizeof shown.text, "%.0f", value);
    else
        return ws_measure_show(value, unit);
    return shown;
}

static bool is_known(const json_t *value)
{
    return json_is_number(value) || json_is_boolean(value);
}

static void add_value(ws_text_table *table, const json_t *value, const char *unit)
{
    if (json_is_number(value))
        ws_text_table_add(table, show_number(json_number_value(value), unit).text);
    else
        ws_text_table_add(table, !is_known(value) ? "-" : json_is_true(value) ? "yes" : "no");
}

static void add_titles(ws_text_table *table, const figure *columns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ws_text_table_add(table, columns[i].title);
}

static void add_values(ws_text_table *table, const figure *columns, size_t count, const json_t *row)
{
    for (size_t i = 0; i < count; i++)
        add_value(table, ws_json_find(row, columns[i].path), columns[i].unit);
}

static void write_figures(const report *r, const figure *figures, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const json_t *value = ws_json_find(r->results, figures[i].path);
        if (json_is_number(value))
            fprintf(r->to, "  %-50s%s\n", figures[i].title,
                    show_number(json_number_value(value), figures[i].unit).text);
        else if (is_known(value))
            fprintf(r->to, "  %-50s%s\n", figures[i].title, json_is_true(value) ? "yes" : "no");
    }
}

#define WRITE_FIGURES(r, figures) write_figures(r, figures, WS_LENGTH(figures))

static void write_machine(const report *r)
{
    const json_t *config = ws_json_find(r->results, "config");
    const json_t *shape = ws_json_find(config, "fabric.shape");

    fputs("Machine: ", r->to);
    for (size_t i = 0; i < json_array_size(shape); i++)
        fprintf(r->to, "%s%.0f", i ? "x" : "", json_number_value(json_array_get(shape, i)));
    if (shape)
        fprintf(r->to, " %s, %s collectives", ws_json_text_at(config, "fabric.topology"),
                ws_json_text_at(config, "fabric.collectives"));
    else
        fputs("one node", r->to);
    if (ws_json_find(config, "gpu"))
        fprintf(r->to, "; GPU of %.0f SMs, sharing policy %s", number_at(config, "gpu.sms"),
                ws_json_text_at(config, "gpu.sharing.policy"));
    if (ws_json_find(config, "nic"))
        fprintf(r->to, "; NIC with its TLB %s",
                json_is_true(ws_json_find(config, "nic.tlb.enabled")) ? "on" : "off");
    fputc('\n', r->to);
}

/* Whether the job missed a target that the GPU found to be out of reach. */
static bool is_infeasible(const report *r, const json_t *job)
{
    size_t index;
    const json_t *shared;

    json_array_foreach (ws_json_find(r->results, "sharing.jobs"), index, shared) {
        if (strcmp(ws_json_text_at(shared, "name"), ws_json_text_at(job, "name")) == 0)
            return json_is_true(ws_json_find(shared, "qos_infeasible")) &&
                   json_is_false(ws_json_find(job, "qos_met"));
    }
    return false;
}

/* Only the columns in which some job has a figure other than 0. */
static ws_status write_jobs(report *r, const json_t *jobs)
{
    figure columns[WS_LENGTH(job_columns)];
    uint32_t count = 0;
    size_t index;
    const json_t *job;

    for (size_t i = 0; i < WS_LENGTH(job_columns); i++) {
        const char *path = job_columns[i].path;
        bool compares = strcmp(path, "alone_ns") == 0 || strcmp(path, "slowdown") == 0;
        bool used = strcmp(path, "time_ns") == 0;
        json_array_foreach (jobs, index, job)
            used |= number_at(job, path) != 0 || json_is_boolean(ws_json_find(job, path));
        if (used && (!compares || json_array_size(jobs) > 1))
            columns[count++] = job_columns[i];
    }

    ws_text_table table = {.arena = &r->arena, .columns = count + 1, .left_columns = 1};
    fputs("\nJobs\n", r->to);
    ws_text_table_add(&table, "job");
    add_titles(&table, columns, count);
    json_array_foreach (jobs, index, job) {
        ws_text_table_add(&table, ws_json_text_at(job, "name"));
        for (uint32_t i = 0; i < count; i++) {
            if (strcmp(columns[i].path, "qos_met") == 0 && is_infeasible(r, job))
                ws_text_table_add(&table, "no, infeasible");
            else
                add_values(&table, &columns[i], 1, job);
        }
    }
    return ws_text_table_write(&table, r->to, r->err);
}

static ws_status write_kernels(report *r, const json_t *jobs)
{
    ws_text_table table = {
        .arena = &r->arena, .columns = WS_LENGTH(kernel_columns) + 2, .left_columns = 2};
    size_t index;
    size_t left_out = 0;
    const json_t *job;

    ws_text_table_add(&table, "job");
    ws_text_table_add(&table, "kernel");
    add_titles(&table, kernel_columns, WS_LENGTH(kernel_columns));
    json_array_foreach (jobs, index, job) {
        const json_t *kernels = ws_json_find(job, "kernels");
        size_t shown = WS_MIN(json_array_size(kernels), KERNELS_SHOWN);
        left_out += json_array_size(kernels) - shown;
        for (size_t i = 0; i < shown; i++) {
            ws_text_table_add(&table, i ? "" : ws_json_text_at(job, "name"));
            ws_text_table_add(&table, ws_json_text_at(json_array_get(kernels, i), "name"));
            add_values(&table, kernel_columns, WS_LENGTH(kernel_columns),
                       json_array_get(kernels, i));
        }
    }
    if (table.cells.count == table.columns)
        return WS_OK;
    fputs("\nKernels\n", r->to);
    WS_TRY(ws_text_table_write(&table, r->to, r->err));
    if (left_out)
        fprintf(r->to, "  and %zu more, which --json lists\n", left_out);
    return WS_OK;
}

static double part_ns(const json_t *job, const char *path, size_t part)
{
    char key[64];

    snprintf(key, sizeof key, "%s.%s_ns", path, path_parts[part].name);
    return number_at(job, key);
}

static double share_of(const json_t *job, size_t part)
{
    double time = number_at(job, "time_ns");

    return time > 0 ? part_ns(job, "critical_path", part) / time : 0;
}

static void write_bottleneck(const report *r, const json_t *job)
{
    size_t largest = 0;
    size_t grown = 0;
    double growth = 0;

    for (size_t part = 0; part < WS_LENGTH(path_parts); part++) {
        double added =
            part_ns(job, "critical_path", part) - part_ns(job, "alone_critical_path", part);
        if (strcmp(path_parts[part].name, ws_json_text_at(job, "bottleneck")) == 0)
            largest = part;
        if (added > growth) {
            growth = added;
            grown = part;
        }
    }
    fputs("Bottleneck of ", r->to);
    ws_text_write_safely(ws_json_text_at(job, "name"), strlen(ws_json_text_at(job, "name")), r->to);
    fprintf(r->to, ": %s, %s of its time", path_parts[largest].meaning,
            show_number(share_of(job, largest), "%").text);
    if (number_at(job, "slowdown") >= 1.05 && grown != largest)
        fprintf(r->to, "; sharing added most to %s", path_parts[grown].meaning);
    fputs(".\n", r->to);
}

static ws_status write_paths(report *r, const json_t *jobs)
{
    ws_text_table table = {
        .arena = &r->arena, .columns = WS_LENGTH(path_parts) + 1, .left_columns = 1};
    size_t index;
    const json_t *job;

    ws_text_table_add(&table, "job");
    for (size_t part = 0; part < WS_LENGTH(path_parts); part++)
        ws_text_table_add(&table, path_parts[part].title);
    json_array_foreach (jobs, index, job) {
        ws_text_table_add(&table, ws_json_text_at(job, "name"));
        for (size_t part = 0; part < WS_LENGTH(path_parts); part++)
            ws_text_table_add(
                &table, share_of(job, part) > 0 ? show_number(share_of(job, part), "%").text : "-");
    }
    fputs("\nWhere each job's time went, along its critical path\n", r->to);
    return ws_text_table_write(&table, r->to, r->err);
}

static void write_parts(const report *r, size_t job_count)
{
    if (job_count > 1) {
        fputs("\nSharing\n", r->to);
        WRITE_FIGURES(r, sharing_figures);
    }
    if (number_at(r->results, "nic.packets") > 0) {
        fputs("\nNIC\n", r->to);
        WRITE_FIGURES(r, nic_figures);
    }
    if (job_count == 0 || number_at(r->results, "fabric.flit_hops") > 0) {
        fputs("\nFabric\n", r->to);
        if (ws_json_find(r->results, "workload.traffic"))
            WRITE_FIGURES(r, traffic_figures);
        WRITE_FIGURES(r, fabric_figures);
    }
}

static ws_status write_run(report *r)
{
    const json_t *jobs = ws_json_find(r->results, "jobs");
    size_t index;
    const json_t *job;

    write_machine(r);
    fprintf(r->to, "Simulated time: %s\n",
            show_number(number_at(r->results, "time_ns"), "ns").text);
    if (json_is_true(ws_json_find(r->results, "reuse.enabled")))
        fprintf(r->to, "Approximate: kernel timings are reused; distinct mixes simulated: %.0f\n",
                number_at(r->results, "reuse.mixes"));
    if (json_array_size(jobs)) {
        WS_TRY(write_jobs(r, jobs));
        WS_TRY(write_kernels(r, jobs));
        WS_TRY(write_paths(r, jobs));
    }
    write_parts(r, json_array_size(jobs));
    if (json_array_size(jobs) && number_at(r->results, "time_ns") > 0)
        fputc('\n', r->to);
    json_array_foreach (jobs, index, job) {
        if (number_at(job, "time_ns") > 0)
            write_bottleneck(r, job);
    }
    return WS_OK;
}

static ws_status write_schedule(report *r)
{
    const json_t *collectives = ws_json_find(r->results, "collectives");
    size_t shown = WS_MIN(json_array_size(collectives), COLLECTIVES_SHOWN);
    ws_text_table table = {
        .arena = &r->arena, .columns = WS_LENGTH(collective_columns) + 1, .left_columns = 1};

    write_machine(r);
    fprintf(r->to, "\nSchedule (%s)\n", ws_json_text_at(r->results, "config.fabric.scheduler"));
    WRITE_FIGURES(r, schedule_figures);
    if (shown < 2)
        return WS_OK;
    ws_text_table_add(&table, "collective");
    add_titles(&table, collective_columns, WS_LENGTH(collective_columns));
    for (size_t i = 0; i < shown; i++) {
        ws_text_table_add(&table, ws_json_text_at(json_array_get(collectives, i), "name"));
        add_values(&table, collective_columns, WS_LENGTH(collective_columns),
                   json_array_get(collectives, i));
    }
    fputc('\n', r->to);
    return ws_text_table_write(&table, r->to, r->err);
}

static ws_status write_with(ws_status (*write)(report *), const json_t *results, FILE *to,
                            ws_error *err)
{
    report r = {.results = results, .to = to, .err = err};
    ws_status status = write(&r);

    ws_arena_free(&r.arena);
    return status;
}

ws_status ws_text_write_run(const json_t *results, FILE *to, ws_error *err)
{
    return write_with(write_run, results, to, err);
}

ws_status ws_text_write_schedule(const json_t *results, FILE *to, ws_error *err)
{
    return write_with(write_schedule, results, to, err);
}

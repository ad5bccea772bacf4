#include "cluster/results.h"

#include "base/json.h"
#include "cluster/state.h"

#include <math.h>

typedef struct {
    ws_time time;
    uint64_t nodes, mixes;
    bool reused;
} run_values;

static const ws_stat run_stats[] = {
    {"time_ns", WS_STAT_FIELD(run_values, time), "ns", "When the last job ended."},
    {"nodes", WS_STAT_FIELD(run_values, nodes), "", "Nodes in the machine."},
    {"reuse.enabled", WS_STAT_FIELD(run_values, reused), "",
     "Whether kernel timings were reused, which makes them approximate."},
    {"reuse.mixes", WS_STAT_FIELD(run_values, mixes), "", "Distinct mixes of kernels simulated."},
};

const ws_stat_table ws_run_stats = WS_STAT_TABLE("", run_stats);

typedef struct {
    const char *name, *bottleneck;
    ws_time arrival, time, alone;
    uint64_t nodes, messages, bytes, protection_errors;
    double slowdown, qos, bytes_per_s;
    bool qos_met;
    ws_histogram *iteration, *message;
} job_values;

#define JOB(field) WS_STAT_FIELD(job_values, field)

static const ws_stat job_stats[] = {
    {"name", JOB(name), "", "The job's name."},
    {"nodes", JOB(nodes), "", "Nodes that it runs on."},
    {"arrival_ns", JOB(arrival), "ns", "When it started."},
    {"time_ns", JOB(time), "ns", "From its arrival until its last node ended."},
    {"alone_ns", JOB(alone), "ns", "The same, on the whole machine by itself."},
    {"slowdown", JOB(slowdown), "", "time_ns over alone_ns."},
    {"qos", JOB(qos), "", "The share of its speed alone that it must keep; null for no target."},
    {"qos_met", JOB(qos_met), "", "Whether it did; null for no target."},
    {"messages", JOB(messages), "", "Puts, gets, sends and contributions to collectives."},
    {"bytes", JOB(bytes), "B", "Their payload."},
    {"bytes_per_s", JOB(bytes_per_s), "B/s", "bytes over time_ns."},
    {"protection_errors", JOB(protection_errors), "", "Accesses outside a registered buffer."},
    {"iteration_ns", JOB(iteration), "ns", "One pass through its steps on one node."},
    {"message_ns", JOB(message), "ns", "A put, get or send, from posting to landing."},
    {"bottleneck", JOB(bottleneck), "", "The largest part of its critical path."},
};

const ws_stat_table ws_job_stats = WS_STAT_TABLE("jobs[]", job_stats);

typedef struct {
    double stp, antt, fairness, jain;
} fairness_values;

static const ws_stat fairness_stats[] = {
    {"stp", WS_STAT_FIELD(fairness_values, stp), "",
     "System throughput: the sum of the jobs' progress, which is alone_ns over time_ns."},
    {"antt", WS_STAT_FIELD(fairness_values, antt), "", "The mean slowdown."},
    {"fairness", WS_STAT_FIELD(fairness_values, fairness), "", "The least progress over the most."},
    {"jain", WS_STAT_FIELD(fairness_values, jain), "", "Jain's index of progress; 1 is even."},
};

const ws_stat_table ws_fairness_stats = WS_STAT_TABLE("sharing", fairness_stats);

static const ws_stat host_stats[] = {
    {"cpu_s", WS_STAT_FIELD(ws_host_usage, cpu_s), "s",
     "Processor time of the whole process, while it read the inputs and ran."},
    {"wall_s", WS_STAT_FIELD(ws_host_usage, wall_s), "s", "Elapsed time of the same."},
    {"peak_rss_bytes", WS_STAT_FIELD(ws_host_usage, peak_rss_bytes), "B", "Peak memory."},
    {"threads", WS_STAT_FIELD(ws_host_usage, threads), "", "Threads that the run used."},
};

const ws_stat_table ws_host_stats = WS_STAT_TABLE("host", host_stats);

static ws_status add_object(json_t *parent, const char *key, json_t **out, ws_error *err)
{
    *out = json_object();
    return ws_json_put(parent, key, *out, err);
}

static ws_status add_path(json_t *job, const char *key, const ws_breakdown *path, ws_error *err)
{
    json_t *object;

    WS_TRY(add_object(job, key, &object, err));
    return ws_stats_export(&ws_breakdown_stats, path, object, err);
}

static ws_status add_kernels(const ws_cluster *cluster, uint32_t index, json_t *object,
                             ws_error *err)
{
    const ws_job_run *run = &cluster->jobs[index];
    ws_kernel_counts *const *counts = cluster->blocks[0]->jobs[index].kernels;
    json_t *kernels = json_array();

    WS_TRY(ws_json_put(object, "kernels", kernels, err));
    for (uint32_t i = 0; i < run->job->kernel_steps.count; i++) {
        const ws_kernel_step *step = &run->job->kernel_steps.items[i];
        for (uint32_t k = 0; k < step->list.count; k++) {
            json_t *entry = json_object();
            if (json_array_append_new(kernels, entry))
                return ws_fail_memory(err);
            WS_TRY(ws_kernel_report(cluster->gpu, step->list.kernels[k], counts[step->first + k],
                                    entry, err));
            if (json_object_update_recursive(entry, run->kernels[step->first + k]))
                return ws_fail_memory(err);
        }
    }
    return WS_OK;
}

static ws_status add_operations(const ws_job *job, json_t *object, ws_error *err)
{
    json_t *operations;

    WS_TRY(add_object(object, "operations", &operations, err));
    for (size_t i = 0; i < WS_OPERATION_TYPES && job->operations[i].name; i++)
        WS_TRY(ws_json_put(operations, job->operations[i].name,
                           json_integer((json_int_t)job->operations[i].count), err));
    return WS_OK;
}

static job_values measure_job(const ws_cluster *cluster, uint32_t index, const ws_breakdown *path,
                              const ws_breakdown *alone)
{
    const ws_job *job = &cluster->plan.jobs[index];
    const ws_block *block = cluster->blocks[0];
    const ws_job_tally *tally = &block->jobs[index];
    job_values values = {.name = job->name,
                         .bottleneck = ws_breakdown_largest(path),
                         .arrival = job->arrival,
                         .time = ws_breakdown_total(path),
                         .alone = ws_breakdown_total(alone),
                         .nodes = job->rank_count,
                         .messages = tally->messages,
                         .bytes = tally->bytes,
                         .qos = job->qos > 0 ? job->qos : (double)NAN,
                         .iteration = tally->iteration_ps};

    values.slowdown = values.time == values.alone ? 1 : ws_ratio(values.time, values.alone);
    values.qos_met = (double)values.alone >= job->qos * (double)values.time;
    values.bytes_per_s = ws_ratio(values.bytes, values.time) * (double)WS_PS_PER_S;
    if (block->nic) {
        values.message = ws_nic_counts_job(block->nic, index)->message_ps;
        values.protection_errors = ws_nic_counts_job(block->nic, index)->protection_errors;
    } else {
        values.message = &block->direct_message_ps[index];
    }
    return values;
}

static ws_status add_job(const ws_cluster *cluster, uint32_t index, json_t *jobs,
                         job_values *values, ws_error *err)
{
    const ws_job *job = &cluster->plan.jobs[index];
    ws_breakdown path = ws_cluster_outcome(cluster, index).path;
    const ws_breakdown *alone =
        cluster->plan.baselines ? &cluster->plan.baselines[index].path : &path;
    json_t *object = json_object();

    if (json_array_append_new(jobs, object))
        return ws_fail_memory(err);
    *values = measure_job(cluster, index, &path, alone);
    WS_TRY(ws_stats_export(&ws_job_stats, values, object, err));
    if (!(job->qos > 0))
        WS_TRY(ws_json_put(object, "qos_met", json_null(), err));
    WS_TRY(add_path(object, "critical_path", &path, err));
    WS_TRY(add_path(object, "alone_critical_path", alone, err));
    if (job->is_trace)
        WS_TRY(add_operations(job, object, err));
    return add_kernels(cluster, index, object, err);
}

/* Eyerman and Eeckhout, IEEE Micro 28(3), 2008; Jain, Chiu and Hawe, DEC TR-301, 1984. */
static fairness_values measure_fairness(const job_values *jobs, uint32_t count)
{
    fairness_values values = {0};
    double least = INFINITY;
    double most = 0;
    double squares = 0;

    for (uint32_t i = 0; i < count; i++) {
        double progress = 1 / jobs[i].slowdown;
        values.stp += progress;
        values.antt += jobs[i].slowdown / count;
        squares += progress * progress;
        least = fmin(least, progress);
        most = fmax(most, progress);
    }
    values.fairness = least / most;
    values.jain = values.stp * values.stp / (count * squares);
    return values;
}

static ws_status add_jobs(const ws_cluster *cluster, json_t *results, ws_time *end, ws_error *err)
{
    uint32_t count = cluster->plan.job_count;
    job_values *values = WS_NEW(cluster->arena, job_values, count);
    json_t *jobs = json_array();
    json_t *sharing;

    WS_TRY(ws_json_put(results, "jobs", jobs, err));
    if (!values)
        return ws_fail_memory(err);
    if (!count)
        return WS_OK;
    for (uint32_t job = 0; job < count; job++) {
        WS_TRY(add_job(cluster, job, jobs, &values[job], err));
        *end = WS_MAX(*end, values[job].arrival + values[job].time);
    }

    fairness_values fairness = measure_fairness(values, count);
    WS_TRY(add_object(results, "sharing", &sharing, err));
    WS_TRY(ws_stats_export(&ws_fairness_stats, &fairness, sharing, err));
    return cluster->gpu ? ws_sharing_report(cluster->gpu, cluster->sharing, sharing, err) : WS_OK;
}

ws_status ws_cluster_report(const ws_cluster *cluster, json_t *results, ws_error *err)
{
    run_values run = {.time = cluster->plan.study ? ws_fabric_end_time(cluster->fabric) : 0,
                      .nodes = cluster->plan.machine->platform.node_count,
                      .mixes = cluster->timings ? ws_timings_count(cluster->timings) : 0,
                      .reused = cluster->timings != NULL};
    json_t *part;

    /* Once to put these keys before the jobs, and again when the time is known. */
    WS_TRY(ws_stats_export(&ws_run_stats, &run, results, err));
    WS_TRY(add_jobs(cluster, results, &run.time, err));
    WS_TRY(ws_stats_export(&ws_run_stats, &run, results, err));
    if (cluster->blocks[0]->nic && !cluster->plan.study) {
        WS_TRY(add_object(results, "nic", &part, err));
        WS_TRY(ws_nic_report(cluster->blocks[0]->nic, WS_MAX(run.time, cluster->stopped_at), part,
                             err));
    }
    if (!cluster->fabric)
        return WS_OK;
    WS_TRY(add_object(results, "fabric", &part, err));
    return ws_fabric_report(cluster->fabric, part, err);
}

uint32_t ws_cluster_threads(const ws_cluster *cluster)
{
    return cluster->block_count;
}

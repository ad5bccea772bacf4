#include "cluster/experiment.h"

#include "base/json.h"
#include "base/stopwatch.h"
#include "cluster/results.h"
#include "config/yaml.h"
#include "workload/workload.h"

#include <stdlib.h>
#include <sys/resource.h>

enum { FORMAT_VERSION = 1 };

#define PROGRESS_INTERVAL_S 0.1

struct ws_experiment {
    ws_inputs *inputs;
    ws_machine machine;
    ws_node *workload;
    ws_job *jobs;
    uint32_t job_count;
    uint64_t seed;
    ws_host_usage loading;
};

/* Call with -1 before the work and 1 after it. */
static void clock_usage(ws_host_usage *usage, double sign)
{
    usage->cpu_s += sign * ws_cpu_seconds();
    usage->wall_s += sign * ws_wall_seconds();
}

static ws_status apply(ws_arena *arena, const ws_setting *setting, ws_node *root, ws_error *err)
{
    if (setting->text)
        return ws_yaml_set(arena, root, setting->path, setting->text, err);

    ws_node *value = ws_node_copy(arena, setting->value);
    return value ? ws_node_set(arena, root, setting->path, value, err) : ws_fail_memory(err);
}

/* The likeliest cause of a machine that makes no sense is the wrong order of arguments. */
static ws_status refuse_workload(const ws_node *machine, ws_error *err)
{
    WS_EACH_CHILD (section, machine) {
        if (ws_workload_owns(section->key))
            return ws_fail(err, WS_EINPUT, section->key_loc,
                           "`%s` belongs in a workload, but this file was given as the machine",
                           section->key);
    }
    return WS_OK;
}

static ws_status read_files(ws_arena *arena, const ws_request *request, ws_experiment *experiment,
                            ws_error *err)
{
    ws_kernel_files kernel_files = {0};
    ws_loader loader = {arena, experiment->inputs, &experiment->machine.platform, request->seed,
                        &kernel_files};
    ws_node *machine;

    for (uint32_t i = 0; i < request->registry->plugins.count; i++) {
        const ws_plugin_file *plugin = &request->registry->plugins.items[i];
        WS_TRY(ws_inputs_record(experiment->inputs, plugin->path, plugin->checksum, err));
    }
    WS_TRY(ws_yaml_load(arena, experiment->inputs, request->machine.name, request->machine.from,
                        &machine, err));
    WS_TRY(refuse_workload(machine, err));
    for (size_t i = 0; i < request->workload_count; i++)
        WS_TRY(ws_workload_add_file(arena, experiment->inputs, request->workloads[i].name,
                                    request->workloads[i].from, experiment->workload, err));
    for (size_t i = 0; i < request->setting_count; i++) {
        const ws_setting *setting = &request->settings[i];
        WS_TRY(apply(arena, setting,
                     ws_workload_owns(setting->path) ? experiment->workload : machine, err));
    }
    WS_TRY(ws_machine_read(arena, request->registry, machine, &experiment->machine, err));
    return ws_workload_read(&loader, experiment->workload, &experiment->jobs,
                            &experiment->job_count, err);
}

ws_status ws_experiment_load(ws_arena *arena, const ws_request *request, ws_experiment **out,
                             ws_error *err)
{
    ws_experiment *experiment = WS_NEW(arena, ws_experiment, 1);

    if (!experiment || !(experiment->inputs = ws_inputs_create(arena, request->preset_dirs)) ||
        !(experiment->workload = ws_node_new(arena, WS_MAPPING, WS_NOWHERE)))
        return ws_fail_memory(err);
    if (!request->workload_count)
        return ws_fail(err, WS_EINPUT, request->machine.from, "no workload was given");
    if (request->seed > INT64_MAX)
        return ws_fail(err, WS_EINPUT, WS_NOWHERE, "the seed must be below 2^63");
    experiment->seed = request->seed;
    clock_usage(&experiment->loading, -1);
    WS_TRY(read_files(arena, request, experiment, err));
    clock_usage(&experiment->loading, 1);
    *out = experiment;
    return WS_OK;
}

static ws_cluster_plan plan_of(const ws_experiment *experiment, uint32_t threads)
{
    return (ws_cluster_plan){.machine = &experiment->machine,
                             .jobs = experiment->jobs,
                             .job_count = experiment->job_count,
                             .study = experiment->job_count ? NULL : experiment->workload,
                             .seed = experiment->seed,
                             .threads = threads};
}

ws_status ws_experiment_validate(const ws_experiment *experiment, ws_error *err)
{
    ws_cluster_plan plan = plan_of(experiment, 1);
    ws_arena arena = {0};
    ws_cluster *cluster;
    ws_status status = ws_cluster_create(&arena, &plan, &cluster, err);

    ws_arena_free(&arena);
    return status;
}

static ws_status add_versions(const ws_experiment *experiment, json_t *object, ws_error *err)
{
    WS_TRY(ws_json_put(object, "format_version", json_integer(FORMAT_VERSION), err));
    WS_TRY(ws_json_put(object, "version", json_string(WS_VERSION), err));
    return ws_json_put(object, "seed", json_integer((json_int_t)experiment->seed), err);
}

static ws_status add_inputs(const ws_experiment *experiment, json_t *object, ws_error *err)
{
    WS_TRY(ws_json_put(object, "config", json_deep_copy(experiment->machine.resolved), err));
    WS_TRY(ws_json_put(object, "workload", ws_node_to_json(experiment->workload), err));
    return ws_inputs_report(experiment->inputs, object, err);
}

ws_status ws_experiment_describe(const ws_experiment *experiment, json_t *object, ws_error *err)
{
    WS_TRY(add_versions(experiment, object, err));
    return add_inputs(experiment, object, err);
}

/* An experiment under way: its baselines, one after another, and then the shared run. */
typedef struct {
    const ws_experiment *experiment;
    const ws_run_options *options;
    ws_arena arena;
    const char *alone;
    double done_before, weight; /* of the current run, as shares of the whole */
    double next_report_s;
} session;

static bool watch(void *context, const ws_cluster *cluster, ws_time time)
{
    session *s = context;
    double now = ws_wall_seconds();

    if (now < s->next_report_s)
        return true;
    s->next_report_s = now + PROGRESS_INTERVAL_S;

    double done = ws_cluster_share_done(cluster);
    ws_progress progress = {done < 0 ? done : s->done_before + s->weight * done,
                            (double)time / WS_PS_PER_NS, s->alone};
    return s->options->progress.report(s->options->progress.context, &progress);
}

static ws_status simulate(session *s, ws_arena *arena, const ws_cluster_plan *plan,
                          ws_cluster **cluster, ws_error *err)
{
    WS_TRY(ws_cluster_create(arena, plan, cluster, err));
    return ws_cluster_run(*cluster, (ws_watcher){s->options->progress.report ? watch : NULL, s},
                          err);
}

/* The caller frees the text, which is NULL if memory ran out. */
static char *baseline_key(const ws_experiment *experiment, const ws_job *job)
{
    json_t *key = json_pack("{s:I, s:o, s:o, s:o}", "seed", (json_int_t)experiment->seed, "machine",
                            json_deep_copy(experiment->machine.resolved), "file",
                            ws_json_text(job->loc.file ? job->loc.file : ""), "job",
                            ws_node_to_json(job->source));

    json_object_del(ws_json_find(key, "machine.gpu"), "sharing");
    json_object_del(json_object_get(key, "job"), "name");
    json_object_del(json_object_get(key, "job"), "qos");
    json_object_del(json_object_get(key, "job"), "arrival");
    char *text = key ? json_dumps(key, JSON_COMPACT | JSON_SORT_KEYS) : NULL;
    json_decref(key);
    return text;
}

static ws_status run_alone(session *s, const ws_job *job, ws_baseline *baseline, ws_error *err)
{
    ws_cluster_plan plan = plan_of(s->experiment, s->options->threads);
    ws_arena arena = {0};
    ws_cluster *cluster;

    plan.jobs = job;
    plan.job_count = 1;
    plan.alone = true;
    s->alone = job->name;
    ws_status status = simulate(s, &arena, &plan, &cluster, err);
    if (status == WS_OK)
        *baseline = ws_cluster_outcome(cluster, 0);
    ws_arena_free(&arena);
    return status;
}

static ws_status find_baseline(session *s, const ws_job *job, ws_baseline *baseline, ws_error *err)
{
    const ws_baseline_cache *cache = s->options->cache;

    if (!cache)
        return run_alone(s, job, baseline, err);

    char *key = baseline_key(s->experiment, job);
    if (!key || !ws_arena_defer(&s->arena, free, key))
        return ws_fail_memory(err);
    if (!cache->find(cache->context, key, baseline)) {
        WS_TRY(run_alone(s, job, baseline, err));
        cache->keep(cache->context, key, baseline);
    }
    return WS_OK;
}

/* Together, the baselines are about as much work as the shared run. */
static ws_status find_baselines(session *s, const ws_baseline **out, ws_error *err)
{
    uint32_t count = s->experiment->job_count;
    ws_baseline *baselines = WS_NEW(&s->arena, ws_baseline, count);

    if (!baselines)
        return ws_fail_memory(err);
    s->weight = 0.5 / count;
    for (uint32_t job = 0; job < count; job++) {
        WS_TRY(find_baseline(s, &s->experiment->jobs[job], &baselines[job], err));
        s->done_before += s->weight;
    }
    *out = baselines;
    return WS_OK;
}

static ws_status add_usage(ws_host_usage usage, json_t *results, ws_error *err)
{
    struct rusage resources;
    json_t *host = json_object();

    getrusage(RUSAGE_SELF, &resources);
    usage.peak_rss_bytes = (uint64_t)resources.ru_maxrss * 1024;
    clock_usage(&usage, 1);
    WS_TRY(ws_json_put(results, "host", host, err));
    return ws_stats_export(&ws_host_stats, &usage, host, err);
}

/* A refused access takes much the same time as a good one, so the figures alone would hide it. */
static ws_status warn_of_lost_data(const ws_experiment *experiment, json_t *results, ws_error *err)
{
    size_t index;
    json_t *job;

    json_array_foreach (json_object_get(results, "jobs"), index, job) {
        if (json_integer_value(json_object_get(job, "protection_errors")))
            WS_TRY(ws_inputs_warn(experiment->inputs, err,
                                  "job '%s' had protection errors: the NIC refused accesses that "
                                  "ran past a buffer's end, or whose buffer was not registered",
                                  experiment->jobs[index].name));
    }
    return WS_OK;
}

static ws_status run_all(session *s, json_t *results, ws_error *err)
{
    ws_cluster_plan plan = plan_of(s->experiment, s->options->threads);
    ws_host_usage usage = s->experiment->loading;
    ws_cluster *cluster;

    clock_usage(&usage, -1);
    if (plan.job_count > 1)
        WS_TRY(find_baselines(s, &plan.baselines, err));
    s->alone = NULL;
    s->weight = 1 - s->done_before;
    plan.recorder = s->options->recorder;
    WS_TRY(simulate(s, &s->arena, &plan, &cluster, err));

    WS_TRY(add_versions(s->experiment, results, err));
    WS_TRY(ws_cluster_report(cluster, results, err));
    WS_TRY(warn_of_lost_data(s->experiment, results, err));
    WS_TRY(add_inputs(s->experiment, results, err));
    usage.threads = ws_cluster_threads(cluster);
    return add_usage(usage, results, err);
}

/* Hands the object over if all went well, and frees the arena that holds it. */
static ws_status conclude(ws_status status, ws_arena *arena, json_t *object, json_t **results)
{
    if (status == WS_OK)
        *results = json_incref(object);
    ws_arena_free(arena);
    return status;
}

ws_status ws_experiment_run(const ws_experiment *experiment, const ws_run_options *options,
                            json_t **results, ws_error *err)
{
    session s = {.experiment = experiment, .options = options};
    json_t *object = ws_json_keep(&s.arena, json_object());

    return conclude(object ? run_all(&s, object, err) : ws_fail_memory(err), &s.arena, object,
                    results);
}

static ws_status schedule(const ws_experiment *experiment, ws_arena *arena, const char *tables,
                          json_t *results, ws_error *err)
{
    ws_cluster_plan plan = plan_of(experiment, 1);
    ws_host_usage usage = experiment->loading;
    ws_cluster *cluster;

    if (!experiment->machine.platform.fabric)
        return ws_fail(err, WS_EINPUT, WS_NOWHERE,
                       "a schedule needs a fabric, but the machine has no 'fabric' section");
    clock_usage(&usage, -1);
    WS_TRY(ws_cluster_create(arena, &plan, &cluster, err));
    WS_TRY(add_versions(experiment, results, err));
    WS_TRY(ws_fabric_schedule(ws_cluster_fabric(cluster), results, err));
    if (tables)
        WS_TRY(ws_fabric_export_tables(ws_cluster_fabric(cluster), tables, err));
    WS_TRY(add_inputs(experiment, results, err));
    usage.threads = 1;
    return add_usage(usage, results, err);
}

ws_status ws_experiment_schedule(const ws_experiment *experiment, const char *tables,
                                 json_t **results, ws_error *err)
{
    ws_arena arena = {0};
    json_t *object = ws_json_keep(&arena, json_object());

    return conclude(object ? schedule(experiment, &arena, tables, object, err)
                           : ws_fail_memory(err),
                    &arena, object, results);
}

#include "api/simulation.h"

#include "api/presets.h"
#include "base/c_locale.h"
#include "base/json.h"
#include "base/output.h"
#include "cluster/machine.h"
#include "policy/plugin.h"
#include "report/text.h"

#include <stdlib.h>

const char *ws_version(void)
{
    return WS_VERSION;
}

ws_status ws_simulation_new(const char *machine, ws_simulation **out, ws_error *err)
{
    ws_simulation *simulation = calloc(1, sizeof *simulation);

    if (!simulation)
        return ws_fail_memory(err);
    simulation->registry.arena = &simulation->arena;
    simulation->preset_dirs = ws_preset_dirs(&simulation->arena);
    simulation->machine = ws_arena_strdup(&simulation->arena, machine);
    simulation->seed = 1;

    ws_status status = simulation->preset_dirs && simulation->machine
                           ? ws_machine_register(&simulation->registry, err)
                           : ws_fail_memory(err);
    if (status == WS_OK)
        *out = simulation;
    else
        ws_simulation_free(simulation);
    return status;
}

void ws_simulation_free(ws_simulation *simulation)
{
    if (simulation)
        ws_arena_free(&simulation->arena);
    free(simulation);
}

ws_status ws_simulation_add_workload(ws_simulation *simulation, const char *workload, ws_error *err)
{
    ws_file_name file = {.name = ws_arena_strdup(&simulation->arena, workload)};

    if (!file.name || !WS_VEC_PUSH(&simulation->arena, &simulation->workloads, file))
        return ws_fail_memory(err);
    return WS_OK;
}

ws_status ws_simulation_set(ws_simulation *simulation, const char *path, const char *value,
                            ws_error *err)
{
    ws_setting setting = {.path = ws_arena_strdup(&simulation->arena, path),
                          .text = ws_arena_strdup(&simulation->arena, value)};

    if (!setting.path || !setting.text ||
        !WS_VEC_PUSH(&simulation->arena, &simulation->settings, setting))
        return ws_fail_memory(err);
    return WS_OK;
}

ws_status ws_simulation_add_policy(ws_simulation *simulation, const ws_policy *policy,
                                   ws_error *err)
{
    return ws_registry_add_policy(&simulation->registry, policy, err);
}

ws_status ws_simulation_add_plugin(ws_simulation *simulation, const char *path, ws_error *err)
{
    return ws_plugin_load(&simulation->registry, path, err);
}

void ws_simulation_set_seed(ws_simulation *simulation, uint64_t seed)
{
    simulation->seed = seed;
}

void ws_simulation_set_threads(ws_simulation *simulation, uint32_t threads)
{
    simulation->options.threads = threads;
}

void ws_simulation_set_progress(ws_simulation *simulation, ws_progress_hook hook)
{
    simulation->options.progress = hook;
}

ws_status ws_simulation_load(const ws_simulation *simulation, ws_arena *arena, ws_experiment **out,
                             ws_error *err)
{
    ws_request request = {.preset_dirs = simulation->preset_dirs,
                          .registry = &simulation->registry,
                          .machine = {.name = simulation->machine},
                          .workloads = simulation->workloads.items,
                          .workload_count = simulation->workloads.count,
                          .settings = simulation->settings.items,
                          .setting_count = simulation->settings.count,
                          .seed = simulation->seed};

    return ws_experiment_load(arena, &request, out, err);
}

ws_status ws_simulation_validate(const ws_simulation *simulation, ws_error *err)
{
    ws_arena arena = {0};
    ws_experiment *experiment;
    locale_t locale = ws_c_locale_enter();
    ws_status status = ws_simulation_load(simulation, &arena, &experiment, err);

    if (status == WS_OK)
        status = ws_experiment_validate(experiment, err);
    ws_c_locale_leave(locale);
    ws_arena_free(&arena);
    return status;
}

ws_status ws_simulation_run(const ws_simulation *simulation, ws_results **out, ws_error *err)
{
    ws_results *results = calloc(1, sizeof *results);
    ws_arena arena = {0};
    ws_experiment *experiment;

    if (!results)
        return ws_fail_memory(err);

    locale_t locale = ws_c_locale_enter();
    ws_status status = ws_simulation_load(simulation, &arena, &experiment, err);
    if (status == WS_OK)
        status = ws_experiment_run(experiment, &simulation->options, &results->json, err);
    ws_c_locale_leave(locale);
    ws_arena_free(&arena);
    if (status == WS_OK)
        *out = results;
    else
        free(results);
    return status;
}

void ws_results_free(ws_results *results)
{
    if (results)
        json_decref(results->json);
    free(results);
}

ws_status ws_results_number(const ws_results *results, const char *path, double *out, ws_error *err)
{
    if (ws_json_figure(ws_json_find(results->json, path), out))
        return WS_OK;
    return ws_fail(err, WS_EINPUT, WS_NOWHERE, "the results have no number at '%s'", path);
}

static ws_status write_results(ws_status (*write)(const json_t *, FILE *, ws_error *),
                               const ws_results *results, FILE *to, ws_error *err)
{
    locale_t locale = ws_c_locale_enter();
    ws_status status = write(results->json, to, err);

    ws_c_locale_leave(locale);
    return status == WS_OK ? ws_stream_check(to, "the results", err) : status;
}

ws_status ws_results_write_json(const ws_results *results, FILE *to, ws_error *err)
{
    return write_results(ws_json_write, results, to, err);
}

ws_status ws_results_write_text(const ws_results *results, FILE *to, ws_error *err)
{
    return write_results(ws_text_write_run, results, to, err);
}

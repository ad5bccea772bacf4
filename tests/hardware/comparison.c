#include "hardware/comparison.h"

#include "base/json.h"
#include "base/units.h"
#include "cluster/machine.h"

#include <math.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SETTINGS = 64 };

errors errors_of(const comparison *c, const char *series)
{
    errors found = {0};

    for (const point *p = c->points.items; p < c->points.items + c->points.count; p++)
        if (strcmp(p->series, series) == 0) {
            double error = fabs(p->simulated / p->measured - 1);

            found.mean += (error - found.mean) / ++found.count;
            found.worst = fmax(found.worst, error);
        }
    return found;
}

ws_status read_figures(comparison *c, const char *path, ws_table *table)
{
    *table = (ws_table){.arena = c->arena};
    return ws_csv_read(table, ws_arena_printf(c->arena, WS_SOURCE_DIR "/%s", path), c->err);
}

const char *text_in(const ws_table *table, uint32_t row, const char *column)
{
    return ws_table_cell(table, row, ws_table_find(table, column));
}

double number_in(const ws_table *table, uint32_t row, const char *column)
{
    return strtod(text_in(table, row, column), NULL);
}

bool is_wanted(const comparison *c, const char *name)
{
    regex_t pattern;

    if (!c->only || regcomp(&pattern, c->only, REG_EXTENDED | REG_NOSUB) != 0)
        return !c->only;
    bool matches = regexec(&pattern, name, 0, NULL, 0) == 0;
    regfree(&pattern);
    return matches;
}

ws_status add_point(comparison *c, const char *series, const char *name, double measured,
                    double simulated)
{
    return WS_VEC_PUSH(c->arena, &c->points, (point){series, name, measured, simulated})
               ? WS_OK
               : ws_fail_memory(c->err);
}

/* No comparison reads a job's time alone on the whole GPU, so those runs are saved. */
static bool skip_baseline(void *context, const char *key, ws_baseline *out)
{
    (void)context, (void)key;
    *out = (ws_baseline){.path.kernel = WS_PS_PER_S};
    return true;
}

static ws_status run_request(comparison *c, ws_arena *arena, ws_request request, json_t **results)
{
    ws_baseline_cache baselines = {.find = skip_baseline};
    ws_registry registry = {.arena = arena};
    ws_experiment *loaded;

    WS_TRY(ws_machine_register(&registry, c->err));
    request.registry = &registry;
    WS_TRY(ws_experiment_load(arena, &request, &loaded, c->err));
    WS_TRY(ws_experiment_run(loaded, &(ws_run_options){.threads = 1, .cache = &baselines}, results,
                             c->err));
    return ws_json_keep(c->arena, *results) ? WS_OK : ws_fail_memory(c->err);
}

ws_status run_jobs(comparison *c, const char *machine, const char *gpu, const char *jobs,
                   json_t **results)
{
    static const char *const presets[] = {WS_SOURCE_DIR "/configs", WS_SOURCE_DIR "/workloads",
                                          NULL};
    ws_setting settings[MAX_SETTINGS] = {{"gpu", gpu, NULL}, {"jobs", jobs, NULL}};
    ws_request request = {
        .preset_dirs = presets,
        .machine.name = machine,
        .workloads = &(ws_file_name){.name = "micro/empty.yaml"},
        .workload_count = 1,
        .settings = settings,
        .setting_count = 2,
    };
    ws_arena arena = {0};

    for (uint32_t i = 0; i < c->settings.count && request.setting_count < MAX_SETTINGS; i++) {
        const char *text = c->settings.items[i];
        size_t length = strcspn(text, "=");

        settings[request.setting_count++] = (ws_setting){
            ws_arena_strndup(&arena, text, length), text + length + (text[length] == '='), NULL};
    }
    ws_status status = run_request(c, &arena, request, results);
    ws_arena_free(&arena);
    return status;
}

double result_at(json_t *results, const char *path)
{
    return json_number_value(ws_json_find(results, path));
}

#include "cli/setup.h"

#include "base/json.h"
#include "cli/diagnostics.h"
#include "config/yaml.h"

#include <string.h>

static void release(void *simulation)
{
    ws_simulation_free(simulation);
}

static ws_status add_setting(ws_arguments *arguments, ws_simulation *simulation, const char *text,
                             ws_error *err)
{
    const char *path, *value;

    WS_TRY(ws_setting_split(&arguments->arena, text, &path, &value, err));
    return ws_simulation_set(simulation, path, value, err);
}

ws_status ws_setup_experiment(ws_arguments *arguments, ws_experiment **out, ws_error *err)
{
    ws_simulation *simulation;

    WS_TRY(ws_simulation_new(arguments->operands[0], &simulation, err));
    if (!ws_arena_defer(&arguments->arena, release, simulation))
        return ws_fail_memory(err);
    for (uint32_t i = 1; i < arguments->operand_count; i++)
        WS_TRY(ws_simulation_add_workload(simulation, arguments->operands[i], err));
    for (uint32_t i = 0; i < arguments->options.count; i++) {
        const ws_given_option *given = &arguments->options.items[i];
        if (strcmp(given->option->name, "set") == 0)
            WS_TRY(add_setting(arguments, simulation, given->value, err));
        if (strcmp(given->option->name, "plugin") == 0)
            WS_TRY(ws_simulation_add_plugin(simulation, given->value, err));
    }
    WS_TRY(ws_option_number(arguments, "seed", 0, INT64_MAX, &simulation->seed, err));
    WS_TRY(ws_simulation_load(simulation, &arguments->arena, out, err));
    return ws_result_file_check(ws_option_text(arguments, "json"), err);
}

ws_status ws_setup_publish(ws_arguments *arguments, json_t *results, ws_result_writer write_text,
                           ws_error *err)
{
    const char *json = ws_option_text(arguments, "json");
    ws_output file;

    if (!ws_json_keep(&arguments->arena, results))
        return ws_fail_memory(err);
    ws_print_warnings(results);
    if (!ws_is_standard_output(json))
        WS_TRY(write_text(results, stdout, err));
    if (!json)
        return WS_OK;
    WS_TRY(ws_result_file_open(&file, json, err));
    return ws_result_file_close(&file, ws_json_write(results, file.stream, err), err);
}

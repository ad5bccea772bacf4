#include "study/plan.h"

#include "policy/plugin.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    const ws_node *machine, *workloads, *set, *axes, *seeds, *plugins, *metrics, *slurm;
} sweep_file;

static const ws_param sweep_params[] = {
    {"machine", WS_FIELD(sweep_file, machine), .kind = WS_NODE, .optional = true},
    {"workloads", WS_FIELD(sweep_file, workloads), .kind = WS_NODE, .optional = true},
    {"set", WS_FIELD(sweep_file, set), .kind = WS_NODE, .optional = true},
    {"axes", WS_FIELD(sweep_file, axes), .kind = WS_NODE, .optional = true},
    {"seeds", WS_FIELD(sweep_file, seeds), .kind = WS_NODE, .optional = true},
    {"plugins", WS_FIELD(sweep_file, plugins), .kind = WS_NODE, .optional = true},
    {"metrics", WS_FIELD(sweep_file, metrics), .kind = WS_NODE, .optional = true},
    {"slurm", WS_FIELD(sweep_file, slurm), .kind = WS_NODE, .optional = true},
};

static const ws_schema sweep_schema = WS_SCHEMA("", sweep_file, sweep_params);

/* Where a list of names is wanted, one name will do. Gives the first after NULL, and NULL last. */
static const ws_node *next_name(const ws_node *list, const ws_node *item)
{
    if (list->type == WS_SCALAR)
        return item ? NULL : list;
    return item ? item->next : list->first;
}

static ws_status check_names(const ws_node *list, const char *key, ws_error *err)
{
    bool names = list->type != WS_MAPPING;

    WS_EACH_CHILD (item, list)
        names &= item->text != NULL;
    return names ? WS_OK : ws_fail(err, WS_EINPUT, list->loc, "%s: expected a list of names", key);
}

static const ws_axis *find_axis(const ws_plan *plan, const char *path)
{
    for (uint32_t i = 0; i < plan->axes.list.count; i++)
        if (strcmp(plan->axes.list.items[i].path, path) == 0)
            return &plan->axes.list.items[i];
    return NULL;
}

static ws_status check_machine(const ws_study *study, const ws_node *name, ws_error *err)
{
    const char *path;

    if (!name->text)
        return ws_fail(err, WS_EINPUT, name->loc, "machine: expected a file name");
    return ws_inputs_find(study->inputs, name->text, name->loc, &path, err);
}

static ws_status check_workloads(const ws_study *study, const ws_node *list, ws_error *err)
{
    (void)study;
    if (!list->text && !list->count)
        return ws_fail(err, WS_EINPUT, list->loc, "workloads: the list is empty");
    return check_names(list, "workloads", err);
}

/* The machine and the workloads are each given once: under their key, or as an axis. */
static ws_status check_files(const ws_study *study, const ws_plan *plan, const ws_node *mapping,
                             const char *key,
                             ws_status (*check)(const ws_study *, const ws_node *, ws_error *),
                             ws_error *err)
{
    const ws_node *given = ws_node_find(mapping, key);
    const ws_axis *axis = find_axis(plan, key);

    if (given && axis)
        return ws_fail(err, WS_EINPUT, axis->loc, "%s is an axis, but is also given on line %u",
                       key, given->key_loc.line);
    if (!axis)
        return given ? check(study, given, err)
                     : ws_fail(err, WS_EINPUT, mapping->loc, "%s is missing", key);
    for (uint32_t i = 0; i < axis->values.count; i++)
        WS_TRY(check(study, axis->values.items[i], err));
    return WS_OK;
}

/* A count, which means the seeds from 1 up, or a list. */
static ws_status read_seeds(ws_arena *arena, const ws_node *node, ws_plan *plan, ws_error *err)
{
    bool listed = node && node->type == WS_SEQUENCE;
    const ws_node *item = listed ? node->first : NULL;
    uint64_t count = listed ? node->count : 1;

    if (node && !listed)
        WS_TRY(ws_node_quantity(node, "seeds", WS_COUNT, &count, err));
    if (node && (count == 0 || count > WS_POINTS_MAX / plan->axes.points))
        return ws_fail(err, WS_EINPUT, node->loc,
                       "seeds: there must be at least one, and at most %d runs in all",
                       WS_POINTS_MAX);
    for (uint64_t i = 1; i <= count; i++) {
        uint64_t seed = i;

        if (item) {
            WS_TRY(ws_node_quantity(item, "seeds", WS_COUNT, &seed, err));
            item = item->next;
        }
        if (!WS_VEC_PUSH(arena, &plan->seeds, seed))
            return ws_fail_memory(err);
    }
    return WS_OK;
}

static ws_status load_plugins(ws_study *study, const ws_node *list, ws_error *err)
{
    const char *path;

    WS_TRY(check_names(list, "plugins", err));
    for (const ws_node *item = next_name(list, NULL); item; item = next_name(list, item)) {
        WS_TRY(ws_inputs_find(study->inputs, item->text, item->loc, &path, err));
        WS_TRY(ws_plugin_load(&study->registry, path, err));
    }
    return WS_OK;
}

static ws_status read_metrics(ws_arena *arena, const ws_node *list, ws_plan *plan, ws_error *err)
{
    WS_TRY(check_names(list, "metrics", err));
    plan->metrics_loc = list->loc;
    for (const ws_node *item = next_name(list, NULL); item; item = next_name(list, item))
        if (!WS_VEC_PUSH(arena, &plan->metrics, item->text))
            return ws_fail_memory(err);
    return WS_OK;
}

ws_status ws_plan_read(ws_study *study, const ws_node *mapping, ws_plan *plan, ws_error *err)
{
    sweep_file file = {0};

    WS_TRY(ws_params_read(&sweep_schema, mapping, &file, err));
    *plan = (ws_plan){.machine = file.machine, .workloads = file.workloads, .slurm = file.slurm};
    WS_TRY(ws_settings_read(study->arena, file.set, &plan->settings, err));
    WS_TRY(ws_axes_read(study->arena, file.axes, &plan->axes, err));
    WS_TRY(check_files(study, plan, mapping, "machine", check_machine, err));
    WS_TRY(check_files(study, plan, mapping, "workloads", check_workloads, err));
    WS_TRY(read_seeds(study->arena, file.seeds, plan, err));
    if (file.plugins)
        WS_TRY(load_plugins(study, file.plugins, err));
    return file.metrics ? read_metrics(study->arena, file.metrics, plan, err) : WS_OK;
}

/* An unknown key is blamed on the axis, and a wrong value on itself. */
static bool add_axis_setting(ws_arena *arena, const ws_axis *axis, uint32_t point,
                             ws_settings *settings)
{
    ws_node *value = WS_NEW(arena, ws_node, 1);

    if (!value)
        return false;
    *value = *ws_axis_value(axis, point);
    value->key_loc = axis->loc;
    return WS_VEC_PUSH(arena, settings, (ws_setting){axis->path, NULL, value});
}

static bool make_request(const ws_study *study, const ws_plan *plan, uint32_t point,
                         const ws_settings *last, ws_request *request)
{
    const ws_axis *machines = find_axis(plan, "machine"), *lists = find_axis(plan, "workloads");
    const ws_node *machine = machines ? ws_axis_value(machines, point) : plan->machine;
    const ws_node *list = lists ? ws_axis_value(lists, point) : plan->workloads;
    ws_file_name *workloads = WS_NEW(study->arena, ws_file_name, WS_MAX(list->count, 1));
    ws_settings settings = {0};
    size_t count = 0;

    if (!workloads || !ws_settings_append(study->arena, &settings, &plan->settings))
        return false;
    for (const ws_node *item = next_name(list, NULL); item; item = next_name(list, item))
        workloads[count++] = (ws_file_name){item->text, item->loc};
    for (uint32_t i = 0; i < plan->axes.list.count; i++) {
        const ws_axis *axis = &plan->axes.list.items[i];

        if (axis != machines && axis != lists &&
            !add_axis_setting(study->arena, axis, point, &settings))
            return false;
    }
    if (last && !ws_settings_append(study->arena, &settings, last))
        return false;
    *request = (ws_request){.preset_dirs = study->preset_dirs,
                            .registry = &study->registry,
                            .machine = {machine->text, machine->loc},
                            .workloads = workloads,
                            .workload_count = count,
                            .settings = settings.items,
                            .setting_count = settings.count};
    return true;
}

ws_status ws_plan_expand(const ws_study *study, const ws_plan *plan, const ws_settings *last,
                         ws_requests *requests, ws_error *err)
{
    if (!WS_VEC_RESERVE(study->arena, requests, ws_plan_runs(plan)))
        return ws_fail_memory(err);
    for (uint32_t point = 0; point < plan->axes.points; point++) {
        ws_request request;

        if (!make_request(study, plan, point, last, &request))
            return ws_fail_memory(err);
        for (uint32_t i = 0; i < plan->seeds.count; i++) {
            request.seed = plan->seeds.items[i];
            requests->items[requests->count++] = request;
        }
    }
    return WS_OK;
}

void ws_plan_name_run(const ws_plan *plan, uint32_t run, ws_error *err)
{
    ws_arena scratch = {0};

    ws_error_append(err, "\n  at");
    for (uint32_t i = 0; i < plan->axes.list.count; i++) {
        const ws_axis *axis = &plan->axes.list.items[i];
        const char *text = ws_node_text(&scratch, ws_axis_value(axis, run / plan->seeds.count));

        ws_error_append(err, " %s=%s,", axis->path, text ? text : "");
    }
    ws_error_append(err, " seed %" PRIu64, plan->seeds.items[run % plan->seeds.count]);
    ws_arena_free(&scratch);
}

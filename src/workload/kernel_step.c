/* Reads `kernel` steps. */
#include "config/yaml.h"
#include "kernel/sources.h"
#include "workload/step_reader.h"

#include <string.h>

/* Goes down to single values, since `--set with.args.3.i32=1` arrives as nested mappings, which
 * would otherwise replace the whole list. */
static ws_status lay_over(ws_arena *arena, ws_node *launch, const char *path, const ws_node *change,
                          ws_error *err)
{
    const ws_node *present = path ? ws_node_find(launch, path) : NULL;

    if (change->type == WS_MAPPING && present && present->count) {
        WS_EACH_CHILD (part, change)
            WS_TRY(lay_over(arena, launch, ws_arena_printf(arena, "%s.%s", path, part->key), part,
                            err));
        return WS_OK;
    }

    ws_node *value = ws_node_copy(arena, change);
    return path && value ? ws_node_set(arena, launch, path, value, err) : ws_fail_memory(err);
}

static ws_status load_launch(const ws_loader *loader, const ws_node *name, const ws_node *with,
                             ws_kernel_list *out, ws_error *err)
{
    ws_node *launch;

    WS_TRY(ws_yaml_load(loader->arena, loader->inputs, name->text, name->loc, &launch, err));
    for (const ws_node *change = with ? with->first : NULL; change; change = change->next)
        WS_TRY(lay_over(loader->arena, launch, change->key, change, err));
    return ws_ptx_load(loader->arena, loader->inputs, launch, out, err);
}

static ws_status load_once(const ws_loader *loader, const ws_node *name, bool is_trace,
                           ws_kernel_list *out, ws_error *err)
{
    ws_kernel_files *files = loader->kernel_files;
    ws_kernel_file file = {.is_trace = is_trace};

    WS_TRY(ws_inputs_find(loader->inputs, name->text, name->loc, &file.path, err));
    for (uint32_t i = 0; i < files->count; i++) {
        *out = files->items[i].kernels;
        if (files->items[i].is_trace == is_trace && strcmp(files->items[i].path, file.path) == 0)
            return WS_OK;
    }
    if (is_trace)
        WS_TRY(ws_trace_load(loader->arena, loader->inputs, name->text, name->loc, out, err));
    else
        WS_TRY(load_launch(loader, name, NULL, out, err));
    file.kernels = *out;
    return WS_VEC_PUSH(loader->arena, files, file) ? WS_OK : ws_fail_memory(err);
}

static ws_status load(const ws_loader *loader, const ws_step_fields *fields, ws_kernel_list *out,
                      ws_error *err)
{
    const ws_node *name = ws_node_find(fields->body, fields->trace ? "trace" : "launch");

    if ((fields->launch != NULL) + (fields->trace != NULL) + (fields->synthetic != NULL) != 1)
        return ws_fail(err, WS_EINPUT, fields->body->key_loc,
                       "kernel: give exactly one of launch, trace and synthetic");
    if (fields->with && (!fields->launch || fields->with->type != WS_MAPPING))
        return ws_fail(err, WS_EINPUT, fields->with->key_loc,
                       "`with` goes with `launch`, and is a mapping such as {registers: 40}");
    if (fields->synthetic)
        return ws_synthetic_load(loader->arena, fields->synthetic, out, err);
    if (fields->with)
        return load_launch(loader, name, fields->with, out, err);
    return load_once(loader, name, fields->trace != NULL, out, err);
}

ws_status ws_kernel_step_read(ws_step_reader *reader, ws_step *step)
{
    ws_job *job = reader->job;
    ws_kernel_step kernels = {.first = job->kernel_count, .node = reader->takers[0]};

    WS_TRY(load(reader->loader, &reader->fields, &kernels.list, reader->err));
    for (uint32_t i = 0; i < kernels.list.count; i++)
        WS_TRY(ws_gpu_check_kernel(reader->loader->platform->gpu, kernels.list.kernels[i],
                                   reader->err));
    job->kernel_count += kernels.list.count;
    step->detail = job->kernel_steps.count;
    if (!WS_VEC_PUSH(reader->loader->arena, &job->kernel_steps, kernels))
        return ws_fail_memory(reader->err);
    return WS_OK;
}

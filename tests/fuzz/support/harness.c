#include "fuzz/support/harness.h"

#include "base/json.h"
#include "base/output.h"
#include "cluster/machine.h"
#include "config/yaml.h"
#include "workload/workload.h"

#include <stdlib.h>
#include <string.h>

static const char *const presets[] = {WS_SOURCE_DIR "/configs", WS_SOURCE_DIR "/workloads", NULL};

/* libFuzzer passes no context, so what is too slow to make for each input is kept here. */
typedef struct {
    ws_arena arena;
    const char *folder;
    ws_study study;
    ws_machine machine;
    FILE *sink;
} lasting;

static lasting *kept(void);

static void release(void)
{
    fclose(kept()->sink);
    ws_arena_free(&kept()->arena);
}

static lasting *kept(void)
{
    static lasting all;
    ws_node *root;
    ws_error err;

    if (all.sink)
        return &all;
    all.sink = fopen("/dev/null", "w");
    if (!all.sink || atexit(release))
        abort();
    fuzz_require(ws_make_temporary_folder(&all.arena, &all.folder, &err), &err);
    fuzz_require(ws_study_init(&all.study, &all.arena, presets,
                               &(ws_study_options){.folder = all.folder, .jobs = 1}, &err),
                 &err);
    fuzz_require(
        ws_yaml_load(&all.arena, all.study.inputs, "cluster-8sm.yaml", WS_NOWHERE, &root, &err),
        &err);
    fuzz_require(ws_machine_read(&all.arena, &all.study.registry, root, &all.machine, &err), &err);
    return &all;
}

const char *fuzz_folder(void)
{
    return kept()->folder;
}

FILE *fuzz_sink(void)
{
    return kept()->sink;
}

const char *fuzz_file(ws_arena *arena, const char *name, const void *data, size_t size)
{
    const char *path = ws_arena_printf(arena, "%s/%s", fuzz_folder(), name);

    /* Cutting a file short, unlike removing it, makes some file systems wait for the disk. */
    remove(path);

    FILE *file = fopen(path, "wb");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file))
        abort();
    return path;
}

void fuzz_require(ws_status status, const ws_error *err)
{
    if (status == WS_OK)
        return;
    fprintf(stderr, "%s:%u: status %d: %s\n", err->file, err->line, status, err->message);
    abort();
}

bool fuzz_accepts(ws_status status, const ws_error *err)
{
    if (status != WS_OK && (status == WS_EINTERNAL || err->status != status || !*err->message))
        fuzz_require(status, err);
    return status == WS_OK;
}

ws_study fuzz_study(ws_arena *arena)
{
    ws_study study = kept()->study;

    study.arena = arena;
    study.inputs = ws_inputs_create(arena, presets);
    return study;
}

ws_status fuzz_apply_settings(ws_arena *arena, const uint8_t *data, size_t size, ws_node *root,
                              ws_error *err)
{
    static const char mark[] = "#set ";
    char *text = ws_arena_strndup(arena, size ? (const char *)data : "", size), *rest;

    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        const char *path, *value;

        if (strncmp(line, mark, strlen(mark)) != 0)
            continue;
        WS_TRY(ws_setting_split(arena, line + strlen(mark), &path, &value, err));
        WS_TRY(ws_yaml_set(arena, root, path, value, err));
    }
    return WS_OK;
}

void fuzz_read_workload(ws_arena *arena, const char *path, const uint8_t *data, size_t size)
{
    ws_loader loader = {arena, fuzz_study(arena).inputs, &kept()->machine.platform, 1,
                        &(ws_kernel_files){0}};
    ws_node *root = ws_node_new(arena, WS_MAPPING, WS_NOWHERE);
    ws_job *jobs;
    uint32_t count;
    ws_error err;

    if (fuzz_accepts(ws_workload_add_file(arena, loader.inputs, path, WS_NOWHERE, root, &err),
                     &err) &&
        fuzz_accepts(fuzz_apply_settings(arena, data, size, root, &err), &err) &&
        fuzz_accepts(ws_workload_read(&loader, root, &jobs, &count, &err), &err) &&
        !ws_json_keep(arena, ws_node_to_json(root)))
        abort();
}

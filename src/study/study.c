#include "study/study.h"

#include "cluster/machine.h"
#include "config/yaml.h"
#include "policy/plugin.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static ws_status add_setting(ws_study *study, const char *text, ws_error *err)
{
    ws_setting setting = {0};

    WS_TRY(ws_setting_split(study->arena, text, &setting.path, &setting.text, err));
    return WS_VEC_PUSH(study->arena, &study->settings, setting) ? WS_OK : ws_fail_memory(err);
}

ws_status ws_study_init(ws_study *study, ws_arena *arena, const char *const *preset_dirs,
                        const ws_study_options *options, ws_error *err)
{
    *study = (ws_study){.arena = arena,
                        .options = *options,
                        .preset_dirs = preset_dirs,
                        .registry = {.arena = arena},
                        .inputs = ws_inputs_create(arena, preset_dirs)};
    if (!study->inputs)
        return ws_fail_memory(err);
    WS_TRY(ws_machine_register(&study->registry, err));
    for (const char *const *path = options->plugins; path && *path; path++)
        WS_TRY(ws_plugin_load(&study->registry, *path, err));
    for (const char *const *text = options->settings; text && *text; text++)
        WS_TRY(add_setting(study, *text, err));
    return WS_OK;
}

/* Only the folder is resolved: the file may be a link, whose neighbours are the ones meant. */
ws_status ws_study_load(const ws_study *study, const char *name, const char **path, ws_node **root,
                        ws_error *err)
{
    char resolved[PATH_MAX];

    WS_TRY(ws_inputs_find(study->inputs, name, WS_NOWHERE, path, err));

    const char *slash = strrchr(*path, '/');
    const char *file = slash ? slash + 1 : *path;
    const char *folder = ws_arena_printf(study->arena, "%.*s.", (int)(file - *path), *path);
    if (folder && !realpath(folder, resolved))
        return ws_fail(err, WS_EIO, (ws_loc){.file = name}, "%s", strerror(errno));
    *path = folder ? ws_arena_printf(study->arena, "%s/%s", resolved, file) : NULL;
    if (!*path)
        return ws_fail_memory(err);
    return ws_yaml_load(study->arena, study->inputs, *path, WS_NOWHERE, root, err);
}

ws_status ws_settings_read(ws_arena *arena, const ws_node *mapping, ws_settings *settings,
                           ws_error *err)
{
    if (!mapping || mapping->type == WS_NULL)
        return WS_OK;
    if (mapping->type != WS_MAPPING)
        return ws_fail(err, WS_EINPUT, mapping->loc,
                       "%s: expected settings, such as {nic.tlb.enabled: false}", mapping->key);
    WS_EACH_CHILD (child, mapping)
        if (!WS_VEC_PUSH(arena, settings, (ws_setting){child->key, NULL, child}))
            return ws_fail_memory(err);
    return WS_OK;
}

bool ws_settings_append(ws_arena *arena, ws_settings *to, const ws_settings *from)
{
    for (uint32_t i = 0; i < from->count; i++)
        if (!WS_VEC_PUSH(arena, to, from->items[i]))
            return false;
    return true;
}

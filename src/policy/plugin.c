#include "policy/plugin.h"

#include "base/reader.h"
#include "base/suggest.h"
#include "weftsim/plugin.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static void unload(void *library)
{
    dlclose(library);
}

/* Every kind has a built-in policy, so those tell which kinds there are. */
static ws_status check_kind(const ws_registry *registry, const ws_policy *policy, ws_error *err)
{
    ws_suggestion suggestion = {.typed = policy->kind};

    for (uint32_t i = 0; i < registry->policies.count; i++) {
        const char *kind = registry->policies.items[i]->kind;

        if (strcmp(kind, policy->kind) == 0)
            return WS_OK;
        ws_suggestion_offer(&suggestion, kind, strlen(kind));
    }
    ws_error_set(err, WS_EINPUT, WS_NOWHERE, "there is no kind of policy called '%s'",
                 policy->kind);
    ws_suggestion_append(&suggestion, err);
    return WS_EINPUT;
}

static ws_status add_policies(ws_registry *registry, const ws_plugin *plugin, ws_error *err)
{
    if (!plugin)
        return ws_fail(err, WS_EINPUT, WS_NOWHERE,
                       "not a weftsim plug-in: its source must end with WS_PLUGIN(...)");
    if (plugin->interface != WS_PLUGIN_INTERFACE)
        return ws_fail(err, WS_EINPUT, WS_NOWHERE,
                       "built for plug-in interface version %u, but this weftsim has version %d; "
                       "compile it again",
                       plugin->interface, WS_PLUGIN_INTERFACE);
    for (uint32_t i = 0; i < registry->policies.count; i++)
        if (registry->policies.items[i] == plugin->policies[0])
            return WS_OK;
    for (const void *const *entry = plugin->policies; *entry; entry++) {
        const ws_policy *policy = *entry;

        if (policy->kind)
            WS_TRY(check_kind(registry, policy, err));
        WS_TRY(ws_registry_add_policy(registry, policy, err));
    }
    return WS_OK;
}

ws_status ws_plugin_load(ws_registry *registry, const char *path, ws_error *err)
{
    /* Without a slash, dlopen would search the system's libraries and not this folder. */
    const char *file =
        ws_arena_printf(registry->arena, "%s%s", strchr(path, '/') ? "" : "./", path);
    ws_plugin_file loaded = {.path = file};

    if (!file)
        return ws_fail_memory(err);
    WS_TRY(ws_file_checksum(path, &loaded.checksum, err));

    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return ws_fail(err, WS_EIO, (ws_loc){.file = path}, "cannot load the plug-in: %s",
                       dlerror());
    if (!ws_arena_defer(registry->arena, unload, library) ||
        !WS_VEC_PUSH(registry->arena, &registry->plugins, loaded))
        return ws_fail_memory(err);

    ws_status status = add_policies(registry, dlsym(library, "weftsim_plugin"), err);
    if (status != WS_OK)
        snprintf(err->file, sizeof err->file, "%s", path);
    return status;
}

#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for dladdr */
#include "api/presets.h"

#include "base/bits.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* As from PREFIX/lib/x86_64-linux-gnu/libweftsim.so to PREFIX. */
enum { LEVELS_UP = 3 };

static const char *const folders[] = {"configs", "workloads"};

/* Looks for share/weftsim in each folder above a file, so an installation can be moved. A build
 * folder has the same layout, made of links. */
static bool find_above(const char *file, char found[][PATH_MAX])
{
    char prefix[PATH_MAX];
    char *slash;

    if (!realpath(file, prefix))
        return false;
    for (int level = 0; level < LEVELS_UP && (slash = strrchr(prefix, '/')); level++) {
        size_t count = 0;
        *slash = '\0';
        for (size_t i = 0; i < WS_LENGTH(folders); i++) {
            char path[PATH_MAX];
            count +=
                snprintf(path, sizeof path, "%s/share/weftsim/%s", prefix, folders[i]) < PATH_MAX &&
                realpath(path, found[i]);
        }
        if (count == WS_LENGTH(folders))
            return true;
    }
    return false;
}

const char *const *ws_preset_dirs(ws_arena *arena)
{
    const char **dirs = WS_NEW(arena, const char *, WS_LENGTH(folders) + 1);
    char found[WS_LENGTH(folders)][PATH_MAX];
    Dl_info library;

    if (!dirs)
        return NULL;
    /* Linked into a program, this code has the program's name, which need not be a path. */
    bool in_library = dladdr(folders, &library) && strstr(library.dli_fname, "libweftsim.so");
    if (!find_above(in_library ? library.dli_fname : "/proc/self/exe", found))
        return dirs;
    for (size_t i = 0; i < WS_LENGTH(folders); i++) {
        if (!(dirs[i] = ws_arena_strdup(arena, found[i])))
            return NULL;
    }
    return dirs;
}

#include "config/inputs.h"

#include "base/json.h"

#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct ws_inputs {
    pthread_mutex_t lock;
    ws_arena paths;
    const char *const *preset_dirs;
    json_t *checksums, *warnings; /* objects, keyed by path and by text */
};

static void release(void *object)
{
    ws_inputs *inputs = object;

    json_decref(inputs->checksums);
    json_decref(inputs->warnings);
    ws_arena_free(&inputs->paths);
    pthread_mutex_destroy(&inputs->lock);
}

ws_inputs *ws_inputs_create(ws_arena *arena, const char *const *preset_dirs)
{
    ws_inputs *inputs = WS_NEW(arena, ws_inputs, 1);

    if (!inputs || pthread_mutex_init(&inputs->lock, NULL))
        return NULL;
    inputs->preset_dirs = preset_dirs;
    inputs->checksums = json_object();
    inputs->warnings = json_object();
    return ws_arena_defer(arena, release, inputs) && inputs->checksums && inputs->warnings ? inputs
                                                                                           : NULL;
}

static bool exists_in(const char *folder, size_t length, const char *name, char path[PATH_MAX])
{
    const char *slash = length && folder[length - 1] != '/' ? "/" : "";

    return snprintf(path, PATH_MAX, "%.*s%s%s", (int)length, folder, slash, name) < PATH_MAX &&
           access(path, F_OK) == 0;
}

ws_status ws_inputs_find(ws_inputs *inputs, const char *name, ws_loc from, const char **path,
                         ws_error *err)
{
    char found[PATH_MAX];
    bool relative = name[0] != '/';
    const char *slash = relative && from.file ? strrchr(from.file, '/') : NULL;
    bool exists = slash ? exists_in(from.file, (size_t)(slash - from.file) + 1, name, found)
                        : exists_in("", 0, name, found);

    /* A file that names its own name, as a sweep called after its machine does, means the preset.
     */
    bool settled = exists && !(from.file && strcmp(found, from.file) == 0);
    for (const char *const *dir = inputs->preset_dirs; relative && !settled && *dir; dir++)
        settled = exists_in(*dir, strlen(*dir), name, found);
    if (exists && !settled)
        snprintf(found, sizeof found, "%s", from.file);
    exists |= settled;
    if (!exists || !name[0])
        return ws_fail(err, WS_EIO, from.file ? from : (ws_loc){.file = name},
                       "cannot find '%s': no such file%s", name,
                       !relative ? ""
                       : slash   ? " beside this one or among the presets"
                                 : " here or among the presets");

    pthread_mutex_lock(&inputs->lock);
    *path = ws_arena_strdup(&inputs->paths, found);
    pthread_mutex_unlock(&inputs->lock);
    return *path ? WS_OK : ws_fail_memory(err);
}

static ws_status keep(ws_inputs *inputs, json_t *object, const char *key, json_t *value,
                      ws_error *err)
{
    pthread_mutex_lock(&inputs->lock);
    int failed = json_object_set_new_nocheck(object, key, value);
    pthread_mutex_unlock(&inputs->lock);
    return failed ? ws_fail_memory(err) : WS_OK;
}

json_t *ws_checksum_json(uint64_t checksum)
{
    return json_sprintf("crc64:%016" PRIx64, checksum);
}

ws_status ws_inputs_record(ws_inputs *inputs, const char *path, uint64_t checksum, ws_error *err)
{
    json_t *entry =
        json_pack("{s:o, s:o}", "path", ws_json_text(path), "checksum", ws_checksum_json(checksum));

    return keep(inputs, inputs->checksums, path, entry, err);
}

ws_status ws_inputs_warn(ws_inputs *inputs, ws_error *err, const char *format, ...)
{
    char text[WS_ERROR_MESSAGE_MAX];
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    return keep(inputs, inputs->warnings, text, ws_json_text(text), err);
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Threads meet files in any order; sorting keeps the results the same. */
static json_t *values_by_key(json_t *object)
{
    const char **keys = calloc(json_object_size(object) + 1, sizeof *keys);
    json_t *values = keys ? json_array() : NULL;
    size_t count = 0;

    if (values) {
        for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
            keys[count++] = json_object_iter_key(at);
        qsort(keys, count, sizeof *keys, compare_keys);
    }
    for (size_t i = 0; values && i < count; i++)
        if (json_array_append_new(values, json_deep_copy(json_object_get(object, keys[i])))) {
            json_decref(values);
            values = NULL;
        }
    free(keys);
    return values;
}

ws_status ws_inputs_report(ws_inputs *inputs, json_t *results, ws_error *err)
{
    pthread_mutex_lock(&inputs->lock);
    ws_status status = ws_json_put(results, "inputs", values_by_key(inputs->checksums), err);
    if (status == WS_OK)
        status = ws_json_put(results, "warnings", values_by_key(inputs->warnings), err);
    pthread_mutex_unlock(&inputs->lock);
    return status;
}

/* For dladdr1. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */

#include "study/store.h"

#include "base/json.h"
#include "base/output.h"
#include "base/reader.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <lzma.h>
#include <string.h>
#include <unistd.h>

#define BASELINE "alone", ".json"
#define BASELINE_LOCK "alone", ".lock"

static ws_status make_shelf(ws_arena *arena, const char *folder, const char *shelf, ws_error *err)
{
    const char *path = ws_arena_printf(arena, "%s/%s", folder, shelf);

    return path ? ws_make_folder(path, err) : ws_fail_memory(err);
}

ws_status ws_store_make_folders(const ws_store *store, ws_arena *arena, ws_error *err)
{
    WS_TRY(ws_make_folder(store->folder, err));
    WS_TRY(make_shelf(arena, store->folder, WS_POINTS, err));
    return make_shelf(arena, store->folder, "alone", err);
}

/* The shared library that this code is in or, if it was linked statically, the program. */
static const char *simulator_file(void)
{
    static const char program[] = "/proc/self/exe";
    struct link_map *object = NULL;
    Dl_info ignored;

    dladdr1(program, &ignored, (void **)&object, RTLD_DL_LINKMAP);
    return object && *object->l_name ? object->l_name : program;
}

ws_status ws_store_open(ws_store *store, const ws_study *study, const char *folder, ws_error *err)
{
    *store = (ws_store){.folder = folder, .checksums = ws_json_keep(study->arena, json_object())};
    if (!store->checksums)
        return ws_fail_memory(err);
    WS_TRY(ws_file_checksum(simulator_file(), &store->build, err));
    for (uint32_t i = 0; i < study->registry.plugins.count; i++)
        store->build = lzma_crc64((const uint8_t *)&study->registry.plugins.items[i].checksum,
                                  sizeof(uint64_t), store->build);
    return WS_OK;
}

uint64_t ws_store_key(const ws_store *store, const char *text)
{
    return lzma_crc64((const uint8_t *)text, strlen(text), store->build);
}

const char *ws_store_path(const ws_store *store, ws_arena *arena, uint64_t key, const char *shelf,
                          const char *ending)
{
    return ws_arena_printf(arena, "%s/%s/%016" PRIx64 "%s", store->folder, shelf, key, ending);
}

ws_status ws_store_read(const ws_store *store, ws_arena *arena, uint64_t key, const char *shelf,
                        const char *ending, json_t **record, ws_error *err)
{
    const char *path = ws_store_path(store, arena, key, shelf, ending);

    errno = 0; /* Jansson reports some failed allocations as errors of syntax */
    *record = path ? ws_json_keep(arena, json_load_file(path, 0, NULL)) : NULL;
    return !*record && (!path || errno == ENOMEM) ? ws_fail_memory(err) : WS_OK;
}

static ws_status write_record(const char *path, const json_t *record, ws_error *err)
{
    ws_output output;

    WS_TRY(ws_output_open(&output, path, err));

    bool whole = json_dumpf(record, output.stream, JSON_COMPACT) == 0 || ferror(output.stream);
    return ws_output_close(&output, whole ? WS_OK : ws_fail_memory(err), err);
}

ws_status ws_store_write(const ws_store *store, uint64_t key, const char *shelf, const char *ending,
                         const json_t *record, ws_error *err)
{
    ws_arena scratch = {0};
    const char *path = ws_store_path(store, &scratch, key, shelf, ending);
    ws_status status = path && record ? write_record(path, record, err) : ws_fail_memory(err);

    ws_arena_free(&scratch);
    return status;
}

/* In the form that results give it; JSON's null for a file that cannot be read. */
static const json_t *current_checksum(const ws_store *store, const char *path)
{
    uint64_t checksum;
    ws_error ignored;

    if (!json_object_get(store->checksums, path))
        json_object_set_new(store->checksums, path,
                            ws_file_checksum(path, &checksum, &ignored) == WS_OK
                                ? ws_checksum_json(checksum)
                                : json_null());
    return json_object_get(store->checksums, path);
}

bool ws_store_is_fresh(const ws_store *store, const json_t *record)
{
    const json_t *inputs = json_object_get(record, "inputs");

    for (size_t i = 0; i < json_array_size(inputs); i++) {
        const json_t *input = json_array_get(inputs, i);
        const char *path = json_string_value(json_object_get(input, "path"));

        if (!path || !json_equal(json_object_get(input, "checksum"), current_checksum(store, path)))
            return false;
    }
    return json_is_array(inputs);
}

/* Whoever misses a baseline holds its lock until it is kept, so that it is computed only once. */
typedef struct {
    const ws_store *store;
    const ws_experiment *experiment;
    ws_arena arena;
    int lock;
} baselines;

enum { BASELINE_WORDS = sizeof(ws_baseline) / sizeof(uint64_t) };

static void unlock(baselines *cache)
{
    if (cache->lock >= 0)
        close(cache->lock);
    cache->lock = -1;
}

/* Where the file system has no locks, a baseline may be computed twice, with the same result. */
static void lock(baselines *cache, uint64_t key)
{
    const char *path = ws_store_path(cache->store, &cache->arena, key, BASELINE_LOCK);

    unlock(cache);
    cache->lock = path ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;
    if (cache->lock >= 0)
        (void)!lockf(cache->lock, F_LOCK, 0);
}

static bool find_baseline(void *context, const char *text, ws_baseline *out)
{
    baselines *cache = context;
    uint64_t key = ws_store_key(cache->store, text);
    uint64_t words[BASELINE_WORDS];
    json_t *record;
    ws_error ignored;

    lock(cache, key);
    (void)ws_store_read(cache->store, &cache->arena, key, BASELINE, &record, &ignored);

    const json_t *values = json_object_get(record, "baseline");
    if (json_array_size(values) != BASELINE_WORDS || !ws_store_is_fresh(cache->store, record))
        return false;
    for (size_t i = 0; i < BASELINE_WORDS; i++)
        words[i] = (uint64_t)json_integer_value(json_array_get(values, i));
    memcpy(out, words, sizeof words);
    unlock(cache);
    return true;
}

/* A baseline that cannot be kept is only computed again. */
static void keep_baseline(void *context, const char *text, const ws_baseline *baseline)
{
    baselines *cache = context;
    json_t *record = ws_json_keep(&cache->arena, json_pack("{s:[]}", "baseline"));
    uint64_t words[BASELINE_WORDS];
    ws_error ignored;

    memcpy(words, baseline, sizeof words);
    for (size_t i = 0; i < BASELINE_WORDS; i++)
        json_array_append_new(json_object_get(record, "baseline"),
                              json_integer((json_int_t)words[i]));
    if (record && ws_experiment_describe(cache->experiment, record, &ignored) == WS_OK)
        (void)ws_store_write(cache->store, ws_store_key(cache->store, text), BASELINE, record,
                             &ignored);
    unlock(cache);
}

ws_status ws_store_run(const ws_store *store, const ws_experiment *experiment, json_t **results,
                       ws_error *err)
{
    baselines context = {.store = store, .experiment = experiment, .lock = -1};
    ws_baseline_cache cache = {&context, find_baseline, keep_baseline};
    ws_status status = ws_experiment_run(
        experiment, &(ws_run_options){.threads = 1, .cache = &cache}, results, err);

    unlock(&context);
    ws_arena_free(&context.arena);
    return status;
}

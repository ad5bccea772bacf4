/* Accel-Sim's kernel lists: one copy or one kernel's trace a line. */

/* For FNM_CASEFOLD. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */

#include "base/reader.h"
#include "base/vec.h"
#include "kernel/sources.h"
#include "kernel/trace/source.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { KEPT_BYTES = 16 << 20 }; /* of decoded kernels, in one list */

typedef struct {
    ws_arena *arena;
    ws_inputs *inputs;
    ws_error *err;
    uint64_t budget;
    WS_VEC(const ws_kernel *) kernels;
} list;

static bool has_name(const char *path, const char *const *patterns)
{
    const char *slash = strrchr(path, '/');

    for (; *patterns; patterns++)
        if (fnmatch(*patterns, slash ? slash + 1 : path, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

static bool is_list(const char *path)
{
    return has_name(path, (const char *const[]){"kernelslist", "kernelslist_ctx_*", "*.g", NULL});
}

static bool find_list_in(const char *folder, char path[PATH_MAX])
{
    static const char *const names[] = {"kernelslist.g", "kernelslist"};
    const char *slash = *folder && folder[strlen(folder) - 1] == '/' ? "" : "/";

    for (size_t i = 0; i < WS_LENGTH(names); i++)
        if (snprintf(path, PATH_MAX, "%s%s%s", folder, slash, names[i]) < PATH_MAX &&
            access(path, F_OK) == 0)
            return true;
    return false;
}

bool ws_is_trace(const char *path)
{
    return is_list(path) || find_list_in(path, (char[PATH_MAX]){0}) ||
           has_name(path, (const char *const[]){"*.trace", "*.trace[gz]", "*.trace.[gx]z",
                                                "*.traceg.[gx]z", NULL});
}

static ws_status add_kernel(list *l, const char *path, ws_loc from)
{
    const ws_kernel *kernel;

    if (has_name(path, (const char *const[]){"*.tracez", NULL}))
        return ws_fail(l->err, WS_EINPUT, from,
                       "'%s' is in Accel-Sim's binary form; have Accel-Sim convert it to text",
                       path);
    WS_TRY(ws_trace_kernel_load(l->arena, l->inputs, path, from, &l->budget, &kernel, l->err));
    return WS_VEC_PUSH(l->arena, &l->kernels, kernel) ? WS_OK : ws_fail_memory(l->err);
}

/* As in Accel-Sim, copies and allocations take no time and warm no cache. */
static bool is_host_call(const char *line)
{
    return fnmatch("Memcpy*", line, 0) == 0 || fnmatch("cu*,0x*", line, 0) == 0;
}

static ws_status read_lines(list *l, ws_reader *reader)
{
    for (;;) {
        char *line;
        const char *path;

        WS_TRY(ws_reader_line(reader, &line, l->err));
        if (!line)
            return WS_OK;
        line += strspn(line, " \t");
        for (size_t length = strlen(line); length && strchr(" \t", line[length - 1]);)
            line[--length] = '\0';
        if (!*line || *line == '#' || is_host_call(line))
            continue;
        WS_TRY(ws_inputs_find(l->inputs, line, ws_reader_loc(reader), &path, l->err));
        WS_TRY(add_kernel(l, path, ws_reader_loc(reader)));
    }
}

static ws_status read_list(list *l, const char *path, ws_loc from)
{
    ws_reader *reader;

    WS_TRY(ws_reader_open(path, from, &reader, l->err));
    ws_status status = read_lines(l, reader);
    uint64_t checksum = ws_reader_checksum(reader);
    ws_reader_close(reader);
    WS_TRY(status);
    if (l->kernels.count == 0)
        return ws_fail(l->err, WS_EINPUT, ((ws_loc){path, 1, 1}), "the list names no kernel");
    return ws_inputs_record(l->inputs, path, checksum, l->err);
}

ws_status ws_trace_load(ws_arena *arena, ws_inputs *inputs, const char *name, ws_loc from,
                        ws_kernel_list *out, ws_error *err)
{
    list l = {.arena = arena, .inputs = inputs, .err = err, .budget = KEPT_BYTES};
    struct stat status;
    char inside[PATH_MAX];
    const char *path;

    WS_TRY(ws_inputs_find(inputs, name, from, &path, err));
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        if (!find_list_in(path, inside))
            return ws_fail(err, WS_EINPUT, from, "the folder '%s' has no kernelslist.g", path);
        if (!(path = ws_arena_strdup(arena, inside)))
            return ws_fail_memory(err);
    }
    WS_TRY((is_list(path) ? read_list : add_kernel)(&l, path, from));
    *out = (ws_kernel_list){l.kernels.items, l.kernels.count};
    return WS_OK;
}

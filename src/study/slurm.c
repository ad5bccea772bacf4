#include "study/slurm.h"

#include "base/json.h"
#include "base/output.h"
#include "study/child.h"
#include "study/workers.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* How many of the pending runs' files one progress report looks for, to spare a shared disk. */
enum { LOOKS_PER_REPORT = 20 };

typedef struct {
    ws_arena *arena;
    const ws_batch *batch;
    const char *folder; /* absolute, of this submission: its script, its list and its logs */
    uint32_t tasks;
    ws_texts command; /* sbatch and its arguments */
    ws_error *err;
} submission;

/* The number after `name` and an equals sign in the site's configuration, or `otherwise`. */
static uint64_t site_limit(const char *config, const char *name, uint64_t otherwise)
{
    const char *at = strstr(config, name);

    return at ? strtoull(at + strlen(name) + strspn(at + strlen(name), " ="), NULL, 10) : otherwise;
}

static ws_status count_tasks(submission *s)
{
    ws_child child;

    WS_TRY(ws_child_start(&child, s->arena, (const char *[]){"scontrol", "show", "config", NULL},
                          s->err));
    WS_TRY(ws_child_finish(&child, s->err));
    if (child.status != 0)
        return ws_fail(s->err, WS_EIO, WS_NOWHERE, "scontrol failed: %s", child.text.items);

    /* Indices stay below MaxArraySize, and SchedulerParameters may allow fewer tasks still. */
    uint64_t most = site_limit(child.text.items, "\nMaxArraySize", 0);
    most = WS_MIN(most, site_limit(child.text.items, "max_array_tasks", most));
    if (most == 0)
        return ws_fail(s->err, WS_EINPUT, WS_NOWHERE, "this Slurm site allows no job arrays");
    s->tasks = (uint32_t)WS_MIN(most, s->tasks);
    return WS_OK;
}

/* A `value` of NULL makes a flag. `tasks` is ours: the most tasks that the array may have. */
static ws_status add_option(submission *s, const char *name, size_t length, const char *value,
                            ws_loc loc)
{
    static const char *const ours[] = {"array", "wrap", "wait", "parsable"};
    const char *option = ws_arena_printf(s->arena, "--%.*s%s%s", (int)length, name,
                                         value ? "=" : "", value ? value : "");
    uint64_t most;

    if (length == strlen("tasks") && strncmp(name, "tasks", length) == 0) {
        WS_TRY(
            ws_node_quantity(&(ws_node){.type = WS_SCALAR, .loc = loc, .text = value ? value : ""},
                             "tasks", WS_COUNT, &most, s->err));
        s->tasks = (uint32_t)WS_MAX(WS_MIN(most, s->tasks), 1);
        return WS_OK;
    }

    bool allowed = length > 0 && isalpha((unsigned char)*name);
    for (size_t i = 0; i < WS_LENGTH(ours); i++)
        allowed &= strncmp(ours[i], name, length) != 0; /* sbatch takes abbreviations */
    if (!allowed)
        return ws_fail(s->err, WS_EINPUT, loc,
                       "'%.*s' cannot be passed on; name a long option of sbatch without its "
                       "dashes, other than array, wrap, wait and parsable",
                       (int)length, name);
    return option && WS_VEC_PUSH(s->arena, &s->command, option) ? WS_OK : ws_fail_memory(s->err);
}

static ws_status add_options(submission *s, const ws_node *site, const char *const *given)
{
    if (site && site->type != WS_MAPPING && site->type != WS_NULL)
        return ws_fail(s->err, WS_EINPUT, site->loc,
                       "slurm: expected options of sbatch, such as {partition: short, time: 30}");
    for (const ws_node *option = site ? site->first : NULL; option; option = option->next) {
        const char *value = option->text;

        if (!value)
            return ws_fail(s->err, WS_EINPUT, option->loc, "slurm.%s: expected one value",
                           option->key);
        if (strcmp(value, "false") != 0)
            WS_TRY(add_option(s, option->key, strlen(option->key),
                              strcmp(value, "true") == 0 ? NULL : value, option->key_loc));
    }
    for (; given && *given; given++) {
        size_t length = strcspn(*given, "=");

        WS_TRY(add_option(s, *given, length, (*given)[length] ? *given + length + 1 : NULL,
                          WS_NOWHERE));
    }
    return WS_OK;
}

static ws_status open_file(const submission *s, const char *name, ws_output *output)
{
    const char *path = ws_arena_printf(s->arena, "%s/%s", s->folder, name);

    return path ? ws_output_open(output, path, s->err) : ws_fail_memory(s->err);
}

static ws_status write_list(const submission *s)
{
    ws_output output;

    WS_TRY(open_file(s, "runs.json", &output));
    fprintf(output.stream, "{\"tasks\": %u, \"runs\": [", s->tasks);
    for (uint32_t i = 0; i < s->batch->pending.count; i++)
        fprintf(output.stream, "%s%u", i ? ", " : "", s->batch->pending.items[i]);
    fputs("]}\n", output.stream);
    return ws_output_close(&output, WS_OK, s->err);
}

static bool add_words(submission *s, const char *option, const char *const *values)
{
    for (; values && *values; values++)
        if (!WS_VEC_PUSH(s->arena, &s->command, option) ||
            !WS_VEC_PUSH(s->arena, &s->command, *values))
            return false;
    return true;
}

/* The script holds no text of the user's: the task's command reaches it as its arguments. */
static ws_status add_script(submission *s, const char *sweep_path, const ws_sweep_options *options,
                            const char *out)
{
    const char *list = ws_arena_printf(s->arena, "%s/runs.json", s->folder);
    ws_output output;

    WS_TRY(open_file(s, "task.sh", &output));
    fputs("#!/bin/sh\n"
          "exec \"$@\" --task \"$SLURM_ARRAY_TASK_ID\" --jobs \"${SLURM_CPUS_PER_TASK:-1}\"\n",
          output.stream);
    WS_TRY(ws_output_close(&output, WS_OK, s->err));

    const char *const words[] = {ws_arena_printf(s->arena, "--array=0-%u", s->tasks - 1),
                                 ws_arena_strdup(s->arena, output.path),
                                 options->slurm_program,
                                 "sweep",
                                 sweep_path,
                                 "--out",
                                 out,
                                 "--task-list",
                                 list};
    for (size_t i = 0; i < WS_LENGTH(words); i++)
        if (!words[i] || !WS_VEC_PUSH(s->arena, &s->command, words[i]))
            return ws_fail_memory(s->err);
    return add_words(s, "--plugin", options->study.plugins) &&
                   add_words(s, "--set", options->study.settings) &&
                   WS_VEC_PUSH(s->arena, &s->command, NULL)
               ? WS_OK
               : ws_fail_memory(s->err);
}

/* In sbatch's file name patterns, %% is a percent sign. */
static const char *log_option(const submission *s)
{
    char *escaped = WS_NEW(s->arena, char, 2 * strlen(s->folder) + 1), *to = escaped;

    for (const char *from = s->folder; escaped && *from; from++) {
        *to++ = *from;
        if (*from == '%')
            *to++ = '%';
    }
    return escaped ? ws_arena_printf(s->arena, "--output=%s/task-%%a.log", escaped) : NULL;
}

static ws_status start_command(submission *s, const char *out)
{
    char *folder = ws_arena_printf(s->arena, "%s/slurm-XXXXXX", out);

    if (folder && !mkdtemp(folder))
        return ws_fail(s->err, WS_EIO, (ws_loc){.file = out}, "cannot make a folder here: %s",
                       strerror(errno));
    s->folder = folder;

    const char *const words[] = {"sbatch", "--parsable", "--wait", "--job-name=weftsim",
                                 folder ? log_option(s) : NULL};
    for (size_t i = 0; i < WS_LENGTH(words); i++)
        if (!words[i] || !WS_VEC_PUSH(s->arena, &s->command, words[i]))
            return ws_fail_memory(s->err);
    return WS_OK;
}

/* sbatch prints the id on a line of its own, as `id` or `id;cluster`, perhaps after warnings. */
static const char *job_id(ws_arena *arena, const char *output)
{
    for (const char *line = output; *line; line += strcspn(line, "\n"), line += *line == '\n') {
        size_t digits = strspn(line, "0123456789");

        if (digits && (line[digits] == '\n' || line[digits] == ';'))
            return ws_arena_strndup(arena, line, digits);
    }
    return NULL;
}

static void cancel(const submission *s, ws_child *sbatch)
{
    const char *id = job_id(s->arena, sbatch->text.items);
    ws_child scancel;
    ws_error ignored;

    if (id && ws_child_start(&scancel, s->arena, (const char *[]){"scancel", id, NULL}, &ignored) ==
                  WS_OK)
        (void)ws_child_finish(&scancel, &ignored);
    if (sbatch->pipe >= 0)
        kill(sbatch->pid, SIGTERM);
    (void)ws_child_finish(sbatch, &ignored);
}

static bool is_stored(const ws_batch *batch, uint32_t pending)
{
    ws_arena scratch = {0};
    const char *path = ws_store_path(
        &batch->store, &scratch, batch->slots[batch->pending.items[pending]].key, WS_POINT_ROWS);
    bool stored = path && access(path, F_OK) == 0;

    ws_arena_free(&scratch);
    return stored;
}

static ws_status watch(const submission *s, ws_child *sbatch)
{
    ws_study_progress progress = s->batch->study->options.progress;
    uint32_t total = s->batch->pending.count, done = 0, next = 0;
    bool *seen = WS_NEW(s->arena, bool, total);

    if (!seen)
        return ws_fail_memory(s->err);
    while (sbatch->pipe >= 0) {
        WS_TRY(ws_child_read(sbatch, WS_PROGRESS_MS, s->err));
        for (uint32_t look = 0; look < LOOKS_PER_REPORT; look++, next = (next + 1) % total) {
            if (!seen[next] && is_stored(s->batch, next)) {
                seen[next] = true;
                done++;
            }
        }
        WS_TRY(ws_progress_report(progress, "on Slurm", done, total, s->err));
    }
    return ws_progress_report(progress, "on Slurm", total, total, s->err);
}

/* NFS remembers for a while that a file was absent, unless its folder is opened again. */
static void refresh_folder(const submission *s)
{
    const char *path = ws_arena_printf(s->arena, "%s/" WS_POINTS, s->batch->store.folder);
    DIR *folder = path ? opendir(path) : NULL;

    if (folder)
        closedir(folder);
}

/* A task that failed or ran out of time is no error here: its runs are gathered as failed. */
static ws_status submit(const submission *s)
{
    FILE *text = s->batch->study->options.text;
    ws_child sbatch;

    WS_TRY(ws_child_start(&sbatch, s->arena, s->command.items, s->err));
    if (watch(s, &sbatch) != WS_OK) {
        cancel(s, &sbatch);
        return s->err->status;
    }

    const char *id = job_id(s->arena, sbatch.text.items);
    if (!id)
        return ws_fail(s->err, WS_EINPUT, WS_NOWHERE, "sbatch refused the job: %s",
                       sbatch.text.items);
    refresh_folder(s);
    if (text)
        fprintf(text, "Slurm job %s ran as %u tasks; their logs are in %s.\n\n", id, s->tasks,
                s->folder);
    return WS_OK;
}

ws_status ws_slurm_run(const char *sweep_path, const ws_node *site, const ws_sweep_options *options,
                       const ws_batch *batch, ws_error *err)
{
    submission s = {
        .arena = batch->study->arena, .batch = batch, .tasks = batch->pending.count, .err = err};
    char out[PATH_MAX];

    if (!batch->pending.count)
        return WS_OK;
    if (!realpath(batch->store.folder, out))
        return ws_fail(err, WS_EIO, (ws_loc){.file = batch->store.folder}, "%s", strerror(errno));
    WS_TRY(count_tasks(&s));
    WS_TRY(start_command(&s, out));
    WS_TRY(add_options(&s, site, options->slurm_options));
    WS_TRY(write_list(&s));
    WS_TRY(add_script(&s, sweep_path, options, out));
    return submit(&s);
}

ws_status ws_slurm_take_share(const ws_sweep_options *options, ws_batch *batch, ws_error *err)
{
    ws_arena *arena = batch->study->arena;
    const json_t *list = ws_json_keep(arena, json_load_file(options->task_list, 0, NULL));
    const json_t *runs = json_object_get(list, "runs");
    json_int_t tasks = json_integer_value(json_object_get(list, "tasks"));
    ws_loc loc = {.file = options->task_list};
    ws_requests share = {0};

    if (options->task >= tasks)
        return ws_fail(err, WS_EINPUT, loc, "not a list of runs with a task %u", options->task);
    for (size_t i = options->task; i < json_array_size(runs); i += (size_t)tasks) {
        json_int_t run = json_integer_value(json_array_get(runs, i));

        if (run < 0 || run >= batch->requests.count)
            return ws_fail(err, WS_EINPUT, loc, "the sweep has changed since it was submitted");
        if (!WS_VEC_PUSH(arena, &share, batch->requests.items[run]))
            return ws_fail_memory(err);
    }
    batch->requests = share;
    return WS_OK;
}

#include "workload/workload.h"

#include "config/keys.h"
#include "config/yaml.h"
#include "kernel/sources.h"
#include "workload/job_reader.h"
#include "workload/step_syntax.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>

static const char *const sections[] = {"jobs", "traffic", "batch"};

bool ws_workload_owns(const char *path)
{
    size_t length = strcspn(path, ".");

    for (size_t i = 0; i < WS_LENGTH(sections); i++) {
        if (strlen(sections[i]) == length && strncmp(path, sections[i], length) == 0)
            return true;
    }
    return false;
}

/* Whether the file's name ends in `extension`, or in that and a compressor's. */
static bool has_extension(const char *path, const char *extension)
{
    size_t length = strlen(extension);

    for (const char *dot = strchr(path, '.'); dot; dot = strchr(dot + 1, '.')) {
        if (strncasecmp(dot, extension, length) == 0 &&
            (!dot[length] || !strcasecmp(dot + length, ".gz") || !strcasecmp(dot + length, ".xz")))
            return true;
    }
    return false;
}

/* The file's name up to its first dot, since --set takes dots apart. Kernel lists all have the same
 * name, so theirs is the folder's. */
static const char *name_after(ws_arena *arena, const char *path)
{
    for (const char *end = path + strlen(path), *start; end > path; end = start) {
        while (end > path && end[-1] == '/')
            end--;
        for (start = end; start > path && start[-1] != '/';)
            start--;
        size_t length = strcspn(start, "./");
        if (length && strncmp(start, "kernelslist", strlen("kernelslist")) != 0)
            return ws_arena_strndup(arena, start, length);
    }
    return "job";
}

static ws_status set_text(ws_arena *arena, ws_node *mapping, const char *path, const char *text,
                          ws_error *err)
{
    ws_node *value = text ? ws_node_new(arena, WS_SCALAR, WS_NOWHERE) : NULL;

    if (!value)
        return ws_fail_memory(err);
    value->text = text;
    return ws_node_set(arena, mapping, path, value, err);
}

static void place_tree(ws_node *node, ws_loc loc)
{
    node->loc = node->key_loc = loc;
    for (ws_node *child = node->first; child; child = child->next)
        place_tree(child, loc);
}

/* The tree of a workload whose one job is the file itself, under `key`. */
static ws_status wrap_file(ws_arena *arena, const char *path, const char *key, ws_node **root,
                           ws_error *err)
{
    bool is_kernel = strncmp(key, "steps", strlen("steps")) == 0;

    WS_TRY(ws_yaml_parse(arena, path, is_kernel ? "jobs: [{steps: [{kernel: {}}]}]" : "jobs: [{}]",
                         root, err));
    place_tree(*root, (ws_loc){.file = path});
    return set_text(arena, ws_node_find(*root, "jobs.0"), key, path, err);
}

static ws_status load_tree(ws_arena *arena, ws_inputs *inputs, const char *path, ws_node **root,
                           ws_error *err)
{
    struct stat file;

    if (has_extension(path, ".ptx") || has_extension(path, ".cu"))
        return ws_fail(err, WS_EINPUT, (ws_loc){.file = path},
                       "a kernel runs through a launch file, the YAML that names its PTX and gives "
                       "its grid and arguments; kernels/nbody.small.yaml is an example");
    if (ws_is_trace(path))
        return wrap_file(arena, path, "steps.0.kernel.trace", root, err);
    if (has_extension(path, ".goal"))
        return wrap_file(arena, path, "goal", root, err);
    if (has_extension(path, ".et") || (stat(path, &file) == 0 && S_ISDIR(file.st_mode)))
        return wrap_file(arena, path, "chakra", root, err);

    ws_status status = ws_yaml_load(arena, inputs, path, WS_NOWHERE, root, err);
    if (status == WS_EINPUT && !has_extension(path, ".yaml") && !has_extension(path, ".yml"))
        ws_error_append(
            err, "; it was read as YAML, since a trace's name ends in .goal, .et, .traceg or .g");
    WS_TRY(status);
    if (ws_node_find(*root, "ptx"))
        return wrap_file(arena, path, "steps.0.kernel.launch", root, err);
    return ws_keys_check(*root, "", sections, WS_LENGTH(sections), err);
}

static ws_status normalize_jobs(ws_arena *arena, const ws_node *jobs, ws_error *err)
{
    if (jobs->type != WS_SEQUENCE || !jobs->count || jobs->count > WS_JOBS_MAX)
        return ws_fail(err, WS_EINPUT, jobs->loc, "jobs: expected a list of 1 to %d jobs",
                       WS_JOBS_MAX);
    for (ws_node *job = jobs->first; job; job = job->next) {
        const ws_node *steps = ws_node_find(job, "steps");
        if (job->type != WS_MAPPING)
            return ws_fail(err, WS_EINPUT, job->loc, "expected a job: a name, steps and so on");
        for (ws_node *step = steps && steps->type == WS_SEQUENCE ? steps->first : NULL; step;
             step = step->next)
            WS_TRY(ws_step_normalize(arena, step, err));
    }
    return WS_OK;
}

static const char *name_of(const ws_node *job)
{
    const ws_node *name = ws_node_find(job, "name");

    return name ? name->text : NULL;
}

/* Looks at the jobs of the list before `end`. */
static bool is_taken(const ws_node *jobs, const ws_node *end, const char *name)
{
    for (const ws_node *job = jobs->first; job != end; job = job->next) {
        if (name_of(job) && strcmp(name_of(job), name) == 0)
            return true;
    }
    return false;
}

static ws_status refuse_same_names(const ws_node *jobs, ws_error *err)
{
    WS_EACH_CHILD (job, jobs) {
        if (name_of(job) && is_taken(jobs, job, name_of(job)))
            return ws_fail(err, WS_EINPUT, ws_node_find(job, "name")->loc,
                           "two jobs have the name '%s'", name_of(job));
    }
    return WS_OK;
}

/* Counts the jobs before `end` that have the name, or the name and a dash. */
static uint32_t count_namesakes(const ws_node *jobs, const ws_node *end, const char *name)
{
    size_t length = strlen(name);
    uint32_t count = 0;

    for (const ws_node *job = jobs->first; job != end; job = job->next) {
        const char *other = name_of(job);
        count +=
            other && strncmp(other, name, length) == 0 && (!other[length] || other[length] == '-');
    }
    return count;
}

/* Gives the job a name that no job before it in the list has. */
static ws_status name_job(ws_arena *arena, const ws_node *jobs, ws_node *job, const char *path,
                          ws_error *err)
{
    if (ws_node_find(job, "name") && !name_of(job))
        return WS_OK; /* reading the job will refuse it */

    const char *wanted = name_of(job) ? name_of(job) : name_after(arena, path);
    const char *name = wanted;
    for (uint32_t number = count_namesakes(jobs, job, wanted) + 1;
         name && is_taken(jobs, job, name); number++)
        name = ws_arena_printf(arena, "%s-%u", wanted, number);
    return name && name == name_of(job) ? WS_OK : set_text(arena, job, "name", name, err);
}

static ws_status add_jobs(ws_arena *arena, ws_node *root, ws_node *added, const char *path,
                          ws_error *err)
{
    ws_node *jobs = ws_node_find(root, "jobs");
    ws_node *first = added->first;

    WS_TRY(normalize_jobs(arena, added, err));
    WS_TRY(refuse_same_names(added, err));
    if (jobs) {
        for (ws_node *job = first, *next; job; job = next) {
            next = job->next;
            ws_node_append(jobs, job);
        }
    } else {
        ws_node_append(root, jobs = added);
    }
    for (ws_node *job = first; job; job = job->next)
        WS_TRY(name_job(arena, jobs, job, path, err));
    return WS_OK;
}

static ws_status refuse_mixture(const ws_node *section, ws_error *err)
{
    return ws_fail(err, WS_EINPUT, section->key_loc,
                   "a run takes jobs, or one `traffic` or `batch`; this `%s` is one too many",
                   section->key);
}

ws_status ws_workload_add_file(ws_arena *arena, ws_inputs *inputs, const char *name, ws_loc from,
                               ws_node *root, ws_error *err)
{
    const char *path;
    ws_node *file;

    WS_TRY(ws_inputs_find(inputs, name, from, &path, err));
    WS_TRY(load_tree(arena, inputs, path, &file, err));
    if (!file->count)
        return ws_fail(err, WS_EINPUT, file->loc, "a workload needs `jobs`, `traffic` or `batch`");
    if (file->count > 1)
        return refuse_mixture(file->last, err);

    bool has_jobs = ws_node_find(file, "jobs") != NULL;
    if (root->count && !(has_jobs && ws_node_find(root, "jobs")))
        return refuse_mixture(file->first, err);
    if (has_jobs)
        return add_jobs(arena, root, file->first, path, err);
    ws_node_append(root, file->first);
    return WS_OK;
}

ws_status ws_workload_read(const ws_loader *loader, ws_node *root, ws_job **jobs, uint32_t *count,
                           ws_error *err)
{
    const ws_node *list = ws_node_find(root, "jobs");

    *count = 0;
    if (root->count > 1)
        return refuse_mixture(root->last, err);
    if (!list && !loader->platform->fabric)
        return ws_fail(err, WS_EINPUT, root->first->key_loc,
                       "`%s` needs a fabric, but the machine has no 'fabric' section",
                       root->first->key);
    if (!list)
        return WS_OK;

    /* Again, since --set may have added jobs, steps or keys. */
    WS_TRY(normalize_jobs(loader->arena, list, err));
    WS_TRY(refuse_same_names(list, err));
    *jobs = WS_NEW(loader->arena, ws_job, list->count);
    if (!*jobs)
        return ws_fail_memory(err);
    for (ws_node *job = list->first; job; job = job->next) {
        WS_TRY(name_job(loader->arena, list, job, "job", err));
        WS_TRY(ws_job_read(loader, job, &(*jobs)[(*count)++], err));
    }
    return WS_OK;
}

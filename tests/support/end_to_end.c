#include "support/end_to_end.h"

#include "api/simulation.h"
#include "base/json.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *as_file(fixture *f, const char *word, size_t position)
{
    if (!strstr(word, ": "))
        return word;
    return scratch_file(f, position ? ws_arena_printf(&f->arena, "w%zu.yaml", position) : "m.yaml",
                        word);
}

static void add_word(fixture *f, ws_simulation *simulation, const char *word, size_t position)
{
    size_t length = strcspn(word, "=:");
    const char *key = ws_arena_strndup(&f->arena, word, length);

    if (word[length] != '=')
        assert_ok(f, ws_simulation_add_workload(simulation, as_file(f, word, position), &f->err));
    else if (strcmp(key, "--threads") == 0)
        ws_simulation_set_threads(simulation, (uint32_t)strtoul(word + length + 1, NULL, 10));
    else if (strcmp(key, "--seed") == 0)
        ws_simulation_set_seed(simulation, strtoull(word + length + 1, NULL, 10));
    else
        assert_ok(f, ws_simulation_set(simulation, key, word + length + 1, &f->err));
}

ws_status try_simulate(fixture *f, const char *const *words, json_t **results)
{
    ws_simulation *simulation = NULL;
    ws_results *made = NULL;

    assert_ok(f, ws_simulation_new(as_file(f, words[0], 0), &simulation, &f->err));
    ws_simulation_set_threads(simulation, 1);
    for (size_t i = 1; words[i]; i++)
        add_word(f, simulation, words[i], i);
    ws_status status = ws_simulation_run(simulation, &made, &f->err);
    *results = made ? ws_json_keep(&f->arena, json_incref(made->json)) : NULL;
    ws_results_free(made);
    ws_simulation_free(simulation);
    return status;
}

json_t *must_simulate(fixture *f, const char *const *words)
{
    json_t *results;

    assert_ok(f, try_simulate(f, words, &results));
    return results;
}

static void assert_same_at(const json_t *one, const json_t *other, const char *path)
{
    const char *key;
    size_t index;
    json_t *value;
    char inner[512];

    if (json_equal(one, other))
        return;
    json_object_foreach ((json_t *)one, key, value) {
        snprintf(inner, sizeof inner, "%s.%s", path, key);
        assert_same_at(value, json_object_get(other, key), inner);
    }
    json_array_foreach (one, index, value) {
        snprintf(inner, sizeof inner, "%s.%zu", path, index);
        assert_same_at(value, json_array_get(other, index), inner);
    }
    fail_msg("%s differs: %.17g, %.17g", path, json_number_value(one), json_number_value(other));
}

void assert_same_results(json_t *one, json_t *other)
{
    json_object_del(one, "host");
    json_object_del(other, "host");
    assert_same_at(one, other, "results");
}

static bool redirect(int stream, const char *name)
{
    int file = open(name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);

    return file >= 0 && dup2(file, stream) >= 0;
}

pid_t start_command(fixture *f, const char *const *words)
{
    enum { CANNOT_RUN = 127 };
    pid_t child = fork();

    assert_true(child >= 0);
    if (child)
        return child;
    signal(SIGINT, SIG_DFL); /* a shell has its background jobs ignore it */
    if (chdir(f->folder) == 0 && redirect(STDOUT_FILENO, ".out") && redirect(STDERR_FILENO, ".err"))
        execvp(words[0], (char *const *)words);
    _exit(CANNOT_RUN);
}

program_run wait_for_command(fixture *f, pid_t child)
{
    int status = 0;

    assert_int_equal(waitpid(child, &status, 0), child);
    return (program_run){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                         file_text(f, scratch_path(f, ".out")),
                         file_text(f, scratch_path(f, ".err"))};
}

json_t *parse_json(fixture *f, const char *text)
{
    json_error_t error;
    json_t *json = ws_json_keep(&f->arena, json_loads(text, 0, &error));

    if (!json)
        fail_msg("line %d is not JSON: %s", error.line, error.text);
    return json;
}

void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (strstr(text, part))
        return;
    print_error("'%s' is not in:\n%s\n", part, text);
    _fail(file, line);
}

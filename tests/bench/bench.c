/* Times the cases in tests/bench/NAME.yaml through the program and through the shared library,
 * from the checkout's root:
 *
 *     bench FILTER FILE...
 *
 * A case's figure is the least CPU time of a few runs, start-up and parsing included. */

/* For wait4. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier) */

#include "base/json.h"
#include "config/params.h"
#include "config/yaml.h"

#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <sysexits.h>
#include <unistd.h>

enum { MOST_RUNS = 5, ENOUGH_SECONDS = 2 };

#define RESULTS WS_BINARY_DIR "/bench.json"

typedef struct {
    const char *name, *command, *count, *unit, *needs;
    double peer;
} bench_case;

static const ws_param case_params[] = {
    {"name", WS_FIELD(bench_case, name), WS_TEXT, .doc = "What the row is called."},
    {"command", WS_FIELD(bench_case, command), WS_TEXT,
     .doc = "Arguments for weftsim, as a shell reads them."},
    {"count", WS_FIELD(bench_case, count), WS_TEXT, .optional = true,
     .doc = "The path of the work done in the JSON results; `*` sums over a list."},
    {"unit", WS_FIELD(bench_case, unit), WS_TEXT, .fallback = "", .doc = "What that counts."},
    {"needs", WS_FIELD(bench_case, needs), WS_TEXT, .fallback = ".",
     .doc = "A path without which the case is skipped."},
    {"peer", WS_FIELD(bench_case, peer), WS_REAL, .fallback = "0",
     .doc = "The file's peer's recorded rate on this case, per CPU second."},
};

static const ws_schema case_schema = WS_SCHEMA("case", bench_case, case_params);

typedef struct {
    double cpu_s, peak_mib;
} cost;

/* Returns the exit status, or -1. */
static int run_once(const char *command, cost *out)
{
    struct rusage usage;
    int status;
    pid_t child = fork();

    if (child == 0) {
        execl("/bin/sh", "sh", "-c", command, (char *)NULL);
        _exit(127);
    }
    if (child < 0 || wait4(child, &status, 0, &usage) < 0 || !WIFEXITED(status))
        return -1;
    out->cpu_s = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                 (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
    out->peak_mib = (double)usage.ru_maxrss / 1024;
    return WEXITSTATUS(status);
}

/* Leaves the time infinite if the program does not offer what the case needs. */
static ws_status time_case(ws_arena *arena, const char *program, const bench_case *c, cost *best,
                           ws_error *err)
{
    const char *command = ws_arena_printf(arena, "exec '%s/%s' %s %s >'%s'", WS_BINARY_DIR, program,
                                          c->command, c->count ? "--json -" : "", RESULTS);
    double spent = 0;

    *best = (cost){.cpu_s = INFINITY};
    for (int runs = 0; runs < MOST_RUNS && spent < ENOUGH_SECONDS; runs++) {
        cost next;
        int status = run_once(command, &next);
        if (status == EX_UNAVAILABLE)
            break;
        if (status != 0)
            return ws_fail(err, WS_EINPUT, WS_NOWHERE, "'%s' failed", command);
        *best = next.cpu_s < best->cpu_s ? next : *best;
        spent += next.cpu_s;
    }
    return WS_OK;
}

static double total(ws_arena *arena, json_t *results, const char *path)
{
    const char *star = strstr(path, ".*.");
    double sum = 0;

    if (!star)
        return json_number_value(ws_json_find(results, path));

    json_t *list = ws_json_find(results, ws_arena_strndup(arena, path, (size_t)(star - path)));
    for (size_t i = 0; i < json_array_size(list); i++)
        sum += total(arena, json_array_get(list, i), star + strlen(".*."));
    return sum;
}

/* Prints the case's row, and gives its speed as a multiple of the peer's, or 0. */
static ws_status measure(ws_arena *arena, const bench_case *c, double *multiple, ws_error *err)
{
    cost best, embedded;

    WS_TRY(time_case(arena, "tests/embedded", c, &embedded, err));
    WS_TRY(time_case(arena, "weftsim", c, &best, err));
    printf("%-52s %8.3f s", c->name, best.cpu_s);
    printf(isfinite(embedded.cpu_s) ? " %8.3f s" : "          -", embedded.cpu_s);
    printf(" %6.0f MiB", best.peak_mib);
    if (c->count) {
        json_t *results = json_load_file(RESULTS, 0, NULL);
        double rate = total(arena, results, c->count) / best.cpu_s;
        json_decref(results);
        malloc_trim(0); /* a child's peak memory starts from ours */
        *multiple = c->peer > 0 ? rate / c->peer : 0;
        printf(" %9.2f M %s per CPU second", rate / 1e6, c->unit);
    }
    printf(*multiple > 0 ? ", %.0fx the peer\n" : "\n", *multiple);
    return WS_OK;
}

static ws_status run_file(ws_arena *arena, const char *path, const char *filter, ws_error *err)
{
    static const char *const no_presets[] = {NULL};
    double log_sum = 0, compared = 0;
    ws_node *root;

    WS_TRY(ws_yaml_load(arena, ws_inputs_create(arena, no_presets), path, WS_NOWHERE, &root, err));

    const ws_node *cases = ws_node_find(root, "cases"), *peer = ws_node_find(root, "peer");
    if (!cases)
        return ws_fail(err, WS_EINPUT, root->loc, "cases is missing");
    WS_EACH_CHILD (item, cases) {
        bench_case c = {0};
        double multiple = 0;
        WS_TRY(ws_params_read(&case_schema, item, &c, err));
        if (!strstr(c.name, filter) && !strstr(path, filter))
            continue;
        if (access(c.needs, R_OK) != 0)
            printf("%-52s skipped: there is no %s\n", c.name, c.needs);
        else
            WS_TRY(measure(arena, &c, &multiple, err));
        fflush(stdout);
        log_sum += multiple > 0 ? log(multiple) : 0;
        compared += multiple > 0;
    }
    if (peer && compared > 0)
        printf("Geometric mean: %.0fx %s\n\n", exp(log_sum / compared), peer->text);
    return WS_OK;
}

int main(int argc, char **argv)
{
    ws_arena arena = {0};
    ws_error err = {0};

    printf("%-52s %10s %10s %10s\n", "CPU time", "program", "library", "memory");
    for (int i = 2; i < argc && err.status == WS_OK; i++)
        run_file(&arena, argv[i], argv[1], &err);
    if (err.status != WS_OK)
        fprintf(stderr, "%s:%u: error: %s\n", err.file, err.line, err.message);
    ws_arena_free(&arena);
    return err.status != WS_OK;
}

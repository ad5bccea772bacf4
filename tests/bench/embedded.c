/* Does what the weftsim program does with the same words, through the shared library's public
 * functions. Exits with EX_UNAVAILABLE if the words ask for what only the program has. */

#include <stdlib.h>
#include <string.h>
#include <sysexits.h>
#include <weftsim/plot.h>
#include <weftsim/study.h>
#include <weftsim/weftsim.h>

enum { MOST_WORDS = 64 };

/* Lists end with NULL. */
typedef struct {
    const char *operands[MOST_WORDS], *settings[MOST_WORDS], *by[MOST_WORDS];
    const char *json, *threads, *jobs, *out, *x, *y;
} words;

static void append(const char **list, const char *word)
{
    while (*list)
        list++;
    *list = word;
}

static bool take_option(words *given, const char *name, const char *value)
{
    const struct {
        const char *name, **to;
        bool repeats;
    } options[] = {{"--set", given->settings, true}, {"--by", given->by, true},
                   {"--json", &given->json, false},  {"--threads", &given->threads, false},
                   {"--jobs", &given->jobs, false},  {"--out", &given->out, false},
                   {"--x", &given->x, false},        {"--y", &given->y, false}};

    for (size_t i = 0; value && i < sizeof options / sizeof *options; i++) {
        if (strcmp(name, options[i].name) != 0)
            continue;
        if (options[i].repeats)
            append(options[i].to, value);
        else
            *options[i].to = value;
        return true;
    }
    return false;
}

static uint32_t number(const char *text)
{
    return text ? (uint32_t)strtoul(text, NULL, 10) : 0;
}

static ws_status run(const words *given, ws_error *err)
{
    ws_simulation *simulation = NULL;
    ws_results *results = NULL;
    ws_status status = ws_simulation_new(given->operands[0], &simulation, err);

    for (const char *const *workload = given->operands + 1; status == WS_OK && *workload;
         workload++)
        status = ws_simulation_add_workload(simulation, *workload, err);
    for (const char *const *setting = given->settings; status == WS_OK && *setting; setting++) {
        char *path = strndup(*setting, strcspn(*setting, "="));
        status = path ? ws_simulation_set(simulation, path, *setting + strlen(path) + 1, err)
                      : WS_EINTERNAL;
        free(path);
    }
    if (status == WS_OK) {
        ws_simulation_set_threads(simulation, number(given->threads));
        status = ws_simulation_run(simulation, &results, err);
    }
    if (status == WS_OK)
        status =
            (given->json ? ws_results_write_json : ws_results_write_text)(results, stdout, err);
    ws_results_free(results);
    ws_simulation_free(simulation);
    return status;
}

int main(int argc, char **argv)
{
    words given = {0};
    ws_error err = {0};
    bool failed = false;
    ws_status status;

    if (argc < 3 || argc > MOST_WORDS)
        return EX_UNAVAILABLE;
    for (int i = 2; i < argc; i++) {
        const char *word = argv[i];
        if (word[0] != '-')
            append(given.operands, word);
        else if (!take_option(&given, word, argv[++i]))
            return EX_UNAVAILABLE;
    }

    ws_study_options study = {.folder = given.out,
                              .jobs = number(given.jobs),
                              .settings = given.settings,
                              .text = stdout};
    if (strcmp(argv[1], "run") == 0)
        status = run(&given, &err);
    else if (strcmp(argv[1], "sweep") == 0)
        status =
            ws_run_sweep(given.operands[0], &(ws_sweep_options){.study = study}, &failed, &err);
    else if (strcmp(argv[1], "check") == 0)
        status =
            ws_check_claims(given.operands, &(ws_check_options){.study = study}, &failed, &err);
    else if (strcmp(argv[1], "plot") == 0)
        status = ws_plot_csv(given.operands[0],
                             &(ws_plot_request){.x = given.x, .y = given.y, .by = given.by},
                             given.out, &err);
    else
        return EX_UNAVAILABLE;
    if (status != WS_OK)
        fprintf(stderr, "%s\n", err.message);
    return status != WS_OK || failed;
}

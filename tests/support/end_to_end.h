/* Whole runs, through the library and through the program. */
#ifndef WS_TESTS_END_TO_END_H
#define WS_TESTS_END_TO_END_H

#include "support/support.h"

#include <sys/types.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The words are the machine and then, in any order, workloads, settings (`path=value`),
 * `--threads=N` and `--seed=N`. A word that holds ": " and is no setting is YAML, and is written to
 * a scratch file. The results last as long as the fixture. */
ws_status try_simulate(fixture *f, const char *const *words, json_t **results);
json_t *must_simulate(fixture *f, const char *const *words);

#define simulate(f, ...) must_simulate(f, WORDS(__VA_ARGS__))
#define assert_refused(f, status, text, ...)                                                       \
    assert_fails(f, try_simulate(f, WORDS(__VA_ARGS__), &(json_t *){0}), status, text)

/* Takes `host` out of both, and compares the rest. */
void assert_same_results(json_t *one, json_t *other);

typedef struct {
    int status; /* the exit status, or 128 plus the signal that ended it */
    const char *out, *err;
} program_run;

/* Starts a program in the scratch folder, with its output going to files there. */
pid_t start_command(fixture *f, const char *const *words);
program_run wait_for_command(fixture *f, pid_t child);

#define WEFTSIM_PROGRAM (WS_BINARY_DIR "/weftsim")
#define run_command(f, ...) wait_for_command(f, start_command(f, WORDS(__VA_ARGS__)))
#define run_weftsim(f, ...) run_command(f, WEFTSIM_PROGRAM, __VA_ARGS__)

/* The value lasts as long as the fixture. */
json_t *parse_json(fixture *f, const char *text);

#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)
void check_contains(const char *text, const char *part, const char *file, int line);

#endif

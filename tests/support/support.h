/* What every test program shares: cmocka, a fixture, scratch files and a few assertions. */
#ifndef WS_TESTS_SUPPORT_H
#define WS_TESTS_SUPPORT_H

#include "config/inputs.h"
#include "config/node.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Made afresh for each case, and freed after it. */
typedef struct {
    ws_arena arena;
    ws_inputs *inputs;  /* finds presets in the checkout's configs/ and workloads/ */
    const char *folder; /* empty, for scratch files */
    ws_error err;
} fixture;

int fixture_setup(void **state);
int fixture_teardown(void **state);

/* Lists a case whose `*state` is a fixture. */
#define TEST(function) cmocka_unit_test_setup_teardown(function, fixture_setup, fixture_teardown)

/* The path of `name` in the scratch folder. */
const char *scratch_path(fixture *f, const char *name);

/* Write a scratch file and return its path. */
const char *scratch_bytes(fixture *f, const char *name, const void *bytes, size_t size);
const char *scratch_file(fixture *f, const char *name, const char *text);

/* The whole of a file, which must exist. */
const char *file_text(fixture *f, const char *path);

ws_node *parse_yaml(fixture *f, const char *text);

/* The path of reference data in the folder `shared` beside the checkout. */
const char *shared_path(fixture *f, const char *name);

/* For the `main` of a program whose cases all read reference data: prints a notice and returns
 * true if that is absent. Return SKIPPED then, and ctest lists the program as skipped. */
bool shared_is_absent(void);
enum { SKIPPED = 77 };

/* The value at a dotted path such as `jobs.0.time_ns`, which must exist. */
json_t *json_at(json_t *root, const char *path);
double number_at(json_t *root, const char *path);

#define assert_ok(f, call) check_ok(f, call, __FILE__, __LINE__)
/* The call fails with `status`, and its message holds `text`. */
#define assert_fails(f, call, status, text) check_fails(f, call, status, text, __FILE__, __LINE__)
/* `tolerance` is a fraction of `expected`. */
#define assert_near(actual, expected, tolerance)                                                   \
    check_near((double)(actual), (double)(expected), tolerance, __FILE__, __LINE__)

void check_ok(const fixture *f, ws_status actual, const char *file, int line);
void check_fails(const fixture *f, ws_status actual, ws_status expected, const char *text,
                 const char *file, int line);
void check_near(double actual, double expected, double tolerance, const char *file, int line);

#endif

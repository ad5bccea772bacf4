/* --html and --timeline, through the program. */
#include "base/json.h"
#include "study/child.h"
#include "support/support.h"

#include <glob.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

static const char program[] = WS_BINARY_DIR "/weftsim";

/* `words` ends with NULL. */
static ws_child start(fixture *f, const char *workload, const char *const *words)
{
    const char *command[16] = {program,        "run",
                               "cluster.yaml", scratch_file(f, "jobs.yaml", workload),
                               "--set",        "gpu.sms=4"};
    ws_child child;

    for (size_t at = 6; *words; words++)
        command[at++] = *words;
    assert_ok(f, ws_child_start(&child, &f->arena, command, &f->err));
    return child;
}

static json_t *results_with(fixture *f, const char *const *words)
{
    ws_child child =
        start(f,
              "jobs:\n"
              "- {name: '<i>\"', steps: [kernel: {synthetic: {grid: 12, shared_bytes: 24 KiB}},\n"
              "                          put: {to: +x, size: 8 KiB}]}\n"
              "- {name: b, steps: [kernel: {synthetic: {grid: 8}}, allreduce: {size: 64}]}\n",
              words);

    assert_ok(f, ws_child_finish(&child, &f->err));
    assert_int_equal(child.status, 0);

    json_t *results = ws_json_keep(&f->arena, json_loads(child.text.items, 0, NULL));
    assert_int_equal(json_object_del(results, "host"), 0);
    return results;
}

static void neither_changes_a_result(void **state)
{
    fixture *f = *state;
    const char *page = scratch_path(f, "run.html"), *trace = scratch_path(f, "run.json");

    assert_true(
        json_equal(results_with(f, (const char *[]){"--json", "-", NULL}),
                   results_with(f, (const char *[]){"--json", "-", "--html", page, "--timeline",
                                                    trace, "--threads", "2", NULL})));
    assert_non_null(strstr(file_text(f, page), "SM ownership"));
    assert_null(strstr(file_text(f, page), "<i>"));
    assert_non_null(ws_json_keep(&f->arena, json_load_file(trace, 0, NULL)));
    assert_non_null(strstr(file_text(f, trace), "\"<i>\\\": kernels\""));
}

static bool any_file(fixture *f, const char *pattern)
{
    glob_t found;
    bool any = glob(scratch_path(f, pattern), 0, NULL, &found) == 0;

    globfree(&found);
    return any;
}

static void an_interrupted_timeline_leaves_no_file(void **state)
{
    fixture *f = *state;
    ws_child child = start(f, "jobs: [{steps: [put: {to: +x, size: 1 GiB, count: 100}]}]",
                           (const char *[]){"--timeline", scratch_path(f, "run.json"), NULL});

    while (child.pipe >= 0 && !any_file(f, "run.json*"))
        assert_ok(f, ws_child_read(&child, 5, &f->err));
    assert_string_equal(child.text.items, "");
    kill(child.pid, SIGTERM);
    assert_ok(f, ws_child_finish(&child, &f->err));
    assert_true(WIFSIGNALED(child.status));
    assert_false(any_file(f, "run.json*"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(neither_changes_a_result),
        TEST(an_interrupted_timeline_leaves_no_file),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* --html and --timeline, through the program. */
#include "support/end_to_end.h"

#include <glob.h>
#include <signal.h>
#include <string.h>
#include <time.h>

static void neither_changes_a_result(void **state)
{
    fixture *f = *state;

    scratch_file(
        f, "jobs.yaml",
        "jobs:\n"
        "- {name: '<i>\"', steps: [kernel: {synthetic: {grid: 12, shared_bytes: 24 KiB}},\n"
        "                          put: {to: +x, size: 8 KiB}]}\n"
        "- {name: b, steps: [kernel: {synthetic: {grid: 8}}, allreduce: {size: 64}]}\n");

    program_run plain =
        run_weftsim(f, "run", "cluster.yaml", "jobs.yaml", "--set=gpu.sms=4", "--json=-");
    program_run watched =
        run_weftsim(f, "run", "cluster.yaml", "jobs.yaml", "--set=gpu.sms=4", "--json=-",
                    "--html=run.html", "--timeline=run.json", "--threads=2");
    assert_same_results(parse_json(f, plain.out), parse_json(f, watched.out));

    const char *page = file_text(f, scratch_path(f, "run.html"));
    const char *trace = file_text(f, scratch_path(f, "run.json"));
    assert_contains(page, "SM ownership");
    assert_null(strstr(page, "<i>"));
    assert_true(json_array_size(json_at(parse_json(f, trace), "traceEvents")) > 8);
    assert_contains(trace, "\"<i>\\\": kernels\"");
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
    pid_t child =
        start_command(f, WORDS((WEFTSIM_PROGRAM), "run", "apenet.yaml", "bandwidth.yaml",
                               "--set=jobs.0.steps.data.count=1e6", "--timeline=run.json"));

    for (int wait = 0; wait < 10000 && !any_file(f, "run.json*"); wait++)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    kill(child, SIGTERM);
    assert_int_equal(wait_for_command(f, child).status, 128 + SIGTERM);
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

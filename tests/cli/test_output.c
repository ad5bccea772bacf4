/* Output that cannot be written is an error, and what was there before stays as it was. */
#include "base/bits.h"
#include "support/end_to_end.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define RUN "run apenet.yaml ping-pong.yaml "
#define SCHEDULE "schedule novo-g.yaml network/batch.yaml --set 'fabric.shape=[2]' "
#define EXPERIMENT "machine: apenet.yaml, workloads: ping-pong.yaml"
#define CHECK "check claims.yaml --out store "

/* Each is followed by a path. */
static const char *const to_file[] = {RUN "--json",
                                      RUN "--html",
                                      RUN "--timeline",
                                      SCHEDULE "--json",
                                      CHECK "--json",
                                      CHECK "--junit",
                                      "plot table.csv --x a --y b --out"};
static const char *const to_folder[] = {SCHEDULE "--tables", "sweep sweep.yaml --out",
                                        "check claims.yaml --out"};

static void write_inputs(fixture *f)
{
    scratch_file(f, "sweep.yaml", "{" EXPERIMENT ", seeds: 2}");
    scratch_file(f, "claims.yaml",
                 "claims: [{id: c, kind: input, metric: time_ns, experiment: {" EXPERIMENT "}}]");
    scratch_file(f, "table.csv", "a,b\n1,2\n");
}

/* `limit` is a shell command. The messages pass through a pipe, which it does not affect. */
static program_run run_under(fixture *f, const char *limit, const char *command, const char *path)
{
    const char *script = ws_arena_printf(&f->arena,
                                         "said=$(exec 2>&1 >/dev/null; %s; exec \"$0\" %s %s); "
                                         "ended=$?; echo \"$said\"; exit $ended",
                                         limit, command, path);

    return run_command(f, "bash", "-c", script, WEFTSIM_PROGRAM);
}

static void assert_cannot(program_run run, const char *cause)
{
    assert_contains(run.out, "error: cannot ");
    assert_contains(run.out, cause);
    assert_int_equal(run.status, 2);
}

/* The name and checksum of each file that weftsim may have written or left behind. */
static const char *snapshot(fixture *f)
{
    return run_command(f, "sh", "-c", "find out* claims.yaml* -type f | sort | xargs cksum").out;
}

static void assert_survives_full_disk(fixture *f, const char *command, const char *path)
{
    const char *before = snapshot(f);

    assert_cannot(run_under(f, "ulimit -f 0", command, path), "File too large");
    assert_string_equal(snapshot(f), before);
}

static void a_full_disk_leaves_every_earlier_result(void **state)
{
    fixture *f = *state;

    write_inputs(f);
    for (size_t i = 0; i < WS_LENGTH(to_file); i++) {
        assert_int_equal(run_under(f, ":", to_file[i], "out.file").status, 0);
        assert_contains(snapshot(f), "out.file");
        assert_survives_full_disk(f, to_file[i], "out.file");
        assert_cannot(run_under(f, ":", to_file[i], "/dev/full"), "No space left");
    }
    assert_survives_full_disk(f, CHECK, "--update");
    assert_int_equal(run_under(f, ":", SCHEDULE, "--tables out").status, 0);
    assert_survives_full_disk(f, SCHEDULE, "--tables out");
    assert_int_equal(run_under(f, ":", "sweep sweep.yaml", "--out out").status, 0);
    assert_survives_full_disk(f, "sweep sweep.yaml", "--out out");
    assert_survives_full_disk(f, "sweep sweep.yaml", "--out out --set jobs.0.repeat=3");
}

static void an_unwritable_path_is_named(void **state)
{
    fixture *f = *state;

    write_inputs(f);
    for (size_t i = 0; i < WS_LENGTH(to_file); i++) {
        assert_cannot(run_under(f, ":", to_file[i], "absent/x"), "absent/x: ");
        assert_cannot(run_under(f, ":", to_file[i], "."), "Is a directory");
    }
    for (size_t i = 0; i < WS_LENGTH(to_folder); i++)
        assert_cannot(run_under(f, ":", to_folder[i], "table.csv/x"), "table.csv/x: ");
    if (geteuid() == 0) /* whom no permission stops */
        return;
    assert_int_equal(chmod(scratch_path(f, "claims.yaml"), 0444), 0);
    assert_cannot(run_under(f, ":", CHECK, "--update"), "Permission denied");
}

static void a_closed_pipe_is_an_error(void **state)
{
    static const char *const printing[] = {RUN,     RUN "--json -",    SCHEDULE,
                                           CHECK,   CHECK "--junit -", "sweep sweep.yaml --out out",
                                           "params"};
    fixture *f = *state;
    int ends[2];

    write_inputs(f);
    assert_int_equal(pipe(ends), 0);
    close(ends[0]);

    const char *redirect = ws_arena_printf(&f->arena, ">&%d", ends[1]);
    const char *path = ws_arena_printf(&f->arena, "/dev/fd/%d", ends[1]);
    for (size_t i = 0; i < WS_LENGTH(printing); i++)
        assert_cannot(run_under(f, ":", printing[i], redirect), "Broken pipe");
    for (size_t i = 0; i < WS_LENGTH(to_file); i++)
        assert_cannot(run_under(f, ":", to_file[i], path), "Broken pipe");
    close(ends[1]);
}

static void a_file_does_not_stand_in_for_a_closed_standard_output(void **state)
{
    fixture *f = *state;

    write_inputs(f);
    scratch_file(f, "out.json", "earlier");
    assert_cannot(run_under(f, ":", CHECK, "--json out.json >&-"), "Bad file descriptor");
    assert_null(strstr(file_text(f, scratch_path(f, "out.json")), "| claim"));
}

static void links_and_logs_are_written_through(void **state)
{
    fixture *f = *state;
    struct stat info;

    scratch_file(f, "log", "earlier\n");
    assert_int_equal(run_under(f, ":", RUN, "--json /dev/stdout >>log").status, 0);
    assert_contains(file_text(f, scratch_path(f, "log")), "earlier\n");
    assert_contains(file_text(f, scratch_path(f, "log")), "\"format_version\"");

    assert_int_equal(run_under(f, "chmod 600 log; ln -s log link", RUN, "--json link").status, 0);
    assert_int_equal(*file_text(f, scratch_path(f, "log")), '{');
    assert_int_equal(stat(scratch_path(f, "log"), &info), 0);
    assert_int_equal(info.st_mode & 0777, 0600);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_full_disk_leaves_every_earlier_result),
        TEST(an_unwritable_path_is_named),
        TEST(a_closed_pipe_is_an_error),
        TEST(a_file_does_not_stand_in_for_a_closed_standard_output),
        TEST(links_and_logs_are_written_through),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

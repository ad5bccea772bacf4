#include "study/axes.h"
#include "study/harness.h"

#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Each point's values, with a comma between axes and a space between points. */
static const char *points_of(fixture *f, const char *yaml)
{
    const char *text = "";
    ws_axes axes;

    assert_ok(f, ws_axes_read(&f->arena, parse_yaml(f, yaml), &axes, &f->err));
    for (uint32_t point = 0; point < axes.points; point++)
        for (uint32_t i = 0; i < axes.list.count; i++)
            text =
                ws_arena_printf(&f->arena, "%s%s%s", text, i ? "," : " ",
                                ws_node_text(&f->arena, ws_axis_value(&axes.list.items[i], point)));
    return text + 1;
}

static void axes_expand(void **state)
{
    static const char *const cases[][2] = {
        {"a: {from: 0.05, to: 0.3, step: 0.05}", "0.05 0.1 0.15 0.2 0.25 0.3"},
        {"a: {from: 0.3, to: 0, step: -0.1}", "0.3 0.2 0.1 0"},
        {"a: {from: 2, to: 4}", "2 3 4"},
        {"a: {from: 512, to: 9 KiB, factor: 4}", "512 B 2 KiB 8 KiB"},
        {"a: {from: 500 ns, to: 1.5 us, step: 500 ns}", "500 ns 1 us 1500 ns"},
        {"{a: [1, 2], b: [[4, 4], {c: d}]}", "1,[4, 4] 1,{c: d} 2,[4, 4] 2,{c: d}"},
        {"{zip: {a: [1, 2], b: {from: 3, to: 4}}, c: [x, y]}", "1,3,x 1,3,y 2,4,x 2,4,y"},
        {"zip: [{a: [1, 2], b: [3, 4]}, {c: [x], d: [y]}]", "1,3,x,y 2,4,x,y"},
        {"put: {from: [host, gpu], size: 8}", "host,8 gpu,8"},
    };

    for (size_t i = 0; i < WS_LENGTH(cases); i++)
        assert_string_equal(points_of(*state, cases[i][0]), cases[i][1]);
}

static void bad_sweeps_are_refused_before_anything_runs(void **state)
{
    static const char *const cases[][2] = {
        {"axes: {a: {from: 1, to: 2, step: 0}}", "never reaches"},
        {"axes: {a: {from: 0.1, to: 2}}", "needs a step"},
        {"axes: {a: {from: 0, to: 2, factor: 2}}", "above 0"},
        {"axes: {a: {from: 1, to: 1e12}}", "more than 1000000"},
        {"axes: {a: {from: 1, to: 2000}, b: {from: 1, to: 2000}}", "more than 1000000"},
        {"axes: {a: []}", "no values"},
        {"axes: {zip: {a: [1], b: [1, 2]}}", "equally long"},
        {"axes: {a.b: [1], a: {b: [2]}}", "already an axis"},
        {"axes: {workloads: [incast.yaml]}", "also given"},
        {"seeds: 0", "at least one"},
        {"axis: {}", "did you mean 'axes'"},
        {"axes: {nic.tlb.entrys: [1]}", "entries"},
        {"axes: {nic.tlb.entries: [8, 16, 0, x]}", "at nic.tlb.entries=0, seed 1"},
    };
    fixture *f = *state;

    for (size_t i = 0; i < WS_LENGTH(cases); i++) {
        const char *yaml = ws_arena_printf(&f->arena, SMALL_PUTS "%s\n", cases[i][0]);

        assert_fails(f, sweep(f, yaml, "out").status, WS_EINPUT, cases[i][1]);
        assert_int_equal(f->err.line, 4);
        assert_int_not_equal(access(scratch_path(f, "out"), F_OK), 0);
    }
}

static void a_row_for_each_point_seed_and_job(void **state)
{
    fixture *f = *state;

    scratch_file(f, "pair.yaml",
                 "jobs:\n"
                 "- {name: '=cmd()', steps: [put: {to: +x, size: 4 KiB}]}\n"
                 "- {name: <b>, steps: [put: {name: p, to: +x, size: 1}]}\n");
    assert_ok(f, sweep(f,
                       "machine: apenet.yaml\nworkloads: pair.yaml\nseeds: [7, 9]\n"
                       "axes: {jobs.1.steps.p.size: [1 KiB, 2 KiB]}\n",
                       "out")
                     .status);

    const char *csv = file_text(f, scratch_path(f, "out/results.csv"));
    const ws_table *results = read_table(f, "out/results.csv");
    assert_ptr_equal(strstr(csv, "jobs.1.steps.p.size,seed,job,status,"), csv);
    assert_contains(csv, "\n1 KiB,7,'=cmd(),ok,");
    assert_null(strstr(csv, "host."));
    assert_int_equal(results->rows.count, 8);
    assert_string_equal(cell_at(results, 7, "seed"), "9");
    assert_string_equal(cell_at(results, 7, "jobs.bytes"), "4096");
    assert_string_equal(cell_at(results, 7, "jobs.1.steps.p.size_bytes"), "2048");
    assert_null(strstr(file_text(f, scratch_path(f, "out/report.html")), "job <b>"));

    const char *file = cell_at(read_table(f, "out/points.csv"), 3, "file");
    assert_contains(file_text(f, ws_arena_printf(&f->arena, "%s/out/%s", f->folder, file)),
                    "\"seed\":9");
}

static void the_summary_has_intervals_over_seeds(void **state)
{
    fixture *f = *state;
    const char *metric = "fabric.packet_latency_cycles.mean";
    outcome run = sweep(f,
                        "machine: vc-router.yaml\nworkloads: [network/uniform.yaml]\nseeds: 2\n"
                        "set: {fabric.shape: [4], traffic.measure_cycles: 500}\n",
                        "out");

    assert_ok(f, run.status);
    assert_contains(run.text, "\xc2\xb1");

    const ws_table *results = read_table(f, "out/results.csv");
    const ws_table *summary = read_table(f, "out/summary.csv");
    double a = strtod(cell_at(results, 0, metric), NULL),
           b = strtod(cell_at(results, 1, metric), NULL);
    assert_true(a != b);
    assert_near(strtod(cell_at(summary, 0, metric), NULL), (a + b) / 2, 1e-9);
    assert_near(strtod(cell_at(summary, 0, "fabric.packet_latency_cycles.mean.ci95"), NULL),
                12.706 * (a > b ? a - b : b - a) / 2, 1e-4);
}

static const char *trace(fixture *f, const char *instruction)
{
    return ws_arena_printf(&f->arena,
                           "-kernel name = k\n-grid dim = (1,1,1)\n-block dim = (32,1,1)\n"
                           "-shmem = 0\n-nregs = 8\n-binary version = 70\n"
                           "-accelsim tracer version = 3\n\n#BEGIN_TB\nthread block = 0,0,0\n"
                           "warp = 0\ninsts = 2\n0000 ffffffff 1 R1 %s 1 R2 0\n"
                           "0010 ffffffff 0 EXIT 0 0\n#END_TB\n",
                           instruction);
}

static void only_what_changed_runs_again(void **state)
{
    const char *two = "machine: v100.yaml\nworkloads: k.traceg\naxes: {gpu.sms: [1, 2]}\n";
    const char *three = "machine: v100.yaml\nworkloads: k.traceg\naxes: {gpu.sms: [3, 1, 2]}\n";
    fixture *f = *state;

    scratch_file(f, "k.traceg", trace(f, "FADD"));
    assert_contains(sweep(f, two, "out").text, "2 simulated, 0 reused");
    assert_contains(sweep(f, two, "out").text, "0 simulated, 2 reused");
    assert_contains(sweep(f, three, "out").text, "1 simulated, 2 reused");
    scratch_file(f, "k.traceg", trace(f, "DADD"));
    assert_contains(sweep(f, three, "out").text, "3 simulated, 0 reused");
}

static size_t count_files(fixture *f, const char *pattern, struct stat *first)
{
    glob_t found;

    if (glob(scratch_path(f, pattern), 0, NULL, &found) != 0)
        return 0;

    size_t count = found.gl_pathc;
    if (first)
        assert_int_equal(stat(found.gl_pathv[0], first), 0);
    globfree(&found);
    return count;
}

static void baselines_are_computed_once(void **state)
{
    const char *start = "machine: v100.yaml\nworkloads: [a.traceg, b.traceg]\n";
    fixture *f = *state;
    struct stat before = {0}, after = {0};

    scratch_file(f, "a.traceg", trace(f, "FADD"));
    scratch_file(f, "b.traceg", trace(f, "DADD"));
    assert_ok(f, sweep(f, start, "out").status);
    assert_int_equal(count_files(f, "out/alone/*.json", &before), 2);

    const char *more =
        ws_arena_printf(&f->arena, "%saxes: {gpu.sharing.policy: [smk, serial, nura]}\n", start);
    assert_ok(f, sweep(f, more, "out").status);
    assert_int_equal(count_files(f, "out/alone/*.json", &after), 2);
    assert_int_equal(after.st_ino, before.st_ino);
    assert_ok(f, sweep(f, more, "fresh").status);
    assert_string_equal(file_text(f, scratch_path(f, "out/results.csv")),
                        file_text(f, scratch_path(f, "fresh/results.csv")));

    /* A baseline does not outlive its trace. */
    scratch_file(f, "a.traceg", trace(f, "DADD"));
    assert_ok(f, sweep(f, more, "out").status);
    const ws_table *results = read_table(f, "out/results.csv");
    assert_string_equal(cell_at(results, 0, "jobs.alone_ns"), cell_at(results, 1, "jobs.alone_ns"));
}

static void a_failed_point_is_recorded_and_the_rest_go_on(void **state)
{
    fixture *f = *state;

    scratch_file(f, "stuck.goal", "num_ranks 2\nrank 0 {\nrecv 8b from 1\n}\nrank 1 {\n}\n");
    outcome run =
        sweep(f, "machine: apenet.yaml\naxes: {workloads: [stuck.goal, ping-pong.yaml]}\n", "out");
    assert_ok(f, run.status);
    assert_true(run.failed);

    const ws_table *results = read_table(f, "out/results.csv");
    assert_string_equal(cell_at(results, 0, "status"), "deadlock");
    assert_contains(cell_at(results, 0, "error"), "stuck.goal");
    assert_string_equal(cell_at(results, 1, "status"), "ok");
}

static void the_program_gives_each_outcome_its_exit_status(void **state)
{
    fixture *f = *state;

    scratch_file(f, "odd.traceg", trace(f, "FROB"));
    scratch_file(f, "stuck.goal", "num_ranks 1\nrank 0 {\nrecv 8b from 0\n}\n");
    scratch_file(f, "good.yaml", "machine: v100.yaml\nworkloads: odd.traceg\n");
    scratch_file(f, "stuck.yaml", "machine: apenet.yaml\nworkloads: stuck.goal\n");

    program_run good = run_weftsim(f, "sweep", "good.yaml", "--out=out");
    assert_int_equal(good.status, 0);
    assert_contains(good.out, "unknown opcode FROB");
    assert_int_equal(run_weftsim(f, "sweep", "stuck.yaml", "--out=out").status, 1);
    assert_int_equal(run_weftsim(f, "sweep", "good.yaml", "--out=out", "--set=gpu.sms=0").status,
                     2);
    assert_int_equal(run_weftsim(f, "sweep", "good.yaml", "--out=good.yaml").status, 2);
    assert_int_equal(run_weftsim(f, "sweep", "good.yaml").status, 2);
}

static void a_killed_sweep_resumes_to_the_same_bytes(void **state)
{
    const char *yaml = SMALL_PUTS "axes: {nic.tlb.entries: {from: 1, to: 100}}\nseeds: 2\n";
    fixture *f = *state;
    pid_t child = fork();

    if (child == 0)
        _exit(sweep(f, yaml, "killed").status != WS_OK);
    for (int wait = 0; wait < 100000 && count_files(f, "killed/points/*.rows.json", NULL) < 10;
         wait++)
        nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);

    outcome resumed = sweep(f, yaml, "killed");
    assert_ok(f, resumed.status);
    assert_null(strstr(resumed.text, " 0 reused"));
    assert_ok(f, sweep(f, yaml, "whole").status);
    assert_string_equal(file_text(f, scratch_path(f, "killed/results.csv")),
                        file_text(f, scratch_path(f, "whole/results.csv")));
}

static void the_page_plots_the_metrics_named_against_each_axis(void **state)
{
    fixture *f = *state;
    const char *axes =
        SMALL_PUTS "axes: {nic.tlb.entries: {from: 1, to: 13}, nic.tlb.enabled: [true, false]}\n";
    outcome run = sweep(f, ws_arena_printf(&f->arena, "%smetrics: [nic.packets]\n", axes), "out");

    assert_ok(f, run.status);
    assert_contains(run.text, "| nic.tlb.enabled | job    | nic.packets |\n");

    const char *page = file_text(f, scratch_path(f, "out/report.html"));
    assert_contains(page, "<title>nic.packets</title>");
    assert_contains(page, ">tlb.enabled false</text>");
    assert_contains(page, "Against nic.tlb.enabled</h2>\n<p>At nic.tlb.entries=1.");
    assert_fails(
        f, sweep(f, ws_arena_printf(&f->arena, "%smetrics: nic.pakets\n", axes), "out").status,
        WS_EINPUT, "did you mean 'nic.packets'");
}

static void a_damaged_record_is_run_again(void **state)
{
    fixture *f = *state;

    assert_ok(f, sweep(f, SMALL_PUTS "seeds: 2\n", "out").status);

    const char *whole = file_text(f, scratch_path(f, "out/results.csv"));
    run_command(f, "sh", "-c", "set -- out/points/*.rows.json; truncate -s 100 $1");
    assert_contains(sweep(f, SMALL_PUTS "seeds: 2\n", "out").text, "1 simulated, 1 reused");
    assert_string_equal(file_text(f, scratch_path(f, "out/results.csv")), whole);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(axes_expand),
        TEST(bad_sweeps_are_refused_before_anything_runs),
        TEST(a_row_for_each_point_seed_and_job),
        TEST(the_summary_has_intervals_over_seeds),
        TEST(only_what_changed_runs_again),
        TEST(baselines_are_computed_once),
        TEST(a_failed_point_is_recorded_and_the_rest_go_on),
        TEST(the_program_gives_each_outcome_its_exit_status),
        TEST(a_killed_sweep_resumes_to_the_same_bytes),
        TEST(the_page_plots_the_metrics_named_against_each_axis),
        TEST(a_damaged_record_is_run_again),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The program as a user meets it: output, exit status, errors and result files. */
#include "base/bits.h"
#include "cluster/machines.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define JOBS                                                                                       \
    "jobs: [{name: solver, steps: &s [" KERNEL ", put: {to: +x, size: 8 KiB},"                     \
    " allreduce: {size: 64}]}, {name: \"odd\\e[2J\", steps: *s}]\n"

static void write_inputs(fixture *f)
{
    scratch_file(f, "m.yaml", CLUSTER);
    scratch_file(f, "w.yaml", JOBS);
}

static size_t count_files(fixture *f, const char *pattern)
{
    glob_t found = {0};
    size_t count = glob(scratch_path(f, pattern), 0, NULL, &found) ? 0 : found.gl_pathc;

    globfree(&found);
    return count;
}

static void run_prints_a_report_that_names_the_bottleneck(void **state)
{
    write_inputs(*state);
    program_run run = run_weftsim(*state, "run", "m.yaml", "w.yaml");

    assert_int_equal(run.status, 0);
    assert_string_equal(run.err, "");
    assert_contains(run.out, "2x2x2 torus, static collectives; GPU of 4 SMs");
    assert_contains(run.out, "slowdown");
    assert_contains(run.out, "TLB hit rate");
    assert_contains(run.out, "\nBottleneck of solver: ");
    assert_contains(run.out, "odd?[2J");
}

static void two_runs_give_the_same_json_outside_host(void **state)
{
    fixture *f = *state;

    write_inputs(f);
    json_t *piped = parse_json(
        f,
        run_weftsim(f, "run", "m.yaml", "w.yaml", "--json", "-", "--seed", "7", "--threads=1").out);
    program_run run =
        run_weftsim(f, "run", "--seed=7", "--json=r.json", "--threads", "2", "m.yaml", "w.yaml");
    json_t *stored = parse_json(f, file_text(f, scratch_path(f, "r.json")));

    assert_contains(run.out, "Jobs");
    assert_near(number_at(piped, "seed"), 7, 0);
    assert_near(number_at(piped, "format_version"), 1, 0);
    assert_near(number_at(piped, "config.gpu.sms"), 4, 0);
    assert_true(number_at(piped, "host.peak_rss_bytes") > 0);
    assert_contains(json_string_value(json_at(piped, "inputs.0.checksum")), "crc64:");
    assert_same_results(piped, stored);
}

static void assert_bad_input(fixture *f, const char *machine, const char *workload,
                             const char *message)
{
    program_run run = run_weftsim(f, "run", machine, workload, "--json", "r.json");

    assert_int_equal(run.status, 2);
    assert_contains(run.err, message);
    assert_string_equal(run.out, "");
    assert_int_equal(count_files(f, "*r.json*") + count_files(f, ".*r.json*"), 0);
}

static void bad_input_exits_2_with_its_place_and_leaves_no_file(void **state)
{
    fixture *f = *state;

    write_inputs(f);
    scratch_file(f, "key.yaml", "include: [v100.yaml]\ngpu:\n  smss: 40\n");
    assert_bad_input(f, "key.yaml", "w.yaml", "key.yaml:3:3: error: ");
    assert_bad_input(f, "key.yaml", "w.yaml", "sms'?\n  smss: 40\n  ^\n");
    scratch_file(f, "value.yaml", "gpu:\n  sms: 4O\n");
    assert_bad_input(f, "value.yaml", "w.yaml", "value.yaml:2:8: error: gpu.sms: '4O'");
    assert_bad_input(f, "m.yaml", "absent.yaml", "absent.yaml: error: cannot find");
    scratch_file(f, "names.yaml", "jobs:\n- steps:\n  - kernel: {trace: gone.traceg}\n");
    assert_bad_input(f, "m.yaml", "names.yaml",
                     "names.yaml:3:21: error: cannot find 'gone.traceg'");
    scratch_file(f, "cut.traceg",
                 "-kernel name = k\n-kernel id = 1\n-grid dim = (1,1,1)\n-block dim = (32,1,1)\n"
                 "-shmem = 0\n-nregs = 8\n-binary version = 70\n-accelsim tracer version = 3\n\n"
                 "#BEGIN_TB\nthread block = 0,0,0\nwarp = 0\ninsts = 2\n"
                 "0000 ffffffff 1 R1 MOV 0 0\n");
    assert_bad_input(f, "m.yaml", "cut.traceg", "cut.traceg:1");
}

static void a_deadlock_exits_3_and_keeps_the_earlier_result(void **state)
{
    fixture *f = *state;
    const char *earlier = scratch_file(f, "r.json", "earlier");

    scratch_file(f, "t.goal", "num_ranks 2\nrank 1 {\nlost: recv 8b from 0\n}\n");
    program_run run = run_weftsim(f, "run", "apenet.yaml", "t.goal", "--json", "r.json");
    assert_int_equal(run.status, 3);
    assert_contains(run.err, "t.goal:3:1: error: unmatched receive");
    assert_contains(run.err, "\nlost: recv 8b from 0\n^\ndeadlock: ");
    assert_string_equal(file_text(f, earlier), "earlier");
}

static void bad_usage_exits_2_and_says_what_was_meant(void **state)
{
    static const struct {
        const char *words[6], *message;
    } cases[] = {
        {{NULL}, "Commands:"},
        {{"rnu"}, "did you mean 'run'"},
        {{"run", "m.yaml"}, "usage: weftsim run MACHINE.yaml"},
        {{"run", "m.yaml", "w.yaml", "--jsno", "-"}, "did you mean --json"},
        {{"run", "m.yaml", "w.yaml", "--json"}, "--json needs a value"},
        {{"run", "m.yaml", "w.yaml", "--threads=0"}, "from 1 to"},
        {{"run", "m.yaml", "w.yaml", "--set", "gpu.sms"}, "expected KEY=VALUE"},
        {{"run", "m.yaml", "w.yaml", "--set", "gpu.smss=4"}, "--set gpu.smss: error"},
        {{"run", "m.yaml", "w.yaml", "--set", "jobs.nobody.repeat=4"}, "no item 'nobody'"},
        {{"run", "m.yaml", "w.yaml", "--json", "absent/r.json"}, "absent/r.json"},
        {{"run", "m.yaml", "w.yaml", "--json", "./w.yaml"}, "would replace the input 'w.yaml'"},
        {{"run", "m.yaml", "w.yaml", "--json=r", "--html=r"}, "--json and --html both name 'r'"},
        {{"run", "m.yaml", "w.yaml", "--set", "tlb.ways=4"}, "nothing is like it"},
        {{"run", "m.yaml", "w.yaml", "--set", "nic=null"}, "does not remove a section"},
        {{"run", "m.yaml", "w.yaml", "--set", "fabric.shape=4x4"}, "a list, such as [4, 4]"},
        {{"run", "m.yaml", "kernels/nbody.ptx"}, "through a launch file"},
        {{"plot", "t.csv", "--x=a", "--y=b", "--out=p.png"}, "writes SVG"},
        {{"schedule", "apenet.yaml", "w.yaml"}, "no 'gpu' section"},
        {{"params", "fabrik"}, "did you mean 'fabric'"},
    };

    write_inputs(*state);
    for (size_t i = 0; i < WS_LENGTH(cases); i++) {
        const char *const *words = cases[i].words;
        program_run run = run_weftsim(*state, words[0], words[1], words[2], words[3], words[4]);
        assert_int_equal(run.status, 2);
        assert_contains(run.err, cases[i].message);
        assert_string_equal(run.out, "");
    }
}

/* Reads the terminal until `awaited` shows. */
static void await_text(int terminal, const char *awaited)
{
    char seen[4096] = "";

    for (size_t used = 0; !strstr(seen, awaited);) {
        ssize_t got = read(terminal, seen + used, sizeof seen - 1 - used);
        assert_true(got > 0);
        used += (size_t)got;
    }
}

static void a_terminal_shows_progress_and_an_interrupt_leaves_no_file(void **state)
{
    fixture *f = *state;
    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    const char *script = "exec \"$0\" run m.yaml w.yaml --json r.json --set jobs.0.repeat=1e5 2>$1";

    assert_true(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    write_inputs(f);
    pid_t child = start_command(f, WORDS("sh", "-c", script, WEFTSIM_PROGRAM, ptsname(terminal)));
    await_text(terminal, " of solver alone");
    assert_int_equal(kill(child, SIGINT), 0);
    assert_int_equal(wait_for_command(f, child).status, 128 + SIGINT);
    assert_int_equal(count_files(f, "*r.json*") + count_files(f, ".*r.json*"), 0);
    close(terminal);
}

static void schedule_reports_bounds_and_exports_tables(void **state)
{
    fixture *f = *state;
    json_t *results =
        parse_json(f, run_weftsim(f, "schedule", "novo-g.yaml", "network/batch.yaml", "--set",
                                  "fabric.shape=[2, 2]", "--json", "-", "--tables", "out/tables")
                          .out);

    assert_true(json_is_true(json_at(results, "verified")));
    assert_true(number_at(results, "cycles") >= number_at(results, "lower_bound_cycles"));
    assert_true(count_files(f, "out/tables/*") >= 4);
    write_inputs(f);
    assert_contains(run_weftsim(f, "schedule", "m.yaml", "w.yaml").out, "\n  allreduce ");
}

static void a_network_study_prints_offered_beside_accepted(void **state)
{
    program_run run = run_weftsim(*state, "run", "vc-router.yaml", "network/uniform.yaml", "--set",
                                  "traffic.load=0.05");

    assert_contains(run.out, " 0.05\n  accepted load");
}

static void params_and_help_describe_everything(void **state)
{
    const char *tlb = run_weftsim(*state, "params", "nic.tlb").out;

    assert_contains(tlb, "nic.tlb.entries");
    assert_contains(tlb, "      lru ");
    assert_null(strstr(tlb, "gpu.sms"));
    assert_contains(run_weftsim(*state, "params").out, "jobs[].steps[].put.size");
    assert_contains(run_weftsim(*state, "params", "results").out, "results.sharing.stp");
    assert_contains(run_weftsim(*state, "--help").out, "  schedule  ");
    assert_contains(run_weftsim(*state, "run", "--help").out, "--threads N");
    assert_contains(run_weftsim(*state, "--version").out, "weftsim 0.");
    assert_contains(run_weftsim(*state, "--manual").out, ".B \\&\\-\\-threads N");
}

static void schemas_describe_machines_and_workloads(void **state)
{
    json_t *machine = parse_json(*state, run_weftsim(*state, "params", "--schema", "machine").out);
    json_t *workload = parse_json(*state, run_weftsim(*state, "params", "--schema=workload").out);
    json_t *step = json_at(workload, "properties.jobs.items.properties.steps.items.properties");

    assert_true(json_is_false(json_at(machine, "properties.nic.additionalProperties")));
    assert_string_equal(
        json_string_value(json_at(machine, "properties.fabric.properties.topology.enum.1")),
        "mesh");
    assert_contains(json_string_value(json_at(step, "put.properties.count.description")),
                    "Default: 1");
    assert_int_equal(run_weftsim(*state, "params", "--schema", "sweep").status, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(run_prints_a_report_that_names_the_bottleneck),
        TEST(two_runs_give_the_same_json_outside_host),
        TEST(bad_input_exits_2_with_its_place_and_leaves_no_file),
        TEST(a_deadlock_exits_3_and_keeps_the_earlier_result),
        TEST(bad_usage_exits_2_and_says_what_was_meant),
        TEST(a_terminal_shows_progress_and_an_interrupt_leaves_no_file),
        TEST(schedule_reports_bounds_and_exports_tables),
        TEST(a_network_study_prints_offered_beside_accepted),
        TEST(params_and_help_describe_everything),
        TEST(schemas_describe_machines_and_workloads),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

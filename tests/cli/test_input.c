/* Files as people save and type them, and input that is past a limit. */
#include "base/bits.h"
#include "base/output.h"
#include "support/end_to_end.h"

#include <string.h>

#define MICRO "\xc2\xb5"
#define NO_BREAK "\xc2\xa0"

/* The sanitizers reserve far more address space than any cap. */
#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
#define SANITIZED 1
#else
#define SANITIZED 0
#endif

static const struct {
    const char *name, *clean, *typed;
} files[] = {
    {"m.yaml", "{include: [apenet.yaml], nic: {tlb: {enabled: true}, pcie: {latency: 1 us}}}",
     "include: apenet.yaml\nnic:\n  tlb:\n    enabled: True\n  pcie:\n    latency: 1e0" MICRO
     "s\n"},
    {"w.yaml", "jobs: [{repeat: 10, steps: [put: {to: +x, size: 4 KiB}]}, {goal: t.goal}]",
     "---\njobs:\n- repeat: 1e1\n  steps:\n  - put:\n      to: '+x'\n      size: 4KiB\n- goal: "
     "t.goal\n"},
    {"t.goal", "num_ranks 2\nrank 0 {\nsend 8b to 1\n}\nrank 1 {\nrecv 8b from 0\n}\n",
     "num_ranks 2\n\nrank 0 {\n\tsend 8 b to 1\n}\nrank 1\n{\n  recv 8b from 0 // last\n}"},
    {"s.yaml",
     "{machine: m.yaml, workloads: [w.yaml], axes: {nic.tlb.hit_latency: [100 ns, 200 ns]}}",
     "machine: m.yaml\nworkloads: w.yaml\naxes:\n  nic.tlb.hit_latency:\n    from: 0.1" NO_BREAK
         MICRO "s\n    to: 2e2ns\n    step: 100ns\n"},
    {"c.yaml",
     "claims: [{id: c, kind: input, experiment: s.yaml, metric: time_ns, published: {at_least: 1 "
     "us}}]",
     "claims:\n  - id: c\n    kind: input\n    experiment: s.yaml\n    metric: time_ns\n"
     "    published:\n      at_least: 1e3\n"},
};

/* With a byte-order mark, blanks at the ends of lines, and CRLF. */
static void save_on_windows(fixture *f, const char *name, const char *text)
{
    FILE *file = fopen(scratch_path(f, name), "w");

    assert_non_null(file);
    fputs("\xef\xbb\xbf", file);
    for (; *text; text++)
        fprintf(file, *text == '\n' ? "  \r%c" : "%c", *text);
    assert_int_equal(fclose(file), 0);
}

static void typed_files_give_the_results_of_clean_ones(void **state)
{
    fixture *f = *state;

    assert_ok(f, ws_make_folder(scratch_path(f, "my files"), &f->err));
    for (size_t i = 0; i < WS_LENGTH(files); i++) {
        scratch_file(f, files[i].name, files[i].clean);
        save_on_windows(f, ws_arena_printf(&f->arena, "my files/%s", files[i].name),
                        files[i].typed);
    }
    assert_int_equal(run_weftsim(f, "sweep", "s.yaml", "--out", "clean").status, 0);
    assert_int_equal(run_weftsim(f, "sweep", "my files/s.yaml", "--out", "my results").status, 0);
    assert_string_equal(file_text(f, scratch_path(f, "my results/results.csv")),
                        file_text(f, scratch_path(f, "clean/results.csv")));

    const char *clean = run_weftsim(f, "check", "c.yaml", "--update", "--json", "-").out;
    assert_contains(clean, "\"reproduced\": true");
    assert_string_equal(run_weftsim(f, "check", "my files/c.yaml", "--update", "--json", "-").out,
                        clean);
    assert_string_equal(run_weftsim(f, "check", "my files/c.yaml", "--json", "-").out, clean);
    assert_int_equal(run_weftsim(f, "run", "m.yaml", "w.yaml", "--set", "nic.pcie.tags = 4").status,
                     0);
}

#define AS_MACHINE "run in.yaml ping-pong.yaml"
#define AS_WORKLOAD "run apenet.yaml in.yaml"
#define AS_SWEEP "sweep in.yaml --out out"
#define AS_CLAIMS "check in.yaml"
#define AS_GOAL "run apenet.yaml in.goal"
#define SWEEP "machine: apenet.yaml\nworkloads: ping-pong.yaml\n"
#define CLAIM                                                                                      \
    "claims:\n- id: c\n  kind: input\n  metric: time_ns\n  experiment: {machine: apenet.yaml, "    \
    "workloads: ping-pong.yaml}\n"

static program_run run_capped(fixture *f, uint32_t mib, const char *command)
{
    return run_command(f, "bash", "-c",
                       ws_arena_printf(&f->arena, "%s %u; exec \"$0\" %s",
                                       SANITIZED ? "true" : "ulimit -v", mib << 10, command),
                       WEFTSIM_PROGRAM);
}

static void assert_refusal(fixture *f, const char *command, const char *text, const char *cause)
{
    scratch_file(f, strstr(command, ".goal") ? "in.goal" : "in.yaml", text);

    program_run run = run_capped(f, 256, command);
    assert_contains(run.err, cause);
    assert_int_equal(run.status, 2);
}

static void what_is_ambiguous_is_named(void **state)
{
    static const char *const cases[][3] = {
        {AS_MACHINE, "nic: {pcie: {latency: 124}}", "needs a unit"},
        {AS_MACHINE, "fabric:\n  clock: 1,5 GHz", "has a comma"},
        {AS_MACHINE, "fabric: {clock: 1,5 GHz}", "write a decimal point"},
        {AS_MACHINE, "nic: {}\nnic: {}", "duplicate key 'nic'"},
        {AS_MACHINE, "include: in.yaml", "include cycle"},
        {AS_MACHINE, "nic:\n" NO_BREAK NO_BREAK "tlb: {}", "no-break space"},
        {AS_MACHINE, "nic: {tlb:off}", "space after the colon"},
        {AS_MACHINE, "nic.tlb.entries: 4", "nested keys"},
        {AS_WORKLOAD, "jobs: [{steps: [compute: 124]}]", "needs a unit"},
        {AS_WORKLOAD, "jobs: [{steps: [compute: 1,5 us]}]", "write a decimal point"},
        {AS_WORKLOAD, "jobs: [{steps: [put: {to: +x, size: 64K}]}]", "is not a size"},
        {AS_WORKLOAD, "include: in.yaml", "include cycle"},
        {AS_SWEEP, SWEEP "axes: {nic.pcie.latency: [124]}", "needs a unit"},
        {AS_SWEEP, SWEEP "axes: {jobs.0.qos: {from: 0, to: 0,5, step: 1}}",
         "write a decimal point"},
        {AS_SWEEP, SWEEP "machine: v100.yaml", "duplicate key 'machine'"},
        {AS_SWEEP, "seeds:" NO_BREAK "2\n" SWEEP, "no-break space"},
        {AS_CLAIMS, CLAIM "  pinned: {value: 1,5}", "write a decimal point"},
        {AS_CLAIMS, CLAIM "  pinned:\n    value: 1,5", "has a comma"},
        {AS_CLAIMS, CLAIM "  id: d", "duplicate key 'id'"},
        {AS_GOAL, "num_ranks 1\nrank 0 {\ncalc 1,5\n}", "a whole number"},
        {AS_GOAL, "num_ranks 1\nrank 0 {\ncalc 1e6\n}", "a whole number"},
        {AS_GOAL, "num_ranks 1\nrank 0 {\na: calc 1\na: calc 2\n}", "already used"},
    };

    for (size_t i = 0; i < WS_LENGTH(cases); i++)
        assert_refusal(*state, cases[i][0], cases[i][1], cases[i][2]);
}

static void figures_past_a_limit_are_refused_under_a_cap_on_memory(void **state)
{
    static const char *const cases[][3] = {
        {AS_MACHINE, "fabric: {shape: [1000, 1000, 1000]}", "the limit is 65536"},
        {AS_MACHINE, "gpu: {sms: 1e5}", "outside [1, 1024]"},
        {AS_MACHINE, "nic: {pcie: {latency: 1e30 s}}", "too large"},
        {AS_WORKLOAD, "jobs: [{repeat: 1e10, steps: [barrier]}]", "outside [1, 10000000]"},
        {AS_WORKLOAD, "jobs: [{repeat: 1e7, steps: [compute: 86400 s]}]", "limit of 53 days"},
        {AS_WORKLOAD, "jobs: [{steps: [compute: 1e6 s]}]", "outside [0, 86400 s]"},
        {AS_WORKLOAD, "jobs: [{steps: [put: {to: +x, size: 2 TiB}]}]", "outside [0, 1 TiB]"},
        {AS_WORKLOAD, "jobs: [{steps: [put: {to: +x, size: 1, count: 1e10}]}]", "outside [1, "},
        {AS_WORKLOAD, "jobs: [{steps: [put: {to: +x, size: 1 GiB, count: 4e9}]}]", "at most 1 TiB"},
        {AS_WORKLOAD, "jobs: [{repeat: 1e7, steps: [put: {to: +x, size: 1 GiB, count: 1024}]}]",
         "8 EiB"},
        {AS_SWEEP, SWEEP "axes: {a: &r {from: 1, to: 1e6}, b: *r, c: *r, d: *r}",
         "more than 1000000 points"},
        {AS_SWEEP, SWEEP "axes: {a: {from: 1 B, to: 1e19 B, factor: 10}}", "too large"},
        {AS_SWEEP, SWEEP "seeds: 1e18", "at most 1000000 runs"},
        {AS_CLAIMS,
         "claims:\n- &c {id: a, kind: input, metric: x, over: {a: 1},\n"
         "  experiment: {machine: apenet.yaml, workloads: x, seeds: 1e6}}\n- {<<: *c, id: b}",
         "more than 2000000 runs"},
        {AS_GOAL, "num_ranks 4000000000", "need as many nodes"},
        {AS_GOAL, "num_ranks 1\nrank 0 {\ncalc 99999999999999999999\n}", "can be at most"},
    };

    for (size_t i = 0; i < WS_LENGTH(cases); i++)
        assert_refusal(*state, cases[i][0], cases[i][1], cases[i][2]);
}

/* `piece` may hold a %zu, for its number. */
static const char *repeated(fixture *f, const char *start, const char *piece, size_t count,
                            const char *end)
{
    const char *path = scratch_path(f, "repeated"), *number = strstr(piece, "%zu");
    FILE *file = fopen(path, "w");

    assert_non_null(file);
    fputs(start, file);
    for (size_t i = 0; i < count; i++) {
        if (number)
            fprintf(file, "%.*s%zu", (int)(number - piece), piece, i);
        fputs(number ? number + strlen("%zu") : piece, file);
    }
    fputs(end, file);
    assert_int_equal(fclose(file), 0);
    return file_text(f, path);
}

static void files_past_a_limit_are_refused_under_a_cap_on_memory(void **state)
{
    fixture *f = *state;
    const char *long_anchor = repeated(f, "a: &a ", "x", 1 << 20, "\nb: [");

    assert_refusal(f, AS_MACHINE, repeated(f, "a: ", "[", 100000, ""), "nested more than 64");
    assert_refusal(f, AS_MACHINE, repeated(f, "", "k%zu: 1\n", 99, "k49: 2"), "first on line 50");
    assert_refusal(f, AS_MACHINE, repeated(f, "", "k%zu: 1\n", 4097, ""), "more than 4096 keys");
    assert_refusal(f, AS_MACHINE, repeated(f, long_anchor, "*a,", 9999, "]"), "64 MiB of text");
    assert_refusal(f, AS_WORKLOAD, repeated(f, "jobs:\n", "- {}\n", 1025, ""), "1 to 1024 jobs");
    assert_refusal(f, AS_GOAL, repeated(f, "", " ", 1 << 20, ""), "longer than 131072 bytes");
    assert_refusal(f, AS_GOAL, repeated(f, "num_ranks 1 rank 0 {\n", "calc 1 cpu %zu\n", 1025, "}"),
                   "1024 cpus");

    scratch_file(f, "part.yaml", "a: 1");
    assert_refusal(f, AS_MACHINE, repeated(f, "include: [", "part.yaml,", 256, "]"),
                   "256 included");
    scratch_file(f, "part.yaml",
                 repeated(f, repeated(f, "a: &a [", "1,", 500, "]\nb: ["), "*a,", 500, "]"));
    assert_refusal(f, AS_MACHINE, repeated(f, "include: [", "part.yaml,", 200, "]"),
                   "1048576 values");
}

#if !SANITIZED
static void running_out_of_memory_is_a_clean_error(void **state)
{
    fixture *f = *state;
    const char *earlier = scratch_file(f, "r.json", "earlier");
    uint32_t mib = 16;

    scratch_file(f, "in.yaml", repeated(f, "jobs:\n- steps:\n", "  - compute: 1 ns\n", 30000, ""));
    for (;; mib += 4) {
        program_run run = run_capped(f, mib, AS_WORKLOAD " --json r.json --html r.html");
        if (run.status == 0)
            break;
        assert_string_equal(run.err, "weftsim: error: out of memory\n");
        assert_int_equal(run.status, 4);
        assert_true(*file_text(f, earlier) == 'e' || parse_json(f, file_text(f, earlier)));
        assert_true(mib < 256);
    }
    assert_true(mib > 16);
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(typed_files_give_the_results_of_clean_ones),
        TEST(what_is_ambiguous_is_named),
        TEST(figures_past_a_limit_are_refused_under_a_cap_on_memory),
        TEST(files_past_a_limit_are_refused_under_a_cap_on_memory),
#if !SANITIZED
        TEST(running_out_of_memory_is_a_clean_error),
#endif
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

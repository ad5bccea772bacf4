#include "study/harness.h"

#define KERNELS                                                                                    \
    "machine: v100.yaml\nworkloads: kernels.yaml\n"                                                \
    "set: {gpu.sms: 4, gpu.sharing.policy: nura, gpu.sharing.lending.policy: always}\n"
#define TRAFFIC                                                                                    \
    "machine: vc-router.yaml\nworkloads: network/uniform.yaml\n"                                   \
    "set: {fabric.shape: [4, 3], traffic: {load: 0.6, warmup_cycles: 0, measure_cycles: 500}}\n"

static void write_workloads(fixture *f)
{
    scratch_file(f, "kernels.yaml",
                 "jobs:\n"
                 "- {name: a, steps: [kernel: {synthetic: {grid: 24, shared_bytes: 24 KiB}}]}\n"
                 "- {name: b, qos: 0.1, steps: [kernel: {synthetic: {grid: 80, mix: {load: 1, "
                 "fp32: 4}}}]}\n");
    scratch_file(f, "pair.goal",
                 "num_ranks 2\nrank 0 {\nsend 8b to 1\n}\nrank 1 {\nrecv 8b from 0\n}\n");
}

/* Each example, in a sweep beside the built-in policy, must run and change the outcome. */
static void every_kind_of_policy_can_be_a_plugin(void **state)
{
    static const struct {
        const char *example, *experiment, *axis, *metric;
    } cases[] = {
        {"placement", KERNELS, "gpu.sharing.policy: [spatial, capped]", "time_ns"},
        {"warp_scheduler", KERNELS, "gpu.scheduler: [gto, youngest]", "time_ns"},
        {"lending", KERNELS, "gpu.sharing.lending.policy: [always, first_fit]", "sharing.loans"},
        {"qos", KERNELS, "gpu.sharing.qos.policy: [none, never_lend]", "sharing.loans"},
        {"tlb_replacement", SMALL_PUTS,
         "nic.tlb: [{entries: 8}, {entries: 8, replacement: least_used}]", "nic.tlb_hits"},
        {"routing", TRAFFIC, "fabric.routing: [dor, zyx]", "fabric.packet_latency_cycles.mean"},
        {"arbitration", TRAFFIC, "fabric.arbitration: [round_robin, nearest_first]",
         "fabric.packet_latency_cycles.mean"},
        {"tree",
         "machine: novo-g.yaml\nworkloads: network/batch.yaml\nset: {fabric.shape: [4, 3]}\n",
         "fabric.scheduler: [ocr, least_loaded]", "fabric.packet_latency_cycles.mean"},
        {"mapping", "machine: novo-g.yaml\nworkloads: pair.goal\n",
         "cluster: [{}, {mapping: both_ends}]", "time_ns"},
    };
    fixture *f = *state;

    write_workloads(f);
    for (size_t i = 0; i < WS_LENGTH(cases); i++) {
        const char *source =
            ws_arena_printf(&f->arena, WS_SOURCE_DIR "/docs/examples/%s.c", cases[i].example);
        const char *yaml =
            ws_arena_printf(&f->arena, "%splugins: [%s]\naxes: {%s}\n", cases[i].experiment,
                            compile_plugin(f, source, cases[i].example), cases[i].axis);
        outcome run = sweep(f, yaml, "out");

        assert_ok(f, run.status);
        assert_contains(run.text, " 0 failed");

        const ws_table *results = read_table(f, "out/results.csv");
        assert_string_not_equal(cell_at(results, 0, cases[i].metric),
                                cell_at(results, results->rows.count - 1, cases[i].metric));
    }
}

/* A TLB policy with a parameter, whose `victim` has the given body. */
static void build_policy(fixture *f, const char *body, const char *ending)
{
    const char *source = ws_arena_printf(
        &f->arena,
        "#include <signal.h>\n#include <weftsim/plugin.h>\n"
        "#include <weftsim/policy/tlb_replacement.h>\n"
        "typedef struct { uint32_t way; } mine;\n"
        "static const ws_param params[] = {\n"
        "    {\"way\", WS_FIELD(mine, way), .kind = WS_COUNT, .fallback = \"0\", .doc = \"\"}};\n"
        "static const ws_schema schema = WS_SCHEMA(\"nic.tlb.fixed\", mine, params);\n"
        "static uint32_t victim(const void *values, const ws_tlb_view *view)\n"
        "{ uint32_t way = ((const mine *)values)->way; (void)view; %s }\n"
        "const ws_tlb_replacement_policy fixed = {\n"
        "    {WS_TLB_REPLACEMENT_POLICY, \"fixed\", \"\", &schema}, victim};\n%s\n",
        body, ending);

    compile_plugin(f, scratch_file(f, "fixed.c", source), "fixed.so");
}

static outcome sweep_fixed(fixture *f)
{
    return sweep(f,
                 SMALL_PUTS
                 "plugins: fixed.so\n"
                 "axes: {nic.tlb: {entries: 4, replacement: fixed, fixed.way: [1, 2, 9, 3]}}\n",
                 "out");
}

static void a_wrong_or_crashing_policy_fails_only_its_points(void **state)
{
    fixture *f = *state;

    build_policy(f, "if (way == 2) raise(SIGKILL); return way;", "WS_PLUGIN(&fixed);");
    assert_true(sweep_fixed(f).failed);

    const ws_table *results = read_table(f, "out/results.csv");
    assert_string_equal(cell_at(results, 0, "status"), "ok");
    assert_contains(cell_at(results, 1, "error"), "killed by signal 9");
    assert_contains(cell_at(results, 2, "error"), "policy 'fixed' chose way 9");
    assert_string_equal(cell_at(results, 3, "status"), "ok");

    build_policy(f, "return way % 4;", "WS_PLUGIN(&fixed);");
    assert_contains(sweep_fixed(f).text, "4 simulated, 0 reused, 0 failed");
}

static void what_is_not_a_plugin_of_this_version_is_refused(void **state)
{
    static const char *const endings[][2] = {
        {"", "must end with WS_PLUGIN"},
        {"const ws_plugin weftsim_plugin = {WS_PLUGIN_INTERFACE + 1, NULL};", "interface version"},
        {"WS_PLUGIN(&(const ws_policy){.kind = \"rooting\", .name = \"x\"});", "'routing'"},
        {"WS_PLUGIN(&(const ws_policy){.kind = \"routing\", .name = \"dor\"});", "already"},
    };
    fixture *f = *state;

    for (size_t i = 0; i < WS_LENGTH(endings); i++) {
        build_policy(f, "return way;", endings[i][0]);
        assert_fails(f, sweep_fixed(f).status, WS_EINPUT, endings[i][1]);
        assert_contains(f->err.file, "fixed.so");
    }
    scratch_file(f, "fixed.so", "int main;");
    assert_fails(f, sweep_fixed(f).status, WS_EIO, "cannot load the plug-in");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_kind_of_policy_can_be_a_plugin),
        TEST(a_wrong_or_crashing_policy_fails_only_its_points),
        TEST(what_is_not_a_plugin_of_this_version_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

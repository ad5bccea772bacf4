/* Workload files: what they may say, and how each mistake is refused. */
#include "base/bits.h"
#include "cluster/machines.h"

#define GRID "fabric: {topology: ideal, shape: [4, 3, 2]}"

static void mistakes_are_refused_at_their_line(void **state)
{
    static const struct {
        const char *step, *message;
    } cases[] = {
        {"putt: {to: 1}", "did you mean 'put'"},
        {"put: {to: 1, sise: 8}", "did you mean 'size'"},
        {"put: {to: 1}", "put.size is missing"},
        {"put: {to: up, size: 8}", "a node id or one of +x"},
        {"put: {to: 8, size: 8}", "there is no node 8"},
        {"put: {to: 1, size: 1 TiB, count: 2}", "at most 1 TiB"},
        {"put: {to: 1, buffer: egde}", "did you mean 'edge'"},
        {"put: {to: 1, buffer: edge, into: host}", "contradicts"},
        {"put: {to: 1, size: 8, nodes: [5]}", "not one of the job's"},
        {"put: 8", "expected its keys"},
        {"{put: {to: 1, size: 8}, barrier: {}}", "two steps"},
        {"compute: 124", "needs a unit"},
        {"copy: {size: 8, from: gpu, into: gpu}", "the other gpu"},
        {"copy: {size: 2 KiB, buffer: edge}", "past the end"},
        {"reduce: {size: 8, root: 7}", "does not take this step"},
        {"allreduce: {size: 8, op: mean}", "sum|min|max"},
        {"barrier: {name: first}", "already has a step named"},
        {"barrier: {after: frist}", "did you mean 'first'"},
        {"barrier: {name: me, after: me}", "dependency cycle: 'me' waits for 'me'"},
        {"kernel: {}", "exactly one of launch, trace and synthetic"},
        {"kernel: {trace: t, with: {grid: 1}}", "goes with `launch`"},
        {"kernel: {synthetic: {grid: 1, shared_bytes: 1 MiB}}", "shared"},
    };
    fixture *f = *state;

    for (size_t i = 0; i < WS_LENGTH(cases); i++) {
        assert_refused(f, WS_EINPUT, cases[i].message, CLUSTER,
                       ws_arena_printf(&f->arena,
                                       "jobs:\n- nodes: [0, 1]\n  buffers: {edge: {size: 1 KiB}}\n"
                                       "  steps:\n  - barrier: {name: first}\n  - %s\n",
                                       cases[i].step));
        assert_int_equal(f->err.line, 6);
    }
}

static void mistakes_in_jobs_are_refused(void **state)
{
    static const struct {
        const char *workload, *message;
    } cases[] = {
        {"job: []", "did you mean 'jobs'"},
        {"jobs: []", "a list of 1 to"},
        {"jobs: [7]", "expected a job"},
        {"jobs: [{name: a}]", "exactly one of steps"},
        {"jobs: [{steps: []}]", "at least one step"},
        {"jobs: [{steps: [barrier], in: gpu}]", "is for goal and chakra"},
        {"jobs: [{name: a, steps: [barrier]}, {name: a, steps: [barrier]}]", "two jobs"},
        {"jobs: [{nodes: 4, steps: [barrier]}]", "expected all, a list"},
        {"jobs: [{nodes: [1, 1], steps: [barrier]}]", "listed twice"},
        {"jobs: [{nodes: {from: [0, 0], to: [1, 3]}, steps: [barrier]}]", "along y"},
        {"jobs: [{nodes: {from: [0], to: [1, 1]}, steps: [barrier]}]", "both corners"},
        {"jobs: [{qos: 1.5, steps: [barrier]}]", "outside [0, 1]"},
        {"{jobs: [{steps: [barrier]}], batch: {}}", "one too many"},
    };

    for (size_t i = 0; i < WS_LENGTH(cases); i++)
        assert_refused(*state, WS_EINPUT, cases[i].message, GRID, cases[i].workload);
    assert_refused(*state, WS_EINPUT, "one too many", GRID, "network/uniform.yaml",
                   "jobs: [{steps: [barrier]}]");
    assert_refused(*state, WS_EINPUT, "given as the machine", "demo.yaml", "cluster.yaml");
}

static void a_step_needs_its_part_of_the_machine(void **state)
{
    assert_refused(*state, WS_EINPUT, "no 'gpu' section", GRID, "jobs: [{steps: [" KERNEL "]}]");
    assert_refused(*state, WS_EINPUT, "no 'nic' section", GRID,
                   "jobs: [{steps: [copy: {size: 8}]}]");
    assert_refused(*state, WS_EINPUT, "no 'fabric' section", ONE_GPU, "jobs: [{steps: [barrier]}]");
    assert_refused(*state, WS_EINPUT, "no 'fabric' section", ONE_GPU, "network/uniform.yaml");
}

static void nodes_are_all_a_list_or_a_box(void **state)
{
    json_t *results = simulate(*state, GRID,
                               "jobs: [{steps: &s [barrier]}, {nodes: [5, 2], steps: *s},"
                               " {nodes: {from: [1, 0, 1], to: [3, 1, 1]}, steps: *s}]");

    assert_near(number_at(results, "jobs.0.nodes"), 24, 0);
    assert_near(number_at(results, "jobs.1.nodes"), 2, 0);
    assert_near(number_at(results, "jobs.2.nodes"), 6, 0);
}

static void settings_reach_jobs_and_steps_by_name_or_number(void **state)
{
    json_t *results = simulate(*state, IDEAL,
                               ("jobs:\n- name: solver\n  steps:\n"
                                "  - put: {to: +x, size: 1}\n    name: halo\n"
                                "  - compute: 1 us\n"),
                               "jobs.solver.steps.halo.size=1KiB", "jobs.0.steps.1.time=7us",
                               "jobs.solver.repeat=2", "fabric.shape=[3]");

    assert_near(number_at(results, "jobs.0.bytes"), 2 * 3 * 1024, 0);
    assert_near(number_at(results, "time_ns"), 14000, 0);
    assert_string_equal(json_string_value(json_at(results, "workload.jobs.0.steps.0.put.size")),
                        "1KiB");
}

static void launch_files_run_together_as_named_jobs(void **state)
{
    fixture *f = *state;
    const char *launch = scratch_file(
        f, "sum.tiny.yaml", "include: [kernels/reduce_sum.small.yaml]\ngrid: [4, 1, 1]\n");
    json_t *results = simulate(f, ONE_GPU, launch, launch, "jobs.sum-2.repeat=2",
                               "jobs.sum.steps.0.with={args.3.i32: 100}",
                               "jobs.sum-2.steps.0.with={args.3.i32: 100}");

    assert_string_equal(json_string_value(json_at(results, "jobs.1.name")), "sum-2");
    assert_near(number_at(results, "jobs.1.kernels.0.warp_instructions"),
                2 * number_at(results, "jobs.0.kernels.0.warp_instructions"), 0);
    assert_near(number_at(results, "jobs.1.kernels.0.outputs.total.sum"),
                number_at(results, "jobs.0.kernels.0.outputs.total.sum"), 1e-5);
}

static void the_config_and_workload_of_results_run_again(void **state)
{
    fixture *f = *state;
    json_t *first = simulate(f, CLUSTER, "fabric.shape=[2]",
                             "jobs: [{steps: [" KERNEL ", put: {to: +x, size: 5000}, barrier]}]");
    const char *machine = scratch_path(f, "machine.yaml");
    const char *workload = scratch_path(f, "workload.yaml");

    assert_int_equal(json_dump_file(json_at(first, "config"), machine, JSON_INDENT(1)), 0);
    assert_int_equal(json_dump_file(json_at(first, "workload"), workload, JSON_INDENT(1)), 0);
    json_t *second = simulate(f, machine, workload);
    json_object_del(first, "inputs");
    json_object_del(second, "inputs");
    assert_same_results(first, second);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(mistakes_are_refused_at_their_line),
        TEST(mistakes_in_jobs_are_refused),
        TEST(a_step_needs_its_part_of_the_machine),
        TEST(nodes_are_all_a_list_or_a_box),
        TEST(settings_reach_jobs_and_steps_by_name_or_number),
        TEST(launch_files_run_together_as_named_jobs),
        TEST(the_config_and_workload_of_results_run_again),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

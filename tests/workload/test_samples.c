/* The reference GOAL and Chakra samples, and real GPU traces on the whole cluster. */
#include "support/end_to_end.h"
#include "support/reference_rows.h"

#include <string.h>

static json_t *run_sample(fixture *f, const char *machine, const char *name)
{
    const char *path = shared_path(f, ws_arena_printf(&f->arena, "network/%s", name));

    return json_at(simulate(f, machine, path), "jobs.0");
}

static void goal_samples_match_their_counts_and_free_network_times(void **state)
{
    reference_rows rows = open_rows(*state, "network/goal-reference.csv");
    int samples = 0;

    for (; next_reference_row(&rows); samples++) {
        json_t *job = run_sample(*state, "fabric: {topology: ideal, shape: [8, 4, 4]}",
                                 cell_text(&rows, "file"));
        assert_near(number_at(job, "nodes"), cell_number(&rows, "ranks"), 0);
        assert_near(number_at(job, "operations.send"), cell_number(&rows, "sends"), 0);
        assert_near(number_at(job, "operations.recv"), cell_number(&rows, "recvs"), 0);
        assert_near(number_at(job, "operations.calc"), cell_number(&rows, "calcs"), 0);
        assert_near(number_at(job, "bytes"), cell_number(&rows, "send_bytes"), 0);
        /* LogGOPSim does not wait for a required calc on another cpu, and so gives 2,000. */
        assert_near(number_at(job, "time_ns"),
                    strstr(cell_text(&rows, "file"), "syntax_tour")
                        ? 2500
                        : cell_number(&rows, "free_network_fileorder_ns"),
                    0);
    }
    assert_int_equal(samples, 16);
}

static void chakra_samples_match_their_counts(void **state)
{
    reference_rows rows = open_rows(*state, "network/chakra-reference.csv");
    int samples = 0;

    for (; next_reference_row(&rows); samples++) {
        json_t *job = run_sample(*state, "{include: [novo-g.yaml], fabric: {shape: [2, 2, 2]}}",
                                 cell_text(&rows, "path"));
        assert_near(number_at(job, "nodes"), cell_number(&rows, "rank_files"), 0);
        assert_near(number_at(job, "operations.compute"), cell_number(&rows, "compute"), 0);
        assert_near(number_at(job, "operations.send"), cell_number(&rows, "send"), 0);
        assert_near(number_at(job, "operations.recv"), cell_number(&rows, "recv"), 0);
        assert_near(number_at(job, "operations.collective"), cell_number(&rows, "collective"), 0);
        assert_true(number_at(job, "time_ns") > 0);
    }
    assert_int_equal(samples, 5);
}

static double warp_instructions(json_t *results, const char *kernels)
{
    size_t index;
    json_t *kernel;
    double sum = 0;

    json_array_foreach (json_at(results, kernels), index, kernel)
        sum += number_at(kernel, "warp_instructions");
    return sum;
}

static void two_real_traces_share_the_cluster(void **state)
{
    fixture *f = *state;
    const char *rest =
        "put: {to: +x, size: 64 KiB, from: gpu, into: gpu}, allreduce: {size: 4 KiB}";
    const char *jobs = ws_arena_printf(
        &f->arena,
        "jobs: [{steps: [kernel: {trace: '%s'}, %s]}, {steps: [kernel: {trace: '%s'}, %s]}]",
        shared_path(f, "accelsim/traces/bfs_sm80/kernelslist.g"), rest,
        shared_path(f, "accelsim/traces/torch_forward_sm70"), rest);
    json_t *results = simulate(f, "cluster.yaml", jobs);

    assert_near(warp_instructions(results, "jobs.0.kernels"), 8 * 159509, 0);
    assert_near(warp_instructions(results, "jobs.1.kernels"), 8 * 59683, 0);
    assert_true(number_at(results, "fabric.values_checked") >= 2 * 8 * 4096 / 16.0);
    assert_true(number_at(simulate(f, "cluster.yaml", jobs, "nic.tlb.enabled=false"), "time_ns") >
                number_at(results, "time_ns"));

    json_t *other = simulate(f, "cluster.yaml", jobs, "fabric.collectives=unicast",
                             "gpu.sharing.policy=serial");
    assert_near(warp_instructions(other, "jobs.0.kernels"), 8 * 159509, 0);
    assert_true(number_at(other, "time_ns") > number_at(results, "time_ns"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(goal_samples_match_their_counts_and_free_network_times),
        TEST(chakra_samples_match_their_counts),
        TEST(two_real_traces_share_the_cluster),
    };

    return shared_is_absent() ? SKIPPED : cmocka_run_group_tests(tests, NULL, NULL);
}

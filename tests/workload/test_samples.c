/* The reference GOAL and Chakra samples, and real GPU traces on the whole cluster. */
#include "support/end_to_end.h"

#include <stdlib.h>
#include <string.h>

enum { COLUMNS = 13 };

/* Takes the next row's first columns, which hold no quotes; false at the end. */
static bool next_row(char **text, char *columns[COLUMNS])
{
    char *row = strchr(*text, '\n');

    if (!row || !row[1])
        return false;
    *text = row + 1;
    for (size_t i = 0; i < COLUMNS; i++) {
        columns[i] = *text;
        *text += strcspn(*text, ",");
        *(*text)++ = '\0';
    }
    return true;
}

static char *reference(fixture *f, const char *name)
{
    return ws_arena_strdup(&f->arena, file_text(f, shared_path(f, name)));
}

static json_t *run_sample(fixture *f, const char *machine, const char *name)
{
    const char *path = shared_path(f, ws_arena_printf(&f->arena, "network/%s", name));

    return json_at(simulate(f, machine, path), "jobs.0");
}

static void goal_samples_match_their_counts_and_free_network_times(void **state)
{
    char *text = reference(*state, "network/goal-reference.csv");
    char *row[COLUMNS];
    int samples = 0;

    for (; next_row(&text, row); samples++) {
        json_t *job = run_sample(*state, "fabric: {topology: ideal, shape: [8, 4, 4]}", row[0]);
        assert_near(number_at(job, "nodes"), strtod(row[1], NULL), 0);
        assert_near(number_at(job, "operations.send"), strtod(row[2], NULL), 0);
        assert_near(number_at(job, "operations.recv"), strtod(row[3], NULL), 0);
        assert_near(number_at(job, "operations.calc"), strtod(row[4], NULL), 0);
        assert_near(number_at(job, "bytes"), strtod(row[7], NULL), 0);
        /* LogGOPSim does not wait for a required calc on another cpu, and so gives 2,000. */
        assert_near(number_at(job, "time_ns"),
                    strstr(row[0], "syntax_tour") ? 2500 : strtod(row[12], NULL), 0);
    }
    assert_int_equal(samples, 16);
}

static void chakra_samples_match_their_counts(void **state)
{
    char *text = reference(*state, "network/chakra-reference.csv");
    char *row[COLUMNS];
    int samples = 0;

    for (; next_row(&text, row); samples++) {
        json_t *job =
            run_sample(*state, "{include: [novo-g.yaml], fabric: {shape: [2, 2, 2]}}", row[0]);
        assert_near(number_at(job, "nodes"), strtod(row[1], NULL), 0);
        assert_near(number_at(job, "operations.compute"), strtod(row[3], NULL), 0);
        assert_near(number_at(job, "operations.send"), strtod(row[4], NULL), 0);
        assert_near(number_at(job, "operations.recv"), strtod(row[5], NULL), 0);
        assert_near(number_at(job, "operations.collective"), strtod(row[6], NULL), 0);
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

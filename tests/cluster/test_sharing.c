/* Jobs together: baselines, fairness, `steady`, QoS, critical paths and reuse. */
#include "base/bits.h"
#include "cluster/machines.h"

#include <string.h>

#define SOLVER                                                                                     \
    "{name: solver, repeat: 2, steps: [" KERNEL ", put: {name: halo, to: +x, size: 16 KiB},"       \
    " allreduce: {size: 4 KiB}]}"
#define FILTER                                                                                     \
    "{name: filter, nodes: [0, 1, 2, 3], steps: [kernel: {synthetic: {grid: 40, instructions: "    \
    "100}}, put: {to: +x, size: 32 KiB}, allreduce: {size: 1 KiB, op: min, type: i32}]}"
#define BOTH "jobs: [" SOLVER ", " FILTER "]"

static void assert_paths_add_up(json_t *results)
{
    size_t index;
    json_t *job;

    json_array_foreach (json_at(results, "jobs"), index, job) {
        const char *name;
        json_t *part;
        double sum = 0;
        json_object_foreach (json_at(job, "critical_path"), name, part)
            sum += json_number_value(part);
        assert_near(sum, number_at(job, "time_ns"), 1e-12);
    }
}

static void figures_of_sharing_follow_from_the_runs_alone(void **state)
{
    json_t *results = simulate(*state, CLUSTER, BOTH);
    double alone[] = {number_at(simulate(*state, CLUSTER, "jobs: [" SOLVER "]"), "time_ns"),
                      number_at(simulate(*state, CLUSTER, "jobs: [" FILTER "]"), "time_ns")};
    double a = alone[0] / number_at(results, "jobs.0.time_ns");
    double b = alone[1] / number_at(results, "jobs.1.time_ns");

    assert_near(number_at(results, "jobs.0.alone_ns"), alone[0], 0);
    assert_near(number_at(results, "jobs.1.alone_ns"), alone[1], 0);
    assert_true(a < 1 && b < 1);
    assert_near(number_at(results, "jobs.0.slowdown"), 1 / a, 1e-12);
    assert_near(number_at(results, "sharing.stp"), a + b, 1e-12);
    assert_near(number_at(results, "sharing.antt"), (1 / a + 1 / b) / 2, 1e-12);
    assert_near(number_at(results, "sharing.fairness"), WS_MIN(a, b) / WS_MAX(a, b), 1e-12);
    assert_near(number_at(results, "sharing.jain"), (a + b) * (a + b) / (2 * (a * a + b * b)),
                1e-12);
    assert_near(number_at(results, "jobs.0.kernels.0.warp_instructions"), 8 * 2 * 16 * 4 * 200, 0);
    assert_true(number_at(results, "fabric.values_checked") > 0);
    assert_paths_add_up(results);
}

static void each_of_the_three_ideas_can_be_switched(void **state)
{
    json_t *all = simulate(*state, CLUSTER, BOTH);
    json_t *no_tlb = simulate(*state, CLUSTER, BOTH, "nic.tlb.enabled=false");
    json_t *unicast = simulate(*state, CLUSTER, BOTH, "fabric.collectives=unicast");
    json_t *serial = simulate(*state, CLUSTER, BOTH, "gpu.sharing.policy=serial");

    assert_true(number_at(no_tlb, "time_ns") > number_at(all, "time_ns"));
    assert_true(number_at(no_tlb, "jobs.0.critical_path.translation_ns") >
                5 * number_at(all, "jobs.0.critical_path.translation_ns"));
    assert_true(number_at(unicast, "jobs.0.alone_ns") > number_at(all, "jobs.0.alone_ns"));
    assert_true(number_at(serial, "jobs.1.critical_path.gpu_wait_ns") > 1000);
    assert_near(number_at(serial, "jobs.1.alone_ns"), number_at(all, "jobs.1.alone_ns"), 0);
}

static void jobs_contend_for_a_link_only_if_they_share_it(void **state)
{
    const char *jobs = "jobs: [{nodes: [0], steps: [put: {to: 1, size: 256 KiB}]},"
                       " {nodes: [2], steps: [put: {name: p, to: 3, size: 256 KiB}]}]";

    assert_near(number_at(simulate(*state, RING, jobs), "sharing.stp"), 2, 0);
    json_t *shared = simulate(*state, RING, jobs, "jobs.1.nodes=[0]", "jobs.1.steps.p.to=1");
    assert_near(number_at(shared, "sharing.stp"), 1, 0.05);
    assert_true(number_at(shared, "sharing.fairness") > 0.9);
}

static void steady_keeps_the_short_job_running(void **state)
{
    const char *jobs = "jobs: [{repeat: 6, steps: [" KERNEL "]},"
                       " {steps: [" KERNEL ", put: {to: +x, size: 64}, barrier]}]";
    json_t *once = simulate(*state, CLUSTER, jobs, "fabric.shape=[2]");
    json_t *steady = simulate(*state, CLUSTER, jobs, "fabric.shape=[2]", "gpu.sharing.steady=true");

    assert_true(number_at(steady, "jobs.0.time_ns") > 1.05 * number_at(once, "jobs.0.time_ns"));
    assert_near(number_at(steady, "jobs.1.time_ns"), number_at(once, "jobs.1.time_ns"), 0.02);
    assert_near(number_at(steady, "jobs.1.kernels.0.launches"), 2, 0);
    assert_near(number_at(steady, "jobs.1.bytes"), 128, 0);
}

static void a_qos_target_is_judged_against_the_run_alone(void **state)
{
    json_t *results = simulate(*state, RING,
                               "jobs: [{qos: 0.6, steps: &s [put: {to: +x, size: 64 KiB}]},"
                               " {qos: 0.1, steps: *s}, {steps: *s}]");

    assert_true(json_is_false(json_at(results, "jobs.0.qos_met")));
    assert_true(json_is_true(json_at(results, "jobs.1.qos_met")));
    assert_true(json_is_null(json_at(results, "jobs.2.qos_met")));
}

static void work_left_when_steady_stops_takes_no_load_above_one(void **state)
{
    const char *jobs = "jobs: [{buffers: {a: {size: 16 MiB, in: host}},"
                       " steps: [register: {buffer: a}]}, {steps: [compute: 500 us]}]";
    json_t *results = simulate(*state, CLUSTER, jobs, "gpu.sharing.steady=true",
                               "nic.host.pin=0 us", "nic.host.pin_per_page=0 us");

    assert_near(number_at(results, "nic.processor_load"), 0.99, 0.01);
}

static void sharing_lists_the_jobs_in_their_own_order(void **state)
{
    json_t *results = simulate(*state, CLUSTER, "cluster.reuse_kernels=true",
                               "jobs: [{name: a, nodes: [1], steps: [compute: 1 us, " KERNEL "]},"
                               " {name: b, nodes: [0], steps: [" KERNEL "]}]");

    assert_string_equal(json_string_value(json_at(results, "sharing.jobs.0.name")), "a");
}

static void reuse_is_marked_and_stays_near_the_full_model(void **state)
{
    json_t *full = simulate(*state, CLUSTER, BOTH);
    json_t *reused = simulate(*state, CLUSTER, BOTH, "cluster.reuse_kernels=true");
    json_t *larger =
        simulate(*state, CLUSTER, BOTH, "cluster.reuse_kernels=true", "fabric.shape=[4, 4, 2]");

    assert_true(json_is_false(json_at(full, "reuse.enabled")));
    assert_true(json_is_true(json_at(reused, "reuse.enabled")));
    assert_near(number_at(reused, "jobs.0.time_ns"), number_at(full, "jobs.0.time_ns"), 0.1);
    assert_near(number_at(reused, "jobs.1.time_ns"), number_at(full, "jobs.1.time_ns"), 0.1);
    assert_near(number_at(reused, "jobs.0.alone_ns"), number_at(full, "jobs.0.alone_ns"), 0.03);
    assert_near(number_at(reused, "jobs.0.kernels.0.warp_instructions"),
                number_at(full, "jobs.0.kernels.0.warp_instructions"), 0);
    assert_in_range(number_at(larger, "reuse.mixes"), 2, 5);
    assert_paths_add_up(reused);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(figures_of_sharing_follow_from_the_runs_alone),
        TEST(each_of_the_three_ideas_can_be_switched),
        TEST(jobs_contend_for_a_link_only_if_they_share_it),
        TEST(steady_keeps_the_short_job_running),
        TEST(a_qos_target_is_judged_against_the_run_alone),
        TEST(work_left_when_steady_stops_takes_no_load_above_one),
        TEST(sharing_lists_the_jobs_in_their_own_order),
        TEST(reuse_is_marked_and_stays_near_the_full_model),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

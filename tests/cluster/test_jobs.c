/* How jobs' graphs run: order, overlap, repeats, arrivals, guests and each kind of step. */
#include "base/bits.h"
#include "base/cores.h"
#include "cluster/machines.h"

static double time_of(fixture *f, const char *machine, const char *job)
{
    return number_at(simulate(f, machine, ws_arena_printf(&f->arena, "jobs: [{%s}]", job)),
                     "time_ns");
}

static void steps_run_in_order_unless_after_says_otherwise(void **state)
{
    fixture *f = *state;

    assert_near(time_of(f, IDEAL, "steps: [compute: 3 us, compute: 4 us], repeat: 5"), 35000, 0);
    assert_near(time_of(f, IDEAL,
                        "steps: [compute: {name: a, time: 3 us},"
                        " compute: {name: b, time: 4 us, cpu: 1, after: []},"
                        " {compute: 1 us, after: [a, b]}]"),
                5000, 0);
    /* One host thread takes them in turn, and a step may wait for one further down. */
    assert_near(time_of(f, IDEAL,
                        "steps: [compute: {time: 3 us, after: b}, compute: {time: 2 us, after: []},"
                        " compute: {name: b, time: 4 us, after: []}]"),
                9000, 0);
}

static void a_kernel_a_copy_and_a_put_overlap(void **state)
{
    fixture *f = *state;
    const char *steps[] = {"kernel: {after: [], " KERNEL_KEYS "}",
                           "copy: {after: [], size: 16 KiB}",
                           "put: {after: [], to: +x, size: 16 KiB, from: host, into: host}"};
    double longest = 0;
    double sum = 0;

    for (size_t i = 0; i < WS_LENGTH(steps); i++) {
        double alone = time_of(f, CLUSTER, ws_arena_printf(&f->arena, "steps: [%s]", steps[i]));
        longest = WS_MAX(longest, alone);
        sum += alone;
    }
    double together =
        time_of(f, CLUSTER,
                ws_arena_printf(&f->arena, "steps: [%s, %s, %s]", steps[0], steps[1], steps[2]));
    assert_true(together >= longest && together < 0.7 * sum);
}

static double time_of_kernels_at_once(fixture *f, uint32_t count)
{
    const char *steps =
        "&tiny {kernel: {after: [], synthetic: {grid: 1, block: 32, instructions: 1}}}";

    for (uint32_t i = 1; i < count; i++)
        steps = ws_arena_printf(&f->arena, "%s, *tiny", steps);
    return number_at(simulate(f, ONE_GPU,
                              ws_arena_printf(&f->arena, "jobs: [{steps: [%s]}]", steps),
                              "gpu.launch_latency=100000 cycles", "gpu.clock=1 GHz"),
                     "time_ns");
}

static void a_job_has_at_most_128_kernel_steps_launched(void **state)
{
    assert_near(time_of_kernels_at_once(*state, 128), 100e3, 0.1);
    assert_near(time_of_kernels_at_once(*state, 129), 200e3, 0.1);
    assert_near(time_of_kernels_at_once(*state, 300), 300e3, 0.1);
}

static void a_put_waits_for_its_neighbour(void **state)
{
    json_t *results = simulate(*state, IDEAL,
                               "jobs: [{steps: [compute: {time: 9 us, nodes: [3]},"
                               " put: {to: +x, size: 1 KiB}, compute: {time: 2 us, nodes: [0]}]}]");

    assert_near(number_at(results, "time_ns"), 11000, 0);
    assert_near(number_at(results, "jobs.0.critical_path.peers_ns"), 9000, 0);
    assert_near(number_at(results, "jobs.0.critical_path.compute_ns"), 2000, 0);
    assert_near(number_at(results, "jobs.0.bytes"), 4096, 0);
}

static void a_sender_may_run_iterations_ahead(void **state)
{
    json_t *results = simulate(*state, RING,
                               "jobs: [{nodes: [0, 1], repeat: 20, steps: ["
                               "compute: {time: 5 us, nodes: [1]},"
                               " put: {nodes: [0], to: 1, size: 64 B}]}]");

    assert_near(number_at(results, "time_ns"), 100000, 0);
    assert_near(number_at(results, "jobs.0.messages"), 20, 0);
    assert_near(number_at(results, "jobs.0.iteration_ns.count"), 40, 0);
    assert_near(number_at(results, "jobs.0.iteration_ns.max"), 5000, 0);
}

static void a_put_to_a_node_outside_the_job_ends_when_it_lands(void **state)
{
    json_t *results =
        simulate(*state, "apenet.yaml", "jobs: [{nodes: [0], steps: [put: {to: 1, size: 4 KiB}]}]");

    assert_near(number_at(results, "time_ns"), number_at(results, "nic.message_ns.max"), 0);
    assert_near(number_at(results, "jobs.0.protection_errors"), 0, 0);
    assert_near(number_at(results, "jobs.0.nodes"), 1, 0);
}

static void without_a_nic_messages_go_at_the_link_rate(void **state)
{
    const char *moves[] = {"put", "get"};
    fixture *f = *state;

    for (size_t i = 0; i < WS_LENGTH(moves); i++) {
        json_t *results = simulate(
            f, RING,
            ws_arena_printf(&f->arena,
                            "jobs: [{nodes: [0], steps: [%s: {to: 1, size: 256 KiB, count: 3}]}]",
                            moves[i]));
        assert_near(number_at(results, "jobs.0.bytes_per_s"), 16 * 156.25e6, 0.025);
        assert_near(number_at(results, "jobs.0.message_ns.count"), 3, 0);
        assert_near(number_at(results, "jobs.0.critical_path.queueing_ns"), 0, 0);
        assert_null(json_object_get(results, "nic"));
    }
}

static void the_edge_of_a_mesh_has_no_neighbour(void **state)
{
    json_t *results = simulate(*state, RING, "fabric.topology=mesh",
                               "jobs: [{steps: [put: {to: -x, size: 100}]}]");

    assert_near(number_at(results, "jobs.0.messages"), 3, 0);
}

static void every_collective_runs_on_every_endpoint(void **state)
{
    static const struct {
        const char *step;
        double bytes;
    } cases[] = {{"multicast: {size: 8 KiB, root: 2}", 8192},
                 {"reduce: {size: 8 KiB, root: 1, op: max, type: i32}", 4 * 8192},
                 {"allreduce: {size: 8 KiB, nodes: [1, 3]}", 2 * 8192},
                 {"allgather: {size: 8 KiB}", 4 * 8192},
                 {"reduce_scatter: {size: 8 KiB, type: f64}", 4 * 8192},
                 {"alltoall: {size: 8 KiB}", 3 * 8192},
                 {"barrier", 0}};
    const char *machines[] = {RING, "{include: [apenet.yaml], fabric: {shape: [2, 2]}}", IDEAL};
    fixture *f = *state;

    for (size_t m = 0; m < WS_LENGTH(machines); m++) {
        for (size_t i = 0; i < WS_LENGTH(cases); i++) {
            json_t *results = simulate(
                f, machines[m],
                ws_arena_printf(&f->arena, "jobs: [{repeat: 3, steps: [%s]}]", cases[i].step));
            assert_near(number_at(results, "jobs.0.bytes"), 3 * cases[i].bytes, 0);
            assert_int_equal(number_at(results, "time_ns") > 0, m < 2);
        }
    }
}

static void a_late_member_of_a_collective_is_a_wait_for_peers(void **state)
{
    json_t *results = simulate(*state, RING,
                               "jobs: [{steps: [compute: {time: 50 us, nodes: [2]},"
                               " allreduce: {size: 64}, compute: {time: 9 us, nodes: [0]}]}]");

    assert_near(number_at(results, "jobs.0.critical_path.peers_ns"), 50000, 0);
    assert_true(number_at(results, "jobs.0.critical_path.links_ns") < 2000);
    assert_string_equal(json_string_value(json_at(results, "jobs.0.bottleneck")), "peers");
}

static void registration_steps_decide_whether_a_put_lands(void **state)
{
    const char *job = "jobs: [{nodes: [0], buffers: {b: {size: 8 KiB, in: host}}, steps: ["
                      "register: {buffer: b}, put: {name: first, to: 1, buffer: b},"
                      " deregister: {buffer: b}, compute: 50 us, put: {to: 1, buffer: b}]}]";

    json_t *results = simulate(*state, "apenet.yaml", job);

    assert_near(number_at(results, "jobs.0.protection_errors"), 1, 0);
    assert_contains(json_string_value(json_at(results, "warnings.0")), "had protection errors");
    assert_near(number_at(simulate(*state, "apenet.yaml", job, "jobs.0.steps.first.size=1 KiB",
                                   "jobs.0.steps.first.offset=7.5 KiB"),
                          "jobs.0.protection_errors"),
                2, 0);
}

static void kernels_share_the_jobs_buffers(void **state)
{
    const char *launch = "{kernel: {launch: kernels/reduce_sum.small.yaml, with: {grid: [8, 1, 1],"
                         " args.2.count: 4096, args.2.init: {uniform: {min: 1, max: 1}},"
                         " args.3.i32: 4096}}}";
    fixture *f = *state;
    json_t *results = simulate(
        f, ONE_GPU, ws_arena_printf(&f->arena, "jobs: [{steps: [%s, %s]}]", launch, launch));

    assert_near(number_at(results, "jobs.0.kernels.0.outputs.total.sum"), 4096, 0);
    assert_near(number_at(results, "jobs.0.kernels.1.outputs.total.sum"), 8192, 0);
}

static void a_setting_reaches_one_argument_of_a_launch_file(void **state)
{
    json_t *results = simulate(*state, ONE_GPU, "kernels/reduce_sum.small.yaml",
                               "jobs.0.steps.0.with.grid=[8]", "jobs.0.steps.0.with.args.3.i32=64",
                               "jobs.0.steps.0.with.args.2.init.uniform={min: 1, max: 1}");

    assert_near(number_at(results, "jobs.0.kernels.0.outputs.total.sum"), 64, 0);
    assert_refused(*state, WS_EINPUT, "'args' has no item '9'", ONE_GPU,
                   "kernels/reduce_sum.small.yaml", "jobs.0.steps.0.with.args.9.i32=64");
}

static void a_job_holds_no_sms_before_it_arrives(void **state)
{
    json_t *results =
        simulate(*state, ONE_GPU, "gpu.sharing.policy=spatial",
                 "jobs: [{steps: [" KERNEL "]}, {arrival: 1 ms, steps: [" KERNEL "]}]");

    assert_near(number_at(results, "jobs.0.slowdown"), 1, 0.01);
    assert_near(number_at(results, "jobs.1.slowdown"), 1, 0.05);
    assert_near(number_at(results, "time_ns"), 1e6 + number_at(results, "jobs.1.time_ns"), 1e-12);
}

static void idle_time_is_skipped(void **state)
{
    /* A day is 10^14 GPU cycles: this ends only if they cost nothing. */
    json_t *results = simulate(*state, CLUSTER,
                               "jobs: [{steps: [" KERNEL ", barrier, compute: 86400 s, " KERNEL
                               ", put: {to: +x, size: 1 KiB}, barrier]}]");

    assert_near(number_at(results, "time_ns"), 86400e9, 1e-6);
}

static void a_wait_of_more_than_32_bits_of_cycles_is_counted_whole(void **state)
{
    json_t *results = simulate(*state, "fabric: {shape: [2], clock: 1 GHz}",
                               "jobs: [{steps: [compute: {nodes: [1], time: 10 s}, barrier]}]");

    assert_near(number_at(results, "fabric.packet_latency_cycles.max"), 1e10, 1e-6);
    assert_near(number_at(results, "fabric.network_latency_cycles.max"), 1e10, 1e-6);
}

static void work_past_the_limit_on_time_is_refused(void **state)
{
    fixture *f = *state;

    assert_refused(f, WS_EINPUT, "53 days", IDEAL,
                   "jobs: [{repeat: 1000, steps: [compute: 86400 s]}]");

    /* Each takes the driver 19 hours, and together they would wrap its clock round. */
    const char *steps = "&r {register: {buffer: a, after: []}}";
    for (int i = 0; i < 300; i++)
        steps = ws_arena_printf(&f->arena, "%s, *r", steps);
    assert_refused(f, WS_EINPUT, "53 days", "nic: {host: {pin_per_page: 1 ms}}",
                   ws_arena_printf(&f->arena,
                                   "jobs: [{buffers: {a: {size: 256 GiB, in: host}}, steps: [%s]}]",
                                   steps));
}

static void a_run_takes_threads_only_where_they_pay(void **state)
{
    const char *kernel = "jobs: [{steps: [" KERNEL "]}]";

    assert_near(number_at(simulate(*state, CLUSTER, kernel, "--threads=0"), "host.threads"),
                WS_MIN(8, ws_core_count()), 0);
    assert_near(
        number_at(simulate(*state, CLUSTER, kernel, "--threads=0", "cluster.reuse_kernels=true"),
                  "host.threads"),
        1, 0);
    assert_near(number_at(simulate(*state, IDEAL, "jobs: [{steps: [barrier]}]", "--threads=4"),
                          "host.threads"),
                1, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(steps_run_in_order_unless_after_says_otherwise),
        TEST(a_kernel_a_copy_and_a_put_overlap),
        TEST(a_job_has_at_most_128_kernel_steps_launched),
        TEST(a_put_waits_for_its_neighbour),
        TEST(a_sender_may_run_iterations_ahead),
        TEST(a_put_to_a_node_outside_the_job_ends_when_it_lands),
        TEST(without_a_nic_messages_go_at_the_link_rate),
        TEST(the_edge_of_a_mesh_has_no_neighbour),
        TEST(every_collective_runs_on_every_endpoint),
        TEST(a_late_member_of_a_collective_is_a_wait_for_peers),
        TEST(registration_steps_decide_whether_a_put_lands),
        TEST(kernels_share_the_jobs_buffers),
        TEST(a_setting_reaches_one_argument_of_a_launch_file),
        TEST(a_job_holds_no_sms_before_it_arrives),
        TEST(idle_time_is_skipped),
        TEST(a_run_takes_threads_only_where_they_pay),
        TEST(a_wait_of_more_than_32_bits_of_cycles_is_counted_whole),
        TEST(work_past_the_limit_on_time_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

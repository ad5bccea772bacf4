/* Timings that follow from the parameters by arithmetic. Each is a difference between two kernel
 * lengths, so that start and end drop out. */
#include "gpu/rig.h"

static double cycles(fixture *f, const char *machine, const char *kernel, int instructions)
{
    const char *yaml = ws_arena_printf(&f->arena, "{instructions: %d, %s}", instructions, kernel);

    return number_at(run_alone(f, machine, synthetic_kernel(f, yaml)), "cycles");
}

/* The cycles that each further instruction of a warp adds. */
static double slope(fixture *f, const char *machine, const char *kernel, int instructions)
{
    return (cycles(f, machine, kernel, 2 * instructions) -
            cycles(f, machine, kernel, instructions)) /
           instructions;
}

#define ONE_WARP "grid: 1, block: 32, dependency_distance: 1, "
#define FULL_SM "grid: 1, block: 1024, dependency_distance: 0, "

static void a_dependent_chain_takes_its_latency(void **state)
{
    fixture *f = *state;

    assert_near(slope(f, "{ops: {fp32: {latency: 11 cycles}}}", ONE_WARP, 100), 11, 0);
    assert_near(slope(f, "{}", ONE_WARP "mix: {fp64: 1}", 100), 13, 0);
    assert_near(slope(f, "{}", ONE_WARP "mix: {sfu: 1}", 100), 25, 0);
}

static void the_presets_differ_in_a_dependent_ffma(void **state)
{
    static const struct {
        const char *preset;
        double latency;
    } cases[] = {{"v100-accelsim.yaml", 7}, {"v100.yaml", 4}};
    fixture *f = *state;

    for (size_t i = 0; i < WS_LENGTH(cases); i++) {
        json_t *results = NULL;
        gpu_rig rig = {"{launch_latency: 0}", cases[i].preset,
                       .jobs = {synthetic_kernel(f, "{" ONE_WARP "instructions: 100000}")}};
        assert_ok(f, rig_run(f, &rig, &results));
        assert_near(sum_over_kernels(results, "cycles") / 100000, cases[i].latency, 0.01);
    }
}

static void a_pipe_takes_one_instruction_an_interval(void **state)
{
    fixture *f = *state;

    /* Eight warps on each scheduler. */
    assert_near(slope(f, "{}", FULL_SM, 200), 8 * 2, 0);
    assert_near(slope(f, "{}", FULL_SM "mix: {sfu: 1}", 200), 8 * 8, 0);
    assert_near(slope(f, "{schedulers: 2}", FULL_SM, 200), 16 * 2, 0);
    /* Two pipes together fill every issue slot. */
    assert_near(slope(f, "{}", FULL_SM "mix: {int: 1, fp32: 1}", 200), 8, 0.01);
}

static void every_scheduler_policy_keeps_a_pipe_full(void **state)
{
    fixture *f = *state;

    assert_near(slope(f, "{scheduler: gto}", FULL_SM, 400), 16, 0.01);
    assert_near(slope(f, "{scheduler: two_level}", FULL_SM, 400), 16, 0.01);
}

static void bank_conflicts_take_a_pass_each(void **state)
{
    fixture *f = *state;

    for (int ways = 1; ways <= 32; ways *= 2) {
        const char *mix =
            ws_arena_printf(&f->arena, "mix: {shared_load: 1}, bank_conflicts: %d", ways);
        assert_near(slope(f, "{}", ws_arena_printf(&f->arena, FULL_SM "%s", mix), 50), 32 * ways,
                    0);
        assert_near(slope(f, "{shared: {latency: 23 cycles, conflict_latency: 2 cycles}}",
                          ws_arena_printf(&f->arena, ONE_WARP "%s", mix), 50),
                    23 + 2 * (ways - 1), 0);
    }
}

#define CHASE "grid: 1, block: 1, dependency_distance: 1, mix: {load: 1}, "
#define LATENCIES "l1: {latency: 30 cycles}, l2: {latency: 150 cycles}"

static void each_cache_level_has_its_latency(void **state)
{
    fixture *f = *state;

    /* One load to a line, round and round: 64 KiB fits L1, 1 MiB only L2. */
    assert_near(slope(f, "{" LATENCIES "}", CHASE "footprint: 64 KiB", 512), 30, 0);
    assert_near(slope(f, "{" LATENCIES "}", CHASE "footprint: 1 MiB", 8192), 30 + 150, 0);
    /* With DRAM on the core's clock and one long row: CL, a sector's burst, and the cycle that
     * hands it over. */
    assert_near(
        slope(f, "{" LATENCIES ", dram: {clock: 1132 MHz, latency: 100 cycles, row_bytes: 64 KiB}}",
              CHASE "footprint: 1 GiB", 4096),
        30 + 150 + 100 + 12 + 2 + 1, 0.001);
}

static void shared_memory_takes_its_carveout_from_l1(void **state)
{
    fixture *f = *state;

    assert_near(slope(f, "{" LATENCIES "}", CHASE "footprint: 64 KiB, shared_bytes: 64 KiB", 512),
                30, 0);
    assert_near(slope(f, "{" LATENCIES "}", CHASE "footprint: 64 KiB, shared_bytes: 65 KiB", 512),
                180, 0);
}

#define STREAM "block: 1024, dependency_distance: 0, mix: {load: 1}, footprint: 1 GiB, "

static void streaming_reaches_the_dram_bandwidth(void **state)
{
    fixture *f = *state;

    /* Counts that are not powers of two. Each instruction of each of 7 x 32 warps moves 128 bytes.
     */
    double bytes_per_cycle =
        7 * 32 * 128 /
        slope(f, "{sms: 7, l2: {slices: 5, size: 600 KiB}, dram: {channels: 3, banks: 12}}",
              STREAM "grid: 7", 200);
    double peak = 3 * 32 * 850.0 / 1132;
    assert_true(bytes_per_cycle <= peak && bytes_per_cycle > 0.95 * peak);
}

static void turning_the_bus_round_costs_bandwidth(void **state)
{
    fixture *f = *state;
    const char *copy = "grid: 8, block: 1024, mix: {load: 1, store: 1}, footprint: 1 GiB";

    assert_true(
        slope(f,
              "{sms: 8, l2: {slices: 4, size: 96 KiB}, dram: {channels: 2, timing: {read_to_write: "
              "60 cycles}}}",
              copy, 50) >
        1.1 * slope(f, "{sms: 8, l2: {slices: 4, size: 96 KiB}, dram: {channels: 2}}", copy, 50));
}

static void ports_and_mshrs_bound_one_sm(void **state)
{
    fixture *f = *state;

    assert_near(slope(f, "{crossbar: {reply_bytes_per_cycle: 8}}", STREAM "grid: 1", 100),
                32 * 128 / 8.0, 0.01);
    /* Little's law: four lines in flight, each for an L2 latency. */
    assert_near(slope(f, "{l1: {mshrs: 16}, l2: {latency: 400 cycles}}",
                      "grid: 1, block: 1024, dependency_distance: 0, mix: {store: 1}", 20),
                32 * 400 / 4.0, 0.02);
}

static void atomics_on_one_address_take_turns(void **state)
{
    fixture *f = *state;

    assert_near(slope(f, "{l2: {atomic_cycles: 2}}",
                      FULL_SM "mix: {atomic: 1}, stride: 128, footprint: 128", 20),
                32 * 32 * 2, 0.02);
}

static void stalls_add_up_and_name_the_cause(void **state)
{
    static const char *const cases[][2] = {
        {"{" ONE_WARP "instructions: 1000}", "stalls.dependency"},
        {"{" CHASE "instructions: 100}", "stalls.memory"},
        {"{" FULL_SM "mix: {sfu: 1}}", "stalls.pipe"},
        {"{" FULL_SM "mix: {barrier: 1}}", "stalls.barrier"},
    };
    fixture *f = *state;

    for (size_t i = 0; i < WS_LENGTH(cases); i++) {
        json_t *kernel = run_alone(f, "{sms: 1, schedulers: 1, barrier: {latency: 500 cycles}}",
                                   synthetic_kernel(f, cases[i][0]));
        const char *name;
        json_t *value;
        double sum = 0;
        json_object_foreach (json_at(kernel, "stalls"), name, value)
            sum += json_number_value(value);
        assert_near(sum, number_at(kernel, "cycles"), 0);
        assert_true(number_at(kernel, cases[i][1]) > 0.75 * sum);
    }
}

static void a_run_is_the_same_however_late_or_long(void **state)
{
    fixture *f = *state;
    ws_kernel_list kernel =
        synthetic_kernel(f, "{grid: 9, instructions: 200, mix: {load: 1, fp32: 3}}");
    json_t *late = NULL;

    /* Both pass the point at which an SM winds its 32-bit clock back. */
    assert_ok(
        f, rig_run(f, &(gpu_rig){"{sms: 2}", .jobs = {kernel}, .start = 100 * WS_PS_PER_S}, &late));
    assert_true(json_equal(json_at(late, "jobs.0.kernels.0"), run_alone(f, "{sms: 2}", kernel)));
    assert_near(cycles(f, "{sms: 1, ops: {fp32: {latency: 10000 cycles}}}", ONE_WARP, 40000), 4e8,
                0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_dependent_chain_takes_its_latency),
        TEST(the_presets_differ_in_a_dependent_ffma),
        TEST(a_pipe_takes_one_instruction_an_interval),
        TEST(every_scheduler_policy_keeps_a_pipe_full),
        TEST(bank_conflicts_take_a_pass_each),
        TEST(each_cache_level_has_its_latency),
        TEST(shared_memory_takes_its_carveout_from_l1),
        TEST(streaming_reaches_the_dram_bandwidth),
        TEST(turning_the_bus_round_costs_bandwidth),
        TEST(ports_and_mshrs_bound_one_sm),
        TEST(atomics_on_one_address_take_turns),
        TEST(stalls_add_up_and_name_the_cause),
        TEST(a_run_is_the_same_however_late_or_long),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

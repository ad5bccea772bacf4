/* The `traffic` and `batch` workloads. */
#include "rig.h"

static json_t *study(fixture *f, const char *settings, const char *workload)
{
    return run_study((rig){.f = f, .seed = 1}, "vc-router.yaml", settings, workload);
}

static void patterns_send_where_they_say(void **state)
{
    static const struct {
        const char *pattern;
        double hops; /* the mean on an 8x8 torus */
    } cases[] = {{"uniform", 4}, {"transpose", 4}, {"tornado", 6}, {"bitcomp", 4}, {"neighbor", 2}};
    fixture *f = *state;

    for (size_t i = 0; i < WS_LENGTH(cases); i++) {
        json_t *results = study(f, "shape: [8, 8]",
                                TEXT(f, "traffic: {pattern: %s, load: 5%%}", cases[i].pattern));

        assert_near(number_at(results, "routers_visited"), cases[i].hops + 1, 0.02);
        assert_near(number_at(results, "accepted_load"), 0.05, 0.04);
        assert_near(number_at(results, "packet_latency_cycles.count"), 0.05 / 4 * 64 * 7500, 0.04);
        assert_near(number_at(results, "offered_load"), 0.05, 0);
        assert_true(json_is_false(json_at(results, "saturated")));
    }
}

static void one_vc_carries_a_third_of_a_link_in_one_flit_packets(void **state)
{
    json_t *results = study(*state, "shape: [4]",
                            "traffic: {pattern: neighbor, load: saturate, packet_flits: 1}");

    assert_near(number_at(results, "accepted_load"), 1 / 3.0, 0.001);
    assert_true(json_is_true(json_at(results, "saturated")));
    assert_int_equal(number_at(results, "unsent_packets"), 0);
}

static void only_the_window_counts_towards_accepted_load(void **state)
{
    json_t *results = study(*state, "shape: [1], vcs: 4",
                            "traffic: {load: saturate, packet_flits: 1000, warmup_cycles: 100, "
                            "measure_cycles: 333, inject_during_drain: false}");

    assert_near(number_at(results, "accepted_load"), 1, 0);
}

static void a_hopeless_drain_is_cut_short(void **state)
{
    json_t *results = study(*state, "shape: [4]",
                            "traffic: {load: saturate, packet_flits: 50, warmup_cycles: 0, "
                            "measure_cycles: 1000, drain_cycles: 2000}");

    assert_in_range(number_at(results, "cycles"), 3000, 3500);
    assert_int_equal(number_at(results, "packet_latency_cycles.count") +
                         number_at(results, "unsent_packets"),
                     4 * 1000);
}

static void a_silent_network_costs_nothing(void **state)
{
    json_t *results = study(*state, "shape: [16, 16, 16], counters: totals",
                            "traffic: {load: 0, measure_cycles: 1e11}");

    assert_int_equal(number_at(results, "flit_hops"), 0);
    assert_int_equal(number_at(results, "accepted_load"), 0);
}

static void seeds_give_different_runs(void **state)
{
    static const char workload[] = "traffic: {load: 0.2, measure_cycles: 500}";
    json_t *one = study(*state, "", workload);

    assert_true(json_equal(one, study(*state, "", workload)));
    assert_false(
        json_equal(one, run_study((rig){.f = *state, .seed = 2}, "vc-router.yaml", "", workload)));
}

static void batches_reach_the_nodes_that_their_pattern_names(void **state)
{
    static const struct {
        const char *settings, *pattern;
        uint32_t sources, destinations;
    } cases[] = {
        {"", "all_to_all", 64, 64 * 63},
        {"", "neighbor", 64, 64 * 26},
        {"shape: [6, 6]", "neighbor, radius: 2", 36, 36 * 24},
        {"shape: [3, 3], topology: mesh", "neighbor", 9, 4 * 3 + 4 * 5 + 8},
        {"", "bit_rotation", 56, 6 * 6 * 6 - 64}, /* 0 and 3 stay; 1 and 2 swap */
        {"shape: [8]", "bit_rotation", 6, 12},
        {"", "random, fraction: 1", 64, 64 * 63},
    };
    fixture *f = *state;

    for (size_t i = 0; i < WS_LENGTH(cases); i++) {
        json_t *results = study(f, cases[i].settings,
                                TEXT(f, "batch: {packets: 3, pattern: %s}", cases[i].pattern));

        assert_int_equal(number_at(results, "packet_latency_cycles.count"), 3 * cases[i].sources);
        assert_int_equal(number_at(results, "values_checked"), 3 * 2 * cases[i].destinations);
    }
    assert_near(number_at(study(f, "shape: [8, 8, 4]",
                                "batch: {packets: 1, pattern: random, fraction: 0.2}"),
                          "values_checked"),
                2 * 0.2 * 256 * 0.2 * 255, 0.25);
}

static void a_slow_batch_sees_the_unloaded_latency(void **state)
{
    json_t *results = run_study((rig){.f = *state}, "novo-g.yaml", "collectives: online",
                                "batch: {packets: 4, rate: 0.001}");

    assert_int_equal(number_at(results, "packet_latency_cycles.min"), 28 * 6 + 7 * 7);
    assert_int_equal(number_at(results, "cycles"), 3000 + 28 * 6 + 7 * 7);
}

static void ejection_width_bounds_a_multicast_batch(void **state)
{
    json_t *results = run_study((rig){.f = *state}, "novo-g.yaml",
                                "shape: [4, 4], ejection_width: 1", "batch: {}");

    assert_in_range(number_at(results, "cycles"), 15 * 64, 15 * 64 + 147);
}

static void senseless_studies_are_refused(void **state)
{
    static const char *const cases[][3] = {
        {"", "traffic: {}", "load"},
        {"", "traffic: {load: lots}", "or `saturate`"},
        {"", "traffic: {load: 4.5}", "at most a packet a cycle"},
        {"", "traffic: {load: -0.1}", "outside [0, 4]"},
        {"", "traffic: {lode: 0.1}", "did you mean"},
        {"shape: [4, 2]", "traffic: {load: 0.1, pattern: transpose}", "a power of 4 nodes, not 8"},
        {"topology: ideal", "traffic: {load: 0.1}", "needs links"},
        {"", "{traffic: {load: 0.1}, batch: {}}", "either"},
        {"shape: [6]", "batch: {pattern: bit_rotation}", "a power of 2"},
        {"shape: [1]", "batch: {}", "gives no node a destination"},
        {"shape: [16, 16]", "batch: {packets: 1000000}", "past the limit"},
    };

    for (size_t i = 0; i < WS_LENGTH(cases); i++) {
        rig r = {.f = *state};

        assert_ok(r.f, rig_open(&r, NULL, cases[i][0]));
        assert_fails(r.f, rig_load(&r, cases[i][1]), WS_EINPUT, cases[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(patterns_send_where_they_say),
        TEST(one_vc_carries_a_third_of_a_link_in_one_flit_packets),
        TEST(only_the_window_counts_towards_accepted_load),
        TEST(a_hopeless_drain_is_cut_short),
        TEST(a_silent_network_costs_nothing),
        TEST(seeds_give_different_runs),
        TEST(batches_reach_the_nodes_that_their_pattern_names),
        TEST(a_slow_batch_sees_the_unloaded_latency),
        TEST(ejection_width_bounds_a_multicast_batch),
        TEST(senseless_studies_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The demo and the bundled applications, on few nodes to keep them quick. */
#include "base/bits.h"
#include "support/end_to_end.h"

static void the_demo_lends_and_differs_from_spatial(void **state)
{
    json_t *nura = simulate(*state, "cluster.yaml", "demo.yaml", "fabric.shape=[1]");
    json_t *spatial = simulate(*state, "cluster.yaml", "demo.yaml", "fabric.shape=[1]",
                               "gpu.sharing.policy=spatial");

    assert_true(number_at(nura, "sharing.loans") > 0);
    assert_near(number_at(spatial, "sharing.loans"), 0, 0);
    assert_true(number_at(nura, "jobs.0.time_ns") != number_at(spatial, "jobs.0.time_ns"));
}

static void each_application_runs_cleanly(void **state)
{
    const char *applications[] = {"apps/stencil.yaml", "apps/molecular.yaml", "apps/training.yaml",
                                  "apps/serving.yaml", "apps/background.yaml"};

    for (size_t i = 0; i < WS_LENGTH(applications); i++) {
        json_t *results = simulate(*state, "cluster-8sm.yaml", applications[i], "fabric.shape=[2]",
                                   "jobs.0.repeat=1");
        assert_int_equal(json_array_size(json_at(results, "warnings")), 0);
        assert_near(number_at(results, "jobs.0.protection_errors"), 0, 0);
        assert_true(number_at(results, "jobs.0.critical_path.kernel_ns") > 0);
        assert_true(number_at(results, "fabric.flit_hops") > 0);
    }
}

static void the_lammps_traces_are_whole(void **state)
{
    json_t *results = simulate(*state, "novo-g.yaml", "fabric.topology=ideal",
                               "apps/lammps_lj_64.goal.xz", "apps/lammps_pppm_64.goal.xz");

    /* LogGOPSim's times with a free network. */
    assert_near(number_at(results, "jobs.0.time_ns"), 3145798, 0);
    assert_near(number_at(results, "jobs.1.time_ns"), 1112896, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_demo_lends_and_differs_from_spatial),
        TEST(each_application_runs_cleanly),
        TEST(the_lammps_traces_are_whole),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The sharing policies, lending and QoS, each on a pair that shows what it is for. */
#include "gpu/kernels.h"
#include "gpu/rig.h"
#include "support/end_to_end.h"
#include "weftsim/policy/sharing.h"

static const char machine[] = SMALL_GPU;

static const char *pair(fixture *f, const char *first, const char *second)
{
    return ws_arena_printf(&f->arena,
                           "jobs: [{name: a, steps: [{kernel: {synthetic: %s}}]}, {name: b, steps: "
                           "[{kernel: {synthetic: %s}}]}]",
                           first, second);
}

#define share(f, first, second, ...) simulate(f, machine, pair(f, first, second), __VA_ARGS__)
#define SPATIAL "gpu.sharing.policy=spatial"
#define NURA "gpu.sharing.policy=nura"
#define ALWAYS "gpu.sharing.lending.policy=always"

static double first_time(json_t *results)
{
    return number_at(results, "jobs.0.time_ns");
}

static void serial_takes_turns_and_leftover_fills_the_tail(void **state)
{
    fixture *f = *state;
    json_t *serial =
        share(f, BORROWER, LENDER, "gpu.sharing.policy=serial", "gpu.sharing.steady=false");
    json_t *leftover = share(f, BORROWER, LENDER, "gpu.sharing.steady=false");

    assert_near(number_at(serial, "jobs.0.slowdown"), 1, 0.001);
    assert_near(number_at(serial, "time_ns"),
                number_at(serial, "jobs.0.alone_ns") + number_at(serial, "jobs.1.alone_ns"), 0.001);
    assert_true(number_at(leftover, "time_ns") < 0.95 * number_at(serial, "time_ns"));
}

static void spatial_gives_each_job_its_split(void **state)
{
    fixture *f = *state;
    json_t *results = share(f, LENDER, LENDER, SPATIAL, "gpu.sharing.split=[6, 2]");

    assert_near(number_at(results, "jobs.0.slowdown"), 8.0 / 6, 0.02);
    assert_near(number_at(results, "jobs.1.slowdown"), 8.0 / 2, 0.02);
    /* Without relaunching, the second job gets every SM when the first ends. */
    results =
        share(f, LENDER, LENDER, SPATIAL, "gpu.sharing.split=[6, 2]", "gpu.sharing.steady=false");
    assert_near(number_at(results, "jobs.1.slowdown"), 2, 0.1);
}

static void smk_overlaps_unlike_jobs_on_every_sm(void **state)
{
    fixture *f = *state;
    json_t *smk = share(f, BORROWER, LENDER, "gpu.sharing.policy=smk");
    json_t *no_quotas =
        share(f, BORROWER, LENDER, "gpu.sharing.policy=smk", "gpu.sharing.smk.quotas=false");

    assert_near(number_at(smk, "sharing.jobs.0.sms"), 8, 0.05);
    assert_true(number_at(smk, "sharing.stp") >
                1.2 * number_at(share(f, BORROWER, LENDER, SPATIAL), "sharing.stp"));
    assert_near(number_at(no_quotas, "jobs.1.kernels.0.stalls.throttled"), 0, 0);
    assert_true(number_at(smk, "jobs.0.kernels.0.stalls.throttled") +
                    number_at(smk, "jobs.1.kernels.0.stalls.throttled") >
                0);
}

static void lending_lies_between_spatial_and_free_access(void **state)
{
    fixture *f = *state;
    json_t *spatial = share(f, BORROWER, LENDER, SPATIAL), *nura = share(f, BORROWER, LENDER, NURA);
    json_t *off = share(f, BORROWER, LENDER, NURA, "gpu.sharing.lending.limit=0");
    json_t *free_access = share(f, BORROWER, LENDER, NURA, "gpu.sharing.remote.free=true");

    assert_true(json_equal(json_at(off, "jobs"), json_at(spatial, "jobs")));
    assert_true(first_time(nura) < 0.75 * first_time(spatial));
    assert_true(first_time(free_access) < first_time(nura));
    assert_true(number_at(nura, "sharing.shared_lent_bytes") > 0);
    assert_true(number_at(nura, "jobs.0.kernels.0.stalls.remote_operand") > 0);
    assert_near(number_at(free_access, "sharing.remote_accesses"), 0, 0);
    assert_near(number_at(nura, "jobs.1.time_ns"), number_at(spatial, "jobs.1.time_ns"), 0.01);
}

static void every_cost_of_a_loan_slows_the_borrower(void **state)
{
    static const char *const costs[] = {
        "gpu.sharing.remote.latency=2000 cycles", "gpu.sharing.remote.bytes_per_cycle=2",
        "gpu.sharing.remote.cache_entries=8", "gpu.sharing.lending.setup=10000 cycles"};
    fixture *f = *state;
    json_t *base = share(f, REGISTER_BORROWER, LENDER, NURA, ALWAYS);

    assert_true(number_at(base, "sharing.registers_lent_bytes") > 0);
    assert_true(first_time(base) < 0.9 * first_time(share(f, REGISTER_BORROWER, LENDER, SPATIAL)));
    for (size_t i = 0; i < WS_LENGTH(costs); i++)
        assert_true(first_time(share(f, REGISTER_BORROWER, LENDER, NURA, ALWAYS, costs[i])) >
                    1.02 * first_time(base));
}

static void a_shared_memory_loan_shrinks_the_lenders_l1(void **state)
{
    fixture *f = *state;
    double alone = number_at(share(f, BORROWER, L1_USER, SPATIAL), "jobs.1.kernels.0.l1_hit_rate");

    assert_true(number_at(share(f, BORROWER, L1_USER, NURA, ALWAYS),
                          "jobs.1.kernels.0.l1_hit_rate") < 0.7 * alone);
    assert_near(number_at(share(f, BORROWER, L1_USER, NURA), "jobs.1.kernels.0.l1_hit_rate"), alone,
                0.02);
}

static void a_job_that_cannot_gain_does_not_borrow(void **state)
{
    fixture *f = *state;
    const char *busy = "{grid: 64, block: 256, registers: 64, instructions: 2000}";

    assert_near(number_at(share(f, busy, LENDER, NURA), "sharing.loans"), 0, 0);
    assert_true(number_at(share(f, busy, LENDER, NURA, ALWAYS), "sharing.jobs.0.loans_recalled") >
                0);
}

static void a_target_is_defended_or_reported_infeasible(void **state)
{
    fixture *f = *state;
    json_t *impossible = share(f, LENDER, HOG, NURA, "jobs.a.qos=0.99");

    assert_true(json_is_false(
        json_at(share(f, BORROWER, HOG, NURA, "jobs.a.qos=0.7", "gpu.sharing.qos.policy=none"),
                "jobs.0.qos_met")));
    assert_true(
        json_is_true(json_at(share(f, BORROWER, HOG, NURA, "jobs.a.qos=0.7"), "jobs.0.qos_met")));
    assert_true(json_is_true(json_at(
        share(f, LENDER, LENDER, "gpu.sharing.policy=smk", "jobs.a.qos=0.7"), "jobs.0.qos_met")));
    assert_true(json_is_false(json_at(impossible, "jobs.0.qos_met")));
    assert_true(json_is_true(json_at(impossible, "sharing.jobs.0.qos_infeasible")));
}

static void a_queued_job_is_not_delayed_by_its_own_defence(void **state)
{
    static const char *const policies[] = {"gpu.sharing.policy=leftover",
                                           "gpu.sharing.policy=serial"};

    for (size_t i = 0; i < WS_LENGTH(policies); i++) {
        json_t *plain = share(*state, HOG, LENDER, policies[i]);
        json_t *defended = share(*state, HOG, LENDER, policies[i], "jobs.b.qos=0.9");

        assert_true(number_at(defended, "jobs.1.time_ns") <= number_at(plain, "jobs.1.time_ns"));
        assert_true(json_is_true(json_at(defended, "sharing.jobs.1.qos_infeasible")));
    }
}

static void fair_protects_a_job_from_a_memory_hog(void **state)
{
    fixture *f = *state;

    json_t *spatial = share(f, BORROWER, HOG, SPATIAL),
           *fair = share(f, BORROWER, HOG, "gpu.sharing.policy=fair");

    assert_true(number_at(fair, "sharing.fairness") > 3 * number_at(spatial, "sharing.fairness"));
    assert_true(number_at(fair, "sharing.stp") > number_at(spatial, "sharing.stp"));
}

/* Reads and writes cost DRAM unlike times, and the lines that one job evicts are the other's. */
static void fair_evens_out_two_jobs_that_dram_holds_back(void **state)
{
    fixture *f = *state;
    const char *writer = "{grid: 256, block: 256, registers: 16, instructions: 40, mix: {load: 1, "
                         "store: 1, fp32: 2}, footprint: 1 GiB}";
    const char *reader = "{grid: 512, block: 64, shared_bytes: 10 KiB, instructions: 80, "
                         "dependency_distance: 2, mix: {load: 1, fp32: 1}, footprint: 1 GiB}";
    json_t *spatial = share(f, reader, writer, SPATIAL);
    json_t *fair = share(f, reader, writer, "gpu.sharing.policy=fair");

    assert_true(number_at(spatial, "sharing.fairness") < 0.5);
    assert_true(number_at(fair, "sharing.fairness") > 0.85);
    assert_true(number_at(fair, "sharing.stp") > 0.9 * number_at(spatial, "sharing.stp"));
}

static void what_cannot_run_is_refused(void **state)
{
    fixture *f = *state;

    assert_refused(f, WS_EINPUT, "more jobs than SMs", "gpu: {sms: 1}", pair(f, LENDER, LENDER));
    assert_refused(f, WS_EINPUT, "bytes of shared memory", machine,
                   pair(f, "{grid: 1, shared_bytes: 97 KiB}", LENDER));
    assert_refused(f, WS_EINPUT, "registers", machine,
                   pair(f, "{grid: 1, block: 1024, registers: 65}", LENDER));
    assert_refused(f, WS_EINPUT, "3 entries", machine, pair(f, LENDER, LENDER),
                   "gpu.sharing.split=[1, 2, 3]");
}

static uint32_t place_regardless(ws_policy_data self, const ws_gpu_view *gpu, uint32_t sm)
{
    (void)self, (void)gpu, (void)sm;
    return 0;
}

static uint32_t place_nothing(ws_policy_data self, const ws_gpu_view *gpu, uint32_t sm)
{
    (void)self, (void)gpu, (void)sm;
    return WS_NO_JOB;
}

static void a_policy_is_held_to_the_rules(void **state)
{
    fixture *f = *state;
    ws_sharing_policy policy = {.base.policy = {WS_SHARING_POLICY, "mine", .doc = ""},
                                .place = place_regardless};
    gpu_rig rig = {"{sms: 2, sharing: {policy: mine}}", .policy = &policy.base.policy,
                   .jobs = {synthetic_kernel(f, LENDER)}};
    json_t *results;

    assert_fails(f, rig_run(f, &rig, &results), WS_EINPUT, "'mine' broke a rule: a CTA must fit");
    policy.place = place_nothing;
    assert_fails(f, rig_run(f, &rig, &results), WS_EDEADLOCK, "policy 'mine' to place a CTA");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(serial_takes_turns_and_leftover_fills_the_tail),
        TEST(spatial_gives_each_job_its_split),
        TEST(smk_overlaps_unlike_jobs_on_every_sm),
        TEST(lending_lies_between_spatial_and_free_access),
        TEST(every_cost_of_a_loan_slows_the_borrower),
        TEST(a_shared_memory_loan_shrinks_the_lenders_l1),
        TEST(a_job_that_cannot_gain_does_not_borrow),
        TEST(a_target_is_defended_or_reported_infeasible),
        TEST(a_queued_job_is_not_delayed_by_its_own_defence),
        TEST(fair_protects_a_job_from_a_memory_hog),
        TEST(fair_evens_out_two_jobs_that_dram_holds_back),
        TEST(what_cannot_run_is_refused),
        TEST(a_policy_is_held_to_the_rules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

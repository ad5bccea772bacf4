/* What holds for any mix of kernels on any GPU under any policy. Every run also ends with the
 * simulator's own checks that loans, requests and scheduler cycles all add up. */
#include "base/random.h"
#include "gpu/rig.h"
#include "gpu/sharing/policies/policies.h"
#include "support/end_to_end.h"

enum { CASES = 150 };

static const char *const policies[] = {"serial", "leftover", "spatial", "smk", "nura", "fair"};

static uint32_t between(ws_random *random, uint32_t least, uint32_t most)
{
    return least + (uint32_t)ws_random_below(random, most - least + 1);
}

#define ONE_OF(random, ...)                                                                        \
    ((const char *const[]){                                                                        \
        __VA_ARGS__})[ws_random_below(random, WS_LENGTH(((const char *const[]){__VA_ARGS__})))]

/* Arguments are evaluated in no set order, so each text draws its numbers first. */
static void draw(ws_random *random, const uint32_t (*ranges)[2], uint32_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = between(random, ranges[i][0], ranges[i][1]);
}

static const char *random_kernel(fixture *f, ws_random *random, uint32_t *instructions)
{
    static const uint32_t ranges[][2] = {{1, 60}, {1, 400}, {8, 120}, {0, 1}, {1, 40000},
                                         {1, 60}, {0, 8},   {0, 3},   {0, 2}, {0, 1},
                                         {0, 3},  {0, 1},   {1, 4000}};
    uint32_t n[WS_LENGTH(ranges)];

    draw(random, ranges, n, WS_LENGTH(ranges));
    *instructions = n[5];
    return ws_arena_printf(&f->arena,
                           "{grid: %u, block: %u, registers: %u, shared_bytes: %u, instructions: "
                           "%u, dependency_distance: %u, "
                           "mix: {fp32: 6, load: %u, store: %u, atomic: 0.%u, shared_load: %u, "
                           "barrier: %u}, footprint: %u KiB, pattern: %s}",
                           n[0], n[1], n[2], n[3] * n[4], n[5], n[6], n[7], n[8], n[9], n[10],
                           n[11], n[12], ONE_OF(random, "stream", "stream", "broadcast", "random"));
}

static const char *random_gpu(fixture *f, ws_random *random, const char *policy)
{
    static const uint32_t ranges[][2] = {{4, 7}, {1, 4}, {0, 3},   {1, 600}, {0, 4},   {1, 3},
                                         {1, 2}, {1, 8}, {1, 100}, {1, 5},   {1, 300}, {100, 3000}};
    uint32_t n[WS_LENGTH(ranges)];
    const char *scheduler = ONE_OF(random, "lrr", "gto", "two_level");
    const char *queued = ONE_OF(random, "true", "false");

    draw(random, ranges, n, WS_LENGTH(ranges));
    return ws_arena_printf(
        &f->arena,
        "{sms: %u, schedulers: %u, collectors: %u, scheduler: %s, l1: {mshrs: %u, merges: %u}, "
        "crossbar: {input_queued: %s}, exit_waits_for_stores: %s, "
        "l2: {size: 64 KiB, slices: %u, partitions: %u, ways: %u, mshrs: %u, merges: %u}, dram: "
        "{channels: %u}, "
        "sharing: {policy: %s, remote: {latency: %u cycles}, epoch: %u cycles, lending: {policy: "
        "%s}}}",
        n[0], n[1], n[2], scheduler, n[3], n[4], queued, queued, n[5] * n[6], n[6], n[7], n[8],
        n[4], n[9], policy, n[10], n[11], ONE_OF(random, "always", "always", "paying"));
}

/* Checks every SM each time that `nura` is asked for a CTA. */
static uint32_t place_watched(ws_policy_data self, const ws_gpu_view *gpu, uint32_t offered)
{
    for (const ws_sm_view *sm = gpu->sms; sm < gpu->sms + gpu->sm_count; sm++) {
        uint32_t jobs = 0;
        for (uint32_t job = 0; job < gpu->job_count; job++)
            jobs += sm->ctas[job] > 0;
        assert_true(jobs <= 1);
        assert_true(ws_resources_within(ws_resources_sum(sm->used, sm->lent), gpu->capacity));
    }
    return ws_sharing_nura.place(self, gpu, offered);
}

static void random_mixes_run_each_cta_once_within_the_resources(void **state)
{
    fixture *f = *state;
    ws_sharing_policy watched = ws_sharing_nura;
    double loans = 0;

    watched.base.policy.name = "watched_nura";
    watched.place = place_watched;
    for (uint64_t seed = 0; seed < CASES; seed++) {
        ws_random random = ws_random_stream(seed, 0);
        const char *policy = seed % 2 ? "watched_nura" : policies[seed / 2 % WS_LENGTH(policies)];
        gpu_rig rig = {random_gpu(f, &random, policy), .policy = &watched.base.policy};
        uint32_t jobs = between(&random, 2, 4), instructions[4];
        json_t *results = NULL;

        for (uint32_t job = 0; job < jobs; job++)
            rig.jobs[job] = synthetic_kernel(f, random_kernel(f, &random, &instructions[job]));
        assert_ok(f, rig_run(f, &rig, &results));
        for (uint32_t job = 0; job < jobs; job++) {
            const ws_kernel *kernel = rig.jobs[job].kernels[0];
            json_t *counts = json_at(json_array_get(json_at(results, "jobs"), job), "kernels.0");
            assert_near(number_at(counts, "ctas"), kernel->ctas, 0);
            assert_near(number_at(counts, "thread_instructions"),
                        kernel->ctas * kernel->threads * instructions[job], 0);
        }
        loans += number_at(results, "sharing.loans");
    }
    assert_true(loans > CASES);
}

static void kernels_compute_the_same_under_every_policy(void **state)
{
    fixture *f = *state;
    json_t *first = NULL;

    for (size_t i = 0; i < WS_LENGTH(policies); i++) {
        json_t *results = simulate(f, "v100-8sm.yaml", "kernels/histogram.small.yaml",
                                   "kernels/reduce_sum.small.yaml",
                                   ws_arena_printf(&f->arena, "gpu.sharing.policy=%s", policies[i]),
                                   "gpu.sharing.lending.policy=always");
        const char *name;
        json_t *output;
        first = first ? first : results;
        assert_true(json_equal(json_at(results, "jobs.0.kernels.0.outputs"),
                               json_at(first, "jobs.0.kernels.0.outputs")));
        /* Float atomics add up in the order in which CTAs happen to run. */
        json_object_foreach (json_at(results, "jobs.1.kernels.0.outputs"), name, output)
            assert_near(number_at(output, "abs_sum"),
                        number_at(json_object_get(json_at(first, "jobs.1.kernels.0.outputs"), name),
                                  "abs_sum"),
                        1e-4);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(random_mixes_run_each_cta_once_within_the_resources),
        TEST(kernels_compute_the_same_under_every_policy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The quick sets of claims hold, and a worsened model fails them. */
#include "study/harness.h"

#define CLAIMS(name) WS_SOURCE_DIR "/configs/claims/" name ".yaml"

static void check_passes(fixture *f, const char *path)
{
    outcome run = check(f, path, NULL, false);
    json_t *claims, *claim;
    size_t index;

    assert_ok(f, run.status);
    assert_contains(run.text, " 0 skipped; 0 failed");
    claims = checked_claims(f);
    json_array_foreach (claims, index, claim)
        assert_true(json_is_true(json_at(claim, "pinned_ok")));
}

static void the_quick_sets_keep_their_pins(void **state)
{
    check_passes(*state, CLAIMS("apenet"));
    check_passes(*state, CLAIMS("collectives"));
    check_passes(*state, CLAIMS("booksim"));
}

static void a_slower_tlb_fails_the_check(void **state)
{
    fixture *f = *state;

    assert_true(check(f, CLAIMS("apenet"), "nic.tlb.hit_latency=2us", false).failed);
    assert_true(json_is_true(json_at(checked_claims(f), "0.pinned_ok")));
    assert_true(json_is_false(json_at(checked_claims(f), "3.pinned_ok")));
    assert_contains(file_text(f, scratch_path(f, "check.xml")), "<failure message=\"measured 2 ");
}

static void lending_turned_off_fails_the_check(void **state)
{
    fixture *f = *state;
    const char *path = scratch_file(
        f, "claims.yaml",
        "claims:\n"
        "  - id: lending-gain\n"
        "    kind: predicted\n"
        "    experiment:\n"
        "      machine: v100.yaml\n"
        "      workloads: [kernels/random_walk.small.yaml, kernels/stream_triad.small.yaml]\n"
        "    set: {gpu.sharing.policy: nura}\n"
        "    metric: sharing.stp\n"
        "    over: {gpu.sharing.policy: spatial}\n");

    assert_ok(f, check(f, path, NULL, true).status);
    assert_true(check(f, path, "gpu.sharing.lending.limit=0", false).failed);
    assert_near(number_at(checked_claims(f), "0.measured"), 1, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_quick_sets_keep_their_pins),
        TEST(a_slower_tlb_fails_the_check),
        TEST(lending_turned_off_fails_the_check),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

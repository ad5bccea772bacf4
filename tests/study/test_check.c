#include "study/harness.h"

#define SMALL "{machine: apenet.yaml, workloads: [ping-pong.yaml]}"
#define CLAIM "claims:\n- {id: c, kind: input, experiment: " SMALL

static const char *claims_file(fixture *f, const char *text)
{
    return scratch_file(f, "claims.yaml", text);
}

static void figures_are_reduced_and_judged(void **state)
{
    fixture *f = *state;
    const char *path = claims_file(
        f, "experiments:\n"
           "- &hits {machine: apenet.yaml, workloads: ping-pong.yaml, seeds: 2,\n"
           "         axes: {nic.tlb.hit_latency: [100 ns, 400 ns]}}\n"
           "claims:\n"
           "- &c {id: mean, kind: input, experiment: *hits, metric: nic.translation_ns.p50,\n"
           "      published: {value: 0.26 us, within: 5%}}\n"
           "- {<<: *c, id: max, reduce: max, note: too slow, pinned: {value: 400}}\n"
           "- {<<: *c, id: min, reduce: min, published: {at_most: 100 ns}}\n"
           "- {<<: *c, id: ratio, reduce: geomean, over: {nic.tlb.hit_latency: 50 ns},\n"
           "   published: {at_least: 5}}\n"
           "- {<<: *c, id: error, reduce: mean_error, against: [125, 400], published: }\n");
    const double expected[] = {250, 400, 100, 4, 0.1};
    outcome run = check(f, path, NULL, false);

    assert_ok(f, run.status);
    assert_false(run.failed);
    assert_contains(run.text, "max, not reproduced: too slow");
    assert_contains(run.text, "2 reproduced, 2 not reproduced");

    json_t *claims = checked_claims(f);
    for (size_t i = 0; i < WS_LENGTH(expected); i++)
        assert_near(number_at(json_array_get(claims, i), "measured"), expected[i], 1e-12);
    assert_near(number_at(claims, "0.published"), 260, 0);
    assert_true(json_is_false(json_at(claims, "1.reproduced")));
    assert_true(json_is_true(json_at(claims, "1.pinned_ok")));
    assert_true(json_is_null(json_at(claims, "0.pinned_ok")));
}

static void absent_data_is_skipped_and_a_deadlock_fails(void **state)
{
    fixture *f = *state;

    scratch_file(f, "stuck.goal", "num_ranks 1\nrank 0 {\nrecv 8b from 0\n}\n");
    for (int stuck = 0; stuck < 2; stuck++) {
        const char *text = ws_arena_printf(
            &f->arena,
            "claims:\n- {id: <c>, kind: predicted, metric: time_ns, pinned: {value: 1},\n"
            "   experiment: {machine: apenet.yaml, workloads: [%s.goal]}}\n",
            stuck ? "stuck" : "absent");
        outcome run = check(f, claims_file(f, text), NULL, false);
        const char *junit = file_text(f, scratch_path(f, "check.xml"));

        assert_ok(f, run.status);
        assert_int_equal(run.failed, stuck);
        assert_false(json_is_true(json_at(checked_claims(f), "0.pinned_ok")));
        assert_contains(junit, stuck ? "<error message" : "<skipped message");
        assert_contains(junit, "name=\"&#60;c&#62;\"");
    }
}

static void bad_claims_are_refused(void **state)
{
    static const char *const cases[][2] = {
        {CLAIM ", metric: time_nz}", "no number at 'time_nz'"},
        {CLAIM ", metric: time_ns, published: {value: 1}}", "needs a tolerance"},
        {CLAIM ", metric: time_ns, published: {at_most: 4 KiB}}", "wrong unit"},
        {CLAIM ", metric: time_ns, against: [1, 2]}", "each of the 1 points"},
        {CLAIM ", metric: time_ns, reduce: max_error}", "to compare with"},
        {CLAIM ", metric: time_ns, over: {nic.tlb.ways: 5}}", "in claim 'c'"},
        {CLAIM ", metric: time_ns}\n- {id: c, kind: input, metric: x, experiment: " SMALL "}",
         "also used"},
        {"claims: []", "list of claims"},
    };
    fixture *f = *state;

    for (size_t i = 0; i < WS_LENGTH(cases); i++)
        assert_fails(f, check(f, claims_file(f, cases[i][0]), NULL, false).status, WS_EINPUT,
                     cases[i][1]);
}

#define BLOCK(id)                                                                                  \
    "  - id: " id "\r\n    kind: input\r\n    experiment: " SMALL                                  \
    "\r\n    metric: nic.translation_ns.p50 # median\r\n"
#define FLOW "kind: input, experiment: " SMALL ", metric: nic.translation_ns.p50"

static void update_changes_the_pins_and_nothing_else(void **state)
{
    static const char *const pieces[][2] = {
        {"\xef\xbb\xbf# mine\r\nclaims:\r\n", NULL},
        {BLOCK("a") "\r\n  # next\r\n",
         BLOCK("a") "    pinned: {value: 124, within: 0.5%}\r\n\r\n  # next\r\n"},
        {BLOCK("b") "    pinned:\r\n      within: 1%\r\n",
         BLOCK("b") "    pinned:\r\n      within: 1%\r\n      value: 124\r\n"},
        {BLOCK("c") "    pinned:\r\n", BLOCK("c") "    pinned: {value: 124, within: 0.5%}\r\n"},
        {BLOCK("d") "    pinned: null # later\r\n",
         BLOCK("d") "    pinned: {value: 124, within: 0.5%} # later\r\n"},
        {"  - {id: gr\xc3\xbcn, pinned: {value: '1 us'}, " FLOW "}\r\n",
         "  - {id: gr\xc3\xbcn, pinned: {value: '124'}, " FLOW "}\r\n"},
        {"  - {id: e, " FLOW "}", "  - {pinned: {value: 124, within: 0.5%}, id: e, " FLOW "}"},
    };
    fixture *f = *state;
    const char *before = "", *after = "";

    for (size_t i = 0; i < WS_LENGTH(pieces); i++) {
        before = ws_arena_printf(&f->arena, "%s%s", before, pieces[i][0]);
        after = ws_arena_printf(&f->arena, "%s%s", after, pieces[i][pieces[i][1] != NULL]);
    }

    const char *path = claims_file(f, before);
    assert_true(check(f, path, NULL, false).failed);
    assert_string_equal(file_text(f, path), before);

    outcome update = check(f, path, NULL, true);
    assert_ok(f, update.status);
    assert_false(update.failed);
    assert_contains(update.text, "| 1 us | 124 |");
    assert_string_equal(file_text(f, path), after);
    assert_contains(check(f, path, NULL, true).text, "Pins changed: 0");
}

static void update_leaves_a_file_that_it_cannot_edit_safely(void **state)
{
    fixture *f = *state;
    const char *text = "claims:\n- &c {id: a, pinned: {value: 1}, " FLOW "}\n"
                       "- {<<: *c, id: b, metric: time_ns}\n";
    const char *path = claims_file(f, text);

    assert_fails(f, check(f, path, NULL, true).status, WS_EINPUT, "the file is unchanged");
    assert_string_equal(file_text(f, path), text);
}

static void settings_apply_in_order_and_a_source_is_kept(void **state)
{
    fixture *f = *state;
    const char *path = claims_file(
        f, CLAIM
        ", source: a paper, metric: nic.translation_ns.p50, set: {nic.tlb.hit_latency: 200 ns}}");

    assert_ok(f, check(f, path, NULL, false).status);
    assert_near(number_at(checked_claims(f), "0.measured"), 200, 0);
    assert_string_equal(json_string_value(json_at(checked_claims(f), "0.source")), "a paper");
    assert_string_equal(json_string_value(json_at(checked_claims(f), "0.kind")), "input");
    assert_ok(f, check(f, path, "nic.tlb.hit_latency=300 ns", false).status);
    assert_near(number_at(checked_claims(f), "0.measured"), 300, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(figures_are_reduced_and_judged),
        TEST(absent_data_is_skipped_and_a_deadlock_fails),
        TEST(bad_claims_are_refused),
        TEST(update_changes_the_pins_and_nothing_else),
        TEST(update_leaves_a_file_that_it_cannot_edit_safely),
        TEST(settings_apply_in_order_and_a_source_is_kept),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The plain router against BookSim's own figures: every exact run, and the mean of ten seeds at a
 * sample of the curves' points. With the argument `all`, at every point, which takes a minute. */
#include "rig.h"
#include "support/reference_rows.h"

#include <math.h>
#include <string.h>

enum { SAMPLE_EVERY = 18, SEEDS = 10 };

static const struct {
    const char *column, *path;
} metrics[] = {
    {"packet_latency", "packet_latency_cycles.mean"},
    {"network_latency", "network_latency_cycles.mean"},
    {"accepted", "accepted_load"},
    {"routers_visited", "routers_visited"},
};

static json_t *run_row(const reference_rows *t, const char *load, uint64_t seed)
{
    fixture *f = t->f;
    const char *k = cell_text(t, "radix");

    return run_study((rig){.f = f, .seed = seed}, "vc-router.yaml",
                     TEXT(f,
                          "topology: %s, shape: [%s, %s, %s], vcs: %s, vc_depth: %s, link_latency: "
                          "%s cycles, credit_delay: %s cycles, counters: totals",
                          cell_text(t, "topology"), k, k,
                          strcmp(cell_text(t, "dims"), "3") ? "1" : k, cell_text(t, "vcs"),
                          cell_text(t, "vc_depth"), cell_text(t, "link_latency"),
                          cell_text(t, "credit_delay")),
                     TEXT(f,
                          "traffic: {pattern: %s, load: %s, packet_flits: %s, warmup_cycles: %s, "
                          "measure_cycles: %s, inject_during_drain: %s}",
                          cell_text(t, "traffic"), load, cell_text(t, "packet_flits"),
                          cell_text(t, "warmup_cycles"), cell_text(t, "measure_cycles"),
                          strcmp(cell_text(t, "inject_during_drain"), "1") ? "false" : "true"));
}

static void exact_runs_match_every_printed_digit(void **state)
{
    reference_rows t = open_rows(*state, "network/booksim-exact.csv");
    uint32_t rows = 0;

    for (; next_reference_row(&t); rows++) {
        json_t *results = run_row(&t, "saturate", 1);

        for (size_t i = 0; i < WS_LENGTH(metrics); i++)
            assert_string_equal(TEXT(t.f, "%.6g", number_at(results, metrics[i].path)),
                                cell_text(&t, metrics[i].column));
    }
    assert_int_equal(rows, 8);
}

/* Returns the largest error as a part of its tolerance. */
static double check_point(const reference_rows *t)
{
    double mean[3] = {0}, worst = 0;

    for (uint32_t seed = 1; seed <= SEEDS; seed++) {
        json_t *results = run_row(t, cell_text(t, "offered"), seed);

        for (size_t i = 0; i < WS_LENGTH(mean); i++)
            mean[i] += number_at(results, metrics[i].path) / SEEDS;
        if (strcmp(cell_text(t, "regime"), "knee") != 0)
            assert_int_equal(json_is_true(json_at(results, "saturated")),
                             !strcmp(cell_text(t, "regime"), "overload"));
    }
    for (size_t i = 0; i < WS_LENGTH(mean); i++) {
        double theirs = cell_number(t, metrics[i].column);
        double spread = cell_number(t, TEXT(t->f, "%s_sd", metrics[i].column));
        double error = fabs(mean[i] - theirs) / fmax(theirs / 100, 4 * spread);

        if (error > 1)
            print_message("%s at %s: %s is %g, not %g\n", cell_text(t, "case"),
                          cell_text(t, "offered"), metrics[i].column, mean[i], theirs);
        worst = fmax(worst, error);
    }
    return worst;
}

static void check_curves(fixture *f, uint32_t every)
{
    reference_rows t = open_rows(f, "network/booksim-reference.csv");
    double worst = 0;
    uint32_t rows = 0;

    for (; next_reference_row(&t); rows++)
        if (rows % every == every / 4)
            worst = fmax(worst, check_point(&t));
    print_message("the worst error is %.2f of its tolerance\n", worst);
    assert_int_equal(rows, 91);
    assert_true(worst <= 1);
}

static void a_sample_of_the_curves_is_within_tolerance(void **state)
{
    check_curves(*state, SAMPLE_EVERY);
}

static void every_point_of_the_curves_is_within_tolerance(void **state)
{
    check_curves(*state, 1);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest quick[] = {TEST(exact_runs_match_every_printed_digit),
                                       TEST(a_sample_of_the_curves_is_within_tolerance)};
    const struct CMUnitTest all[] = {TEST(every_point_of_the_curves_is_within_tolerance)};

    if (shared_is_absent())
        return SKIPPED;
    if (argc > 1 && !strcmp(argv[1], "all"))
        return cmocka_run_group_tests(all, NULL, NULL);
    return cmocka_run_group_tests(quick, NULL, NULL);
}

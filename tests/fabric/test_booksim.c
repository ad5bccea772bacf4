/* The plain router against BookSim's own figures: every exact run, and the mean of ten seeds at a
 * sample of the curves' points. With the argument `all`, at every point, which takes a minute. */
#include "base/reader.h"
#include "rig.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COLUMNS_MAX = 48, SAMPLE_EVERY = 17, SEEDS = 10 };

typedef struct {
    fixture *f;
    ws_reader *reader;
    const char *names[COLUMNS_MAX], *cells[COLUMNS_MAX];
} table;

static void close_reader(void *reader)
{
    ws_reader_close(reader);
}

static bool read_row(table *t, const char **cells)
{
    char *line, *rest;

    assert_ok(t->f, ws_reader_line(t->reader, &line, &t->f->err));
    if (!line)
        return false;
    line = ws_arena_strdup(&t->f->arena, line);
    for (char *cell = strtok_r(line, ",", &rest); cell; cell = strtok_r(NULL, ",", &rest))
        *cells++ = cell;
    return true;
}

static table open_table(fixture *f, const char *name)
{
    table t = {.f = f};

    assert_ok(f, ws_reader_open(shared_path(f, name), WS_NOWHERE, &t.reader, &f->err));
    assert_true(ws_arena_defer(&f->arena, close_reader, t.reader));
    assert_true(read_row(&t, t.names));
    return t;
}

static const char *cell(const table *t, const char *name)
{
    for (uint32_t i = 0; t->names[i]; i++)
        if (!strcmp(t->names[i], name))
            return t->cells[i];
    fail_msg("no column %s", name);
    return "";
}

static const struct {
    const char *column, *path;
} metrics[] = {
    {"packet_latency", "packet_latency_cycles.mean"},
    {"network_latency", "network_latency_cycles.mean"},
    {"accepted", "accepted_load"},
    {"routers_visited", "routers_visited"},
};

static json_t *run_row(const table *t, const char *load, uint64_t seed)
{
    fixture *f = t->f;
    const char *k = cell(t, "radix");

    return run_study((rig){.f = f, .seed = seed}, "vc-router.yaml",
                     TEXT(f,
                          "topology: %s, shape: [%s, %s, %s], vcs: %s, vc_depth: %s, link_latency: "
                          "%s cycles, credit_delay: %s cycles, counters: totals",
                          cell(t, "topology"), k, k, strcmp(cell(t, "dims"), "3") ? "1" : k,
                          cell(t, "vcs"), cell(t, "vc_depth"), cell(t, "link_latency"),
                          cell(t, "credit_delay")),
                     TEXT(f,
                          "traffic: {pattern: %s, load: %s, packet_flits: %s, warmup_cycles: %s, "
                          "measure_cycles: %s, inject_during_drain: %s}",
                          cell(t, "traffic"), load, cell(t, "packet_flits"),
                          cell(t, "warmup_cycles"), cell(t, "measure_cycles"),
                          strcmp(cell(t, "inject_during_drain"), "1") ? "false" : "true"));
}

static void exact_runs_match_every_printed_digit(void **state)
{
    table t = open_table(*state, "network/booksim-exact.csv");
    uint32_t rows = 0;

    for (; read_row(&t, t.cells); rows++) {
        json_t *results = run_row(&t, "saturate", 1);

        for (size_t i = 0; i < WS_LENGTH(metrics); i++)
            assert_string_equal(TEXT(t.f, "%.6g", number_at(results, metrics[i].path)),
                                cell(&t, metrics[i].column));
    }
    assert_int_equal(rows, 8);
}

/* Returns the largest error as a part of its tolerance. */
static double check_point(const table *t)
{
    double mean[3] = {0}, worst = 0;

    for (uint32_t seed = 1; seed <= SEEDS; seed++) {
        json_t *results = run_row(t, cell(t, "offered"), seed);

        for (size_t i = 0; i < WS_LENGTH(mean); i++)
            mean[i] += number_at(results, metrics[i].path) / SEEDS;
        if (strcmp(cell(t, "regime"), "knee") != 0)
            assert_int_equal(json_is_true(json_at(results, "saturated")),
                             !strcmp(cell(t, "regime"), "overload"));
    }
    for (size_t i = 0; i < WS_LENGTH(mean); i++) {
        double theirs = strtod(cell(t, metrics[i].column), NULL);
        double spread = strtod(cell(t, TEXT(t->f, "%s_sd", metrics[i].column)), NULL);
        double error = fabs(mean[i] - theirs) / fmax(theirs / 100, 4 * spread);

        if (error > 1)
            print_message("%s at %s: %s is %g, not %g\n", cell(t, "case"), cell(t, "offered"),
                          metrics[i].column, mean[i], theirs);
        worst = fmax(worst, error);
    }
    return worst;
}

static void check_curves(fixture *f, uint32_t every)
{
    table t = open_table(f, "network/booksim-reference.csv");
    double worst = 0;
    uint32_t rows = 0;

    for (; read_row(&t, t.cells); rows++)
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

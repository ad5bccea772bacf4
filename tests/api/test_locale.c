/* A program that embeds the library and has chosen a locale with a decimal comma. */
#include "support/end_to_end.h"
#include "weftsim/plot.h"
#include "weftsim/study.h"
#include "weftsim/weftsim.h"

#include <locale.h>
#include <stdlib.h>

#define SWEEP                                                                                      \
    "{machine: apenet.yaml, workloads: ping-pong.yaml, seeds: 2, axes: {jobs.0.qos: {from: 0.1, "  \
    "to: 0.3, step: 0.1}}}"

/* Made here, since a host need not have any installed. localedef warns of all that it lacks. */
static void choose_decimal_comma(fixture *f)
{
    scratch_file(f, "map",
                 "<code_set_name> ANSI_X3.4-1968\n<escape_char> /\nCHARMAP\n<U0000>..<U007F> "
                 "/x00\nEND CHARMAP\n");
    scratch_file(
        f, "source",
        "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
    run_command(f, "localedef", "-c", "-f", "./map", "-i", "./source", "./comma");
    assert_int_equal(setenv("LOCPATH", f->folder, 1), 0);
    assert_non_null(setlocale(LC_NUMERIC, "comma"));
}

static void run_once(fixture *f, FILE *text)
{
    ws_simulation *simulation;
    ws_results *results;

    assert_ok(f, ws_simulation_new("apenet.yaml", &simulation, &f->err));
    assert_ok(f, ws_simulation_add_workload(simulation, "ping-pong.yaml", &f->err));
    assert_ok(f, ws_simulation_set(simulation, "nic.pcie.latency", "0.25 us", &f->err));
    assert_ok(f, ws_simulation_validate(simulation, &f->err));
    assert_ok(f, ws_simulation_run(simulation, &results, &f->err));
    assert_ok(f, ws_results_write_text(results, text, &f->err));
    ws_results_free(results);
    ws_simulation_free(simulation);
}

/* All that a run, a sweep, a plot and a check write. */
static const char *use_everything(fixture *f)
{
    FILE *text = fopen(scratch_path(f, "text"), "w");
    ws_study_options study = {.folder = scratch_path(f, "out"), .jobs = 2, .text = text};
    const char *claims = scratch_file(f, "claims.yaml",
                                      "claims: [{id: c, kind: input, experiment: sweep.yaml, "
                                      "metric: time_ns, against: [7, 7, 7]}]");
    bool failed;

    assert_non_null(text);
    run_once(f, text);
    assert_ok(f, ws_run_sweep(scratch_file(f, "sweep.yaml", SWEEP),
                              &(ws_sweep_options){.study = study}, &failed, &f->err));
    assert_ok(f, ws_plot_csv(scratch_path(f, "out/results.csv"),
                             &(ws_plot_request){.x = "jobs.0.qos", .y = "time_ns"},
                             scratch_path(f, "plot.svg"), &f->err));
    assert_ok(f, ws_check_claims(WORDS(claims), &(ws_check_options){study, text, text, true},
                                 &failed, &f->err));
    assert_int_equal(fclose(text), 0);
    return run_command(f, "sh", "-c", "cat text claims.yaml plot.svg out/*.* && rm -r out").out;
}

static void check_reals_in_ptx(fixture *f)
{
    scratch_file(f, "k.ptx",
                 ".entry k(.param .u64 p) { .reg .b64 %d; ld.param.u64 %d, [p];"
                 " red.global.add.f32 [%d], 1.5; }");
    json_t *results = simulate(f, "v100.yaml",
                               "{ptx: k.ptx, grid: 1, block: 1, args: [{buffer: x, type: f32, "
                               "count: 1, init: {constant: 0.25}}]}");
    assert_near(number_at(results, "jobs.0.kernels.0.outputs.x.sum"), 1.75, 0);
}

static void a_decimal_comma_changes_nothing(void **state)
{
    fixture *f = *state;
    const char *plain = use_everything(f);

    assert_contains(plain, "\n0.2,1,rally,ok,");
    choose_decimal_comma(f);
    assert_string_equal(use_everything(f), plain);
    assert_string_equal(ws_arena_printf(&f->arena, "%.1f", 1.5), "1,5");
    check_reals_in_ptx(f);

    plain = run_weftsim(f, "run", "apenet.yaml", "ping-pong.yaml").out;
    assert_string_equal(run_command(f, "env", "LC_ALL=comma", WEFTSIM_PROGRAM, "run", "apenet.yaml",
                                    "ping-pong.yaml")
                            .out,
                        plain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(a_decimal_comma_changes_nothing)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}

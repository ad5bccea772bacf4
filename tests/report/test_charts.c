/* CSV, plots and markup. */
#include "base/bits.h"
#include "base/output.h"
#include "report/measure.h"
#include "report/table_plot.h"
#include "stats/sample.h"
#include "support/end_to_end.h"

#include <dirent.h>
#include <string.h>

static ws_table *read_csv(fixture *f, const char *text)
{
    ws_table *table = WS_NEW(&f->arena, ws_table, 1);

    table->arena = &f->arena;
    assert_ok(f, ws_csv_read(table, scratch_file(f, "in.csv", text), &f->err));
    return table;
}

static void csv_keeps_text_as_text(void **state)
{
    static const char *const cells[] = {"=1+1", "-3.5", "a,\"b\"\nc", "@x",
                                        "+x",   "",     "-2+3",       "gr\xc3\xbcn"};
    fixture *f = *state;
    ws_table table = {.arena = &f->arena};
    FILE *out = fopen(scratch_path(f, "out.csv"), "w");

    assert_true(ws_table_add_row(&table));
    for (size_t i = 0; i < WS_LENGTH(cells); i++)
        assert_true(ws_table_set(&table, ws_arena_printf(&f->arena, "c%zu", i), cells[i]));
    ws_csv_write(out, &table);
    fclose(out);

    const char *text = file_text(f, scratch_path(f, "out.csv"));
    assert_string_equal(strchr(text, '\n') + 1,
                        "'=1+1,-3.5,\"a,\"\"b\"\"\nc\",'@x,'+x,,'-2+3,gr\xc3\xbcn\n");

    const ws_table *again = read_csv(f, text);
    for (uint32_t i = 0; i < WS_LENGTH(cells); i++)
        assert_string_equal(ws_table_cell(again, 0, i), cells[i]);
}

static void csv_reads_what_spreadsheets_save(void **state)
{
    fixture *f = *state;
    static const char *const saved[] = {
        "\xef\xbb\xbf\"x\", y\r\n\r\n1 , \"2\"\r\n,\r\n3,4,",
        "\"a,b\";x;y\n0,5;1;2\n;;\n;3;4\n",
        "\tx\t\ty\n\t1\t\t2\n\t3\t\t 4\n",
    };
    static const char *const refused[][2] = {
        {"x\n\"1\n", "never closes"},
        {"x\n1,5\n", "2 cells"},
        {"x\n\"1\"5\n", "after its closing quote"},
        {"x,y,x\n1,2,3\n", "two columns have the name 'x'"},
        {"x,y\r1,2\r", "carriage return"},
        {"x,y\n", "no rows"},
    };

    for (size_t i = 0; i < WS_LENGTH(saved); i++) {
        const ws_table *table = read_csv(f, saved[i]);
        assert_int_equal(table->rows.count, 2);
        assert_string_equal(ws_table_cell(table, 0, ws_table_find(table, "x")), "1");
        assert_string_equal(ws_table_cell(table, 1, ws_table_find(table, "y")), "4");
    }
    for (size_t i = 0; i < WS_LENGTH(refused); i++)
        assert_fails(f,
                     ws_csv_read(&(ws_table){.arena = &f->arena},
                                 scratch_file(f, "bad.csv", refused[i][0]), &f->err),
                     WS_EINPUT, refused[i][1]);
}

static void a_plot_averages_repeats_and_reads_units(void **state)
{
    fixture *f = *state;
    const ws_table *table = read_csv(f, "size,vcs,time_ns,keep\n1 KiB,2,10,y\n1 KiB,2,14,y\n"
                                        "64 B,2,1,y\n64 B,4,2,y\n64 B,4,,y\n64 B,8,3,n\n");
    ws_plot_request request = {.x = "size",
                               .y = "time_ns",
                               .by = (const char *[]){"vcs", NULL},
                               .where = (const char *[]){"keep=y", NULL}};
    ws_plot plot;

    assert_ok(f, ws_table_plot(table, &request, WS_NOWHERE, &plot, &f->err));
    assert_string_equal(plot.x.unit, "B");
    assert_string_equal(plot.y.unit, "ns");
    assert_int_equal(plot.series.count, 2);
    assert_string_equal(plot.series.items[0].name, "vcs 2");

    ws_plot_point point = plot.series.items[0].points.items[1];
    assert_near(point.x, 1024, 0);
    assert_near(point.y, 12, 0);
    assert_near(point.error, 12.706 * 2, 1e-4);

    request.x = "keep";
    assert_ok(f, ws_table_plot(table, &request, WS_NOWHERE, &plot, &f->err));
    assert_int_equal(plot.style, WS_PLOT_COLUMNS);
    request.y = "time";
    assert_fails(f, ws_table_plot(table, &request, WS_NOWHERE, &plot, &f->err), WS_EINPUT,
                 "did you mean");
}

static void an_svg_has_units_and_no_markup_of_the_users(void **state)
{
    fixture *f = *state;
    const char *csv = scratch_file(f, "in.csv", "load,job,time_ns\n0,<b>&,2500\n0,\x01\xff,0\n");
    ws_plot_request request = {.x = "load", .y = "time_ns", .by = (const char *[]){"job", NULL}};

    for (int log = 0; log < 2; log++) {
        request.log_x = log;
        assert_ok(f, ws_plot_csv(csv, &request, scratch_path(f, "out.svg"), &f->err));

        const char *svg = file_text(f, scratch_path(f, "out.svg"));
        assert_true(log || strstr(svg, "time_ns (\xc2\xb5s)"));
        assert_non_null(strstr(svg, ">&#60;b&#62;&#38;<"));
        assert_non_null(strstr(svg, ">??"
                                    "<"));
        assert_null(strstr(svg, "nan"));
        assert_null(strstr(svg, "inf"));
    }
}

static void numbers_show_in_fitting_units(void **state)
{
    (void)state;
    assert_string_equal(ws_measure_show(1900, "ns").text, "1.9 \xc2\xb5s");
    assert_string_equal(ws_measure_show(65536, "B").text, "64 KiB");
    assert_string_equal(ws_measure_show(123456, "cycles").text, "123456 cycles");
    assert_string_equal(ws_unit_of_name("nic.message_ns.p99"), "ns");
    assert_string_equal(ws_number_text(0.1).text, "0.1");
    assert_string_equal(ws_number_text(0.1 + 0.2).text, "0.30000000000000004");
}

/* Against printed tables of Student's t, with a standard error of 1. */
static void intervals_follow_students_t(void **state)
{
    static const double quantiles[][2] = {{3, 4.303}, {12, 2.201}, {31, 2.042}, {121, 1.980}};

    (void)state;
    for (size_t i = 0; i < WS_LENGTH(quantiles); i++) {
        double n = quantiles[i][0];

        assert_near(ws_sample_ci95(&(ws_sample){(uint32_t)n, 0, n * (n - 1)}), quantiles[i][1],
                    3e-4);
    }
}

static void a_failed_write_leaves_the_old_file_and_nothing_else(void **state)
{
    fixture *f = *state;
    const char *path = scratch_file(f, "kept", "old");
    ws_output output;
    int entries = 0;

    assert_ok(f, ws_output_open(&output, path, &f->err));
    fputs("new", output.stream);
    assert_int_equal(ws_output_close(&output, WS_ECANCELLED, &f->err), WS_ECANCELLED);
    assert_string_equal(file_text(f, path), "old");

    DIR *folder = opendir(f->folder);
    assert_non_null(folder);
    while (readdir(folder))
        entries++;
    closedir(folder);
    assert_int_equal(entries, 3);
    assert_fails(f, ws_output_open(&output, scratch_path(f, "no/such"), &f->err), WS_EIO,
                 "cannot write");
}

static void of_several_columns_the_last_picks_the_dashes(void **state)
{
    fixture *f = *state;
    const ws_table *table = read_csv(f, "x,y,nic.tlb.enabled,gpu.sms,comma\n1,1,true,2,\"0,5\"\n1,"
                                        "1,true,4,1\n1,1,false,2,1\n2,1,true,2,1\n");
    ws_plot_request request = {.x = "x", .y = "y", .by = WORDS("nic.tlb.enabled", "gpu.sms")};
    ws_plot plot;

    assert_ok(f, ws_table_plot(table, &request, WS_NOWHERE, &plot, &f->err));
    assert_int_equal(plot.series.count, 3);
    assert_string_equal(plot.series.items[2].name, "tlb.enabled false, sms 2");
    assert_int_equal(plot.series.items[0].points.count, 2);
    assert_int_equal(plot.series.items[1].colour, 0);
    assert_int_equal(plot.series.items[1].dash, 1);
    assert_int_equal(plot.series.items[2].colour, 1);
    assert_int_equal(plot.series.items[2].dash, 0);

    request.x = "comma";
    assert_fails(f, ws_table_plot(table, &request, WS_NOWHERE, &plot, &f->err), WS_EINPUT,
                 "write a decimal point");
    request.where = WORDS("y=2");
    assert_fails(f, ws_table_plot(table, &request, WS_NOWHERE, &plot, &f->err), WS_EINPUT,
                 "no row is left");
}

static void each_option_of_plot_changes_the_picture(void **state)
{
    static const char *const options[] = {"--by=k",      "--where=k=a", "--title=t",
                                          "--x-label=t", "--y-label=t", "--log-x",
                                          "--log-y",     "--scatter",   "--diagonal"};
    fixture *f = *state;

    scratch_file(f, "t.csv", "x,y,k\n1,5,a\n30,700,a\n900,20,b\n");
#define DRAW(option)                                                                               \
    run_weftsim(f, "plot", "t.csv", "--x=x", "--y=y", "--out=/dev/stdout", option).out
    const char *plain = DRAW(NULL);
    for (size_t i = 0; i < WS_LENGTH(options); i++) {
        const char *changed = DRAW(options[i]);
        assert_contains(changed, "</svg>");
        assert_string_not_equal(changed, plain);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(csv_keeps_text_as_text),
        TEST(csv_reads_what_spreadsheets_save),
        TEST(a_plot_averages_repeats_and_reads_units),
        TEST(an_svg_has_units_and_no_markup_of_the_users),
        TEST(numbers_show_in_fitting_units),
        TEST(intervals_follow_students_t),
        TEST(a_failed_write_leaves_the_old_file_and_nothing_else),
        TEST(of_several_columns_the_last_picks_the_dashes),
        TEST(each_option_of_plot_changes_the_picture),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

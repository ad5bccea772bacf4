/* The 18 bundled kernels compute what a real H100 did. */
#include "ptx/snippet.h"
#include "report/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *cell(const ws_table *table, uint32_t row, const char *column)
{
    return ws_table_cell(table, row, ws_table_find(table, column));
}

static void check_buffer(const ws_table *table, uint32_t row, json_t *results)
{
    json_t *output = json_object_get(json_at(results, "outputs"), cell(table, row, "buffer"));
    double abs_sum = strtod(cell(table, row, "abs_sum"), NULL);

    assert_non_null(output);
    assert_true(fabs(number_at(output, "sum") - strtod(cell(table, row, "sum"), NULL)) <=
                1e-4 * abs_sum);
    assert_near(number_at(output, "abs_sum"), abs_sum, 1e-4);
    if (*cell(table, row, "deterministic") == '1' && *cell(table, row, "uses_approx") == '0')
        assert_string_equal(json_string_value(json_at(output, "crc32")),
                            cell(table, row, "crc32_unfused"));
}

static void check_outputs(fixture *f, const char *size)
{
    ws_table table = {.arena = &f->arena};
    const char *ran = "";
    uint32_t kernels = 0;
    json_t *results = NULL;
    stream_totals totals;

    assert_ok(f, ws_csv_read(&table, WS_SOURCE_DIR "/tests/hardware/h100/outputs.csv", &f->err));
    for (uint32_t row = 0; row < table.rows.count; row++) {
        const char *kernel = cell(&table, row, "kernel");

        if (strcmp(cell(&table, row, "size"), size) != 0)
            continue;
        if (strcmp(kernel, ran) != 0) {
            assert_ok(f,
                      run_launch(f, ws_arena_printf(&f->arena, "kernels/%s.%s.yaml", kernel, size),
                                 NULL, &totals, &results));
            kernels++;
        }
        ran = kernel;
        check_buffer(&table, row, results);
    }
    assert_int_equal(kernels, 18);
}

static void outputs_match_the_card(void **state)
{
    check_outputs(*state, getenv("WS_TEST_LARGE") ? "large" : "small");
}

static void the_stream_is_the_same_without_host_vectors(void **state)
{
    fixture *f = *state;
    stream_totals vector, portable;
    json_t *with, *without;

    assert_ok(f, run_launch(f, "kernels/black_scholes.small.yaml", NULL, &vector, &with));
    assert_ok(
        f, run_launch(
               f,
               scratch_file(f, "k.yaml",
                            "{include: [kernels/black_scholes.small.yaml], host_vectors: false}"),
               NULL, &portable, &without));
    assert_int_equal(vector.digest, portable.digest);
    assert_true(json_equal(with, without));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(outputs_match_the_card),
        TEST(the_stream_is_the_same_without_host_vectors),

    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

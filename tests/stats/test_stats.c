#include "base/json.h"
#include "stats/stats.h"
#include "support/support.h"

static void percentiles_are_samples_within_the_stated_error(void **state)
{
    fixture *f = *state;
    ws_histogram *odd = WS_NEW(&f->arena, ws_histogram, 1),
                 *all = WS_NEW(&f->arena, ws_histogram, 1);

    for (uint64_t i = 1; i <= 100000; i++)
        ws_histogram_add(i % 2 ? odd : all, i);
    ws_histogram_merge(all, odd);
    assert_int_equal(all->min, 1);
    assert_true(ws_histogram_mean(all) == 50000.5);
    assert_int_equal(ws_histogram_percentile(all, 1), 1000);
    assert_in_range(ws_histogram_percentile(all, 50), 50000, 50100);
    assert_int_equal(ws_histogram_percentile(all, 100), 100000);
    ws_histogram_add(all, UINT64_MAX);
    assert_int_equal(ws_histogram_percentile(all, 100), UINT64_MAX);
}

typedef struct {
    uint64_t time;
    double rate;
    ws_histogram *waits;
} sample;

static void a_table_gives_nested_json_in_its_units(void **state)
{
    static const ws_stat stats[] = {
        {"time_ns", WS_STAT_FIELD(sample, time), "ns", ""},
        {"cache.rate", WS_STAT_FIELD(sample, rate), "", ""},
        {"waits_ns", WS_STAT_FIELD(sample, waits), "ns", ""},
    };
    static const ws_stat_table table = WS_STAT_TABLE("", stats);
    fixture *f = *state;
    sample values = {1500, ws_ratio(0, 0), WS_NEW(&f->arena, ws_histogram, 1)};
    json_t *object = ws_json_keep(&f->arena, json_object());

    ws_histogram_add(values.waits, 124000);
    ws_histogram_add(values.waits, 124000);
    ws_histogram_add(values.waits, 1900000);
    assert_ok(f, ws_stats_export(&table, &values, object, &f->err));
    assert_true(number_at(object, "time_ns") == 1.5);
    assert_true(json_is_null(json_at(object, "cache.rate")));
    assert_true(number_at(object, "waits_ns.p50") == 124);
    assert_true(number_at(object, "waits_ns.p90") == 1900);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(percentiles_are_samples_within_the_stated_error),
        TEST(a_table_gives_nested_json_in_its_units),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

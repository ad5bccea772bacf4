#include "base/bits.h"
#include "base/units.h"
#include "support/support.h"

#include <string.h>

static void reads_quantities_as_people_write_them(void **state)
{
    static const struct {
        ws_param_kind kind;
        const char *text;
        uint64_t value;
    } cases[] = {
        {WS_COUNT, "1e6", 1000000},
        {WS_COUNT, "1_000", 1000},
        {WS_COUNT, "010", 10},
        {WS_COUNT, "0x1f", 31},
        {WS_COUNT, "4.0", 4},
        {WS_COUNT, "18446744073709551615", UINT64_MAX},
        {WS_BYTES, "64KiB", 65536},
        {WS_BYTES, "64 kib", 65536},
        {WS_BYTES, "1.5 MiB", 1572864},
        {WS_BYTES, "2 kB", 2000},
        {WS_BYTES, "4096", 4096},
        {WS_BYTES, "64\xc2\xa0KiB", 65536},
        {WS_TIME, "124 ns", 124000},
        {WS_TIME, "1.9us", 1900000},
        {WS_TIME, "1.9 \xc2\xb5s", 1900000},
        {WS_TIME, "1.9\xce\xbcs", 1900000},
        {WS_TIME, "0", 0},
        {WS_CYCLES, "1 cycle", 1},
        {WS_CYCLES, "124 ns", 31},
        {WS_FREQUENCY, "156.25 MHz", 156250000},
        {WS_RATE, "34 Gbit/s", 4250000000},
        {WS_RATE, "2.4 GB/s", 2400000000},
    };

    (void)state;
    for (size_t i = 0; i < WS_LENGTH(cases); i++) {
        char text[WS_QUANTITY_TEXT_MAX];
        uint64_t value = 0, again = 0;
        assert_null(ws_quantity_parse(cases[i].kind, cases[i].text, 250000000, &value));
        assert_int_equal(value, cases[i].value);
        ws_quantity_format(cases[i].kind, value, text);
        assert_null(ws_quantity_parse(cases[i].kind, text, 0, &again));
        assert_int_equal(again, value);
    }
}

static void names_the_cause_of_a_refusal(void **state)
{
    static const struct {
        ws_param_kind kind;
        const char *text, *cause;
    } cases[] = {
        {WS_COUNT, "4O", "whole number"},
        {WS_COUNT, "1.5", "whole number"},
        {WS_COUNT, "-1", "negative"},
        {WS_COUNT, "1,5", "comma"},
        {WS_COUNT, "1e30", "too large"},
        {WS_COUNT, "18446744073709551616", "too large"},
        {WS_COUNT, "", "whole number"},
        {WS_TIME, "124", "needs a unit"},
        {WS_CYCLES, "28", "needs a unit"},
        {WS_BYTES, "64K", "not a size"},
        {WS_BYTES, "1 Gb", "not a size"},
        {WS_BYTES, "0.1 KiB", "whole number of bytes"},
        {WS_TIME, "1e99999999999 s", "too large"},
    };

    (void)state;
    for (size_t i = 0; i < WS_LENGTH(cases); i++) {
        uint64_t value;
        const char *cause = ws_quantity_parse(cases[i].kind, cases[i].text, 0, &value);
        assert_true(cause && strstr(cause, cases[i].cause));
    }
}

static void reads_reals_and_percentages(void **state)
{
    double value = 0;

    (void)state;
    assert_null(ws_real_parse("-8e-1", &value));
    assert_true(value == -0.8);
    assert_null(ws_real_parse("0.5 %", &value));
    assert_true(value == 0.005);
    assert_non_null(ws_real_parse("0,8", &value));
    assert_non_null(ws_real_parse("nan", &value));
    assert_non_null(ws_real_parse("1e999", &value));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(reads_quantities_as_people_write_them),
        TEST(names_the_cause_of_a_refusal),
        TEST(reads_reals_and_percentages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The H100 preset against the real card, on what is quick to simulate. `compare` does the rest. */
#include "hardware/comparison.h"
#include "support/support.h"

#include <string.h>

static comparison compare(fixture *f, const char *name, const char *only)
{
    comparison c = {.arena = &f->arena, .only = only, .err = &f->err};
    const experiment *e = experiments;

    while (strcmp(e->name, name) != 0)
        e++;
    assert_ok(f, e->run(&c));
    return c;
}

static void assert_errors(const comparison *c, const char *series, uint32_t count, double mean,
                          double worst)
{
    errors found = errors_of(c, series);

    assert_int_equal(found.count, count);
    if (found.mean > mean || found.worst > worst)
        fail_msg("%s: mean error %.3f, worst %.3f", series, found.mean, found.worst);
}

static void the_small_launches_match_the_card(void **state)
{
    comparison c = compare(*state, "launches", "small");

    assert_errors(&c, "small", 18, 0.10, 0.30);
    assert_errors(&c, "warp_instructions", 18, 0.10, 0.35);
    assert_errors(&c, "dram_read_bytes", 18, 0.05, 0.10);
}

static void each_level_of_memory_has_its_latency(void **state)
{
    comparison c = compare(*state, "latency", NULL);

    assert_errors(&c, "H100", 3, 0.05, 0.05);
}

/* CTAs of 1,024 threads are bound by their turnaround instead; docs/hardware.md has that miss. */
static void ctas_launch_at_the_cards_rate(void **state)
{
    comparison c = compare(*state, "dispatch", "^16896 CTAs of (32|256)");

    assert_errors(&c, "cycles", 2, 0.06, 0.06);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_small_launches_match_the_card),
        TEST(each_level_of_memory_has_its_latency),
        TEST(ctas_launch_at_the_cards_rate),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

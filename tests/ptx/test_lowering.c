/* What PTX becomes for timing. */
#include "ptx/snippet.h"

/* What the body adds to a kernel that only stores %r1, which it has loaded. */
static stream_totals added_by(fixture *f, const char *body)
{
    static const char start[] = ".shared .align 16 .b8 s[8192]; st.shared.u32 [s], 0;"
                                "ld.volatile.global.u32 %r1, [%own];";
    snippet bare = {.body = ws_arena_printf(&f->arena, "%s mov.u32 %%r0, %%r1;", start)};
    snippet full = {.body = ws_arena_printf(&f->arena, "%s %s", start, body)};

    assert_ok(f, run_snippet(f, &bare));
    assert_ok(f, run_snippet(f, &full));
    full.totals.instructions -= bare.totals.instructions;
    for (uint32_t kind = 0; kind < WS_OP_KINDS; kind++) {
        full.totals.of_kind[kind] -= bare.totals.of_kind[kind];
        full.totals.counts[kind] -= bare.totals.counts[kind];
    }
    return full.totals;
}

static void what_costs_nothing_is_dropped_and_pairs_are_fused(void **state)
{
    static const struct {
        const char *body;
        uint32_t instructions;
    } cases[] = {
        {"mov.b32 %r2, %r1; cvt.u64.u32 %d0, %r2; cvta.to.global.u64 %d1, %d0; cvt.u32.u64 %r0, "
         "%d1;",
         0},
        {"div.u32 %r5, %r1, %t; mov.u32 %r0, %r1;", 0},
        {"mov.u32 %r2, 7; add.u32 %r0, %r1, %r2;", 1},
        {"add.u64 %d0, %own, 128; ld.global.u32 %r0, [%d0];", 1},
        {"mul.wide.u32 %d0, %r1, 4; add.u64 %d1, %out, %d0; ld.global.u32 %r0, [%d1];", 2},
        {"mul.f32 %r2, %r1, %r1; neg.f32 %r3, %r1; add.f32 %r0, %r2, %r3;", 1},
        {"mul.rn.f32 %r2, %r1, %r1; add.rn.f32 %r0, %r2, %r1;", 2},
        {"add.u32 %r2, %r1, %t; add.u32 %r3, %r2, 5; add.u32 %r0, %r3, %t;", 2},
        {"and.b32 %r2, %r1, %t; xor.b32 %r0, %r2, 5;", 1},
    };

    for (size_t i = 0; i < WS_LENGTH(cases); i++)
        if (added_by(*state, cases[i].body).instructions != cases[i].instructions)
            fail_msg("%s is not %u instructions", cases[i].body, cases[i].instructions);
}

static void division_and_roots_are_sequences_round_the_special_function_unit(void **state)
{
    stream_totals division = added_by(*state, "div.rn.f32 %r0, 1.0, %r1;");
    stream_totals root = added_by(*state, "sqrt.approx.ftz.f32 %r0, %r1;");

    assert_int_equal(division.of_kind[WS_OP_SFU], 1);
    assert_int_equal(division.of_kind[WS_OP_FP32], 5);
    assert_int_equal(root.of_kind[WS_OP_SFU], 1);
    assert_int_equal(root.instructions, 1);
}

#define TWO_WORDS "ld.shared.u32 %r3, [%r2]; ld.shared.u32 %r4, [%r2+4]; add.u32 %r0, %r3, %r4;"

static void adjacent_shared_loads_merge_only_if_known_to_be_aligned(void **state)
{
    assert_int_equal(added_by(*state, "shl.b32 %r2, %t, 3;" TWO_WORDS).of_kind[WS_OP_SHARED_LOAD],
                     1);
    assert_int_equal(added_by(*state, "shl.b32 %r2, %t, 2;" TWO_WORDS).of_kind[WS_OP_SHARED_LOAD],
                     2);
}

static void addresses_become_lines_and_bank_passes(void **state)
{
    stream_totals strided =
        added_by(*state, "mad.wide.u32 %d0, %t, 64, %out; ld.global.u32 %r0, [%d0];");
    stream_totals conflicts = added_by(*state, "mul.lo.u32 %r2, %t, 32; ld.shared.u32 %r0, [%r2];");
    stream_totals unread =
        added_by(*state, "atom.global.add.u32 %r2, [%out], 1; mov.u32 %r0, %r1;");

    assert_int_equal(strided.counts[WS_OP_LOAD], 16);
    assert_int_equal(strided.load_sectors, 32);
    assert_int_equal(conflicts.counts[WS_OP_SHARED_LOAD], 8);
    for (uint32_t i = 0; i < unread.first_count; i++)
        assert_true(unread.first[i].kind != WS_OP_ATOMIC ||
                    unread.first[i].destination == WS_NO_REGISTER);
}

/* The loads that are issued before anything reads the first one's result. */
static uint32_t loads_in_flight(const stream_totals *totals)
{
    uint32_t loads = 0, first = WS_NO_REGISTER;

    for (const ws_op *op = totals->first; op < totals->first + totals->first_count; op++) {
        for (uint32_t i = 0; i < WS_OP_SOURCES; i++)
            if (loads > 0 && op->sources[i] == first)
                return loads;
        if (op->kind == WS_OP_LOAD && loads++ == 0)
            first = op->destination;
    }
    return loads;
}

static void loads_are_hoisted_but_not_over_a_store_that_may_alias(void **state)
{
    stream_totals apart =
        added_by(*state, "ld.global.u32 %r2, [%own]; st.global.u32 [%own+128], %r2;"
                         "ld.global.u32 %r0, [%own+256];");
    stream_totals aliased = added_by(*state, "ld.global.u32 %r2, [%own]; st.global.u32 [%out], %r2;"
                                             "ld.global.u32 %r0, [%own+256];");

    assert_int_equal(loads_in_flight(&apart), 2);
    assert_int_equal(loads_in_flight(&aliased), 1);
}

#define SUMMING_LOOP(pragma)                                                                       \
    "mov.u64 %d0, %own; mov.u32 %r2, 0; mov.u32 %r0, 0; L: " pragma                                \
    "ld.global.u32 %r3, [%d0]; add.u32 %r0, %r0, %r3; add.u64 %d0, %d0, 128; add.u32 %r2, %r2, 1;" \
    "setp.lt.u32 %p0, %r2, 11; @%p0 bra L;"

static void a_counted_loop_is_unrolled_unless_it_says_not_to(void **state)
{
    stream_totals unrolled = added_by(*state, SUMMING_LOOP(""));
    stream_totals rolled = added_by(*state, SUMMING_LOOP(".pragma \"nounroll\";"));

    assert_int_equal(unrolled.of_kind[WS_OP_LOAD], 11);
    assert_int_equal(loads_in_flight(&unrolled), 4);
    assert_int_equal(unrolled.of_kind[WS_OP_JUMP], 3);
    assert_int_equal(loads_in_flight(&rolled), 1);
    assert_int_equal(rolled.of_kind[WS_OP_JUMP], 10);
}

static void data_stays_within_the_kernels_registers(void **state)
{
    fixture *f = *state;
    stream_totals totals;
    json_t *results;
    uint32_t highest = 0;

    assert_ok(f, run_launch(f, "kernels/sgemm_regblock.small.yaml", NULL, &totals, &results));
    for (uint32_t i = 0; i < totals.first_count; i++)
        if (totals.first[i].kind == WS_OP_FP32)
            highest = WS_MAX(highest, totals.first[i].destination);
    assert_in_range(highest, 64, 110);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(what_costs_nothing_is_dropped_and_pairs_are_fused),
        TEST(division_and_roots_are_sequences_round_the_special_function_unit),
        TEST(adjacent_shared_loads_merge_only_if_known_to_be_aligned),
        TEST(addresses_become_lines_and_bank_passes),
        TEST(loads_are_hoisted_but_not_over_a_store_that_may_alias),
        TEST(a_counted_loop_is_unrolled_unless_it_says_not_to),
        TEST(data_stays_within_the_kernels_registers),

    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

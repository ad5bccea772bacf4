/* Divergence, calls, barriers, and the instructions in which lanes meet. */
#include "ptx/snippet.h"

#define assert_each_thread(f, s, expected)                                                         \
    do {                                                                                           \
        assert_ok(f, run_snippet(f, &(s)));                                                        \
        for (uint32_t t = 0; t < ((s).threads ? (s).threads : WS_WARP_LANES); t++)                 \
            assert_int_equal((s).out[t], (uint32_t)(expected));                                    \
    } while (0)

static void lanes_meet_again_after_a_loop_of_different_lengths(void **state)
{
    snippet s = {.body =
                     "mov.u32 %r1, 0; L: add.u32 %r1, %r1, 1; setp.le.u32 %p0, %r1, %t; @%p0 bra L;"
                     "activemask.b32 %r2; popc.b32 %r2, %r2; mad.lo.u32 %r0, %r2, 100, %r1;",
                 .threads = 40};

    assert_each_thread(*state, s, (t < 32 ? 3200 : 800) + t + 1);
}

static void lanes_meet_again_wherever_the_compiler_put_a_block(void **state)
{
    snippet s = {.body = "setp.lt.u32 %p0, %t, 4; mov.u32 %r1, 0; @%p0 bra COLD;"
                         "JOIN: activemask.b32 %r0; xor.b32 %r0, %r0, %r1; bra END;"
                         "COLD: activemask.b32 %r1; bra JOIN; END:"};

    assert_each_thread(*state, s, t < 4 ? ~0xfU : ~0U);
}

static void lanes_that_continue_wait_for_the_iteration_to_end(void **state)
{
    snippet s = {.body =
                     "mov.u32 %r0, -1; mov.u32 %r1, 0; and.b32 %r3, %t, 1; setp.eq.u32 %p1, %r3, 0;"
                     "L: activemask.b32 %r2; and.b32 %r0, %r0, %r2; add.u32 %r1, %r1, 1;"
                     "setp.ge.u32 %p0, %r1, 5; @%p0 bra END; @%p1 bra L; membar.cta; bra L; END:"};

    assert_each_thread(*state, s, ~0U);
}

static void a_short_if_else_becomes_guards_with_the_same_values(void **state)
{
    snippet s = {.body =
                     "setp.lt.u32 %p0, %t, 9; mov.u32 %r0, 1; @%p0 bra ELSE; mul.lo.u32 %r1, %t, 3;"
                     "add.u32 %r0, %r0, %r1; bra END; ELSE: sub.u32 %r0, %r0, %t; END:"};

    assert_each_thread(*state, s, t < 9 ? 1 - t : 1 + 3 * t);
    assert_int_equal(s.totals.of_kind[WS_OP_JUMP], 0);
}

static void a_table_sends_each_lane_its_own_way(void **state)
{
    snippet s = {
        .body = "T: .branchtargets A, B, C; rem.u32 %r1, %t, 3; mov.u32 %r0, 0; brx.idx %r1, T;"
                "A: add.u32 %r0, %r0, 1; B: add.u32 %r0, %r0, 1; C:"};

    assert_each_thread(*state, s, 2 - t % 3);
}

#define FUNCTION(name)                                                                             \
    ".func (.param .b32 y) " name "(.param .b32 x) { .reg .b32 %r<4>; .reg .pred %p;"              \
    "ld.param.b32 %r1, [x];"
#define CALL(callee, result, argument)                                                             \
    "{ .param .b32 a; .param .b32 b; st.param.b32 [a], " argument "; call (b), " callee ", (a);"   \
    "ld.param.b32 " result ", [b]; }"
#define RETURN "st.param.b32 [y], %r1; ret; }"

static void functions_recurse_to_each_lanes_own_depth(void **state)
{
    snippet s = {
        .outside = FUNCTION("sum") "setp.eq.u32 %p, %r1, 0; @%p bra END; sub.u32 %r2, %r1, 1;" CALL(
            "sum", "%r3", "%r2") "add.u32 %r1, %r1, %r3; END:" RETURN,
        .body = CALL("sum", "%r0", "%t"),
        .threads = 64,
    };

    assert_each_thread(*state, s, t * (t + 1) / 2);
}

static void lanes_call_through_different_pointers(void **state)
{
    snippet s = {
        .outside =
            FUNCTION("f") "add.u32 %r1, %r1, 100;" RETURN FUNCTION("g") "neg.s32 %r1, %r1;" RETURN,
        .body =
            "setp.lt.u32 %p0, %t, 5; mov.u64 %d0, f; @%p0 mov.u64 %d0, g;" CALL("%d0", "%r0", "%t"),
    };

    assert_each_thread(*state, s, t < 5 ? -t : t + 100);
}

static void a_barrier_orders_warps_and_ignores_threads_that_left(void **state)
{
    snippet s = {.body = ".shared .u32 s[100]; setp.ge.u32 %p0, %t, 100; @%p0 ret; mov.u32 %r1, s;"
                         "mad.lo.u32 %r2, %t, 4, %r1; st.shared.u32 [%r2], %t; bar.sync 0;"
                         "mad.lo.s32 %r2, %t, -4, %r1; ld.shared.u32 %r0, [%r2+396];",
                 .threads = 256};

    assert_each_thread(*state, s, t < 100 ? 99 - t : 0);
}

static void warps_stay_in_step_over_more_barriers_than_one_run_holds(void **state)
{
    snippet s = {
        .body = ".shared .u32 s; mov.u32 %r1, 0; mov.u32 %r0, 0;"
                "L: rem.u32 %r2, %r1, 96; setp.eq.u32 %p1, %r2, %t; @%p1 st.shared.u32 [s], %r1;"
                "bar.sync 0; ld.shared.u32 %r2, [s]; add.u32 %r0, %r0, %r2; bar.sync 0;"
                "add.u32 %r1, %r1, 1; setp.lt.u32 %p0, %r1, 500; @%p0 bra L;",
        .threads = 96,
        .ctas = 5};

    assert_each_thread(*state, s, 499 * 500 / 2);
}

static void a_named_barrier_joins_a_producer_and_a_consumer(void **state)
{
    snippet s = {
        .body = ".shared .u32 s; mov.u32 %r0, 0; setp.lt.u32 %p0, %t, 32; @%p0 bra CONSUME;"
                "setp.lt.u32 %p0, %t, 64; @%p0 bra END; st.shared.u32 [s], 7; bar.arrive 3, 64;"
                "bra END; CONSUME: bar.sync 3, 64; ld.shared.u32 %r0, [s]; END:",
        .threads = 96};

    assert_each_thread(*state, s, t < 32 ? 7 : 0);
}

static void a_barrier_counts_and_combines_predicates(void **state)
{
    snippet s = {.body = "setp.lt.u32 %p0, %t, 70; bar.red.popc.u32 %r0, 0, !%p0;"
                         "bar.red.and.pred %p1, 0, %p0; @%p1 add.u32 %r0, %r0, 1000;"
                         "bar.red.or.pred %p1, 1, 128, %p0; @%p1 add.u32 %r0, %r0, 100;",
                 .threads = 128};

    assert_each_thread(*state, s, 158);
}

static void lanes_in_different_branches_meet_at_a_warp_sync(void **state)
{
    snippet s = {.body =
                     ".shared .u32 s[2]; setp.lt.u32 %p0, %t, 16; @%p0 bra LOW;"
                     "st.shared.u32 [s], 1; bar.warp.sync -1; ld.shared.u32 %r0, [s+4]; bra END;"
                     "LOW: st.shared.u32 [s+4], 2; bar.warp.sync -1; ld.shared.u32 %r0, [s]; END:"};

    assert_each_thread(*state, s, t < 16 ? 1 : 2);
}

static void lanes_of_one_warp_can_share_a_lock(void **state)
{
    snippet s = {
        .body = "L: atom.global.cas.b32 %r1, [%out+2048], 0, 1; setp.ne.u32 %p0, %r1, 0;"
                "@%p0 bra L; ld.volatile.global.u32 %r1, [%out+2052]; add.u32 %r1, %r1, 1;"
                "st.volatile.global.u32 [%out+2052], %r1; st.volatile.global.u32 [%out+2048], 0;"
                "bar.sync 0; ld.global.u32 %r0, [%out+2052];",
        .threads = 64};

    assert_each_thread(*state, s, 64);
}

static void a_cta_can_wait_for_a_later_one(void **state)
{
    snippet s = {
        .body =
            "mov.u32 %r1, %ctaid.x; setp.eq.u32 %p0, %r1, 2;"
            "@%p0 st.release.gpu.global.u32 [%out+2048], 9;"
            "L: ld.acquire.gpu.global.u32 %r0, [%out+2048]; setp.eq.u32 %p0, %r0, 0; @%p0 bra L;",
        .ctas = 3};

    assert_each_thread(*state, s, 9);
}

static void shuffles_respect_their_segments(void **state)
{
    snippet up = {.body =
                      "shfl.sync.up.b32 %r0|%p0, %t, 2, 0x1800, -1; @!%p0 add.u32 %r0, %r0, 100;"};
    snippet down = {.body = "shfl.sync.down.b32 %r0, %t, 3, 0x101f, -1;"};
    snippet across = {.body = "mov.u32 %r0, %t; shfl.sync.bfly.b32 %r0, %r0, 5, 31, -1;"};
    snippet from = {.body = "shfl.sync.idx.b32 %r0, %t, 9, 0x181f, -1;"};

    assert_each_thread(*state, up, t % 8 < 2 ? t + 100 : t - 2);
    assert_each_thread(*state, down, t % 16 < 13 ? t + 3 : t);
    assert_each_thread(*state, across, t ^ 5);
    assert_each_thread(*state, from, t / 8 * 8 + 1);
}

#define OWN_HALF "setp.lt.u32 %p1, %t, 16; selp.b32 %r1, 0xffff, 0xffff0000, %p1;"

static void votes_matches_and_reductions_use_each_lanes_mask(void **state)
{
    snippet ballot = {.body =
                          OWN_HALF "setp.lt.u32 %p0, %t, 20; vote.sync.ballot.b32 %r0, %p0, %r1;"};
    snippet all = {.body = OWN_HALF "setp.ge.u32 %p0, %t, 20; vote.sync.all.pred %p0, !%p0, %r1;"
                                    "selp.u32 %r0, 1, 0, %p0;"};
    snippet match = {.body = "and.b32 %r1, %t, 3; match.any.sync.b32 %r0, %r1, -1;"};
    snippet sum = {.body = OWN_HALF "redux.sync.add.u32 %r0, %t, %r1;"};

    assert_each_thread(*state, ballot, t < 16 ? 0xffff : 0xf0000);
    assert_each_thread(*state, all, t < 16);
    assert_each_thread(*state, match, 0x11111111U << t % 4);
    assert_each_thread(*state, sum, t < 16 ? 120 : 376);
}

static void one_generic_load_reaches_several_spaces(void **state)
{
    snippet s = {.body =
                     ".shared .u32 s; .local .u32 l; st.shared.u32 [s], 1; st.local.u32 [l], %t;"
                     "st.global.u32 [%own], 2; mov.u64 %d0, %own; rem.u32 %r1, %t, 3;"
                     "setp.eq.u32 %p0, %r1, 0; @%p0 cvta.shared.u64 %d0, s;"
                     "setp.eq.u32 %p0, %r1, 1; @%p0 cvta.local.u64 %d0, l; ld.u32 %r0, [%d0];"};

    assert_each_thread(*state, s, t % 3 == 0 ? 1 : t % 3 == 1 ? t : 2);
}

static void a_warp_sync_across_calls_is_refused_unless_the_others_exit(void **state)
{
    fixture *f = *state;
    snippet s = {.outside = ".func sync() { bar.warp.sync -1; ret; }",
                 .body = "mov.u32 %r0, 7; setp.lt.u32 %p0, %t, 4; @%p0 bra END; call sync; END:"};

    assert_each_thread(f, s, 7);
    s.body = "setp.lt.u32 %p0, %t, 4; @%p0 bra FEW; call sync; bra END; FEW: call sync; END:";
    assert_fails(f, run_snippet(f, &s), WS_EINPUT, "different function calls");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(lanes_meet_again_after_a_loop_of_different_lengths),
        TEST(a_warp_sync_across_calls_is_refused_unless_the_others_exit),
        TEST(lanes_meet_again_wherever_the_compiler_put_a_block),
        TEST(lanes_that_continue_wait_for_the_iteration_to_end),
        TEST(a_short_if_else_becomes_guards_with_the_same_values),
        TEST(a_table_sends_each_lane_its_own_way),
        TEST(functions_recurse_to_each_lanes_own_depth),
        TEST(lanes_call_through_different_pointers),
        TEST(a_barrier_orders_warps_and_ignores_threads_that_left),
        TEST(warps_stay_in_step_over_more_barriers_than_one_run_holds),
        TEST(a_named_barrier_joins_a_producer_and_a_consumer),
        TEST(a_barrier_counts_and_combines_predicates),
        TEST(lanes_in_different_branches_meet_at_a_warp_sync),
        TEST(lanes_of_one_warp_can_share_a_lock),
        TEST(a_cta_can_wait_for_a_later_one),
        TEST(shuffles_respect_their_segments),
        TEST(votes_matches_and_reductions_use_each_lanes_mask),
        TEST(one_generic_load_reaches_several_spaces),

    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

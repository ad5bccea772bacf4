/* What compilers write round the instructions: directives, special registers, shared memory that
 * the launch sizes, and calls to the runtime. */
#include "base/json.h"
#include "kernel/ptx/pool.h"
#include "ptx/snippet.h"

static void special_registers_say_where_a_thread_is(void **state)
{
    static const struct {
        const char *name;
        uint32_t in_thread_35;
    } cases[] = {
        {"%ntid.x", 40},          {"%ntid.z", 1},       {"%nctaid.x", 3},
        {"%laneid", 3},           {"%warpid", 1},       {"%lanemask_eq", 8},
        {"%lanemask_lt", 7},      {"%lanemask_le", 15}, {"%lanemask_gt", ~15U},
        {"%lanemask_ge", ~7U},    {"%envreg3", 0},      {"%dynamic_smem_size", 48},
        {"%total_smem_size", 52},
    };
    fixture *f = *state;

    for (size_t i = 0; i < WS_LENGTH(cases); i++) {
        snippet s = {
            .body = ws_arena_printf(&f->arena, ".shared .u32 s; st.u32 [s], 1; mov.u32 %%r0, %s;",
                                    cases[i].name),
            .keys = "dynamic_shared_bytes: 48",
            .threads = 40,
            .ctas = 3,
        };

        assert_ok(f, run_snippet(f, &s));
        assert_int_equal(s.out[35], cases[i].in_thread_35);
    }
}

static void the_clock_counts_a_warps_instructions(void **state)
{
    snippet s = {.body = "mov.u32 %r1, %clock; membar.gl; membar.gl; bar.sync 0;"
                         "mov.u64 %d0, %clock64; cvt.u32.u64 %r0, %d0; sub.u32 %r0, %r0, %r1;"};

    assert_ok(*state, run_snippet(*state, &s));
    assert_in_range(s.out[0], 3, s.totals.instructions);
}

static void dynamic_shared_memory_follows_all_of_the_static(void **state)
{
    snippet s = {
        .outside = ".extern .shared .align 16 .b8 dynamic[];",
        .body = "mov.u32 %r0, dynamic; .shared .b8 late[20]; st.shared.u8 [late+19], 1;"
                "st.shared.u32 [dynamic+60], 1;",
        .keys = "dynamic_shared_bytes: 64",
    };

    assert_ok(*state, run_snippet(*state, &s));
    assert_int_equal(s.out[0], 32);
    s.keys = "dynamic_shared_bytes: 60";
    assert_fails(*state, run_snippet(*state, &s), WS_EINPUT, "out-of-bounds store");
}

static void printf_does_nothing_and_assert_ends_the_run(void **state)
{
    snippet s = {
        .outside = ".extern .func (.param .b32 r) vprintf(.param .b64 a); "
                   ".extern .func __assertfail() .noreturn;",
        .body = "{ .param .b64 a; .param .b32 r; call.uni (r), vprintf, (a); } mov.u32 %r0, 1;"
                "setp.eq.u32 %p0, %t, 32; @%p0 call __assertfail, ();",
    };

    assert_ok(*state, run_snippet(*state, &s));
    assert_int_equal(s.out[31], 1);
    s.threads = 33;
    assert_fails(*state, run_snippet(*state, &s), WS_EINPUT, "an assertion failed, in thread (32,");
}

static ws_status run_text(fixture *f, const char *ptx, const char *keys, json_t **results)
{
    stream_totals totals;

    scratch_file(f, "k.ptx", ptx);
    return run_launch(
        f, scratch_file(f, "k.yaml", ws_arena_printf(&f->arena, "{ptx: k.ptx, %s}", keys)), NULL,
        &totals, results);
}

static void a_file_with_debug_data_runs_as_an_editor_on_windows_saves_it(void **state)
{
    static const char ptx[] =
        "\xef\xbb\xbf.version 8.0\r\n.target sm_90, debug\r\n.file 1 \"a {b.cu\"\r\n"
        ".global .attribute(.managed) .align 8 .v2 .u32 total;\r\n"
        ".func add(.param .b32 n);\r\n"
        ".visible .entry k(.param .u64 .ptr .global .align 4 p) .reqntid 4, 2 .maxnreg 16\r\n"
        ".minnctapersm 2 .pragma \"nounroll\"; {\r\n.loc 1 3 0\r\n"
        "{ .param .b32 n; st.param.b32 [n], 5; call add, (n); } exit; }\r\n"
        ".func add(.param .b32 n) { .reg .b64 %d; .reg .b32 %r; mov.u64 %d, n;\r\n"
        "ld.param.u32 %r, [%d]; red.add.u32 [total+4], %r; }\r\n"
        ".section .debug_info { .b32 12\r\n.b64 total }\r\n";
    fixture *f = *state;
    json_t *results;

    assert_ok(f, run_text(f, ptx,
                          "grid: 3, block: [4, 2], args: [{u64: 0}], variables: [{name: total, "
                          "type: u32}]",
                          &results));
    assert_near(number_at(results, "outputs.total.sum"), 3 * 8 * 5, 0);
    assert_fails(f, run_text(f, ptx, "grid: 1, block: 4", &results), WS_EINPUT,
                 "compiled for exactly 8 threads");
    assert_fails(f, run_text(f, ptx, "grid: [1, 65536], block: 8", &results), WS_EINPUT,
                 "y and z are at most 65535");
    scratch_bytes(f, "k.ptx", ".\0v\0e\0", 6);
    assert_fails(f, load_launch(f, scratch_path(f, "k.yaml"), &(const ws_kernel *){0}), WS_EINPUT,
                 "binary or UTF-16");
}

/* It would change from run to run, and a kernel may read what it never wrote. */
static void recycled_memory_holds_no_host_address(void **state)
{
    ptx_pool pool = {.arena = &((fixture *)*state)->arena};
    void *first = ptx_pool_take(&pool, 1), *second = ptx_pool_take(&pool, 1);

    ptx_pool_give(&pool, first, 1);
    ptx_pool_give(&pool, second, 1);
    assert_ptr_equal(ptx_pool_take(&pool, 1), second);
    assert_memory_equal(second, (char[PTX_POOL_LEAST_BYTES]){0}, PTX_POOL_LEAST_BYTES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(special_registers_say_where_a_thread_is),
        TEST(the_clock_counts_a_warps_instructions),
        TEST(dynamic_shared_memory_follows_all_of_the_static),
        TEST(printf_does_nothing_and_assert_ends_the_run),
        TEST(a_file_with_debug_data_runs_as_an_editor_on_windows_saves_it),
        TEST(recycled_memory_holds_no_host_address),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

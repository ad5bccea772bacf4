/* A kernel that cannot be run, or that goes wrong, is blamed by file and line. */
#include "ptx/snippet.h"

#include <string.h>

typedef struct {
    const char *body, *message;
} mistake;

static void check_mistakes(fixture *f, const mistake *mistakes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        snippet s = {.body = mistakes[i].body};

        assert_fails(f, run_snippet(f, &s), WS_EINPUT, mistakes[i].message);
        assert_non_null(strstr(f->err.file, "k.ptx"));
        assert_int_equal(f->err.line, SNIPPET_LINE);
    }
}

static void text_that_cannot_be_decoded(void **state)
{
    static const mistake mistakes[] = {
        {"tex.1d.v4.f32.s32 {%r0, %r1, %r2, %r3}, [%d0, {%r1}];",
         "unsupported instruction 'tex.1d.v4.f32.s32'"},
        {"add.sideways.s32 %r0, 1, 2;", "unsupported instruction 'add.sideways.s32'"},
        {"popc.f32 %r0, 1.0;", "unsupported instruction 'popc.f32'"},
        {"add.s32 %r0, %r16, 2;", "'%r16' is not declared"},
        {"add.s64 %r0, 1, 2;", "'%r0' has 32 bits, but the instruction needs 64"},
        {"add.s32 %r0, 1;", "expected ',', found ';'"},
        {"@%r1 ret;", "'%r1' is not a predicate"},
        {"bra NOWHERE;", "there is no label 'NOWHERE'"},
        {"mov.u32 %r0, 12abc;", "expected a number"},
        {".const .u32 c; st.const.u32 [c], 1;", "writes to read-only memory"},
        {".shared .u32 s; ld.global.u32 %r0, [s];", "'s' is in another state space"},
        {"cvt.rn.f32.f16x2 %r0, %r1;", "unsupported instruction"},
        {"atom.global.and.f32 %r0, [%own], 1;", "unsupported instruction"},
        {"cp.async.ca.shared.global [%r1], [%own], 12;", "copies 4, 8 or 16 bytes"},
        {"ld.global.v2.u32 %r0, [%own];", "expected '{'"},
        {"mov.u32 %r0, %tid.w;", "expected .x, .y or .z"},
        {"mov.u32 %q, 1;", "'%q' is not a declared register"},
        {".reg .b32 %t;", "'%t' is declared twice"},
        {".global .u8 g[1] = {1, 2};", "more values than elements"},
        {".extern .global .u32 g; ld.u32 %r0, [g];", "defined in another file"},
        {".address_size 32", "only 64-bit addresses"},
        {".reg .b32 %many<4194304>;", "at most 4194304 registers"},
        {".global .u64 g[4294967296][4294967296];", "'g' is larger than the limit of 4 GiB"},
        {".global .u8 g[4294967296], h;", "variables take more than 4 GiB"},
        {".shared .b8 s[20000000]; mov.u32 %r0, s;", "does not fit in any GPU's shared memory"},
        {"{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{"
         "}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}}",
         "nest more than 61 deep"},
        {".local .b8 huge[1000000];", "ends past the limit"},
    };

    check_mistakes(*state, mistakes, WS_LENGTH(mistakes));
}

static void faults_while_running(void **state)
{
    static const mistake mistakes[] = {
        {"st.global.u32 [%own+4000], 1;",
         "out-of-bounds store of 4 bytes at offset 4096 of buffer "
         "'out' (4096 bytes), in thread (24, 0, 0) of CTA (0, 0, 0)"},
        {"ld.global.u32 %r0, [%own+-4];",
         "out-of-bounds load of 4 bytes at offset -4 of buffer 'out'"},
        {"ld.global.u64 %d0, [%own];", "misaligned load of 8 bytes at offset 4 of buffer 'out'"},
        {"mov.u64 %d0, 0; atom.add.u32 %r0, [%d0], 1;", "at 0x0, which is in no buffer"},
        {"mul.wide.u32 %d0, %t, 0x80000000; mad.lo.u64 %d0, %d0, 2, %out; ld.u32 %r0, [%d0];",
         "in thread (1, 0, 0)"},
        {".shared .u32 s[4]; ld.shared.u32 %r0, [s+16];", "offset 16 of shared memory (16 bytes)"},
        {".local .u32 l[8]; st.local.u32 [l+32], 1;", "offset 32 of local memory"},
        {"ld.param.u32 %r0, [p+8];", "offset 8 of the parameters"},
        {"setp.eq.u32 %p0, %t, 3; @%p0 trap;", "the kernel trapped, in thread (3, 0, 0)"},
        {"bar.sync 16;", "there is no barrier 16"},
        {"bar.sync 0, 33;", "not whole warps"},
        {"T: .branchtargets A; brx.idx %t, T; A:", "a branch to target 1 of 1"},
        {"call %out, ();", "a call to what is not a device function"},
    };

    check_mistakes(*state, mistakes, WS_LENGTH(mistakes));
}

static void a_lane_that_is_guarded_off_does_not_fault(void **state)
{
    snippet s = {
        .body = "setp.lt.u32 %p0, %t, 24; mov.u32 %r0, 5; @%p0 ld.global.u32 %r0, [%own+4000];"};

    assert_ok(*state, run_snippet(*state, &s));
    assert_int_equal(s.out[23], 0);
    assert_int_equal(s.out[24], 5);
}

static void another_kernels_unsupported_instruction_does_no_harm(void **state)
{
    fixture *f = *state;
    snippet s = {.outside = ".entry other() { wgmma.fence.sync.aligned; }",
                 .body = "mov.u32 %r0, 1;"};

    assert_fails(f, run_snippet(f, &s), WS_EINPUT, "it has other, k");
    s.keys = "entry: k";
    assert_ok(f, run_snippet(f, &s));
}

static void a_missing_function_and_endless_recursion(void **state)
{
    fixture *f = *state;
    snippet missing = {.outside = ".extern .func malloc();", .body = "call malloc, ();"};
    snippet endless = {.outside = ".func f() { call f, (); ret; }", .body = "call f, ();"};

    assert_fails(f, run_snippet(f, &missing), WS_EINPUT, "'malloc' is not defined in this file");
    assert_fails(f, run_snippet(f, &endless), WS_EINPUT, "the stack overflows");
}

static void a_kernel_that_never_ends_meets_a_limit_that_can_be_raised(void **state)
{
    fixture *f = *state;
    snippet s = {
        .body = "mov.u32 %r0, 0; L: add.u32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, 9000; @%p0 bra L;",
        .keys = "max_instructions: 2000"};

    assert_fails(f, run_snippet(f, &s), WS_EINPUT, "raise max_instructions (now 2000)");
    assert_int_equal(f->err.line, SNIPPET_LINE);
    s.keys = "max_instructions: 1e5";
    assert_ok(f, run_snippet(f, &s));
}

static void many_long_warps_are_not_taken_for_an_endless_kernel(void **state)
{
    fixture *f = *state;
    snippet s = {
        .body = "mov.u32 %r0, 0; L: add.u32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, 2000; @%p0 bra L;",
        .keys = "max_instructions: 2000",
        .threads = SNIPPET_WORDS,
        .ctas = 3};

    assert_ok(f, run_snippet(f, &s));
    assert_true(s.totals.instructions > 3 * 20 * 2000);
    assert_int_equal(s.out[SNIPPET_WORDS - 1], 2000);
    s.body = "L: bra L;";
    assert_fails(f, run_snippet(f, &s), WS_EINPUT, "a warp has executed more than 2000");
    s.body = "L: bar.sync 0; bra L;";
    assert_fails(f, run_snippet(f, &s), WS_EINPUT, "its warps have executed more than 40000");
}

/* Whatever is cut off, the result is an error, not a crash or a run. */
static void a_truncated_file_is_refused(void **state)
{
    static const char text[] = ".global .u32 g[2] = {1, 2};\n.entry k(.param .u32 n) .maxntid 32 { "
                               ".reg .b32 %r<2>; /* a */\n"
                               "L: ld.global.v2.u32 {%r0, %r1}, [g+0]; { .reg .pred p; setp.eq.u32 "
                               "p, %r0, 0; @p bra L; } }";
    fixture *f = *state;
    const char *launch =
        scratch_file(f, "k.yaml", "{ptx: k.ptx, grid: [1], block: [1], args: [{u32: 1}]}");
    const ws_kernel *kernel;

    for (size_t length = 0; length <= strlen(text); length++) {
        scratch_bytes(f, "k.ptx", text, length);
        assert_int_equal(load_launch(f, launch, &kernel),
                         length < strlen(text) ? WS_EINPUT : WS_OK);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(text_that_cannot_be_decoded),
        TEST(faults_while_running),
        TEST(a_lane_that_is_guarded_off_does_not_fault),
        TEST(another_kernels_unsupported_instruction_does_no_harm),
        TEST(a_missing_function_and_endless_recursion),
        TEST(a_kernel_that_never_ends_meets_a_limit_that_can_be_raised),
        TEST(many_long_warps_are_not_taken_for_an_endless_kernel),
        TEST(a_truncated_file_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

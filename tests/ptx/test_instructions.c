/* The value of each kind of instruction, worked out from the PTX manual's definitions. */
#include "ptx/snippet.h"

#include <string.h>

typedef struct {
    const char *body;
    uint32_t expected;
} example;

#define HIGH_WORD " mov.b64 {_, %r0}, %d0;"
#define PREDICATE " selp.u32 %r0, 1, 0, %p0;"
#define HALF " cvt.u32.u16 %r0, %h0;"

static const example integers[] = {
    {"add.sat.s32 %r0, 0x7ffffff0, 100;", 0x7fffffff},
    {"sub.sat.s32 %r0, -2147483640, 100;", 0x80000000},
    {"mul.hi.s32 %r0, -2, 0x40000000;", 0xffffffff},
    {"mul.hi.u32 %r0, -2, 0x40000000;", 0x3fffffff},
    {"mul.hi.s64 %d0, -3, 0x4000000000000000;" HIGH_WORD, 0xffffffff},
    {"mul.wide.s16 %r0, -300, 300;", (uint32_t)-90000},
    {"mad.wide.s32 %d0, -1, 1, 0x500000000;" HIGH_WORD, 4},
    {"mul24.lo.s32 %r0, 0xffffff, 7;", (uint32_t)-7},
    {"mad24.hi.u32 %r0, 0x800000, 0x800000, 1;", 0x40000001},
    {"div.s32 %r0, -7, 2;", (uint32_t)-3},
    {"rem.s32 %r0, -7, 2;", (uint32_t)-1},
    {"div.s64 %d0, 0x8000000000000000, -1;" HIGH_WORD, 0x80000000},
    {"div.u32 %r0, 5, 0;", 0xffffffff},
    {"div.u16 %h0, 0x1ffff, 3;" HALF, 0x5555},
    {"min.s16 %h0, 0x8000, 1;" HALF, 0x8000},
    {"max.u32 %r0, -1, 1;", 0xffffffff},
    {"max.s16x2.relu %r0, 0xfffe0003, 0xffff0001;", 3},
    {"abs.s32 %r0, -5;", 5},
    {"sad.s32 %r0, -2, 3, 10;", 15},
    {"dp4a.s32.u32 %r0, 0xff020304, 0xff010101, 1;", (uint32_t)-245},
    {"dp2a.hi.u32.u32 %r0, 0x00020003, 0x05040000, 0;", 22},
    {"vabsdiff4.u32.u32.u32.add %r0, 0x01020304, 0x04030201, 1;", 9},
    {"add.cc.u32 %r1, -1, 1; addc.cc.u32 %r1, -1, 0; addc.u32 %r0, 5, 0;", 6},
    {"sub.cc.u32 %r1, 0, 1; subc.u32 %r0, 5, 1;", 3},
    /* As on the hardware, a difference leaves the flag set if it does not borrow. */
    {"sub.cc.u32 %r1, 1, 1; addc.u32 %r0, 0, 0;", 1},
    {"sub.cc.u32 %r1, 0, 1; subc.cc.u64 %d0, 0, 0; addc.u32 %r0, 4, 0;", 4},
    {"mad.lo.cc.u32 %r1, -1, 2, 2; madc.hi.u32 %r0, -1, 2, 0;", 2},
    {"shl.b32 %r0, 1, 32;", 0},
    {"shr.s32 %r0, -8, 100;", 0xffffffff},
    {"shr.u16 %h0, 0x18000, 15;" HALF, 1},
    {"shl.b64 %d0, 3, 63;" HIGH_WORD, 0x80000000},
    {"shf.l.wrap.b32 %r0, 0x80000000, 1, 33;", 3},
    {"shf.r.clamp.b32 %r0, 1, 2, 40;", 2},
    {"lop3.b32 %r0, 0xf0, 0xcc, 0xaa, 0x96;", 0x96},
    {"cnot.b32 %r0, 0;", 1},
    {"prmt.b32 %r0, 0x33221100, 0x77665584, 0xc531;", 0xff553311},
    {"prmt.b32.f4e %r0, 0x33221100, 0x77665544, 1;", 0x44332211},
    {"popc.b64 %r0, -1;", 64},
    {"clz.b32 %r0, 0;", 32},
    {"bfind.s32 %r0, -9;", 3},
    {"bfind.shiftamt.u32 %r0, 1;", 31},
    {"brev.b32 %r0, 6;", 0x60000000},
    {"bfe.s32 %r0, 0xf00, 8, 4;", 0xffffffff},
    {"bfe.u32 %r0, 0xf0000000, 30, 8;", 3},
    {"bfi.b32 %r0, 0xff, 0, 4, 4;", 0xf0},
    {"bmsk.clamp.b32 %r0, 28, 40;", 0xf0000000},
    {"szext.wrap.s32 %r0, 0x80, 8;", 0xffffff80},
    {"fns.b32 %r0, 0xaaaaaaaa, 3, 2;", 5},
    {"mov.b32 %r0, {0x1234, 0x5678};", 0x56781234},
    {"mov.b64 {%h0, %h1, %h2, %h3}, 0x0004000300020001; mov.b32 %r0, {%h3, %h1};", 0x00020004},
    {"shr.s64 %d0, 0x8000000000000000, 70;" HIGH_WORD, 0xffffffff},
    {"mad.hi.u32 %r0, 0x80000000, 6, 0b101;", 8},
    {"mad.hi.sat.s32 %r0, 0x40000000, 8, 0x7fffffff;", 0x7fffffff},
    {"bfind.u32 %r0, 0;", 0xffffffff},
};

static const example comparisons[] = {
    {"setp.lt.s32 %p0, -1, 1;" PREDICATE, 1},
    {"setp.lo.u32 %p0, -1, 1;" PREDICATE, 0},
    {"setp.ne.f32 %p0, 0f7fffffff, 1.0;" PREDICATE, 0},
    {"setp.neu.f32 %p0, 0f7fffffff, 1.0;" PREDICATE, 1},
    {"setp.eq.ftz.f32 %p0, 0f00000001, 0.0;" PREDICATE, 1},
    {"setp.eq.u32 %p1, 1, 1; setp.gt.and.s64 %p1|%p0, 1, 2, %p1;" PREDICATE, 1},
    {"setp.eq.u32 %p1, 1, 1; setp.lt.or.f64 %p0, 2.0, 1.0, !%p1;" PREDICATE, 0},
    {"setp.gt.f16x2 %p1|%p0, 0x40003c00, 0x3c004000;" PREDICATE, 1},
    {"set.lt.f32.s32 %r0, -1, 0;", 0x3f800000},
    {"set.gt.u32.f16x2 %r0, 0x40003c00, 0x3c004000;", 0xffff0000},
    {"slct.u32.f32 %r0, 7, 9, -0.0;", 7},
    {"testp.subnormal.f32 %p0, 0f00000001;" PREDICATE, 1},
    {"testp.finite.f64 %p0, 0d7ff0000000000000;" PREDICATE, 0},
    {"mov.u32 %r0, 4; setp.eq.u32 %p0, 1, 2; @%p0 mov.u32 %r0, 5; @!%p0 add.u32 %r0, %r0, 2;", 6},
    {"mov.pred %p1, 1; set.lt.and.f32.s32 %r0, -1, 0, %p1;", 0x3f800000},
};

static const example reals[] = {
    {"add.rn.f32 %r0, 1.0, 0f33800000;", 0x3f800000},
    {"add.rp.f32 %r0, 1.0, 0f33800000;", 0x3f800001},
    {"sub.rm.f32 %r0, 1.0, 1.0;", 0x80000000},
    {"mul.rz.f32 %r0, 0f7f7fffff, 2.0;", 0x7f7fffff},
    {"fma.rn.f32 %r0, 0f3f800001, 0f3f800001, 0fbf800002;", 0x28800000},
    {"mul.f32 %r1, 0f3f800001, 0f3f800001; add.f32 %r0, %r1, 0fbf800002;", 0},
    {"mul.ftz.f32 %r0, 0f80800000, 0.5;", 0x80000000},
    {"add.sat.f32 %r0, 0.75, 0.5;", 0x3f800000},
    {"div.rz.f32 %r0, 1.0, 3.0;", 0x3eaaaaaa},
    {"div.rn.f32 %r0, 0.0, 0.0;", 0x7fffffff},
    {"div.rp.f64 %d0, 1.0, 3.0; cvt.u32.u64 %r0, %d0;", 0x55555556},
    {"sqrt.rn.f32 %r0, 2.0;", 0x3fb504f3},
    {"min.f32 %r0, 0.0, -0.0;", 0x80000000},
    {"max.f32 %r0, 0f7fffffff, -1.0;", 0xbf800000},
    {"max.NaN.f32 %r0, 1.0, 0f7fc00000;", 0x7fffffff},
    {"copysign.f32 %r0, -1.0, 2.0;", 0xc0000000},
    {"ex2.approx.f32 %r0, 0.5;", 0x3fb504f3},
    {"ex2.approx.f32 %r0, -149.0;", 1},
    {"lg2.approx.f32 %r0, 10.0;", 0x40549a78},
    {"lg2.approx.f32 %r0, 0.0;", 0xff800000},
    {"sin.approx.f32 %r0, 1.0;", 0x3f576aa4},
    {"cos.approx.f32 %r0, 1.0;", 0x3f0a5140},
    {"tanh.approx.f32 %r0, 1.0;", 0x3f42f7d6},
    {"rsqrt.approx.f32 %r0, 4.0;", 0x3f000000},
    {"add.f16 %h0, 0x3c00, 0x1000;" HALF, 0x3c00},
    {"fma.rn.relu.f16x2 %r0, 0x4000c000, 0x40004000, 0x3c003c00;", 0x45000000},
    {"mul.bf16 %h0, 0x4040, 0x4040;" HALF, 0x4110},
};

static const example conversions[] = {
    {"cvt.s32.s8 %r0, 0x180;", 0xffffff80},
    {"cvt.sat.u8.s32 %r0, -5;", 0},
    {"cvt.sat.s16.u32 %r0, -5;", 0x7fff},
    {"cvt.rni.s32.f32 %r0, 2.5;", 2},
    {"cvt.rmi.s32.f32 %r0, -2.5;", (uint32_t)-3},
    {"cvt.rzi.s32.f32 %r0, 1e20;", 0x7fffffff},
    {"cvt.rpi.u32.f64 %r0, -3.0;", 0},
    {"cvt.rzi.s32.f32 %r0, 0f7fffffff;", 0},
    {"cvt.rzi.u64.f64 %d0, 1e19;" HIGH_WORD, 0x8ac72304},
    {"cvt.rpi.f32.f32 %r0, 1.25;", 0x40000000},
    {"cvt.rz.f32.u32 %r0, -1;", 0x4f7fffff},
    {"cvt.rn.f32.u64 %r0, -1;", 0x5f800000},
    {"cvt.rm.f32.f64 %r0, 0.1;", 0x3dcccccc},
    {"cvt.rn.f16.f32 %h0, 65520.0;" HALF, 0x7c00},
    {"cvt.rz.f16.f32 %h0, 1e9;" HALF, 0x7bff},
    {"cvt.rp.f16.f32 %h0, 1e-12;" HALF, 1},
    {"cvt.f32.f16 %r0, 0x8001;", 0xb3800000},
    {"cvt.rn.bf16x2.f32 %r0, 1.0, -2.0;", 0x3f80c000},
    {"cvt.rna.tf32.f32 %r0, 0f3f801000;", 0x3f802000},
    {"cvt.rn.satfinite.f16.f32 %h0, 1e9;" HALF, 0x7bff},
    {"cvt.rn.f16.f32 %h0, 0f7FC00000;" HALF, 0x7fff},
    {"cvt.f32.f16 %r0, 0xfc00;", 0xff800000},
    {"cvt.rmi.f16.f16 %h0, 0xbe00;" HALF, 0xc000},
};

static const example memory[] = {
    {"st.global.u8 [%own], 0x180; ld.global.s8 %r0, [%own];", 0xffffff80},
    {"st.u32 [%own], -2; ld.s32 %d0, [%own];" HIGH_WORD, 0xffffffff},
    {".local .align 16 .b8 a[32]; st.local.v4.u32 [a+16], {1, 2, 3, 4}; cvta.local.u64 %d0, a;"
     " ld.v2.u32 {%r1, %r0}, [%d0+24];",
     4},
    {".shared .u64 s; st.shared.u64 [s], 0x700000000; mov.u64 %d1, s; cvta.shared.u64 %d1, %d1;"
     " isspacep.shared %p0, %d1; @%p0 ld.u64 %d0, [%d1];" HIGH_WORD,
     7},
    {".const .u16 c[2][2] = {{1, 2}, {3, 4}}; ld.const.u16 %r0, [c+4];", 3},
    {".global .u32 g[2] = {8, 9}; .global .u64 at = generic(g)+4; ld.global.u64 %d0, [at];"
     " ld.u32 %r0, [%d0];",
     9},
    {".shared .u32 s; atom.shared.inc.u32 %r1, [s], 9; ld.shared.u32 %r0, [s];", 2},
    {".shared .u32 s; red.shared.add.f32 [s], 0.5; ld.shared.u32 %r0, [s];", 0x41800000},
    {"atom.global.cas.b32 %r1, [%own], 0, 6; atom.global.cas.b32 %r1, [%own], 0, 7;"
     " atom.global.exch.b32 %r0, [%own], 1;",
     6},
    {"atom.global.min.s32 %r1, [%own], -3; ld.global.u32 %r0, [%own];", (uint32_t)-3},
    {".shared .align 16 .b8 s[16]; st.global.u32 [%out+2048], 0x04030201;"
     " cp.async.cg.shared.global [s], [%out+2048], 16, 3; cp.async.wait_all; ld.shared.u32 %r0, "
     "[s];",
     0x030201},
    {"st.u16 [%own], 0x8001; ld.s16 %r0, [%own];", 0xffff8001},
    {"atom.global.dec.u32 %r1, [%own], 5; ld.global.u32 %r0, [%own];", 5},
    {"mov.u32 %r0, 1; st.global.v2.u32 [%out+2048], {6, 7}; ld.v2.u32 {%r1, %r0}, [%out+2048];", 7},
    {"createpolicy.fractional.L2::evict_last.b64 %d0, 1.0; griddepcontrol.wait;"
     " st.global.L2::cache_hint.u32 [%own], 3, %d0; ld.global.u32 %r0, [%own];",
     3},
};

static void check_examples(fixture *f, const example *examples, size_t count)
{
    for (size_t i = 0; i < 2 * count; i++) {
        snippet s = {.body = examples[i / 2].body, .keys = i % 2 ? "host_vectors: false" : NULL};

        assert_ok(f, run_snippet(f, &s));
        for (uint32_t lane = 0; lane < WS_WARP_LANES; lane++)
            if (s.out[lane] != examples[i / 2].expected)
                fail_msg("%s gave 0x%x", s.body, s.out[lane]);
    }
}

static void integer_instructions(void **state)
{
    check_examples(*state, integers, WS_LENGTH(integers));
}

static void comparing_and_choosing(void **state)
{
    check_examples(*state, comparisons, WS_LENGTH(comparisons));
}

static void real_arithmetic_and_its_rounding(void **state)
{
    check_examples(*state, reals, WS_LENGTH(reals));
}

static void converting(void **state)
{
    check_examples(*state, conversions, WS_LENGTH(conversions));
}

static void state_spaces_and_atomics(void **state)
{
    check_examples(*state, memory, WS_LENGTH(memory));
}

/* %r1-3 and %d1-3 get random bits or, in some lanes, zeros, subnormals, infinities and NaNs. */
static const char awkward_values[] =
    "cvt.u64.u32 %d4, %t; mad.lo.u64 %d1, %d4, 0x9e3779b97f4a7c15, 1; mul.lo.u64 %d2, %d1, %d1;"
    "mul.lo.u64 %d3, %d2, 0xbf58476d1ce4e5b9;"
    "and.b32 %r4, %t, 7; setp.eq.u32 %p1, %r4, 1; @%p1 or.b64 %d1, %d1, 0x7ff0000000000000;"
    "setp.eq.u32 %p1, %r4, 2; @%p1 and.b64 %d1, %d1, 0x800fffffffffffff;"
    "and.b32 %r4, %t, 56; setp.eq.u32 %p1, %r4, 8; @%p1 and.b64 %d2, %d2, 0x8000000000000000;"
    "setp.eq.u32 %p1, %r4, 16; @%p1 mov.b64 %d2, 0x7ff0000000000000;"
    "mov.b64 {_, %r1}, %d1; mov.b64 {_, %r2}, %d2; mov.b64 {_, %r3}, %d3;";

static void every_instruction_set_gives_the_same_bits(void **state)
{
    static const char *const bodies[] = {
        "fma.rn.f32 %r0, %r1, %r2, %r3;",
        "fma.rm.ftz.f32 %r0, %r1, %r2, %r3;",
        "add.f32 %r0, %r1, %r2;",
        "div.rn.f32 %r0, %r1, %r2;",
        "min.f32 %r0, %r1, %r2;",
        "rsqrt.approx.f32 %r0, %r1;",
        "ex2.approx.f32 %r0, %r1;",
        "lg2.approx.f32 %r0, %r1;",
        "sin.approx.f32 %r0, %r1;",
        "cvt.rni.s32.f32 %r0, %r1;",
        "cvt.rmi.f32.f32 %r0, %r1;",
        "cvt.rz.f32.f64 %r0, %d1;",
        "cvt.rzi.s32.f64 %r0, %d1;",
        "cvt.rp.f32.u32 %r0, %r1;",
        "shr.s32 %r0, %r1, %t;",
        "mul.hi.s32 %r0, %r1, %r2;",
        ("setp.geu.f64 %p0, %d1, %d2;" PREDICATE),
        ("max.f64 %d0, %d1, %d2;" HIGH_WORD),
        "fma.rn.f64 %d0, %d1, %d2, %d3; cvt.u32.u64 %r0, %d0;",
    };
    fixture *f = *state;

    for (size_t i = 0; i < WS_LENGTH(bodies); i++) {
        snippet vector = {.body = ws_arena_printf(&f->arena, "%s%s", awkward_values, bodies[i]),
                          .threads = SNIPPET_WORDS};
        snippet portable = vector;

        portable.keys = "host_vectors: false";
        assert_ok(f, run_snippet(f, &vector));
        assert_ok(f, run_snippet(f, &portable));
        if (memcmp(vector.out, portable.out, SNIPPET_WORDS * sizeof *vector.out) != 0)
            fail_msg("%s differs", bodies[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(integer_instructions),
        TEST(comparing_and_choosing),
        TEST(real_arithmetic_and_its_rounding),
        TEST(converting),
        TEST(state_spaces_and_atomics),
        TEST(every_instruction_set_gives_the_same_bits),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

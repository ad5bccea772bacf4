/* Launch files: arguments, buffers, variables and estimated registers. */
#include "base/json.h"
#include "kernel/buffers.h"
#include "ptx/snippet.h"

#include <string.h>

/* `void add(int *to, Step step)`, with `struct Step { char by; int *from; }`:
 * to[i] += step.from[i] + step.by + bias. */
static const char add_ptx[] =
    ".const .u32 bias = 0;\n"
    ".visible .entry _Z3addPi4Step(\n.param .u64 to,\n.param .align 8 .b8 step[16]) .maxntid 64 {\n"
    ".reg .b32 %r<5>; .reg .b64 %d<2>; ld.param.u64 %d0, [to]; ld.param.u64 %d1, [step+8];"
    "ld.param.s8 %r1, [step]; ld.const.u32 %r4, [bias]; mov.u32 %r0, %tid.x;"
    "mad.wide.u32 %d0, %r0, 4, %d0; mad.wide.u32 %d1, %r0, 4, %d1; ld.u32 %r2, [%d0]; ld.u32 %r3, "
    "[%d1];"
    "add.u32 %r2, %r2, %r3; add.u32 %r2, %r2, %r1; add.u32 %r2, %r2, %r4; st.u32 [%d0], %r2; ret; "
    "}";

#define TO "{buffer: to, type: i32, count: 4, init: zeros}"
#define ONES "{buffer: from, type: i32, count: 4, init: {constant: 1}}"
#define FIRST(init) "args: [{buffer: to, type: f32, count: 4, init: " init "}, 1]"
#define STEP(from) "{struct: [{i8: 0}, " from "]}"

static ws_status run_add(fixture *f, ws_buffers *buffers, const char *keys, json_t **results)
{
    stream_totals totals;

    scratch_file(f, "add.ptx", add_ptx);
    return run_launch(
        f,
        scratch_file(f, "add.yaml",
                     ws_arena_printf(&f->arena, "ptx: add.ptx\nentry: add\ngrid: [1]\n%s%s",
                                     strstr(keys, "block") ? "" : "block: [4]\n", keys)),
        buffers, &totals, results);
}

static double sum_of(fixture *f, ws_buffers *buffers, const char *keys)
{
    json_t *results;

    assert_ok(f, run_add(f, buffers, keys, &results));
    assert_int_equal(json_object_size(json_at(results, "outputs")), 1);
    return json_number_value(json_object_get(
        json_object_iter_value(json_object_iter(json_at(results, "outputs"))), "sum"));
}

static bool warns(fixture *f, const char *text)
{
    json_t *report = ws_json_keep(&f->arena, json_object()), *warning;
    size_t i;

    assert_ok(f, ws_inputs_report(f->inputs, report, &f->err));
    json_array_foreach (json_object_get(report, "warnings"), i, warning)
        if (strstr(json_string_value(warning), text))
            return true;
    return false;
}

static void structs_iotas_and_variables_reach_the_kernel(void **state)
{
    assert_near(sum_of(*state, NULL,
                       "args: [" TO ", {struct: [{i8: -2}, {buffer: from, type: i32, count: 4,"
                       " init: {iota: {start: 10, step: -1}}}]}]\n"
                       "variables: [{name: bias, type: u32, init: {constant: 100}}]"),
                10 + 9 + 8 + 7 + 4 * 98, 0);
}

static void a_buffer_is_read_from_a_file_of_the_right_size(void **state)
{
    static const int32_t values[] = {1, 20, 300, -4000};
    fixture *f = *state;
    json_t *results;

    scratch_bytes(f, "from.bin", values, sizeof values);
    assert_near(sum_of(f, NULL,
                       "args: [" TO
                       ", " STEP("{buffer: from, type: i32, init: {file: from.bin}}") "]"),
                -3679, 0);
    assert_fails(f,
                 run_add(f, NULL,
                         "args: [" TO ", " STEP(
                             "{buffer: from, type: i32, count: 5, init: {file: from.bin}}") "]",
                         &results),
                 WS_EINPUT, "holds less than the 20 bytes that 'from' needs");
}

static void buffers_last_from_one_kernel_of_a_job_to_the_next(void **state)
{
    fixture *f = *state;
    ws_buffers *job = ws_buffers_new(&f->arena);

    assert_near(sum_of(f, job, "args: [" TO ", " STEP(ONES) "]"), 4, 0);
    assert_near(sum_of(f, job, "args: [" TO ", " STEP(ONES) "]"), 8, 0);
    assert_near(
        sum_of(f, job,
               "args: [{buffer: next, type: i32, count: 4}, " STEP("{buffer: to, type: i32}") "]"),
        8, 0);
    assert_near(sum_of(f, ws_buffers_new(&f->arena), "args: [" TO ", " STEP(ONES) "]"), 4, 0);
    assert_false(warns(f, "keeps its contents"));
}

static void a_name_used_again_is_another_buffer_only_if_its_size_differs(void **state)
{
    fixture *f = *state;
    ws_buffers *job = ws_buffers_new(&f->arena);

    assert_near(sum_of(f, job, "args: [" TO ", " STEP(ONES) "]"), 4, 0);
    assert_near(
        sum_of(f, job,
               "args: [{buffer: to, type: i32, count: 9, init: {constant: 1}}, " STEP(ONES) "]"),
        13, 0);
    assert_near(
        sum_of(f, job,
               "args: [{buffer: to, type: i32, count: 4, init: {constant: 7}}, " STEP(ONES) "]"),
        8, 0);
    assert_true(warns(f, "keeps its contents"));
}

static void a_buffer_that_the_job_declares_bounds_its_kernels(void **state)
{
    fixture *f = *state;
    ws_buffers *job = ws_buffers_new(&f->arena);
    json_t *results;

    assert_ok(f, ws_buffers_declare(job, "to", 64, WS_NOWHERE, &f->err));
    assert_near(
        sum_of(f, job, "args: [{buffer: to, type: i32, init: {constant: 2}}, " STEP(ONES) "]"),
        16 * 2 + 4, 0);
    assert_fails(
        f, run_add(f, job, "args: [{buffer: to, type: i32, count: 17}, " STEP(ONES) "]", &results),
        WS_EINPUT, "too few for this count");
}

static void arguments_that_do_not_match_are_blamed_on_the_parameter(void **state)
{
    static const struct {
        const char *keys, *message, *file;
        uint32_t line;
    } mistakes[] = {
        {"args: [" TO "]", "has 2 parameters, but", "add.ptx", 2},
        {"args: [{i32: 1}, " STEP(ONES) "]", "parameter 1 takes 8 bytes", "add.ptx", 3},
        {"args: [{f64: 1}, " STEP(ONES) "]", "parameter 1 is an integer or a pointer", "add.ptx",
         3},
        {"args: [" TO ", " ONES "]", "parameter 2 takes 16 bytes", "add.ptx", 4},
        {"block: [128]", "compiled for at most 64 threads", "add.ptx", 2},
        {"block: [64, 64]", "between 1 and 1024", "add.yaml", 4},
        {"args: [" TO ", {struct: [{i8: 128}]}]", "not a whole number from -128 to 127", "add.yaml",
         5},
        {"block: [1, 1, 1, 1]", "expected x, [x, y] or [x, y, z]", "add.yaml", 4},
        {"args: 3", "expected a list", "add.yaml", 5},
        {FIRST("{uniform: {min: 1}}"), "needs min and max", "add.yaml", 5},
        {FIRST("{uniform: {min: 1, max: 0}}"), "max is less than min", "add.yaml", 5},
        {FIRST("{uniform: {min: 1, max: .inf}}"), "must be finite", "add.yaml", 5},
        {FIRST("ones"), "expected zeros, or one of", "add.yaml", 5},
        {"args: [" TO ", " STEP(ONES) "]\nvariables: [{name: bias, type: u16, count: 3}]",
         "room for only 2 elements", "add.yaml", 6},
        {"args: [" TO ", 3]", "expected {buffer: NAME", "add.yaml", 5},
        {"args: [{buffer: to, type: i32}, " STEP(ONES) "]", "needs a count", "add.yaml", 5},
        {"args: [{buffer: to, type: f64, count: 1e9}, 1]", "limit of 4 GiB", "add.yaml", 5},
        {"args: [" TO ", " STEP(ONES) "]\nvariables: [{name: bais, type: u32}]",
         "did you mean 'bias'", "add.yaml", 6},
    };
    fixture *f = *state;
    json_t *results;

    for (size_t i = 0; i < WS_LENGTH(mistakes); i++) {
        assert_fails(f, run_add(f, NULL, mistakes[i].keys, &results), WS_EINPUT,
                     mistakes[i].message);
        assert_non_null(strstr(f->err.file, mistakes[i].file));
        assert_int_equal(f->err.line, mistakes[i].line);
    }
}

static void each_init_gives_the_bits_that_its_formula_does(void **state)
{
    static const struct {
        const char *array;
        uint64_t second_word;
    } cases[] = {
        {"type: f64, init: {iota: {start: 1, step: 0.5}}", UINT64_C(0x3ff8000000000000)},
        {"type: f32, init: {constant: -.inf}", UINT64_C(0xff800000ff800000)},
        {"type: bf16, init: {constant: .NaN}", UINT64_C(0x7fff7fff7fff7fff)},
        {"type: i8, init: {iota: {step: -1}}", UINT64_C(0xf1f2f3f4f5f6f7f8)},
        /* splitmix64(0) is 0xe220a8397b1dcdaf, whose last three decimal digits are 535. */
        {"type: u64, init: {uniform: {min: 1000, max: 1999, seed: 18446744073709551615}}", 1535},
    };
    fixture *f = *state;
    json_t *results;

    for (size_t i = 0; i < WS_LENGTH(cases); i++) {
        ws_buffers *job = ws_buffers_new(&f->arena);
        const char *keys = ws_arena_printf(
            &f->arena, "args: [" TO ", " STEP("{buffer: from, count: 16, %s}") "]", cases[i].array);

        assert_ok(f, run_add(f, job, keys, &results));
        assert_memory_equal(ws_buffers_find(job, "from", 0)->contents + sizeof(uint64_t),
                            &cases[i].second_word, sizeof(uint64_t));
    }
}

static void absent_registers_are_estimated_with_a_warning(void **state)
{
    fixture *f = *state;
    const ws_kernel *kernel;

    /* Its 64 accumulators alone need as many; ptxas takes 111. */
    assert_ok(f, load_launch(
                     f,
                     scratch_file(f, "k.yaml",
                                  "{ptx: kernels/sgemm_regblock.ptx, grid: [1], block: [256], args:"
                                  " [{u64: 0}, {u64: 0}, {u64: 0}, {i32: 0}, {i32: 0}]}"),
                     &kernel));
    assert_near(kernel->registers, 111, 0.2);
    assert_true(warns(f, "estimated from liveness"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(structs_iotas_and_variables_reach_the_kernel),
        TEST(a_buffer_is_read_from_a_file_of_the_right_size),
        TEST(buffers_last_from_one_kernel_of_a_job_to_the_next),
        TEST(a_name_used_again_is_another_buffer_only_if_its_size_differs),
        TEST(a_buffer_that_the_job_declares_bounds_its_kernels),
        TEST(arguments_that_do_not_match_are_blamed_on_the_parameter),
        TEST(each_init_gives_the_bits_that_its_formula_does),
        TEST(absent_registers_are_estimated_with_a_warning),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

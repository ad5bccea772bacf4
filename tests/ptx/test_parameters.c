/* Every key of a synthetic kernel and of a launch file moves a result the way that it should. */
#include "base/bits.h"
#include "kernel/ptx/launch.h"
#include "kernel/ptx/step.h"
#include "kernel/sources.h"
#include "ptx/snippet.h"
#include "support/effects.h"

#define ALONE(name, kernel)                                                                        \
    SCENARIO(name, "{include: [v100.yaml], gpu: {sms: 2}}", "jobs: [{steps: [kernel: " kernel "]}]")
#define SYNTHETIC(keys) "{synthetic: {grid: 4, instructions: 100, " keys "}}"
#define SET "jobs.0.steps.0.kernel.synthetic."
#define WITH "jobs.0.steps.0.kernel.with."
#define KERNEL "jobs.0.kernels.0."

ALONE(chain, SYNTHETIC("block: 32, dependency_distance: 1, mix: {fp32: 1}"));
ALONE(tensor, SYNTHETIC("mix: {tensor: 1}"));
ALONE(loads, SYNTHETIC("mix: {load: 1}"));
ALONE(scattered, SYNTHETIC("mix: {load: 1}, block: 32, pattern: random, footprint: 64 KiB"));
ALONE(shared, SYNTHETIC("mix: {shared_load: 1}"));

static const effect synthetic_rows[] = {
    {chain, SET "name=other", KERNEL "name", .moves = DIFFERS},
    {chain, SET "grid=[4, 2]", KERNEL "warp_instructions", .moves = RISES},
    {chain, SET "block=33", KERNEL "warp_instructions", .moves = RISES},
    {chain, SET "registers=255", KERNEL "ctas_per_sm", .moves = FALLS},
    {chain, SET "shared_bytes=32 KiB", KERNEL "ctas_per_sm", .moves = FALLS},
    {chain, SET "instructions=101", KERNEL "warp_instructions", .moves = RISES},
    {chain, SET "dependency_distance=4", KERNEL "cycles", .moves = FALLS},
    {chain, SET "dependency_distance=33", "needs as many registers", .moves = REFUSES},
    {chain, SET "mix.fp64=1", KERNEL "cycles", .moves = RISES},
    {chain, SET "mix.sfu=1", KERNEL "cycles", .moves = RISES},
    {chain, SET "mix.tensor=1", KERNEL "cycles", .moves = RISES},
    {chain, SET "mix.load=1", KERNEL "dram_read_bytes", .moves = RISES},
    {chain, SET "mix.store=1", KERNEL "l2_sectors", .moves = RISES},
    {chain, SET "mix.atomic=1", KERNEL "l2_sectors", .moves = RISES},
    {chain, SET "mix.shared_load=1", KERNEL "cycles", .moves = RISES},
    {tensor, SET "mix.barrier=1", KERNEL "stalls.barrier", .moves = RISES},
    {loads, SET "mix.int=1", KERNEL "l1_sectors", .moves = FALLS},
    {loads, SET "mix.fp32=1", KERNEL "l1_sectors", .moves = FALLS},
    {loads, SET "pattern=broadcast", KERNEL "l1_sectors", .moves = FALLS},
    {loads, SET "pattern=random", KERNEL "l1_sectors", .moves = RISES},
    {loads, SET "width=8", KERNEL "l1_sectors", .moves = RISES},
    {loads, SET "stride=16", KERNEL "l1_sectors", .moves = RISES},
    {loads, SET "footprint=4000", KERNEL "dram_read_bytes", .moves = FALLS},
    {scattered, SET "seed=2", KERNEL "l1_sectors", .moves = DIFFERS},
    {shared, SET "bank_conflicts=2", KERNEL "shared_conflict_cycles", .moves = RISES},
    {chain, SET "mix.shared_store=1", KERNEL "shared_conflict_cycles", .moves = RISES,
     .given = SET "bank_conflicts=2"},
};

static void every_key_of_a_synthetic_kernel_has_its_effect(void **state)
{
    assert_effects(*state, synthetic_rows, WS_LENGTH(synthetic_rows));
    assert_schema_has_rows(*state, synthetic_rows, WS_LENGTH(synthetic_rows), &ws_synthetic_schema);
}

ALONE(launch, "{launch: k.yaml}");

/* `k` adds `bias` to each of its threads' elements. */
#define ENTRY(name, sum)                                                                           \
    ".entry " name "(.param .u64 p) { .reg .b32 %r<2>; .reg .b64 %d; ld.param.u64 %d, [p];"        \
    "mov.u32 %r0, %tid.x; mad.wide.u32 %d, %r0, 4, %d; ld.const.u32 %r1, [bias];" sum              \
    "red.global.add.u32 [%d], %r1; }\n"
#define SUM KERNEL "outputs.data.sum"

#define KEY(key, value, result) launch, WITH key "=" value, result, .covers = "launch." key

static const effect launch_rows[] = {
    {KEY("ptx", "kernels/transpose.ptx", "has no entry k"), .moves = REFUSES},
    {KEY("entry", "twice", SUM), .moves = RISES},
    {KEY("grid", "[1, 1, 2]", SUM), .moves = RISES},
    {KEY("block", "16", SUM), .moves = FALLS},
    {KEY("dynamic_shared_bytes", "32 KiB", KERNEL "ctas_per_sm"), .moves = FALLS},
    {KEY("registers", "255", KERNEL "ctas_per_sm"), .moves = FALLS},
    {KEY("args", "[{buffer: data, type: u32, count: 32, init: {constant: 1}}]", SUM),
     .moves = RISES},
    {KEY("variables", "[{name: bias, type: u32, init: zeros}]", SUM), .moves = FALLS},
    {KEY("max_instructions", "2", "seems never to end"), .moves = REFUSES,
     .given = WITH "entry=waits"},
};

static void every_key_of_a_launch_file_has_its_effect(void **state)
{
    fixture *f = *state;

    scratch_file(f, "k.ptx",
                 ".const .u32 bias = 1;\n" ENTRY("k", "") ENTRY("twice", "shl.b32 %r1, %r1, 1;")
                     ENTRY("waits", "bar.sync 0;"));
    scratch_file(f, "k.yaml",
                 "{ptx: k.ptx, entry: k, grid: 1, block: 32, registers: 8,"
                 " args: [{buffer: data, type: u32, count: 32}]}");
    assert_effects(f, launch_rows, WS_LENGTH(launch_rows));

    /* The last key must change no result. The case below shows what it does. */
    ws_schema with_results = ws_ptx_schema;
    assert_string_equal(with_results.params[--with_results.count].name, "host_vectors");
    assert_schema_has_rows(f, launch_rows, WS_LENGTH(launch_rows), &with_results);
}

static ptx_handler *first_handler(fixture *f, const char *host_vectors)
{
    const ws_kernel *kernel;

    scratch_file(f, "k.ptx", ".entry k() { .reg .b32 %r; mov.u32 %r, 1; }");
    const char *text = ws_arena_printf(
        &f->arena, "{ptx: k.ptx, grid: 1, block: 1, host_vectors: %s}", host_vectors);
    assert_ok(f, load_launch(f, scratch_file(f, "k.yaml", text), &kernel));
    return ((const ptx_kernel *)kernel)->program.routines->blocks->steps->run;
}

static void host_vectors_chooses_the_handlers(void **state)
{
    assert_int_equal(first_handler(*state, "true") != first_handler(*state, "false"),
                     ws_ptx_has_host_vectors());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_key_of_a_synthetic_kernel_has_its_effect),
        TEST(every_key_of_a_launch_file_has_its_effect),
        TEST(host_vectors_chooses_the_handlers),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

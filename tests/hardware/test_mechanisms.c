/* Each mechanism that the real cards' presets turn on, against its closed form. */
#include "hardware/comparison.h"
#include "support/support.h"

#define BARE "launch_latency: 0 cycles, launch_bytes: 0"

/* Runs `body` on an H100, with %own the address of a thread's word of a buffer, `stride` bytes from
 * its neighbour's, and gives a figure from the kernel's results. */
static double measure(fixture *f, const char *gpu, uint32_t ctas, uint32_t stride, const char *body,
                      const char *figure)
{
    comparison c = {.arena = &f->arena, .err = &f->err};
    json_t *results;

    scratch_file(f, "k.ptx",
                 ws_arena_printf(
                     &f->arena,
                     ".entry k(.param .u64 p) { .reg .b32 %%r<3>; .reg .b64 %%own; .reg .pred %%p;"
                     "ld.param.u64 %%own, [p]; mov.u32 %%r0, %%tid.x; mov.u32 %%r1, %%ctaid.x;"
                     "mad.lo.u32 %%r0, %%r1, 256, %%r0; mad.wide.u32 %%own, %%r0, %u, %%own; %s }",
                     stride, body));
    const char *launch =
        scratch_file(f, "k.yaml",
                     ws_arena_printf(&f->arena,
                                     "{ptx: k.ptx, grid: [%u], block: [256], registers: 16,"
                                     " args: [{buffer: b, type: u8, count: %u}]}",
                                     ctas, ctas * 256 * stride));
    assert_ok(f, run_jobs(&c, "h100.yaml", gpu,
                          ws_arena_printf(&f->arena,
                                          "[{name: a, steps: [{kernel: {launch: '%s'}}]}]", launch),
                          &results));
    return result_at(results, ws_arena_printf(&f->arena, "jobs.0.kernels.0.%s", figure));
}

#define LOAD "ld.volatile.global.u32 %r2, [%own];"
#define STORE "st.global.u32 [%own], %r0;"
#define LOW_HALF "st.global.v4.u32 [%own], {%r0, %r0, %r0, %r0};"
#define HIGH_HALF "st.global.v4.u32 [%own+16], {%r0, %r0, %r0, %r0};"
#define ONE_MIB_L2 "{" BARE ", l2: {size: 1280 KiB}}"

static void a_miss_reads_two_sectors(void **state)
{
    assert_near(measure(*state, "{" BARE "}", 4, 128, LOAD, "dram_read_bytes"), 1024 * 64, 0);
    assert_near(
        measure(*state, "{" BARE ", l2: {fetch_sectors: 1}}", 4, 128, LOAD, "dram_read_bytes"),
        1024 * 32, 0);
}

static void a_sector_that_stays_partial_is_read_to_be_written_back(void **state)
{
    double written = measure(*state, ONE_MIB_L2, 512, 32, LOW_HALF, "dram_write_bytes");

    assert_true(written > 0);
    assert_near(measure(*state, ONE_MIB_L2, 512, 32, LOW_HALF, "dram_read_bytes"), written, 0);
    assert_near(measure(*state, "{" BARE ", sms: 2, l2: {size: 1280 KiB}}", 512, 32,
                        LOW_HALF HIGH_HALF, "dram_read_bytes"),
                0, 0);
}

static void only_some_of_l2_may_be_dirty(void **state)
{
    assert_near(measure(*state, ONE_MIB_L2, 2048, 4, STORE, "dram_write_bytes"),
                (2048 - 1280 * 7 / 16.0) * 1024, 0.01);
}

static void a_groups_link_bounds_its_writes(void **state)
{
    assert_near(measure(*state, "{" BARE ", crossbar: {groups: 2, group_bytes_per_cycle: 16}}",
                        1024, 4, STORE, "cycles"),
                1024.0 * 1024 / (2 * 16), 0.03);
}

#define NARROW_DRAM(batch)                                                                         \
    "{" BARE ", l2: {size: 1280 KiB}, dram: {channels: 8, queue: 32, write_batch: " batch "}}"

static void batching_writes_saves_turns_of_the_bus(void **state)
{
    assert_true(measure(*state, NARROW_DRAM("160"), 4096, 4, LOAD "st.global.u32 [%own], %r2;",
                        "cycles") < 0.95 * measure(*state, NARROW_DRAM("0"), 4096, 4,
                                                   LOAD "st.global.u32 [%own], %r2;", "cycles"));
}

static void refresh_delays_its_share_of_reads_by_half_its_length(void **state)
{
    static const char *const presets[] = {
        "{" BARE ", sms: 1, max_ctas_per_sm: 1, dram: {timing: {refresh: 0 ns}}}",
        "{" BARE
        ", sms: 1, max_ctas_per_sm: 1, dram: {timing: {refresh: 1 us, refresh_interval: 4 us}}}",
    };
    double without = measure(*state, presets[0], 1024, 4, LOAD, "miss_latency_cycles");

    assert_near(measure(*state, presets[1], 1024, 4, LOAD, "miss_latency_cycles") - without,
                0.25 * 0.5 * 1980, 0.25);
}

static void a_loop_waits_for_its_predicate_and_its_jump(void **state)
{
    static const char loop[] = "setp.ge.u32 %p, %r0, 32; @%p ret; L: .pragma \"nounroll\";"
                               "add.u32 %r0, %r0, 32; setp.lt.u32 %p, %r0, 32000; @%p bra L;";

    assert_near(measure(*state, "{" BARE "}", 1, 4, loop, "cycles"), 1000 * (4 + 13 + 12), 0.01);
}

static void a_launch_reads_its_code_and_constants(void **state)
{
    assert_near(measure(*state, "{launch_latency: 0 cycles}", 1, 4, "", "dram_read_bytes"),
                2304 + 256, 0);
    assert_true(measure(*state, "{launch_latency: 0 cycles}", 1, 4, "", "cycles") >
                measure(*state, "{" BARE "}", 1, 4, "", "cycles") + 500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_miss_reads_two_sectors),
        TEST(a_sector_that_stays_partial_is_read_to_be_written_back),
        TEST(only_some_of_l2_may_be_dirty),
        TEST(a_groups_link_bounds_its_writes),
        TEST(batching_writes_saves_turns_of_the_bus),
        TEST(refresh_delays_its_share_of_reads_by_half_its_length),
        TEST(a_loop_waits_for_its_predicate_and_its_jump),
        TEST(a_launch_reads_its_code_and_constants),

    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Every parameter of the GPU moves a result the way that it should. */
#include "base/bits.h"
#include "gpu/kernels.h"
#include "support/effects.h"

#define KERNEL(keys) "jobs: [{steps: [kernel: {synthetic: " keys "}]}]"
#define PAIR(first, second)                                                                        \
    "jobs: [{name: a, steps: [kernel: {synthetic: " first                                          \
    "}]}, {name: b, steps: [kernel: {synthetic: " second "}]}]"
#define TINY_GPU "gpu: {sms: 2, l2: {size: 96 KiB, slices: 2}, dram: {channels: 1}}"
#define TIME "time_ns"
#define FIRST_TIME "jobs.0.time_ns"
#define OF_KERNEL(name) "jobs.0.kernels.0." name
#define SLOWS(scenario, setting)                                                                   \
    {                                                                                              \
        scenario, setting, TIME, .moves = RISES                                                    \
    }
#define SPEEDS(scenario, setting)                                                                  \
    {                                                                                              \
        scenario, setting, TIME, .moves = FALLS                                                    \
    }

/* One warp each. The first starts with two texture fetches, then has a chain through every other
 * kind of fixed-latency instruction. */
SCENARIO(arithmetic, TINY_GPU, WS_SOURCE_DIR "/tests/gpu/traces/arithmetic.traceg");
SCENARIO(accesses, TINY_GPU, WS_SOURCE_DIR "/tests/gpu/traces/accesses.traceg");
SCENARIO(guarded, SMALL_GPU, "kernels/mandelbrot.small.yaml");

SCENARIO(compute, TINY_GPU,
         KERNEL("{grid: 32, instructions: 40, registers: 24, shared_bytes: 1 KiB, mix: {fp32: 3, "
                "sfu: 1}}"));
SCENARIO(shared, TINY_GPU,
         KERNEL("{grid: 1, block: 64, instructions: 40, dependency_distance: 1, bank_conflicts: 4, "
                "mix: {shared_load: 3, barrier: 1}}"));
SCENARIO(stream, TINY_GPU, KERNEL("{grid: 16, instructions: 16, mix: {load: 1}}"));
SCENARIO(copy, TINY_GPU, KERNEL("{grid: 16, instructions: 16, mix: {load: 1, store: 1}}"));
SCENARIO(scatter, TINY_GPU,
         KERNEL("{grid: 2, instructions: 16, pattern: random, mix: {load: 1, store: 1}}"));
SCENARIO(
    in_l1, TINY_GPU,
    KERNEL("{grid: 16, instructions: 16, pattern: random, footprint: 16 KiB, mix: {load: 1}}"));
SCENARIO(in_l2,
         "gpu: {sms: 2, shared: {size: 0}, l1: {size: 4 KiB}, l2: {size: 96 KiB, slices: 2}, dram: "
         "{channels: 1}}",
         KERNEL("{grid: 4, instructions: 16, pattern: random, footprint: 64 KiB, mix: {load: 1}}"));
SCENARIO(writes, TINY_GPU,
         KERNEL("{grid: 16, instructions: 16, footprint: 64 KiB, mix: {store: 1}}"),
         "gpu.l2.bytes_per_cycle=128");
SCENARIO(atomics, TINY_GPU,
         KERNEL("{grid: 2, instructions: 16, footprint: 128, mix: {atomic: 1}}"));

#define NURA "gpu.sharing.policy=nura"
#define LOANS "sharing.jobs.0.occupancy_won"
SCENARIO(lending, SMALL_GPU, PAIR(BORROWER, LENDER), NURA);
SCENARIO(cached, SMALL_GPU, PAIR(BORROWER, L1_USER), NURA);
SCENARIO(registers, SMALL_GPU, PAIR(REGISTER_BORROWER, LENDER), NURA,
         "gpu.sharing.lending.policy=always");
SCENARIO(defended, SMALL_GPU, PAIR(BORROWER, HOG), NURA, "jobs.a.qos=0.4");
SCENARIO(hogged, SMALL_GPU, PAIR(BORROWER, HOG), "gpu.sharing.policy=fair");

/* With the texture pipe held for long, any instruction that is sent there has to wait. */
#define OP(name)                                                                                   \
    SLOWS(arithmetic, "gpu.ops." name ".latency=900 cycles"),                                      \
        SLOWS(arithmetic, "gpu.ops." name ".interval=900 cycles"),                                 \
    {                                                                                              \
        arithmetic, "gpu.ops." name ".pipe=texture", TIME,                                         \
            .moves = RISES, .given = "gpu.ops.texture.interval=1000 cycles"                        \
    }

static const effect rows[] = {
    OP("int"),
    OP("imad"),
    OP("fp32"),
    OP("fcmp"),
    OP("fp16"),
    OP("fp64"),
    OP("sfu"),
    OP("convert"),
    OP("special"),
    OP("shuffle"),
    OP("tensor"),
    OP("uniform"),
    OP("branch"),
    SLOWS(arithmetic, "gpu.ops.texture.latency=900 cycles"),
    SLOWS(arithmetic, "gpu.ops.texture.interval=900 cycles"),
    {arithmetic, "gpu.ops.texture.pipe=alu", TIME, .moves = RISES,
     .given = "gpu.ops.texture.interval=1000 cycles"},
    SLOWS(guarded, "gpu.ops.guard.latency=90 cycles"),
    SLOWS(guarded, "gpu.ops.guard.interval=9 cycles"),
    SLOWS(guarded, "gpu.ops.guard.pipe=lsu"),

    SPEEDS(arithmetic, "gpu.clock=2 GHz"),
    SLOWS(arithmetic, "gpu.launch_latency=100 cycles"),
    SLOWS(arithmetic, "gpu.launch_bytes=1 KiB"),
    SLOWS(arithmetic, "gpu.jump_stall=100 cycles"),
    SLOWS(arithmetic, "gpu.branch_stall=100 cycles"),
    {arithmetic, "gpu.register_banks=8", OF_KERNEL("register_conflict_cycles"), .moves = FALLS},
    {arithmetic, "gpu.bank_ports=1", OF_KERNEL("register_conflict_cycles"), .moves = RISES},
    {arithmetic, "gpu.operand_reuse=true", OF_KERNEL("register_conflict_cycles"), .moves = FALLS},
    SLOWS(accesses, "gpu.lsu_stall=100 cycles"),
    SLOWS(accesses, "gpu.wide_registers=true"),
    SLOWS(accesses, "gpu.atomics_block=true"),
    {writes, "gpu.exit_waits_for_stores=false", TIME, .moves = FALLS,
     .given = "gpu.max_ctas_per_sm=1"},
    {accesses, "gpu.fence=invalidate", OF_KERNEL("l1_hit_rate"), .moves = FALLS},
    SPEEDS(compute, "gpu.sms=4"),
    SLOWS(compute, "gpu.schedulers=2"),
    SLOWS(compute, "gpu.warp_interval=100 cycles"),
    SLOWS(compute, "gpu.cta_turnaround=2000 cycles"),
    SLOWS(compute, "gpu.cta_interval=1000"),
    {compute, "gpu.scheduler=gto", TIME, .moves = DIFFERS},
    {compute, "gpu.collectors=4", TIME, .moves = DIFFERS},
    {compute, "gpu.pipe_queue=200 cycles", OF_KERNEL("stalls.pipe"), .moves = FALLS},
    {compute, "gpu.max_ctas_per_sm=2", OF_KERNEL("ctas_per_sm"), .moves = FALLS},
    {compute, "gpu.max_threads_per_sm=512", OF_KERNEL("ctas_per_sm"), .moves = FALLS},
    {compute, "gpu.registers_per_sm=16384", OF_KERNEL("ctas_per_sm"), .moves = FALLS},
    {compute, "gpu.register_granule=2048", OF_KERNEL("ctas_per_sm"), .moves = FALLS},
    {compute, "gpu.shared.size=4 KiB", OF_KERNEL("ctas_per_sm"), .moves = FALLS},
    {compute, "gpu.shared.granule=32 KiB", OF_KERNEL("ctas_per_sm"), .moves = FALLS},
    {compute, "gpu.shared.reserved=31 KiB", OF_KERNEL("ctas_per_sm"), .moves = FALLS},
    {compute, "gpu.two_level.active=1", TIME, .moves = DIFFERS, .given = "gpu.scheduler=two_level"},
    SLOWS(shared, "gpu.barrier.latency=100 cycles"),
    SLOWS(shared, "gpu.barrier.interval=100 cycles"),
    SLOWS(shared, "gpu.shared.latency=100 cycles"),
    SLOWS(shared, "gpu.shared.conflict_latency=10 cycles"),

    SLOWS(accesses, "gpu.l1.latency=100 cycles"),
    SLOWS(accesses, "gpu.l1.bypass_latency=1000 cycles"),
    SLOWS(accesses, "gpu.l1.write_policy=evict"),
    SLOWS(in_l1, "gpu.l1.lines_per_cycle=1"),
    SPEEDS(in_l1, "gpu.l1.sector_banks=false"),
    SLOWS(in_l1, "gpu.l1.merges=1"),
    SLOWS(in_l1, "gpu.l1.replay=10 cycles"),
    {in_l1, "gpu.lsu_queue=256 cycles", OF_KERNEL("stalls.pipe"), .moves = FALLS},
    {in_l1, "gpu.l1.carveouts=[96 KiB]", OF_KERNEL("l1_hit_rate"), .moves = FALLS,
     .given = "gpu.l1.size=100 KiB"},
    {in_l2, "gpu.l1.size=128 KiB", OF_KERNEL("l1_hit_rate"), .moves = RISES},
    SLOWS(in_l2, "gpu.l1.mshrs=32"),
    SLOWS(in_l2, "gpu.l1.line_mshrs=true"),
    {writes, "gpu.l1.miss_queue=0 cycles", OF_KERNEL("stalls.pipe"), .moves = RISES},

    SLOWS(writes, "gpu.crossbar.request_bytes_per_cycle=8"),
    {writes, "gpu.crossbar.groups=1", TIME, .moves = RISES,
     .given = "gpu.crossbar.group_bytes_per_cycle=16"},
    {writes, "gpu.crossbar.group_bytes_per_cycle=16", TIME, .moves = RISES,
     .given = "gpu.crossbar.groups=1"},
    {writes, "gpu.crossbar.sector_packets=true", TIME, .moves = RISES,
     .given = "gpu.crossbar.reply_bytes_per_cycle=8"},
    SLOWS(in_l2, "gpu.crossbar.reply_bytes_per_cycle=8"),
    SLOWS(in_l2, "gpu.crossbar.input_queued=true"),

    {in_l2, "gpu.l2.size=24 KiB", OF_KERNEL("l2_hit_rate"), .moves = FALLS},
    {in_l2, "gpu.l2.fetch_sectors=4", OF_KERNEL("l2_hit_rate"), .moves = RISES},
    {in_l2, "gpu.l2.partitions=2", OF_KERNEL("l2_sectors"), .moves = RISES},
    SLOWS(in_l2, "gpu.l2.slices=1"),
    SLOWS(in_l2, "gpu.l2.latency=1000 cycles"),
    SLOWS(in_l2, "gpu.l2.mshrs=8"),
    SLOWS(in_l2, "gpu.l2.merges=1"),
    SLOWS(in_l2, "gpu.l2.bytes_per_cycle=8"),
    SLOWS(in_l2, "gpu.l2.port_sectors=4"),
    {in_l2, "gpu.l2.partition_latency=2000 cycles", TIME, .moves = RISES,
     .given = "gpu.l2.partitions=2"},
    {in_l2, "gpu.l2.ways=1", OF_KERNEL("l2_hit_rate"), .moves = DIFFERS,
     .given = "gpu.l2.size=24 KiB"},
    {writes, "gpu.l2.dirty_ways=1", OF_KERNEL("dram_write_bytes"), .moves = RISES},
    SLOWS(atomics, "gpu.l2.atomic_cycles=10"),
    {scatter, "gpu.l2.write_policy=fetch_on_write", OF_KERNEL("dram_read_bytes"), .moves = RISES},

    SLOWS(accesses, "gpu.dram.latency=500 cycles"),
    SLOWS(accesses, "gpu.dram.timing.cl=100 cycles"),
    {stream, "gpu.l2.interleave=2 KiB", TIME, .moves = DIFFERS},
    {stream, "gpu.dram.row_spread=1", TIME, .moves = DIFFERS},
    SLOWS(stream, "gpu.dram.clock=400 MHz"),
    SPEEDS(stream, "gpu.dram.channels=2"),
    SLOWS(stream, "gpu.dram.bytes_per_cycle=8"),
    SLOWS(stream, "gpu.dram.bank_groups=1"),
    SLOWS(stream, "gpu.dram.timing.same_group=8 cycles"),
    SLOWS(stream, "gpu.dram.timing.refresh=1000 cycles"),
    {stream, "gpu.dram.timing.refresh_interval=500 cycles", TIME, .moves = RISES,
     .given = "gpu.dram.timing.refresh=300 cycles"},
    {stream, "gpu.dram.row_bytes=256", TIME, .moves = RISES,
     .given = "gpu.dram.timing.rrd=20 cycles"},
    SLOWS(copy, "gpu.dram.queue=4"),
    SLOWS(copy, "gpu.dram.timing.read_to_write=200 cycles"),
    SLOWS(copy, "gpu.dram.timing.write_to_read=200 cycles"),
    {copy, "gpu.dram.write_batch=64", TIME, .moves = FALLS, .given = "gpu.dram.queue=4"},
    SLOWS(scatter, "gpu.dram.banks=4"),
    SLOWS(scatter, "gpu.dram.timing.rcd=100 cycles"),
    SLOWS(scatter, "gpu.dram.timing.rp=100 cycles"),
    SLOWS(scatter, "gpu.dram.timing.ras=100 cycles"),
    SLOWS(scatter, "gpu.dram.timing.rrd=10 cycles"),
    SLOWS(scatter, "gpu.dram.timing.read_to_precharge=100 cycles"),
    SLOWS(scatter, "gpu.dram.timing.write_to_precharge=100 cycles"),

    {lending, "gpu.sharing.policy=spatial", FIRST_TIME, .moves = RISES},
    {lending, "gpu.sharing.steady=false", TIME, .moves = FALLS},
    {lending, "gpu.sharing.split=[2, 6]", FIRST_TIME, .moves = RISES},
    {lending, "gpu.sharing.epoch=50000 cycles", LOANS, .moves = FALLS},
    {lending, "gpu.sharing.lending.policy=always", LOANS, .moves = RISES},
    {lending, "gpu.sharing.lending.limit=1", LOANS, .moves = FALLS},
    {lending, "gpu.sharing.lending.granule=64 KiB", LOANS, .moves = FALLS},
    {lending, "gpu.sharing.lending.setup=10000 cycles", FIRST_TIME, .moves = RISES},
    {lending, "gpu.sharing.lending.paying.waiting=1", LOANS, .moves = FALLS},
    {lending, "gpu.sharing.lending.paying.remote_stalls=0.001", LOANS, .moves = FALLS},
    {lending, "gpu.sharing.remote.latency=2000 cycles", FIRST_TIME, .moves = RISES},
    {lending, "gpu.sharing.remote.bytes_per_cycle=0.5", FIRST_TIME, .moves = RISES},
    {lending, "gpu.sharing.remote.free=true", FIRST_TIME, .moves = FALLS},
    {lending, "gpu.sharing.smk.quotas=false", "jobs.1.kernels.0.stalls.throttled", .moves = FALLS,
     .given = "gpu.sharing.policy=smk"},
    {cached, "gpu.sharing.lending.paying.l1_hits=1", LOANS, .moves = RISES},
    {registers, "gpu.sharing.remote.cache_entries=8", FIRST_TIME, .moves = RISES},
    {registers, "gpu.sharing.remote.prefetch_depth=0", FIRST_TIME, .moves = RISES},
    {defended, "gpu.sharing.qos.policy=none", FIRST_TIME, .moves = RISES},
    {defended, "gpu.sharing.qos.defend.margin=1", FIRST_TIME, .moves = FALLS},
    {hogged, "gpu.sharing.fair.queueing=1", FIRST_TIME, .moves = RISES},
    {hogged, "gpu.sharing.fair.tolerance=10", FIRST_TIME, .moves = RISES},
    {hogged, "gpu.sharing.fair.quota_tolerance=10", FIRST_TIME, .moves = RISES,
     .given = "gpu.sharing.fair.tolerance=10"},
};

static void every_parameter_has_its_effect(void **state)
{
    assert_effects(*state, rows, WS_LENGTH(rows));
    assert_section_has_rows(*state, rows, WS_LENGTH(rows), "gpu");
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(every_parameter_has_its_effect)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

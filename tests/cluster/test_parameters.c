/* Every parameter of the fabric, the NIC, the cluster and the network studies moves a result the
 * way that it should. */
#include "base/bits.h"
#include "fabric/fabric.h"
#include "support/effects.h"

#define JOB(keys) "jobs: [{" keys "}]"
#define FROM_0(steps) JOB("nodes: [0], steps: [" steps "]")
#define TIME "time_ns"
#define CYCLES "fabric.cycles"
#define LATENCY "fabric.packet_latency_cycles.mean"
#define ACCEPTED "fabric.accepted_load"
#define HOPS "fabric.flit_hops"

#define TRAFFIC(load) ("traffic: {load: " load ", warmup_cycles: 100, measure_cycles: 400}")
#define SMALL_ROUTER "{include: [vc-router.yaml], fabric: {shape: [4, 4]}}"
#define SMALL_NOVO "{include: [novo-g.yaml], fabric: {shape: [4, 4]}}"

SCENARIO(light, SMALL_ROUTER, TRAFFIC("0.1"));
SCENARIO(heavy, SMALL_ROUTER, TRAFFIC("0.9"));
SCENARIO(transposed, SMALL_ROUTER, TRAFFIC("0.8"), "traffic.pattern=transpose", "fabric.vcs=4");
SCENARIO(batch, SMALL_NOVO, "batch: {packets: 32}");
SCENARIO(message, SMALL_NOVO, FROM_0("put: {to: 1, size: 16 KiB}"));
SCENARIO(allreduce, SMALL_NOVO, JOB("steps: [allreduce: {size: 4 KiB}]"));
SCENARIO(relayed, SMALL_NOVO, JOB("steps: [allreduce: {size: 64}]"), "fabric.collectives=unicast");

static const effect fabric_rows[] = {
    {light, "fabric.clock=2 GHz", TIME, .moves = FALLS},
    {light, "fabric.topology=mesh", "fabric.routers_visited", .moves = RISES},
    {light, "fabric.shape=[8, 4]", "fabric.routers_visited", .moves = RISES},
    {light, "fabric.link_latency=3 cycles", LATENCY, .moves = RISES},
    {light, "fabric.terminal_latency=2 cycles", LATENCY, .moves = RISES},
    {light, "fabric.pipeline.route=0 cycles", LATENCY, .moves = FALLS},
    {light, "fabric.pipeline.allocate=0 cycles", LATENCY, .moves = FALLS},
    {light, "fabric.pipeline.traverse=3 cycles", LATENCY, .moves = RISES},
    {light, "fabric.counters=buffers", "fabric.vc_peak_flits", .moves = DIFFERS},
    {heavy, "fabric.vcs=4", ACCEPTED, .moves = RISES},
    {heavy, "fabric.vc_depth=2", ACCEPTED, .moves = FALLS},
    {heavy, "fabric.credit_delay=20 cycles", ACCEPTED, .moves = FALLS},
    {heavy, "fabric.ejection_width=7", ACCEPTED, .moves = RISES},
    {heavy, "fabric.arbitration=oldest", "fabric.packet_latency_cycles.max", .moves = FALLS},
    {transposed, "fabric.routing=adaptive", ACCEPTED, .moves = RISES},
    {message, "fabric.flit_payload=32", HOPS, .moves = FALLS},
    {message, "fabric.header_flits=1", HOPS, .moves = RISES},
    {message, "fabric.footer_flits=1", HOPS, .moves = RISES},
    {message, "fabric.failed_links=[{node: 0, direction: +x}]", "has failed", .moves = REFUSES},
    {batch, "fabric.failed_links=[{node: 0, direction: +x}]", "fabric.link_flits.0.0",
     .moves = FALLS},
    {batch, "fabric.scheduler=ocr", CYCLES, .moves = RISES},
    {batch, "fabric.pool.slots=0", CYCLES, .moves = RISES},
    {batch, "fabric.tables.routing=1", "the routing table", .moves = REFUSES},
    {batch, "fabric.tables.multicast=0", "the multicast table", .moves = REFUSES},
    {allreduce, "fabric.tables.reduction=0", "the reduction table", .moves = REFUSES},
    {allreduce, "fabric.pipeline.lookup=5 cycles", TIME, .moves = RISES},
    {allreduce, "fabric.pool.window=8", TIME, .moves = RISES},
    {allreduce, "fabric.collectives=unicast", TIME, .moves = RISES},
    {relayed, "fabric.unicast.algorithm=ring", TIME, .moves = RISES},
    {relayed, "fabric.unicast.segment=8", HOPS, .moves = RISES},
    {relayed, "fabric.unicast.relay_delay=1 us", TIME, .moves = RISES},
};

static const effect study_rows[] = {
    {light, "traffic.pattern=bitcomp", "fabric.routers_visited", .moves = DIFFERS},
    {light, "traffic.load=0.2", ACCEPTED, .moves = RISES},
    {light, "traffic.packet_flits=8", LATENCY, .moves = RISES},
    {light, "traffic.warmup_cycles=500", CYCLES, .moves = RISES},
    {light, "traffic.measure_cycles=800", "fabric.packet_latency_cycles.count", .moves = RISES},
    {heavy, "traffic.inject_during_drain=false", CYCLES, .moves = FALLS},
    {heavy, "traffic.drain_cycles=10", "fabric.unsent_packets", .moves = RISES},
    {batch, "batch.op=reduce", CYCLES, .moves = RISES},
    {batch, "batch.pattern=neighbor", HOPS, .moves = FALLS},
    {batch, "batch.packets=64", HOPS, .moves = RISES},
    {batch, "batch.rate=0.01", CYCLES, .moves = RISES},
    {batch, "batch.radius=2", HOPS, .moves = RISES, .given = "batch.pattern=neighbor"},
    {batch, "batch.fraction=0.9", HOPS, .moves = RISES, .given = "batch.pattern=random"},
};

/* Rank 1 is late for a message of 8 KiB. */
#define GOAL                                                                                       \
    "num_ranks 2\n"                                                                                \
    "rank 0 {\n a: send 8192b to 1 tag 0\n b: send 8192b to 1 tag 0\n}\n"                          \
    "rank 1 {\n w: calc 50000\n a: recv 8192b from 0 tag 0\n b: recv 8192b from 0 tag 0\n"         \
    " a requires w\n b requires w\n}\n"
#define TRACE JOB("goal: late.goal")
#define NIC "apenet.yaml"
#define TWO_BUFFERS "buffers: {a: {size: 16 KiB, in: host}, b: {size: 16 KiB, in: host}}"

SCENARIO(small, NIC, FROM_0("put: {to: 1, size: 32}"));
SCENARIO(stream, NIC, FROM_0("put: {to: 1, size: 32 KiB, count: 8}"));
SCENARIO(firmware, NIC, FROM_0("put: {to: 1, size: 32 KiB}, put: {to: 1, size: 32 KiB}"),
         "nic.tlb.enabled=false");
SCENARIO(from_gpu, NIC, FROM_0("put: {to: 1, size: 128 KiB, from: gpu, into: gpu}"));
SCENARIO(get, NIC, FROM_0("get: {to: 1, size: 32}"));
SCENARIO(copy, NIC, FROM_0("copy: {size: 64 KiB}"));
SCENARIO(late, NIC, TRACE);
SCENARIO(loop, NIC, FROM_0("put: {to: 1, size: 20 KiB, count: 8}"), "nic.tlb.entries=4");
SCENARIO(
    strided, NIC,
    JOB("nodes: [0], repeat: 4, buffers: {a: {size: 1 MiB, in: host}}, steps: ["
        "put: {to: 1, size: 8, buffer: a}, put: {to: 1, size: 8, buffer: a, offset: 128 KiB}]"));
SCENARIO(pinning, NIC,
         JOB("repeat: 2, " TWO_BUFFERS ", steps: [register: {buffer: a}, put: {to: +x, buffer: b},"
             " deregister: {buffer: a}]"));
SCENARIO(mixed, NIC,
         "jobs: [{nodes: [0], steps: [put: {to: 1, size: 8, count: 40}]},"
         " {nodes: [0], steps: [put: {to: 1, size: 256 KiB}]}]");

static const effect nic_rows[] = {
    {small, "nic.host.post=3 us", TIME, .moves = RISES},
    {small, "nic.host.read_latency=1 us", TIME, .moves = RISES},
    {small, "nic.pcie.latency=300 ns", TIME, .moves = RISES},
    {small, "nic.processor.completion=100 cycles", TIME, .moves = RISES},
    {small, "nic.processor.tlb_fill=20 cycles", TIME, .moves = RISES},
    {small, "nic.tlb.hit_latency=200 ns", TIME, .moves = RISES},
    {small, "nic.tlb.fill=registration", "nic.tlb_hits", .moves = RISES},
    {stream, "nic.max_payload=1 KiB", "nic.packets", .moves = RISES},
    {stream, "nic.dma_engines=2", TIME, .moves = FALLS},
    {stream, "nic.send_buffer=4 KiB", TIME, .moves = RISES},
    {stream, "nic.receive_buffer=4 KiB", "nic.max_receive_bytes", .moves = FALLS},
    {stream, "nic.pcie.generation=1", TIME, .moves = RISES},
    {stream, "nic.pcie.lanes=4", TIME, .moves = RISES},
    {stream, "nic.pcie.max_payload=64", TIME, .moves = RISES},
    {stream, "nic.pcie.header=64", TIME, .moves = RISES},
    {stream, "nic.pcie.read_request=64", TIME, .moves = RISES},
    {stream, "nic.pcie.tags=1", TIME, .moves = RISES},
    {stream, "nic.host.page=2 MiB", "nic.tlb_misses.compulsory", .moves = FALLS},
    {stream, "nic.tlb.enabled=false", TIME, .moves = RISES},
    {stream, "nic.tlb.entries=4", "nic.tlb_misses.capacity", .moves = RISES},
    {loop, "nic.tlb.replacement=mru", "nic.tlb_hit_rate", .moves = RISES},
    {strided, "nic.tlb.ways=1", "nic.tlb_misses.conflict", .moves = RISES},
    {mixed, "nic.tlb.hit_under_miss=true", "jobs.0.message_ns.mean", .moves = FALLS},
    {firmware, "nic.processor.clock=400 MHz", TIME, .moves = FALLS},
    {firmware, "nic.processor.search=200 cycles", "nic.task_share.search", .moves = RISES},
    {firmware, "nic.processor.search_per_buffer=50 cycles", "nic.task_share.search",
     .moves = RISES},
    {firmware, "nic.processor.walk_per_level=60 cycles", "nic.task_share.walk", .moves = RISES},
    {firmware, "nic.processor.dma_setup=200 cycles", "nic.task_share.dma_setup", .moves = RISES},
    {from_gpu, "nic.processor.gpu_read=1000 cycles", TIME, .moves = RISES},
    {from_gpu, "nic.gpu.page=4 KiB", "nic.tlb_misses.compulsory", .moves = RISES},
    {from_gpu, "nic.gpu.access=staged", "nic.task_share.gpu_read", .moves = FALLS},
    {from_gpu, "nic.gpu.read_rate=2 GB/s", TIME, .moves = FALLS},
    {from_gpu, "nic.gpu.read_latency=2 us", TIME, .moves = RISES},
    {from_gpu, "nic.gpu.read_window=4 KiB", TIME, .moves = RISES},
    {get, "nic.processor.request=200 cycles", TIME, .moves = RISES},
    {copy, "nic.gpu.lanes=8", TIME, .moves = RISES},
    {copy, "nic.gpu.copy_latency=6 us", TIME, .moves = RISES},
    {late, "nic.eager.limit=4 KiB", TIME, .moves = RISES},
    {late, "nic.host.copy_rate=1 GB/s", TIME, .moves = RISES},
    {late, "nic.eager.buffer=8 KiB", "nic.tlb_hits", .moves = RISES,
     .given = "nic.eager.limit=8 KiB"},
    {pinning, "nic.host.pin=6 us", TIME, .moves = RISES},
    {pinning, "nic.host.pin_per_page=1 us", TIME, .moves = RISES},
    {pinning, "nic.processor.registration=500 cycles", TIME, .moves = RISES},
    {pinning, "nic.processor.registration_per_page=50 cycles", TIME, .moves = RISES},
    {pinning, "nic.tlb.invalidate=all", "nic.tlb_hits", .moves = FALLS},
};

SCENARIO(direct, SMALL_NOVO, TRACE);
SCENARIO(kernels, "{include: [v100-8sm.yaml], fabric: {shape: [2]}}",
         JOB("steps: [kernel: {synthetic: {grid: 4, instructions: 20}}]"));

static const effect cluster_rows[] = {
    {direct, "cluster.mapping=spread", HOPS, .moves = RISES},
    {direct, "cluster.direct.eager_limit=4 KiB", TIME, .moves = RISES},
    {direct, "cluster.direct.packet_payload=1 KiB", "fabric.packet_latency_cycles.count",
     .moves = RISES},
    {kernels, "cluster.reuse_kernels=true", "reuse.mixes", .moves = RISES},
};

static void fabric_parameters(void **state)
{
    assert_section_has_rows(*state, fabric_rows, WS_LENGTH(fabric_rows), "fabric");
    assert_effects(*state, fabric_rows, WS_LENGTH(fabric_rows));
}

static void study_parameters(void **state)
{
    assert_schema_has_rows(*state, study_rows, WS_LENGTH(study_rows), &ws_traffic_schema);
    assert_schema_has_rows(*state, study_rows, WS_LENGTH(study_rows), &ws_batch_schema);
    assert_effects(*state, study_rows, WS_LENGTH(study_rows));
}

static void nic_parameters(void **state)
{
    scratch_file(*state, "late.goal", GOAL);
    assert_section_has_rows(*state, nic_rows, WS_LENGTH(nic_rows), "nic");
    assert_effects(*state, nic_rows, WS_LENGTH(nic_rows));
}

static void cluster_parameters(void **state)
{
    scratch_file(*state, "late.goal", GOAL);
    assert_section_has_rows(*state, cluster_rows, WS_LENGTH(cluster_rows), "cluster");
    assert_effects(*state, cluster_rows, WS_LENGTH(cluster_rows));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(fabric_parameters),
        TEST(study_parameters),
        TEST(nic_parameters),
        TEST(cluster_parameters),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

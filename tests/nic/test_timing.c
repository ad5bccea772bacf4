/* Bandwidth against the closed form of each stage that can be the slowest, and what the paper
 * reports. */
#include "nic/rig.h"

#define NO_TLB "{tlb: {enabled: false}}"

/* A wire that is never the limit. */
#define FAST_WIRE UINT64_C(100000000000)

static rig_stream stream(void **state, const char *nic, ws_memory_kind from, ws_memory_kind into,
                         uint64_t bytes, uint32_t count)
{
    return rig_put(rig_new(*state, (rig_options){.nic = nic}), from, into, bytes, count);
}

static void check_bottleneck(rig_stream run, double bytes_per_s, ws_path_part part)
{
    assert_near(run.bytes_per_s, bytes_per_s, 0.02);
    assert_near(run.path.parts[part], run.path.end, 0.05);
}

static void check_rate(void **state, rig_options options, ws_memory_kind from, ws_memory_kind into,
                       double bytes_per_s, ws_path_part part)
{
    check_bottleneck(rig_put(rig_new(*state, options), from, into, 64 * KIB, 200), bytes_per_s,
                     part);
}

static void firmware_bound(void **state)
{
    check_rate(state, (rig_options){.nic = NO_TLB}, WS_IN_HOST, WS_IN_HOST,
               65536 / (16 * 2.7e-6 + 0.3e-6), WS_PATH_TRANSLATION);
}

static void lookup_bound(void **state)
{
    check_rate(state, (rig_options){.nic = "{tlb: {hit_latency: 4 us}}"}, WS_IN_HOST, WS_IN_GPU,
               4096 / 4e-6, WS_PATH_TRANSLATION);
}

/* One packet at a time: a request, the round trip, and 16 completions of 280 bytes at 4 GB/s. */
static void dma_engine_bound(void **state)
{
    check_rate(state, (rig_options){0}, WS_IN_HOST, WS_IN_HOST,
               4096 / (6e-9 + 580e-9 + 16 * 280 / 4e9), WS_PATH_PCIE);
}

static void link_bound(void **state)
{
    check_rate(state, (rig_options){.wire_rate = 1000000000}, WS_IN_HOST, WS_IN_HOST, 1e9,
               WS_PATH_LINKS);
}

static void pcie_bound(void **state)
{
    check_rate(state, (rig_options){.nic = "{dma_engines: 4}", .wire_rate = FAST_WIRE}, WS_IN_HOST,
               WS_IN_GPU, 4e9 * 256 / 280, WS_PATH_PCIE);
    check_rate(state,
               (rig_options){.nic = "{dma_engines: 4, pcie: {generation: 3, lanes: 2, "
                                    "max_payload: 128}}",
                             .wire_rate = FAST_WIRE},
               WS_IN_HOST, WS_IN_GPU, 2 * 1e9 * 128 / 130 * 128 / 152, WS_PATH_PCIE);
}

static void tag_bound(void **state)
{
    check_rate(state, (rig_options){.nic = "{dma_engines: 4, pcie: {tags: 2}}"}, WS_IN_HOST,
               WS_IN_HOST, 2 * 512 / (6e-9 + 580e-9 + 2 * 280 / 4e9), WS_PATH_PCIE);
}

static void gpu_read_bound(void **state)
{
    check_rate(state, (rig_options){0}, WS_IN_GPU, WS_IN_GPU, 1.5e9, WS_PATH_PCIE);
    /* With room for one packet: the firmware, 1.8 us to the first data, and the last request. */
    check_rate(state, (rig_options){.nic = "{gpu: {read_window: 4 KiB}}"}, WS_IN_GPU, WS_IN_GPU,
               4096 / (0.5e-6 + 1.806e-6 + 4096 / 1.5e9 + 2 * 280 / 4e9), WS_PATH_PCIE);
}

static void memory_bound(void **state)
{
    rig *r = rig_new(*state, (rig_options){.memory_rate = 500000000});

    assert_near(rig_put(r, WS_IN_GPU, WS_IN_GPU, 64 * KIB, 200).bytes_per_s, 5e8, 0.02);
}

static void posting_bound(void **state)
{
    check_bottleneck(stream(state, NULL, WS_IN_HOST, WS_IN_HOST, 64, 1000), 64 / 2.6e-6,
                     WS_PATH_PCIE);
}

/* One packet holds the buffer from the start of the wire until it is in memory. */
static void receive_buffer_bound(void **state)
{
    rig_stream run = stream(state, "{receive_buffer: 4 KiB}", WS_IN_HOST, WS_IN_GPU, 64 * KIB, 200);

    assert_near(run.bytes_per_s, 4096 / (4096 / 2.8e9 + 200e-9 + 124e-9 + 1120e-9 + 250e-9), 0.02);
    assert_int_equal(number_at(run.results, "max_receive_bytes"), 4096);
}

static void latency_adds_up(void **state)
{
    rig_stream run = stream(state, NO_TLB, WS_IN_HOST, WS_IN_HOST, 28, 1);
    /* Posting, doorbell, read; then write, completion and its event. 52 bytes take 13 ns. */
    double pcie_ns = 2600 + 250 + (6 + 580 + 13) + (13 + 250) + 300 + 250;

    assert_near(run.path.parts[WS_PATH_PCIE], pcie_ns * 1000, 1e-6);
    assert_int_equal(run.path.parts[WS_PATH_TRANSLATION], 2700000);
    assert_int_equal(run.path.parts[WS_PATH_LINKS], 210000);
    assert_int_equal(run.path.parts[WS_PATH_QUEUEING], 0);
    assert_near(number_at(run.results, "message_ns.max"), pcie_ns + 2910, 1e-6);
}

static double gain(void **state, ws_memory_kind into, uint64_t bytes, uint32_t count)
{
    return stream(state, NULL, WS_IN_HOST, into, bytes, count).bytes_per_s /
           stream(state, NO_TLB, WS_IN_HOST, into, bytes, count).bytes_per_s;
}

static void the_papers_figures(void **state)
{
    for (ws_memory_kind into = 0; into < WS_MEMORIES; into++) {
        json_t *with = stream(state, NULL, WS_IN_HOST, into, 64 * KIB, 100).results;
        json_t *without = stream(state, NO_TLB, WS_IN_HOST, into, 64 * KIB, 100).results;

        assert_near(number_at(with, "translation_ns.p50"), 124, 0);
        assert_near(number_at(without, "translation_ns.p50"), 1900, 0);
        assert_near(number_at(without, "translation_share"), 0.7, 0.01);
        assert_near(number_at(without, "processor_load"), 1, 0.01);
        assert_true(number_at(with, "processor_load") < 0.03);
        assert_near(gain(state, into, 64 * KIB, 100), 1.6, 0.02);
        assert_true(gain(state, into, 256, 100) < 1.2);
    }
    assert_true(gain(state, WS_IN_HOST, MIB, 10) < 1);
}

static void search_grows_with_the_buffers_ahead(void **state)
{
    rig *r = rig_new(*state, (rig_options){.nic = NO_TLB});

    for (int i = 0; i < 100; i++)
        rig_buffer(r, WS_IN_HOST, 1);
    assert_near(number_at(rig_put(r, WS_IN_HOST, WS_IN_HOST, 8, 1).results, "translation_ns.max"),
                1900 + 100 * 30, 0);
}

static void huge_pages_shorten_the_walk_and_widen_the_reach(void **state)
{
    json_t *results =
        stream(state, "{host: {page: 2 MiB}}", WS_IN_HOST, WS_IN_HOST, 4 * MIB, 1).results;

    assert_int_equal(number_at(results, "tlb_misses.compulsory"), 2);
    assert_int_equal(number_at(results, "tlb_hits"), 1022);
    assert_near(number_at(results, "translation_ns.max"), 124 + 900 + 3 * 250 + 50, 0);
}

static void staging_loses_on_short_messages_and_wins_on_long_ones(void **state)
{
    const char *staged = "{gpu: {access: staged}}";

    assert_true(stream(state, staged, WS_IN_GPU, WS_IN_GPU, 64, 1).path.end >
                stream(state, NULL, WS_IN_GPU, WS_IN_GPU, 64, 1).path.end + 8 * MICROSECOND);
    assert_near(stream(state, staged, WS_IN_GPU, WS_IN_GPU, 64 * KIB, 200).bytes_per_s, 2.4e9,
                0.02);
}

static void copies_queue_by_direction(void **state)
{
    rig *r = rig_new(*state, (rig_options){0});
    double one = 5e6 + (double)MIB * 280 / 256 / 8e9 * 1e12;

    for (uint64_t i = 0; i < 3; i++)
        ws_nic_copy(r->nodes[0].nic, &(ws_nic_copy_request){.job = i % 2,
                                                            .into = i < 2 ? WS_IN_GPU : WS_IN_HOST,
                                                            .bytes = MIB,
                                                            .cookie = i});
    rig_run(r);
    assert_near(rig_completion(r, 0, WS_NIC_DONE, 0)->path.end, one, 1e-6);
    assert_near(rig_completion(r, 0, WS_NIC_DONE, 1)->path.parts[WS_PATH_QUEUEING], one, 1e-6);
    assert_near(rig_completion(r, 0, WS_NIC_DONE, 2)->path.end, one, 1e-6);
}

static void a_copy_takes_the_gpus_bandwidth(void **state)
{
    rig *r = rig_new(*state, (rig_options){.memory_rate = 1000000000});

    ws_nic_copy(r->nodes[0].nic, &(ws_nic_copy_request){.into = WS_IN_GPU, .bytes = 1000000});
    rig_run(r);
    assert_near(rig_completion(r, 0, WS_NIC_DONE, 0)->path.end, 1005 * MICROSECOND, 1e-6);
}

static void incast_holds_the_senders_back(void **state)
{
    rig *r = rig_new(*state, (rig_options){.nic = NO_TLB});
    ws_nic_region at = rig_start_of(rig_buffer(r, WS_IN_HOST, MIB));
    ws_time last_sent = 0;

    for (uint32_t node = 1; node < RIG_NODES; node++)
        ws_nic_put(r->nodes[node].nic, &(ws_nic_transfer){0, 0, at, at, MIB, 1, node});
    assert_int_equal(number_at(rig_run(r), "max_receive_bytes"), 32 * KIB);
    for (uint32_t node = 1; node < RIG_NODES; node++)
        last_sent = WS_MAX(last_sent, rig_completion(r, node, WS_NIC_SENT, node)->path.end);
    assert_near(last_sent, 3 * 256 * 2.7e6, 0.02);
}

static void jobs_take_turns(void **state)
{
    rig *r = rig_new(*state, (rig_options){0});
    ws_nic_buffer buffer = rig_buffer(r, WS_IN_GPU, MIB);
    ws_nic_region at = rig_start_of(buffer);

    for (uint32_t job = 0; job < RIG_JOBS; job++) {
        for (uint32_t node = 0; node < 2; node++)
            assert_ok(r->f, ws_nic_preregister(r->nodes[node].nic, job, buffer, &r->f->err));
        ws_nic_put(r->nodes[0].nic, &(ws_nic_transfer){job, 1, at, at, MIB, 1, job});
    }
    /* The same addresses, but pages of their own. */
    assert_int_equal(number_at(rig_run(r), "tlb_misses.compulsory"), 2 * 16);
    assert_near(rig_completion(r, 1, WS_NIC_ARRIVED, 0)->path.end,
                rig_completion(r, 1, WS_NIC_ARRIVED, 1)->path.end, 0.03);
    assert_int_equal(r->counts->unicast_delivered, 2 * MIB);
}

/* A packet that hits arrives just after one that misses, and whose search is made long. The one
 * entry holds the buffer registered last. Returns the size of the first write to memory. */
static uint32_t first_to_land(void **state, const char *hit_under_miss)
{
    fixture *f = *state;
    const char *nic = ws_arena_printf(&f->arena,
                                      "{processor: {search: 100 us}, tlb: {entries: 1, "
                                      "fill: registration, hit_under_miss: %s}}",
                                      hit_under_miss);
    rig *r = rig_new(f, (rig_options){.nic = nic, .memory_rate = FAST_WIRE});
    ws_nic_region cold = rig_start_of(rig_buffer(r, WS_IN_HOST, 8));
    ws_nic_region warm = rig_start_of(rig_buffer(r, WS_IN_HOST, 16));

    ws_nic_put(r->nodes[0].nic, &(ws_nic_transfer){0, 1, cold, cold, 8, 1, 0});
    ws_nic_put(r->nodes[0].nic, &(ws_nic_transfer){0, 1, warm, warm, 16, 1, 1});
    rig_run(r);
    return r->nodes[1].memory[WS_IN_HOST].accesses.items[0].bytes;
}

static void hits_pass_a_miss_only_if_allowed(void **state)
{
    assert_int_equal(first_to_land(state, "false"), 8);
    assert_int_equal(first_to_land(state, "true"), 16);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(firmware_bound),
        TEST(lookup_bound),
        TEST(dma_engine_bound),
        TEST(link_bound),
        TEST(pcie_bound),
        TEST(tag_bound),
        TEST(gpu_read_bound),
        TEST(memory_bound),
        TEST(posting_bound),
        TEST(receive_buffer_bound),
        TEST(latency_adds_up),
        TEST(the_papers_figures),
        TEST(search_grows_with_the_buffers_ahead),
        TEST(huge_pages_shorten_the_walk_and_widen_the_reach),
        TEST(staging_loses_on_short_messages_and_wins_on_long_ones),
        TEST(copies_queue_by_direction),
        TEST(a_copy_takes_the_gpus_bandwidth),
        TEST(incast_holds_the_senders_back),
        TEST(jobs_take_turns),
        TEST(hits_pass_a_miss_only_if_allowed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

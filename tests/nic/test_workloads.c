/* The NIC's presets and workloads, on the real fabric and GPU. */
#include "support/end_to_end.h"

static void a_slow_link_is_the_bottleneck(void **state)
{
    json_t *results = simulate(*state, "apenet.yaml", "bandwidth.yaml", "fabric.clock=100 MHz");

    /* A packet is 256 flits of payload, a header and a footer. */
    assert_near(number_at(results, "jobs.0.bytes_per_s"), 1.6e9 * 256 / 258, 0.02);
    assert_string_equal(json_string_value(json_at(results, "jobs.0.bottleneck")), "links");
}

static void a_full_receiver_holds_packets_in_the_fabric(void **state)
{
    json_t *fast = simulate(*state, "apenet.yaml", "incast.yaml", "fabric.shape=[2, 2, 2]");
    json_t *slow = simulate(*state, "apenet.yaml", "incast.yaml", "fabric.shape=[2, 2, 2]",
                            "nic.tlb.enabled=false");

    assert_near(number_at(slow, "jobs.0.bytes_per_s"), 65536 / (16 * 2.7e-6 + 0.3e-6), 0.02);
    assert_int_equal(number_at(slow, "nic.max_receive_bytes"), 32768);
    assert_true(number_at(slow, "fabric.network_latency_cycles.mean") >
                1.5 * number_at(fast, "fabric.network_latency_cycles.mean"));
}

static void many_small_messages_blame_what_held_up_the_others(void **state)
{
    json_t *results = simulate(*state, "apenet.yaml", "many-buffers.yaml", "jobs.0.repeat=2");

    assert_int_equal(number_at(results, "nic.tlb_misses.capacity"), 256);
    assert_near(number_at(results, "jobs.0.critical_path.translation_ns"),
                number_at(results, "time_ns"), 0.05);
}

static void a_ping_pong_takes_turns(void **state)
{
    json_t *results = simulate(*state, "apenet-modern.yaml", "ping-pong.yaml");

    assert_near(number_at(results, "time_ns"), 20 * number_at(results, "nic.message_ns.mean"),
                1e-6);
}

static void dma_takes_a_kernels_memory_bandwidth(void **state)
{
    fixture *f = *state;
    const char *machine =
        scratch_file(f, "machine.yaml", "include: [gpu/v100.yaml, apenet-modern.yaml]\n");
    json_t *results = simulate(f, machine, "gpu.sms=16",
                               "jobs:\n"
                               "- {name: reader, nodes: [1], steps: [kernel: {synthetic: {grid: "
                               "128, instructions: 100, mix: {load: 1}}}]}\n"
                               "- {name: writer, nodes: [0], steps: [put: {to: 1, size: 4 MiB, "
                               "from: host, into: gpu}]}\n");

    assert_true(number_at(results, "jobs.reader.slowdown") > 1.02);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_slow_link_is_the_bottleneck),
        TEST(a_full_receiver_holds_packets_in_the_fabric),
        TEST(many_small_messages_blame_what_held_up_the_others),
        TEST(a_ping_pong_takes_turns),
        TEST(dma_takes_a_kernels_memory_bandwidth),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

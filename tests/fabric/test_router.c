/* The unicast switch: against a plain model and closed forms, and at its edges. */
#include "base/random.h"
#include "plain_router.h"
#include "rig.h"

#include <stdlib.h>

enum { CYCLE_PS = 1000, FLIT_BYTES = 16, PLAIN_CASES = 120, PLAIN_PACKETS = 150 };

static int between(ws_random *random, int least, int most)
{
    return least + (int)ws_random_below(random, (uint64_t)most - (uint64_t)least + 1);
}

static plain_config random_config(ws_random *random)
{
    plain_config c = {.torus = between(random, 0, 1)};

    c.radix[0] = between(random, 2, 7);
    c.radix[1] = between(random, 1, 3);
    c.radix[2] = between(random, 1, 2);
    c.vcs = c.torus ? 2 * between(random, 1, 3) : between(random, 1, 5);
    c.depth = between(random, 1, between(random, 0, 1) ? 10 : 40);
    c.link = between(random, 1, 12);
    c.credit = between(random, 0, 4);
    c.terminal = between(random, 0, 2);
    c.route = between(random, 0, 3);
    c.allocate = between(random, 0, 2);
    c.traverse = between(random, 1, 3);
    return c;
}

static bool needs_a_coin(const plain_config *c, const plain_packet *packet)
{
    bool tied = false;

    for (int d = 0, stride = 1; d < 3; stride *= c->radix[d++])
        tied |= 2 * abs(packet->source / stride % c->radix[d] -
                        packet->destination / stride % c->radix[d]) ==
                c->radix[d];
    return c->torus && tied;
}

static void compare_with_plain(fixture *f, uint64_t seed)
{
    ws_random random = ws_random_stream(seed, 0);
    plain_config c = random_config(&random);
    plain_packet packets[PLAIN_PACKETS];
    int longest = seed % 3 ? 30 : 600, count = seed % 3 ? PLAIN_PACKETS : PLAIN_PACKETS / 8;
    int gap = between(&random, 0, longest / 3), cycle = 1;
    rig r = {.f = f, .partitions = seed % 8 ? 1 : 2};

    assert_ok(
        f, rig_open(&r, NULL,
                    TEXT(f,
                         "topology: %s, shape: [%d, %d, %d], vcs: %d, vc_depth: %d, link_latency: "
                         "%d ns, credit_delay: %d ns, "
                         "terminal_latency: %d ns, pipeline: {route: %d ns, allocate: %d ns, "
                         "traverse: %d ns}",
                         c.torus ? "torus" : "mesh", c.radix[0], c.radix[1], c.radix[2], c.vcs,
                         c.depth, c.link, c.credit, c.terminal, c.route, c.allocate, c.traverse)));
    rig_attach(&r, UINT32_MAX, FLIT_BYTES, 0);
    for (int i = 0; i < count; i++) {
        plain_packet *p = &packets[i];

        p->flits = between(&random, 1, longest);
        p->created = cycle += between(&random, 0, gap);
        do {
            p->source = between(&random, 0, (int)r.nodes - 1);
            p->destination = between(&random, 0, (int)r.nodes - 1);
        } while (needs_a_coin(&c, p));
        rig_send(&r, (ws_time)p->created * CYCLE_PS - 1,
                 (ws_packet){.source = (uint32_t)p->source,
                             .destination = (uint32_t)p->destination,
                             .collective = WS_UNICAST,
                             .bytes = (uint32_t)p->flits * FLIT_BYTES,
                             .header = {(uint64_t)i}});
    }
    assert_ok(f, rig_run(&r));
    assert_int_equal(number_at(r.results, "max_buffer_flits"), plain_run(f, &c, packets, count));
    assert_int_equal(number_at(r.results, "packet_latency_cycles.count"), count);
    for (const endpoint *e = r.endpoints; e < r.endpoints + r.nodes; e++)
        for (uint32_t i = 0; i < e->delivered.count; i++)
            assert_int_equal(e->delivered.items[i].time / CYCLE_PS,
                             packets[e->delivered.items[i].packet.header[0]].arrived);
}

static void every_packet_arrives_when_the_plain_model_says(void **state)
{
    (void)state;
    for_each_seed(compare_with_plain, PLAIN_CASES);
}

static ws_time time_one_put(rig *r, const char *preset, const char *settings, uint32_t destination,
                            uint32_t bytes)
{
    assert_ok(r->f, rig_open(r, preset, settings));
    rig_attach(r, bytes, FLIT_BYTES, 0);
    rig_put(r, 0, 0, destination, bytes);
    assert_ok(r->f, rig_run(r));
    assert_int_equal(r->endpoints[destination].delivered.count, 1);
    return r->endpoints[destination].delivered.items[0].time;
}

/* T = 7 + (4 + W) h + (L - 1) + floor((L - 1) / B) max(0, 3 + 2W + C - B), as BookSim has it. */
static void a_lone_packet_follows_the_closed_form(void **state)
{
    static const struct {
        uint32_t hops, flits, depth, link, credit;
    } cases[] = {{1, 1, 8, 1, 1},
                 {7, 4, 8, 2, 1},
                 {3, 16, 4, 2, 1},
                 {5, 700, 9, 28, 3},
                 {2, 1000, 64, 28, 1}};
    fixture *f = *state;

    for (size_t i = 0; i < WS_LENGTH(cases); i++) {
        uint32_t h = cases[i].hops, l = cases[i].flits, b = cases[i].depth, w = cases[i].link;
        uint32_t loop = 3 + 2 * w + cases[i].credit;
        uint32_t cycles = 7 + (4 + w) * h + (l - 1) + (l - 1) / b * (WS_MAX(loop, b) - b);
        rig r = {.f = f};

        time_one_put(&r, "vc-router.yaml",
                     TEXT(f,
                          "topology: mesh, shape: [8], vc_depth: %u, link_latency: %u ns, "
                          "credit_delay: %u ns",
                          b, w, cases[i].credit),
                     h, l * FLIT_BYTES);
        assert_int_equal(number_at(r.results, "packet_latency_cycles.max"), cycles);
        assert_int_equal(number_at(r.results, "flit_hops"), h * l);
    }
}

static void clock_payload_and_framing_set_the_link_rate(void **state)
{
    enum { PACKETS = 200, BYTES = 4096 };
    rig r = {.f = *state};

    assert_ok(r.f, rig_open(&r, NULL,
                            "shape: [2], clock: 175 MHz, flit_payload: 32, header_flits: 3, "
                            "footer_flits: 9, vc_depth: 16"));
    rig_attach(&r, BYTES, BYTES, 0);
    for (uint32_t i = 0; i < PACKETS; i++)
        rig_put(&r, 0, 0, 1, BYTES);
    assert_ok(r.f, rig_run(&r));
    assert_int_equal(number_at(r.results, "flit_hops"), PACKETS * 140);
    assert_near(ws_fabric_end_time(r.fabric), PACKETS * 140 / 175e6 * 1e12, 0.02);
}

static void a_full_receiver_holds_back_the_sender(void **state)
{
    enum { PACKETS = 100, BYTES = 256, HOLD_PS = 1000000 };
    rig r = {.f = *state};

    assert_ok(r.f, rig_open(&r, NULL, "shape: [4]"));
    rig_attach(&r, BYTES, BYTES, HOLD_PS);
    for (uint32_t i = 0; i < PACKETS; i++)
        rig_put(&r, 0, 0, 1, BYTES);
    assert_ok(r.f, rig_run(&r));
    assert_near(r.endpoints[1].delivered.items[PACKETS - 1].time, (PACKETS - 1.0) * HOLD_PS, 0.01);
    assert_true(r.endpoints[0].sent.items[PACKETS - 1].time > (ws_time)(PACKETS - 8) * HOLD_PS);
}

static void a_blocked_fabric_sleeps_and_says_why(void **state)
{
    rig r = {.f = *state};

    assert_ok(r.f, rig_open(&r, NULL, "shape: [4]"));
    rig_attach(&r, 100, 100, WS_NEVER);
    for (uint32_t i = 0; i < 20; i++)
        rig_put(&r, 0, 0, 1, 100);
    assert_fails(r.f, rig_run(&r), WS_EDEADLOCK,
                 "node 1: a packet of 100 bytes waits for room in the receive buffer");
    assert_false(ws_fabric_is_drained(r.fabric));
}

static void a_run_may_be_stopped_with_flits_under_way(void **state)
{
    for (ws_time stop = 5000; stop < 400000; stop += 37000) {
        rig r = {.f = *state, .stop_at = stop, .partitions = 2};
        ws_collective sum = {.kind = WS_ALLREDUCE, .bytes = 999};
        uint32_t id;

        assert_ok(r.f, rig_open(&r, NULL, "shape: [3, 3], link_latency: 5 ns, vc_depth: 20"));
        rig_attach(&r, UINT32_MAX, 64, 0);
        assert_ok(r.f, rig_plan(&r, &sum, &id));
        for (uint32_t node = 0; node < r.nodes; node++) {
            rig_put(&r, 0, node, (node + 4) % r.nodes, 9000);
            rig_contribute(&r, &sum, id, node, 200000, 64);
        }
        assert_ok(r.f, rig_run(&r));
        assert_false(ws_fabric_is_drained(r.fabric));
    }
}

static void the_ideal_topology_takes_no_time(void **state)
{
    rig r = {.f = *state};

    assert_int_equal(time_one_put(&r, NULL, "topology: ideal, vcs: 1", 63, 1 << 20), 0);
    assert_int_equal(ws_fabric_lookahead(r.config), 0);
}

static void idle_time_is_skipped(void **state)
{
    const ws_time day = 86400 * WS_PS_PER_S;
    rig r = {.f = *state};

    assert_ok(r.f, rig_open(&r, "vc-router.yaml", "shape: [16, 16, 16], counters: totals"));
    rig_attach(&r, 64, 64, 0);
    rig_put(&r, 0, 0, 1, 1);
    rig_put(&r, day, 0, 1, 1);
    assert_ok(r.f, rig_run(&r));
    assert_int_equal(r.endpoints[1].delivered.items[1].time,
                     day + r.endpoints[1].delivered.items[0].time);
}

static void counters_name_each_link_and_buffer(void **state)
{
    rig r = {.f = *state};

    time_one_put(&r, NULL, "topology: mesh, shape: [3, 2], counters: buffers", 4, 5 * FLIT_BYTES);
    assert_int_equal(number_at(r.results, "link_flits.0.0"), 5); /* +x, and then +y */
    assert_int_equal(number_at(r.results, "link_flits.1.2"), 5);
    assert_int_equal(number_at(r.results, "flit_hops"), 10);
    assert_int_equal(number_at(r.results, "vc_peak_flits.1.2"),
                     3); /* -x, VC 0: a head waits two stages */
    assert_int_equal(number_at(r.results, "vc_peak_flits.1.3"), 0);
    assert_int_equal(number_at(r.results, "pool_peak_flits.1.1"), 0);

    r = (rig){.f = *state};
    time_one_put(&r, NULL, "counters: totals", 4, 1);
    assert_null(json_object_get(r.results, "link_flits"));
}

static void shapes_wire_themselves(void **state)
{
    rig r = {.f = *state};
    uint32_t radix[3];

    assert_ok(r.f, rig_open(&r, NULL, "shape: [3, 1, 2]"));
    ws_fabric_shape(r.config, radix);
    assert_memory_equal(radix, ((uint32_t[]){3, 1, 2}), sizeof radix);
    assert_int_equal(ws_fabric_neighbor(r.config, 0, 1), 2);
    assert_int_equal(ws_fabric_neighbor(r.config, 4, 2), 4);
    assert_int_equal(ws_fabric_neighbor(r.config, 4, 4), 1);
    assert_ok(r.f, rig_open(&r, NULL, "topology: mesh, shape: [3, 1, 2]"));
    assert_int_equal(ws_fabric_neighbor(r.config, 0, 1), WS_FABRIC_NO_NODE);
}

static void unsafe_or_senseless_machines_are_refused(void **state)
{
    static const char *const cases[][2] = {
        {"vcs: 1", "dor routing can deadlock with 1: a torus needs two classes"},
        {"vcs: 3", "would overlap"},
        {"routing: adaptive, vcs: 2", "two escape VCs"},
        {"routing: adaptive, topology: mesh, vcs: 1", "an escape VC"},
        {"shape: [2, 2, 2, 2]", "one to three"},
        {"shape: [64, 64, 64]", "the limit is 65536"},
        {"flit_payload: 12", "multiple of 8"},
        {"unicast.segment: 100", "multiple of 8"},
        {"failed_links: 3", "expected a list"},
        {"failed_links: [{node: 64, direction: +x}]", "no node 64"},
        {"topology: mesh, failed_links: [{node: 0, direction: -y}]", "node 0 has no -y link"},
    };

    for (size_t i = 0; i < WS_LENGTH(cases); i++) {
        rig r = {.f = *state};

        assert_fails(r.f, rig_open(&r, NULL, cases[i][0]), WS_EINPUT, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_packet_arrives_when_the_plain_model_says),
        TEST(a_lone_packet_follows_the_closed_form),
        TEST(clock_payload_and_framing_set_the_link_rate),
        TEST(a_full_receiver_holds_back_the_sender),
        TEST(a_blocked_fabric_sleeps_and_says_why),
        TEST(a_run_may_be_stopped_with_flits_under_way),
        TEST(the_ideal_topology_takes_no_time),
        TEST(idle_time_is_skipped),
        TEST(counters_name_each_link_and_buffer),
        TEST(shapes_wire_themselves),
        TEST(unsafe_or_senseless_machines_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

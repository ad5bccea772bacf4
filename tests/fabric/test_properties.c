/* Seeded random machines and work: nothing is lost, duplicated or stranded, and the number of
 * partitions changes nothing. A case is made twice from one seed, so that the two can be compared.
 */
#include "base/random.h"
#include "rig.h"

enum { CASES = 150, COLLECTIVES_MAX = 3, ROUNDS_MAX = 3, SPAN_PS = 400000 };

#define PICK(random, ...)                                                                          \
    ((const char *const[]){                                                                        \
        __VA_ARGS__})[ws_random_below(random, WS_LENGTH(((const char *const[]){__VA_ARGS__})))]

static uint32_t between(ws_random *random, uint32_t least, uint32_t most)
{
    return least + (uint32_t)ws_random_below(random, most - least + 1);
}

static const char *random_router(fixture *f, ws_random *random, bool torus)
{
    bool adaptive = between(random, 0, 2) == 0;
    uint32_t vcs =
        adaptive ? between(random, torus ? 3 : 2, 5) : between(random, 1, 3) * (torus ? 2 : 1);
    const char *text = TEXT(f, "routing: %s, vcs: %u", adaptive ? "adaptive" : "dor", vcs);
    static const struct {
        const char *name;
        uint32_t least, most;
        bool cycles;
    } ranges[] = {
        {"vc_depth", 1, 9, false},           {"link_latency", 1, 6, true},
        {"credit_delay", 0, 3, true},        {"terminal_latency", 0, 2, true},
        {"pipeline.route", 0, 2, true},      {"pipeline.allocate", 0, 2, true},
        {"pipeline.lookup", 1, 4, true},     {"pipeline.traverse", 1, 3, true},
        {"ejection_width", 1, 7, false},     {"pool.slots", 0, 6, false},
        {"pool.window", 1, 5, false},        {"header_flits", 0, 1, false},
        {"unicast.relay_delay", 0, 5, true},
    };

    for (size_t i = 0; i < WS_LENGTH(ranges); i++)
        text = TEXT(f, "%s, %s: %u%s", text, ranges[i].name,
                    between(random, ranges[i].least, ranges[i].most),
                    ranges[i].cycles ? " cycles" : "");
    return text;
}

static const char *random_machine(fixture *f, ws_random *random, bool may_be_ideal)
{
    const char *topology = PICK(random, "torus", "mesh");
    const char *text = random_router(f, random, topology[0] == 't');
    uint32_t x = between(random, 1, 7), y = between(random, 1, 4), z = between(random, 1, 3);

    if (may_be_ideal && !between(random, 0, 9))
        topology = "ideal";
    text = TEXT(f, "%s, topology: %s, shape: [%u, %u, %u], counters: buffers", text, topology, x, y,
                z);
    text = TEXT(f, "%s, clock: %s", text, PICK(random, "1 GHz", "175 MHz"));
    text = TEXT(f, "%s, arbitration: %s", text, PICK(random, "round_robin", "priority", "oldest"));
    text = TEXT(f, "%s, collectives: %s", text,
                PICK(random, "static", "static", "online", "unicast", "unicast"));
    text = TEXT(f, "%s, scheduler: %s", text, PICK(random, "balanced", "ocr"));
    text = TEXT(f, "%s, unicast.algorithm: %s", text, PICK(random, "auto", "tree", "ring"));
    return TEXT(f, "%s, unicast.segment: %s", text, PICK(random, "8", "40", "256"));
}

static ws_collective random_collective(rig *r, ws_random *random)
{
    uint32_t *nodes = WS_NEW(&r->f->arena, uint32_t, r->nodes);
    ws_collective c = {.members = nodes};

    for (uint32_t node = 0; node < r->nodes; node++) {
        uint32_t at = between(random, 0, node);

        nodes[node] = nodes[at];
        nodes[at] = node;
    }
    c.member_count = between(random, 1, r->nodes);
    c.root = nodes[between(random, 0, c.member_count - 1)];
    c.kind = between(random, WS_MULTICAST, WS_BARRIER);
    c.op = between(random, WS_SUM, WS_MAXIMUM);
    c.type = between(random, WS_F32, WS_I64);
    c.bytes = between(random, 0, 5) ? between(random, 1, c.kind == WS_ALLGATHER ? 100 : 700) : 0;
    return c;
}

static void assert_puts_delivered_once(const rig *r, uint32_t puts)
{
    for (uint32_t node = 0; node < r->nodes; node++)
        for (uint32_t i = 0; i < r->endpoints[node].delivered.count; i++) {
            const ws_packet *packet = &r->endpoints[node].delivered.items[i].packet;

            if (packet->collective != WS_UNICAST)
                continue;

            ws_packet *original = &r->endpoints[packet->source].script.items[packet->header[0]];

            assert_int_equal(packet->destination, node);
            assert_int_equal(packet->bytes, original->bytes);
            assert_int_equal(original->round++, 0);
            puts--;
        }
    assert_int_equal(puts, 0);
}

/* Collectives with skewed members, beside a burst of unicast packets, into slow, small receivers.
 */
static rig run_mixed(fixture *f, uint64_t seed, uint32_t partitions)
{
    ws_random random = ws_random_stream(seed, 0);
    rig r = {.f = f, .seed = seed, .partitions = partitions};
    ws_collective collectives[COLLECTIVES_MAX];
    uint32_t count = between(&random, 1, COLLECTIVES_MAX), rounds = between(&random, 1, ROUNDS_MAX);

    assert_ok(f, rig_open(&r, NULL, random_machine(f, &random, true)));

    uint32_t room = between(&random, 1, 300), payload = between(&random, 1, 200);
    uint32_t puts = between(&random, 0, 12) * r.nodes;

    rig_attach(&r, room, payload, between(&random, 0, 30000));
    for (uint32_t id = 0; id < count; id++) {
        collectives[id] = random_collective(&r, &random);
        assert_ok(f, rig_plan(&r, &collectives[id], &id));
        for (uint32_t member = 0; member < collectives[id].member_count; member++)
            for (ws_time round = 0, time = 0; round < rounds; round++) {
                time += between(&random, 0, SPAN_PS);
                rig_contribute(&r, &collectives[id], id, member, time, between(&random, 5, 200));
            }
    }
    for (uint32_t i = 0; i < puts; i++) {
        uint32_t source = between(&random, 0, r.nodes - 1),
                 destination = between(&random, 0, r.nodes - 1);
        uint32_t bytes = between(&random, 0, i % 16 ? 250 : 6000);

        rig_put(&r, between(&random, 0, SPAN_PS), source, destination, bytes);
    }
    assert_ok(f, rig_run(&r));
    for (uint32_t id = 0; id < count; id++)
        assert_collective_delivered(&r, &collectives[id], id, rounds);
    assert_puts_delivered_once(&r, puts);
    return r;
}

static void assert_same_deliveries(const delivery *one, const delivery *two, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        assert_int_equal(one[i].time, two[i].time);
        assert_int_equal(one[i].packet.source, two[i].packet.source);
        assert_int_equal(one[i].packet.collective, two[i].packet.collective);
        assert_int_equal(one[i].packet.header[0], two[i].packet.header[0]);
    }
}

static void check_mixed(fixture *f, uint64_t seed)
{
    rig one = run_mixed(f, seed, 1);

    if (seed % 3)
        return;

    rig many = run_mixed(f, seed, 2 + (uint32_t)(seed % 2));

    assert_true(json_equal(one.results, many.results));
    for (uint32_t node = 0; node < one.nodes; node++) {
        const endpoint *a = &one.endpoints[node], *b = &many.endpoints[node];

        assert_same_deliveries(a->delivered.items, b->delivered.items, a->delivered.count);
        assert_same_deliveries(a->sent.items, b->sent.items, a->sent.count);
    }
}

static void check_study(fixture *f, uint64_t seed, ws_random *random, const char *workload)
{
    const char *machine = random_machine(f, random, false);
    rig r = {.f = f, .seed = seed};

    assert_ok(f, rig_open(&r, NULL, machine));
    if (rig_load(&r, workload) != WS_OK) {
        assert_fails(f, f->err.status, WS_EINPUT, "gives no node a destination");
        return;
    }
    assert_ok(f, rig_run(&r));
    assert_true(number_at(r.results, "packet_latency_cycles.count") +
                    number_at(r.results, "unsent_packets") >
                0);
    if (seed % 5 == 0)
        assert_true(json_equal(r.results, run_study((rig){.f = f, .seed = seed, .partitions = 2},
                                                    NULL, machine, workload)));
}

static void check_overload(fixture *f, uint64_t seed)
{
    ws_random random = ws_random_stream(seed, 1);
    const char *pattern = PICK(&random, "uniform", "uniform", "tornado", "bitcomp", "neighbor");
    const char *load = PICK(&random, "0.5", "0.9", "saturate"),
               *drains = PICK(&random, "true", "false");

    check_study(f, seed, &random,
                TEXT(f,
                     "traffic: {pattern: %s, load: %s, packet_flits: %u, inject_during_drain: %s, "
                     "warmup_cycles: 50, measure_cycles: 250, drain_cycles: 200}",
                     pattern, load, between(&random, 1, load[0] == 's' ? 300 : 12), drains));
}

static void check_batch(fixture *f, uint64_t seed)
{
    ws_random random = ws_random_stream(seed, 2);
    const char *op = PICK(&random, "multicast", "reduce"),
               *pattern = PICK(&random, "all_to_all", "neighbor", "random");
    const char *rate = PICK(&random, "1", "0.3", "0.004");

    check_study(f, seed, &random,
                TEXT(f, "batch: {op: %s, pattern: %s, rate: %s, packets: %u}", op, pattern, rate,
                     between(&random, 1, 9)));
}

static void collectives_beside_unicast_deliver_everything_once(void **state)
{
    (void)state;
    for_each_seed(check_mixed, CASES);
}

static void overloaded_networks_drain(void **state)
{
    (void)state;
    for_each_seed(check_overload, CASES);
}

/* Long packets move in runs, whose credits come with no event. A head that waits for them must see
 * them even if nothing else is happening in its partition. */
static void long_packets_adapt_the_same_in_any_partitions(void **state)
{
    const char *machine =
        "topology: mesh, shape: [4, 4], routing: adaptive, vc_depth: 80, link_latency: 10 cycles";
    const char *workload = "traffic: {load: 0.4, packet_flits: 64, measure_cycles: 30000}";

    assert_true(
        json_equal(run_study((rig){.f = *state, .seed = 1}, "vc-router.yaml", machine, workload),
                   run_study((rig){.f = *state, .seed = 1, .partitions = 9}, "vc-router.yaml",
                             machine, workload)));
}

static void batches_finish_with_any_buffers(void **state)
{
    (void)state;
    for_each_seed(check_batch, CASES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(collectives_beside_unicast_deliver_everything_once),
        cmocka_unit_test(overloaded_networks_drain),
        TEST(long_packets_adapt_the_same_in_any_partitions),
        cmocka_unit_test(batches_finish_with_any_buffers),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

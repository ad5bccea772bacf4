/* Collectives as endpoints see them, in all three ways of running them. */
#include "fabric/state.h"
#include "fabric/values.h"
#include "rig.h"

enum { PACKET_BYTES = 4096, NOVO_G_CYCLE_PS = 6400 };

static const char *const ways[] = {
    "collectives: static", "collectives: online", "unicast.algorithm: tree, collectives: unicast",
    "unicast.algorithm: ring, collectives: unicast", "topology: ideal"};

/* Member i starts each round `i * skew` late. Returns the cycle of the last delivery. */
static uint64_t run_collective(rig *r, const char *settings, ws_collective c, uint32_t rounds,
                               ws_time skew)
{
    uint32_t id;

    assert_ok(r->f, rig_open(r, "novo-g.yaml", settings));
    rig_attach(r, PACKET_BYTES, PACKET_BYTES, 0);
    assert_ok(r->f, rig_plan(r, &c, &id));
    for (uint32_t round = 0; round < rounds; round++)
        for (uint32_t member = 0; member < c.member_count; member++)
            rig_contribute(r, &c, id, member, member * skew, PACKET_BYTES);
    assert_ok(r->f, rig_run(r));
    return assert_collective_delivered(r, &c, id, rounds) / NOVO_G_CYCLE_PS;
}

static const char *checksum(const rig *r)
{
    return json_string_value(json_at(r->results, "values_checksum"));
}

static void each_kind_moves_the_bytes_that_it_should(void **state)
{
    static const uint32_t members[] = {9, 40, 3, 62, 21};
    static const struct {
        ws_collective_kind kind;
        uint32_t values;
        ws_collective_role root, other;
    } cases[] = {
        {WS_MULTICAST, 4 * 50, {true, false, 400, 0}, {false, true, 0, 400}},
        {WS_REDUCE, 100, {true, true, 400, 400}, {true, false, 400, 0}},
        {WS_ALLREDUCE, 5 * 100, {true, true, 400, 400}, {true, true, 400, 400}},
        {WS_ALLGATHER, 5 * 200, {true, true, 400, 1600}, {true, true, 400, 1600}},
        {WS_REDUCE_SCATTER, 100, {true, true, 400, 80}, {true, true, 400, 80}},
        {WS_ALLTOALL, 5 * 40, {true, true, 320, 320}, {true, true, 320, 320}},
        {WS_BARRIER, 0, {true, true, 0, 0}, {true, true, 0, 0}},
    };

    for (size_t i = 0; i < WS_LENGTH(cases) * WS_LENGTH(ways); i++) {
        size_t at = i / WS_LENGTH(ways);
        rig r = {.f = *state};

        run_collective(&r, ways[i % WS_LENGTH(ways)],
                       (ws_collective){.kind = cases[at].kind,
                                       .members = members,
                                       .member_count = WS_LENGTH(members),
                                       .root = 40,
                                       .bytes = 400},
                       2, 0);
        assert_int_equal(number_at(r.results, "values_checked"), 2 * cases[at].values);
        for (uint32_t member = 0; member < WS_LENGTH(members); member++) {
            ws_collective_role got = ws_fabric_role(r.fabric, 0, member);
            ws_collective_role due = member == 1 ? cases[at].root : cases[at].other;

            assert_true(got.sends == due.sends && got.receives == due.receives);
            assert_int_equal(got.send_bytes, due.send_bytes);
            assert_int_equal(got.receive_bytes, due.receive_bytes);
        }
    }
}

static void exact_reductions_give_the_same_bits_every_way(void **state)
{
    for (ws_reduce_op op = WS_SUM; op <= WS_MAXIMUM; op++)
        for (ws_value_type type = op == WS_SUM ? WS_I32 : WS_F32; type <= WS_I64; type++) {
            ws_collective c = {.kind = WS_ALLREDUCE, .bytes = 1000, .op = op, .type = type};
            rig first = {.f = *state};

            run_collective(&first, "shape: [3, 2, 2]", c, 1, 0);
            for (size_t way = 1; way < WS_LENGTH(ways); way++) {
                rig r = {.f = *state};

                run_collective(&r, TEXT(r.f, "shape: [3, 2, 2], %s", ways[way]), c, 1, 0);
                assert_string_equal(checksum(&r), checksum(&first));
            }
        }
}

static void static_float_sums_do_not_depend_on_timing(void **state)
{
    ws_collective sum = {.kind = WS_ALLREDUCE, .bytes = 2048};
    rig prompt = {.f = *state}, skewed = {.f = *state, .partitions = 2}, ring = {.f = *state};

    run_collective(&prompt, "", sum, 2, 0);
    run_collective(&skewed, "pool.window: 3", sum, 2, 77777);
    run_collective(&ring, ways[3], sum, 2, 0);
    assert_string_equal(checksum(&prompt), checksum(&skewed));
    assert_string_not_equal(checksum(&prompt), checksum(&ring)); /* so the order does matter */
}

static void reduce_by_hand(const ws_chunk *chunk, uint32_t left_out, uint32_t twice,
                           uint64_t *result)
{
    uint64_t operand[64];

    ws_values_contribute(chunk, twice, result);
    for (uint32_t rank = 0; rank < chunk->sources; rank++)
        if (rank != left_out) {
            ws_values_contribute(chunk, rank, operand);
            ws_values_combine(chunk->demand, result, operand, chunk->bytes);
        }
}

static void the_check_sees_one_wrong_contribution(void **state)
{
    (void)state;
    for (ws_reduce_op op = WS_SUM; op <= WS_MAXIMUM; op++)
        for (ws_value_type type = WS_F32; type <= WS_I64; type++) {
            ws_demand demand = {.kind = WS_GATHER, .op = op, .type = type};
            ws_chunk chunk = {
                .demand = &demand, .key = 5, .bytes = 512, .sources = 9, .additions = 9};
            uint64_t result[64];

            reduce_by_hand(&chunk, 4, 4, result);
            assert_int_equal(ws_values_check(&chunk, result).wrong, 0);
            chunk.key++;
            assert_true(ws_values_check(&chunk, result).wrong >= 64);
            reduce_by_hand(&chunk, 4, 5, result);
            assert_true(ws_values_check(&chunk, result).wrong > 0);
        }
}

static void a_flit_takes_the_papers_time(void **state)
{
    static const uint32_t corner[] = {0, 21}, across[] = {0, 42};
    rig r = {.f = *state};

    run_collective(
        &r, "",
        (ws_collective){.kind = WS_MULTICAST, .members = corner, .member_count = 2, .bytes = 16}, 1,
        0);
    assert_int_equal(number_at(r.results, "packet_latency_cycles.max"), 28 * 3 + 7 * 4);
    run_collective(
        &r, "",
        (ws_collective){.kind = WS_REDUCE, .members = across, .member_count = 2, .bytes = 16}, 1,
        0);
    assert_int_equal(number_at(r.results, "packet_latency_cycles.max"), 28 * 6 + 7 * 7);
}

static void an_allreduce_streams_at_the_link_rate_if_its_window_covers_the_credit_loop(void **state)
{
    enum { FLITS = 2048, LOOP = 31 + 4 + 30, UP_AND_DOWN = 28 * 6 + 7 * 7 };
    ws_collective sum = {.kind = WS_ALLREDUCE, .bytes = FLITS * 16};
    rig r = {.f = *state};

    assert_int_equal(run_collective(&r, "shape: [2, 2, 2]", sum, 1, 0), FLITS + UP_AND_DOWN);
    assert_near(run_collective(&r, "shape: [2, 2, 2], pool.window: 8", sum, 1, 0),
                FLITS * LOOP / 8.0, 0.03);
    assert_near(run_collective(&r, "shape: [2, 2, 2], pool.slots: 3", sum, 1, 0),
                FLITS * LOOP / 4.0, 0.03);
}

static void endpoints_pick_the_algorithm_that_suits_the_size(void **state)
{
    for (uint64_t bytes = 64; bytes <= 65536; bytes *= 1024) {
        ws_collective sum = {.kind = WS_ALLREDUCE, .bytes = bytes};
        rig r = {.f = *state};
        uint64_t tree = run_collective(&r, TEXT(r.f, "shape: [4, 4], %s", ways[2]), sum, 1, 0);
        uint64_t ring = run_collective(&r, TEXT(r.f, "shape: [4, 4], %s", ways[3]), sum, 1, 0);
        uint64_t chosen = run_collective(&r, "shape: [4, 4], collectives: unicast", sum, 1, 0);

        assert_true(bytes == 64 ? tree < ring : ring < tree);
        assert_int_equal(chosen, WS_MIN(tree, ring));
    }
}

static void each_step_at_an_endpoint_pays_the_relay_delay(void **state)
{
    ws_collective barrier = {.kind = WS_BARRIER};
    rig r = {.f = *state};
    uint64_t prompt = run_collective(&r, "shape: [2, 2, 2], collectives: unicast", barrier, 1, 0);

    assert_int_equal(
        run_collective(&r,
                       "shape: [2, 2, 2], collectives: unicast, unicast.relay_delay: 500 cycles",
                       barrier, 1, 0),
        prompt + 3 * 500);
}

static void a_barrier_waits_for_the_last_member(void **state)
{
    enum { SKEW_PS = 1000000 };

    for (size_t way = 0; way < WS_LENGTH(ways); way++) {
        rig r = {.f = *state};

        run_collective(&r, TEXT(r.f, "shape: [3, 2], %s", ways[way]),
                       (ws_collective){.kind = WS_BARRIER}, 1, SKEW_PS);
        for (uint32_t node = 0; node < r.nodes; node++)
            assert_true(r.endpoints[node].delivered.items[0].time >= 5 * SKEW_PS);
    }
}

static void a_stalled_reduction_blocks_nothing_else_and_names_who_is_late(void **state)
{
    for (size_t way = 0; way < WS_LENGTH(ways); way++) {
        ws_collective stalled = {.kind = WS_REDUCE_SCATTER, .bytes = 20000},
                      other = {.kind = WS_ALLGATHER, .bytes = 100};
        rig r = {.f = *state};
        uint32_t ids[2];

        assert_ok(r.f, rig_open(&r, "novo-g.yaml",
                                TEXT(r.f, "shape: [3, 3], pool.slots: 4, %s", ways[way])));
        rig_attach(&r, PACKET_BYTES, PACKET_BYTES, 0);
        assert_ok(r.f, rig_plan(&r, &stalled, &ids[0]));
        assert_ok(r.f, rig_plan(&r, &other, &ids[1]));
        for (uint32_t node = 0; node < r.nodes; node++) {
            if (node != 7)
                rig_contribute(&r, &stalled, ids[0], node, 0, PACKET_BYTES);
            rig_contribute(&r, &other, ids[1], node, WS_PS_PER_S, PACKET_BYTES);
            rig_put(&r, WS_PS_PER_S, node, 8 - node, 500);
        }
        assert_fails(r.f, rig_run(&r), WS_EDEADLOCK,
                     "step: round 0 waits for node 7's contribution");
        for (uint32_t node = 0; node < r.nodes; node++)
            assert_int_equal(r.endpoints[node].delivered.count, 2);
    }
}

static void on_the_ideal_topology_early_members_neither_wait_nor_fill_memory(void **state)
{
    static const ws_collective_kind kinds[] = {WS_REDUCE, WS_ALLREDUCE, WS_REDUCE_SCATTER};
    enum { SKEW = 1000 * NOVO_G_CYCLE_PS, MEMBERS = 8 };

    for (size_t i = 0; i < WS_LENGTH(kinds); i++) {
        static const uint32_t members[MEMBERS] = {0, 1, 2, 3, 4, 5, 6, 7};
        ws_collective c = {.kind = kinds[i], .members = members, .member_count = MEMBERS};
        rig small = {.f = *state}, large = {.f = *state};

        c.bytes = 1 << 18;
        run_collective(&small, "topology: ideal", c, 2, SKEW);
        c.bytes *= 4;
        assert_int_equal(run_collective(&large, "topology: ideal", c, 2, SKEW),
                         (MEMBERS - 1) * SKEW / NOVO_G_CYCLE_PS);
        assert_int_equal(large.fabric->blocks[0]->tokens.count,
                         small.fabric->blocks[0]->tokens.count);
        for (uint32_t node = 0; node < MEMBERS; node++) {
            const endpoint *member = &large.endpoints[node];

            assert_int_equal(member->sent.items[member->sent.count - 1].time, (ws_time)node * SKEW);
        }
    }
}

static void oversized_collectives_are_refused(void **state)
{
    rig r = {.f = *state};
    uint32_t id;

    assert_ok(r.f, rig_open(&r, NULL, "shape: [32, 16, 16]"));
    assert_fails(r.f, rig_plan(&r, &(ws_collective){.kind = WS_ALLTOALL, .bytes = 8}, &id),
                 WS_EINPUT, "but the limit is");
    assert_fails(r.f, rig_plan(&r, &(ws_collective){.kind = WS_REDUCE, .bytes = ws_bit(40)}, &id),
                 WS_EINPUT, "at most 16 GiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_kind_moves_the_bytes_that_it_should),
        TEST(exact_reductions_give_the_same_bits_every_way),
        TEST(static_float_sums_do_not_depend_on_timing),
        cmocka_unit_test(the_check_sees_one_wrong_contribution),
        TEST(a_flit_takes_the_papers_time),
        TEST(an_allreduce_streams_at_the_link_rate_if_its_window_covers_the_credit_loop),
        TEST(endpoints_pick_the_algorithm_that_suits_the_size),
        TEST(each_step_at_an_endpoint_pays_the_relay_delay),
        TEST(a_barrier_waits_for_the_last_member),
        TEST(a_stalled_reduction_blocks_nothing_else_and_names_who_is_late),
        TEST(on_the_ideal_topology_early_members_neither_wait_nor_fill_memory),
        TEST(oversized_collectives_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

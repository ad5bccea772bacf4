/* Sends and receives, and a member's part in a collective. */
#include "nic/rig.h"

enum { LATE = 99, LATE_BYTES = 8000000 };

static void send(rig *r, uint32_t from, uint32_t to, uint64_t tag, ws_nic_buffer buffer,
                 uint64_t bytes, uint64_t cookie)
{
    ws_nic_send(r->nodes[from].nic,
                &(ws_nic_message){{0, to, tag}, rig_start_of(buffer), bytes, cookie});
}

static void receive(rig *r, uint32_t at, uint32_t from, uint64_t tag, ws_nic_buffer buffer,
                    uint64_t cookie)
{
    ws_nic_receive(r->nodes[at].nic,
                   &(ws_nic_message){{0, from, tag}, rig_start_of(buffer), 0, cookie});
}

/* A long copy on node 1 serves as a timer of about 1 ms; `react` sees it end. */
static void later(rig *r, void (*react)(rig *, uint32_t, const ws_nic_completion *), void *context)
{
    r->react = react;
    r->context = context;
    ws_nic_copy(r->nodes[1].nic, &(ws_nic_copy_request){.bytes = LATE_BYTES, .cookie = LATE});
}

static ws_time end_of(const rig *r, uint32_t node, ws_nic_event event, uint64_t cookie)
{
    return rig_completion(r, node, event, cookie)->path.end;
}

static void receive_late(rig *r, uint32_t node, const ws_nic_completion *completion)
{
    if (completion->cookie == LATE)
        receive(r, node, 0, 5, *(ws_nic_buffer *)r->context, 2);
}

static rig *send_early(void **state, ws_memory_kind in, uint64_t bytes, uint64_t room)
{
    rig *r = rig_new(*state, (rig_options){0});
    ws_nic_buffer target = rig_buffer(r, in, room);

    send(r, 0, 1, 5, rig_buffer(r, WS_IN_HOST, bytes), bytes, 1);
    later(r, receive_late, &target);
    rig_run(r);
    return r;
}

static void an_eager_send_completes_before_its_receive(void **state)
{
    rig *r = send_early(state, WS_IN_HOST, 60000, 60000);
    ws_time posted = end_of(r, 1, WS_NIC_DONE, LATE);

    assert_true(end_of(r, 0, WS_NIC_SENT, 1) < posted);
    assert_int_equal(rig_completion(r, 1, WS_NIC_RECEIVED, 2)->path.start, posted);
    assert_near(end_of(r, 1, WS_NIC_RECEIVED, 2) - posted, 10 * MICROSECOND, 1e-6);

    r = send_early(state, WS_IN_GPU, 60000, 60000);
    assert_near(end_of(r, 1, WS_NIC_RECEIVED, 2) - posted, 5e6 + (60000 + 235 * 24) * 125, 1e-6);
}

static void a_rendezvous_waits_for_its_receive(void **state)
{
    rig *r = send_early(state, WS_IN_GPU, 65536, 65536);

    assert_true(end_of(r, 0, WS_NIC_SENT, 1) > end_of(r, 1, WS_NIC_DONE, LATE));
    assert_true(end_of(r, 1, WS_NIC_RECEIVED, 2) > end_of(r, 0, WS_NIC_SENT, 1));
    assert_int_equal(ws_nic_counts_job(r->counts, 0)->message_ps->count, 1);
    assert_int_equal(r->counts->unicast_delivered, 65536);
}

static void a_message_too_long_for_its_receive_is_refused(void **state)
{
    for (uint64_t bytes = 1000; bytes <= 100000; bytes *= 100) {
        rig *r = send_early(state, WS_IN_HOST, bytes, bytes - 1);

        assert_true(rig_completion(r, 1, WS_NIC_RECEIVED, 2)->failed);
        assert_int_equal(ws_nic_counts_job(r->counts, 0)->protection_errors, 1);
    }
}

static void an_expected_message_costs_what_a_put_does(void **state)
{
    rig *r = rig_new(*state, (rig_options){0});
    ws_nic_buffer buffer = rig_buffer(r, WS_IN_HOST, 10000);

    receive(r, 1, WS_ANY_PEER, WS_ANY_TAG, buffer, 2);
    send(r, 3, 1, 5, buffer, 10000, 1);
    rig_run(r);
    assert_int_equal(rig_completion(r, 1, WS_NIC_RECEIVED, 2)->peer, 3);
    assert_int_equal(
        end_of(r, 1, WS_NIC_RECEIVED, 2),
        rig_put(rig_new(*state, (rig_options){0}), WS_IN_HOST, WS_IN_HOST, 10000, 1).path.end);
}

/* Were a message to overtake, a wildcard would take it and leave a later receive with nothing. */
static void messages_match_in_order_though_packets_overtake(void **state)
{
    static const char *const nics[] = {NULL, "{gpu: {access: staged}, eager: {limit: 100}}"};
    enum { MESSAGES = 200 };

    for (size_t i = 0; i < WS_LENGTH(nics); i++) {
        rig *r = rig_new(*state, (rig_options){.nic = nics[i], .jitter = 50 * MICROSECOND});
        ws_nic_buffer buffer = rig_buffer(r, WS_IN_GPU, 128 * KIB);
        ws_random random = {0};

        for (uint32_t node = 0; node < 2; node++) {
            for (uint64_t tag = 0; tag < MESSAGES; tag++) {
                send(r, node, !node, tag, buffer,
                     ws_bit((uint32_t)ws_random_below(&random, 18)) - 1, tag);
                receive(r, node, !node, tag % 2 ? tag : WS_ANY_TAG, buffer, tag);
            }
        }
        assert_int_equal(number_at(rig_run(r), "message_ns.count"), 2 * MESSAGES);
        assert_int_equal(r->nodes[0].completions.count, 2 * MESSAGES);
        assert_int_equal(r->nodes[1].completions.count, 2 * MESSAGES);
    }
}

static void join_all(rig *r, uint32_t senders, uint64_t bytes)
{
    ws_nic_region at = rig_start_of(rig_buffer(r, WS_IN_GPU, bytes));

    r->round_bytes = senders * WS_MAX(bytes, 1);
    r->result_bytes = bytes;
    for (uint32_t node = 0; node < RIG_NODES; node++)
        assert_ok(r->f,
                  ws_nic_join(r->nodes[node].nic,
                              &(ws_nic_member){0, 3, node < senders, true, at, at, bytes, bytes},
                              &r->f->err));
}

static void start_late(rig *r, uint32_t node, const ws_nic_completion *completion)
{
    if (completion->cookie == LATE) {
        ws_nic_collective(r->nodes[node].nic, 3, 0);
        ws_nic_collective(r->nodes[node].nic, 3, 1);
    }
}

static void results_may_land_before_a_member_starts(void **state)
{
    rig *r = rig_new(*state, (rig_options){0});

    join_all(r, 1, 10000);
    for (uint32_t node = 0; node < RIG_NODES; node++)
        for (uint64_t round = 0; round < 2 && node != 1; round++)
            ws_nic_collective(r->nodes[node].nic, 3, round);
    later(r, start_late, NULL);
    rig_run(r);
    assert_true(end_of(r, 2, WS_NIC_DONE, 0) < end_of(r, 2, WS_NIC_DONE, 1));
    assert_true(end_of(r, 2, WS_NIC_DONE, 1) < end_of(r, 1, WS_NIC_DONE, LATE));
    assert_int_equal(end_of(r, 1, WS_NIC_DONE, 1), end_of(r, 1, WS_NIC_DONE, LATE));
    assert_int_equal(r->round, 2);
}

static void a_round_ends_once_the_result_has_landed(void **state)
{
    for (uint64_t bytes = 0; bytes <= 20000; bytes += 20000) {
        rig *r = rig_new(*state, (rig_options){.memory_rate = 100000000000});
        uint64_t written = 0;

        join_all(r, RIG_NODES, bytes);
        for (uint32_t node = 0; node < RIG_NODES; node++)
            ws_nic_collective(r->nodes[node].nic, 3, 0);
        rig_run(r);

        const rig_memory *memory = &r->nodes[2].memory[WS_IN_GPU];
        for (uint32_t i = 0; i < memory->accesses.count; i++)
            written += memory->accesses.items[i].write ? memory->accesses.items[i].bytes : 0;
        assert_int_equal(written, bytes);
        assert_true(end_of(r, 2, WS_NIC_DONE, 0) > memory->port.free_at);
        assert_int_equal(rig_completion(r, 2, WS_NIC_DONE, 0)->path.start, 0);
        assert_int_equal(r->round, 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(an_eager_send_completes_before_its_receive),
        TEST(a_rendezvous_waits_for_its_receive),
        TEST(a_message_too_long_for_its_receive_is_refused),
        TEST(an_expected_message_costs_what_a_put_does),
        TEST(messages_match_in_order_though_packets_overtake),
        TEST(results_may_land_before_a_member_starts),
        TEST(a_round_ends_once_the_result_has_landed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

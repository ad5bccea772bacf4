/* What the built-in policies are for, and what becomes of a policy that breaks the rules. */
#include "fabric/policies/policies.h"
#include "rig.h"

static json_t *run_traffic(fixture *f, const char *settings, const char *traffic)
{
    return run_study(
        (rig){.f = f, .seed = 1}, "vc-router.yaml", settings,
        TEXT(f,
             "traffic: {%s, warmup_cycles: 500, measure_cycles: 1500, inject_during_drain: false}",
             traffic));
}

static void adaptive_routing_spreads_a_transpose_over_shortest_paths(void **state)
{
    static const char traffic[] = "pattern: transpose, load: 0.3";
    json_t *fixed = run_traffic(*state, "topology: mesh, shape: [8, 8], vcs: 4", traffic);
    json_t *adaptive =
        run_traffic(*state, "topology: mesh, shape: [8, 8], vcs: 4, routing: adaptive", traffic);

    assert_true(json_is_true(json_at(fixed, "saturated")));
    assert_true(json_is_false(json_at(adaptive, "saturated")));
    assert_near(number_at(adaptive, "accepted_load"), 0.3, 0.03);
    assert_near(number_at(adaptive, "routers_visited"), 6.25, 0.03);
}

static void oldest_first_keeps_a_saturated_ring_from_collapsing(void **state)
{
    static const char traffic[] = "pattern: tornado, load: 0.6";

    assert_true(
        number_at(run_traffic(*state, "shape: [8, 8], vcs: 4, arbitration: oldest", traffic),
                  "accepted_load") >
        1.5 * number_at(run_traffic(*state, "shape: [8, 8], vcs: 4", traffic), "accepted_load"));
}

/* Nodes 0 and 1 each send 100 flits over the link from 1 to 2. Returns when node 0's arrive. */
static ws_time race(fixture *f, const char *arbitration)
{
    rig r = {.f = f};

    assert_ok(
        f, rig_open(&r, NULL, TEXT(f, "topology: mesh, shape: [5], arbitration: %s", arbitration)));
    rig_attach(&r, 1600, 1600, 0);
    rig_put(&r, 0, 0, 4, 1600);
    rig_put(&r, 0, 1, 2, 1600);
    assert_ok(f, rig_run(&r));
    return r.endpoints[4].delivered.items[0].time;
}

static void priority_lets_the_farther_packet_through_unhindered(void **state)
{
    assert_int_equal(race(*state, "priority"), 1000 * (1 + 7 + 5 * 4 + 99));
    assert_true(race(*state, "round_robin") > 1000 * 200);
}

static ws_route route_by_table(const void *params, const ws_route_view *view)
{
    static const ws_route by_destination[] = {
        [1] = {.port = 6, .vcs = 1},
        [2] = {.port = 2, .vcs = 1},
        [3] = {.port = 0, .vcs = 0},
        [4] = {.port = 0, .vcs = 1, .adaptive_port = 1, .adaptive_vcs = 4},
    };

    (void)params;
    return view->destination < WS_LENGTH(by_destination)
               ? by_destination[view->destination]
               : (ws_route){.port = view->node % 2, .vcs = 1};
}

static void an_illegal_route_names_the_policy_and_the_rule(void **state)
{
    static const ws_routing_policy policy = {
        {WS_ROUTING_POLICY, "mine", "", NULL}, NULL, route_by_table};
    static const char *const rules[] = {
        "'mine', for a packet at node 0 on its way to node 1, chose port 6",
        "the +y link, which is absent", "chose the VCs 0x0", "chose the VCs 0x4",
        "round in circles"};

    for (uint32_t i = 0; i < WS_LENGTH(rules); i++) {
        rig r = {.f = *state, .extra_policy = &policy.base};

        assert_ok(r.f, rig_open(&r, NULL, "shape: [8], routing: mine"));
        rig_attach(&r, 16, 16, 0);
        rig_put(&r, 0, 0, i + 1, 16);
        assert_fails(r.f, rig_run(&r), WS_EINPUT, rules[i]);
    }
}

static ws_route always_up(const void *params, const ws_route_view *view)
{
    (void)params;
    (void)view;
    return (ws_route){.port = 0, .vcs = 1};
}

static void a_deadlocking_policy_is_shown_its_cycle(void **state)
{
    static const ws_routing_policy policy = {
        {WS_ROUTING_POLICY, "mine", "", NULL}, NULL, always_up};
    rig r = {.f = *state, .extra_policy = &policy.base};

    assert_ok(r.f, rig_open(&r, NULL, "shape: [3], routing: mine"));
    rig_attach(&r, 1600, 1600, 0);
    for (uint32_t node = 0; node < 3; node++)
        rig_put(&r, 0, node, (node + 2) % 3, 1600);
    assert_fails(r.f, rig_run(&r), WS_EDEADLOCK, "node 1 -x VC 0 -> node 2 -x VC 0");
}

static void heads_that_have_gone_to_sleep_are_shown_too(void **state)
{
    static const ws_routing_policy policy = {
        {WS_ROUTING_POLICY, "mine", "", NULL}, NULL, always_up};
    rig r = {.f = *state, .extra_policy = &policy.base};

    /* The heads are stuck long before the deep buffers behind them have filled. */
    assert_ok(r.f, rig_open(&r, NULL, "shape: [16], vc_depth: 100, routing: mine"));
    rig_attach(&r, 16000, 16000, 0);
    for (uint32_t node = 0; node < 16; node++)
        rig_put(&r, 0, node, (node + 2) % 16, 16000);
    assert_fails(r.f, rig_run(&r), WS_EDEADLOCK, "node 1 -x VC 0 -> node 2 -x VC 0");
}

static json_t *run_batch(fixture *f, const ws_policy *policy, const char *settings)
{
    return run_study((rig){.f = f, .extra_policy = policy}, "novo-g.yaml", settings,
                     "batch: {pattern: neighbor, packets: 8}");
}

static void the_promises_of_the_built_in_policies_change_no_result(void **state)
{
    const ws_tree_policy *const builders[] = {&ws_tree_balanced, &ws_tree_ocr, &ws_tree_rpm};
    ws_arbitration_policy ranker = ws_arbitration_priority;
    fixture *f = *state;

    ranker.base.name = "mine";
    ranker.ignores_age = false;
    assert_true(json_equal(run_batch(f, NULL, "arbitration: priority"),
                           run_batch(f, &ranker.base, "arbitration: mine")));
    for (size_t i = 0; i < WS_LENGTH(builders); i++) {
        ws_tree_policy builder = *builders[i];

        builder.base.name = "mine";
        builder.stays_near = false;
        assert_true(json_equal(
            run_batch(f, NULL, TEXT(f, "shape: [7, 6], scheduler: %s", builders[i]->base.name)),
            run_batch(f, &builder.base, "shape: [7, 6], scheduler: mine")));
    }
}

static uint32_t too_high(const void *params, const ws_contender *packet)
{
    (void)params;
    return WS_PRIORITY_MAX + packet->hops_left;
}

static void a_rank_out_of_range_is_refused(void **state)
{
    static const ws_arbitration_policy policy = {{WS_ARBITRATION_POLICY, "mine", "", NULL},
                                                 .rank = too_high};
    rig r = {.f = *state, .extra_policy = &policy.base};

    assert_ok(r.f, rig_open(&r, NULL, "shape: [2], arbitration: mine"));
    assert_ok(r.f, rig_load(&r, "batch: {packets: 1}"));
    assert_fails(r.f, rig_run(&r), WS_EINPUT, "arbitration policy 'mine' gave rank 65536");
}

/* The root picks the fault; each tree should join it to the next node up a ring of 8. */
static uint32_t faulty_tree(const void *params, void *scratch, const ws_tree_view *view,
                            ws_tree_edge *edges)
{
    uint32_t root = view->root;

    (void)params;
    (void)scratch;
    edges[0] = (ws_tree_edge){root == 0 ? 5 : root, root == 1 ? 9 : 0};
    edges[1] = (ws_tree_edge){root + 1, root == 2};
    return root == 3 ? 0 : root == 5 ? 100 : 2;
}

static void an_illegal_tree_names_the_policy_and_the_rule(void **state)
{
    static const ws_tree_policy policy = {.base = {WS_TREE_POLICY, "mine", "", NULL},
                                          .build = faulty_tree};
    static const char *const rules[] = {"'mine' branched from a node that is not in the tree",
                                        "took a link that is absent",
                                        "reached a node twice",
                                        "left out a member",
                                        "ended a branch",
                                        "more edges"};

    for (uint32_t root = 0; root < WS_LENGTH(rules); root++) {
        ws_collective c = {.kind = WS_MULTICAST,
                           .members = (uint32_t[]){root, root + 1},
                           .member_count = 2,
                           .root = root};
        rig r = {.f = *state, .extra_policy = &policy.base};
        uint32_t id;

        assert_ok(r.f, rig_open(&r, NULL, "shape: [8], scheduler: mine"));
        assert_fails(r.f, rig_plan(&r, &c, &id), WS_EINPUT, rules[root]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(adaptive_routing_spreads_a_transpose_over_shortest_paths),
        TEST(oldest_first_keeps_a_saturated_ring_from_collapsing),
        TEST(priority_lets_the_farther_packet_through_unhindered),
        TEST(an_illegal_route_names_the_policy_and_the_rule),
        TEST(a_deadlocking_policy_is_shown_its_cycle),
        TEST(heads_that_have_gone_to_sleep_are_shown_too),
        TEST(the_promises_of_the_built_in_policies_change_no_result),
        TEST(a_rank_out_of_range_is_refused),
        TEST(an_illegal_tree_names_the_policy_and_the_rule),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

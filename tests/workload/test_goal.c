/* GOAL: its syntax, its semantics, and the mapping of ranks to nodes. */
#include "api/simulation.h"
#include "base/bits.h"
#include "cluster/machines.h"
#include "weftsim/policy/mapping.h"

#include <string.h>
#include <zlib.h>

#define TWO_RANKS(first, second) "num_ranks 2\nrank 0 {\n" first "\n}\nrank 1 {\n" second "\n}\n"

static const char *goal(fixture *f, const char *text)
{
    return scratch_file(f, "trace.goal", text);
}

static double ideal_time(fixture *f, const char *text)
{
    return number_at(simulate(f, IDEAL, goal(f, text)), "time_ns");
}

static void every_form_of_the_syntax_is_read(void **state)
{
    static const char text[] = "\xef\xbb\xbf// a comment\r\nnum_ranks 3\r\n"
                               "rank 0{ /* one\r\nmore */\r\n"
                               "\tsend: send 64 b to 2 nic 1 tag 5000000000 cpu 77 // labelled\r\n"
                               "  calc 0\r\nb_2 : calc 30\r\nsend requires b_2\r\nsend 0b to 2}\r\n"
                               "rank 1 {}\r\nrank 2\r\n{\r\nrecv 1b from -1 tag -1\r\n"
                               "recv 0b from 0 tag -1 }";
    fixture *f = *state;
    const char *packed = scratch_path(f, "packed.GOAL.gz");
    gzFile file = gzopen(packed, "wb");

    assert_int_equal(gzputs(file, text), strlen(text));
    assert_int_equal(gzclose(file), Z_OK);
    json_t *results = simulate(f, IDEAL, goal(f, text), packed);
    assert_true(json_equal(json_at(results, "jobs.0.operations"),
                           parse_json(f, "{\"send\": 2, \"recv\": 2, \"calc\": 2}")));
    assert_true(
        json_equal(json_at(results, "jobs.0.operations"), json_at(results, "jobs.1.operations")));
    assert_near(number_at(results, "jobs.0.bytes"), 64, 0);
    assert_near(number_at(results, "jobs.1.time_ns"), 30, 0);
}

static void a_cpu_serves_operations_as_they_become_ready(void **state)
{
    assert_near(ideal_time(*state, TWO_RANKS("calc 100\ncalc 50 cpu 1\ncalc 7", "")), 107, 0);
    assert_near(ideal_time(*state, TWO_RANKS("calc 100\nsend 1b to 1",
                                             "r: recv 1b from 0\nc: calc 5\nc requires r")),
                105, 0);
    assert_near(ideal_time(*state, TWO_RANKS("a: calc 100\nb: calc 30 cpu 1\nb irequires a", "")),
                100, 0);
    assert_near(ideal_time(*state, TWO_RANKS("a: calc 100\nb: calc 30 cpu 1\nb requires a", "")),
                130, 0);
}

static void only_a_large_send_waits_for_its_receive(void **state)
{
#define LATE_RECEIVE(size)                                                                         \
    TWO_RANKS("s: send " size " to 1\nc: calc 500\nc requires s", "calc 1000\nrecv 1b from 0")
    assert_near(ideal_time(*state, LATE_RECEIVE("65535b")), 1000, 0);
    assert_near(ideal_time(*state, LATE_RECEIVE("65536b")), 1500, 0);
    assert_near(number_at(simulate(*state, IDEAL, goal(*state, LATE_RECEIVE("9b")),
                                   "cluster.direct.eager_limit=8"),
                          "time_ns"),
                1500, 0);
}

static void packets_are_cut_to_the_payload(void **state)
{
    const char *trace = goal(*state, TWO_RANKS("send 4000b to 1", "recv 4000b from 0"));
    json_t *results = simulate(*state, RING, trace, "cluster.direct.packet_payload=256");

    assert_near(number_at(results, "fabric.packet_latency_cycles.count"), 16, 0);
}

static void a_message_without_a_partner_is_named(void **state)
{
    fixture *f = *state;
    const char *machines[] = {RING, "apenet.yaml"};

    for (size_t i = 0; i < WS_LENGTH(machines); i++) {
        assert_refused(f, WS_EDEADLOCK, "unmatched receive in rank 1: receive 'lost' of 8 bytes",
                       machines[i],
                       goal(f, TWO_RANKS("send 8b to 1 tag 1",
                                         "lost: recv 8b from 0 tag 2\nrecv 8b from -1 tag 1")));
        assert_int_equal(f->err.line, 6);
        assert_refused(f, WS_EDEADLOCK, "unmatched send in rank 0", machines[i],
                       goal(f, TWO_RANKS("send 8b to 1", "")));
        assert_refused(f, WS_EDEADLOCK, "rank 1 on node 1, waits for its receive 'r'", machines[i],
                       goal(f, TWO_RANKS("r: recv 8b from 1\ns: send 8b to 1\ns requires r",
                                         "r: recv 8b from 0\ns: send 8b to 0\ns requires r")));
    }
}

static void malformed_files_are_refused_at_their_line(void **state)
{
    static const struct {
        const char *text, *message;
        uint32_t line;
    } cases[] = {
        {"", "expected 'num_ranks'", 1},
        {"// old Mac\rnum_ranks 1\r", "lone carriage return", 1},
        {"num_ranks 0", "at least one rank", 1},
        {"\nnum_ranks 4000000000", "but the machine has 4", 2},
        {"num_ranks 1\nrank 1 {}", "at most 0", 2},
        {"num_ranks 1\nrank 0 {}\nrank 0 {}", "already has a block", 3},
        {"num_ranks 1\nrank 0 calc", "expected '{'", 2},
        {"num_ranks 1\nrank 0 {\ncalc 1", "ends inside this rank", 2},
        {"num_ranks 2\nrank 0 {\nrank 1 {}", "has no '}'", 3},
        {"num_ranks 1\n/* and\n", "ends inside this comment", 2},
        {TWO_RANKS("sned 1b to 1", ""), "expected send, recv or calc", 3},
        {TWO_RANKS("send 1 to 1", ""), "expected 'b'", 3},
        {TWO_RANKS("send 1b to -1", ""), "expected the rank", 3},
        {TWO_RANKS("calc 1.5", ""), "must be a whole number", 3},
        {TWO_RANKS("calc 1 5", ""), "expected the end of the line", 3},
        {TWO_RANKS("calc 1 tag 2", ""), "expected cpu", 3},
        {TWO_RANKS("calc 99999999999999999999", ""), "at most", 3},
        {TWO_RANKS("a: calc 1\na: calc 1", ""), "already used on line 3", 4},
        {TWO_RANKS("a: calc 1", "b: calc 1\nb requires a"), "has the label 'a'", 7},
        {TWO_RANKS("a: calc 1\nb: calc 1\nc: calc 1\na requires b\nb irequires a\nc requires a",
                   ""),
         "dependency cycle: 'b' waits for 'a', which waits for 'b'", 4},
    };
    fixture *f = *state;

    for (size_t i = 0; i < WS_LENGTH(cases); i++) {
        assert_refused(f, WS_EINPUT, cases[i].message, IDEAL, goal(f, cases[i].text));
        assert_int_equal(f->err.line, cases[i].line);
    }
}

static double hops_under(fixture *f, const char *mapping, const char *other)
{
    json_t *results = simulate(f, RING, "fabric.shape=[8]", mapping, other,
                               goal(f, TWO_RANKS("send 0b to 1", "recv 0b from 0")));

    return number_at(results, "fabric.flit_hops");
}

static void the_mapping_policy_places_ranks(void **state)
{
    double next_door = hops_under(*state, "cluster.mapping=linear", "--seed=1");

    assert_near(hops_under(*state, "cluster.mapping=spread", "--seed=1"), 4 * next_door, 0);
    assert_near(hops_under(*state, "cluster.mapping=linear", "jobs.0.nodes=[6, 1]"), 3 * next_door,
                0);
    assert_true(hops_under(*state, "cluster.mapping=random", "--seed=1") !=
                hops_under(*state, "cluster.mapping=random", "--seed=3"));
}

static void crowd(const void *params, const ws_mapping_view *view, uint32_t *nodes)
{
    (void)params;
    nodes[1] = view->nodes[0];
}

static void a_mapping_that_breaks_the_rule_is_named(void **state)
{
    static const ws_mapping_policy policy = {{WS_MAPPING_POLICY, "crowd", "", NULL}, crowd};
    fixture *f = *state;
    ws_simulation *simulation = NULL;

    assert_ok(f, ws_simulation_new("novo-g.yaml", &simulation, &f->err));
    assert_ok(f, ws_simulation_add_policy(simulation, &policy.policy, &f->err));
    assert_ok(f, ws_simulation_set(simulation, "cluster.mapping", "crowd", &f->err));
    assert_ok(f, ws_simulation_add_workload(simulation, goal(f, TWO_RANKS("", "")), &f->err));
    assert_fails(f, ws_simulation_validate(simulation, &f->err), WS_EINPUT,
                 "'crowd' put rank 1 on node 0");
    ws_simulation_free(simulation);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_form_of_the_syntax_is_read),
        TEST(a_cpu_serves_operations_as_they_become_ready),
        TEST(only_a_large_send_waits_for_its_receive),
        TEST(packets_are_cut_to_the_payload),
        TEST(a_message_without_a_partner_is_named),
        TEST(malformed_files_are_refused_at_their_line),
        TEST(the_mapping_policy_places_ranks),
        TEST(a_mapping_that_breaks_the_rule_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

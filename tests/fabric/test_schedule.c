/* The offline schedulers, and the verifier that stands behind them. */
#include "fabric/schedule/verify.h"
#include "fabric/state.h"
#include "rig.h"

static double batch_cycles(fixture *f, const char *settings, const char *batch)
{
    return number_at(
        run_study((rig){.f = f}, "novo-g.yaml", settings, TEXT(f, "batch: {%s}", batch)), "cycles");
}

static void balanced_comes_within_a_tenth_of_the_bound(void **state)
{
    static const uint32_t shapes[][3] = {{4, 4, 4}, {3, 3, 3}, {2, 2, 2},
                                         {8, 3, 2}, {5, 4, 1}, {9, 1, 1}};
    fixture *f = *state;

    for (size_t i = 0; i < WS_LENGTH(shapes); i++) {
        const uint32_t *k = shapes[i];
        const char *shape = TEXT(f, "shape: [%u, %u, %u]", k[0], k[1], k[2]);
        uint32_t links = 2 + (k[1] > 1 ? 2U : 0) + (k[2] > 1 ? 2U : 0),
                 hops = k[0] / 2 + k[1] / 2 + k[2] / 2;
        double link_bound = 64.0 * (k[0] * k[1] * k[2] - 1) / links;
        double limit = 1.1 * (link_bound + 28 * hops + 7 * (hops + 1));
        double cycles = batch_cycles(f, shape, "pattern: all_to_all");
        json_t *schedule = schedule_study(&(rig){.f = f}, "novo-g.yaml", shape, "batch: {}");

        assert_true(link_bound <= number_at(schedule, "lower_bound_cycles"));
        assert_true(number_at(schedule, "lower_bound_cycles") <= cycles);
        assert_true(cycles <= number_at(schedule, "cycles"));
        assert_true(number_at(schedule, "cycles") <= limit);
    }
}

static void balanced_is_never_slower_than_ocr(void **state)
{
    static const char *const shapes[] = {"[4, 4, 2]", "[8]", "[4, 4]"};
    static const char *const patterns[] = {"all_to_all",
                                           "neighbor",
                                           "bit_rotation",
                                           "random",
                                           "all_to_all, packets: 1",
                                           "all_to_all, packets: 4"};
    fixture *f = *state;

    for (size_t s = 0; s < WS_LENGTH(shapes); s++)
        for (size_t p = 0; p < 2 * WS_LENGTH(patterns); p++) {
            const char *batch =
                TEXT(f, "op: %s, pattern: %s", p % 2 ? "reduce" : "multicast", patterns[p / 2]);

            assert_true(batch_cycles(f, TEXT(f, "shape: %s", shapes[s]), batch) <=
                        batch_cycles(f, TEXT(f, "shape: %s, scheduler: ocr", shapes[s]), batch));
        }
}

/* The authors' own generator puts 25 and 8 trees on its busiest link for these two patterns. */
static void ocr_loads_the_links_as_the_authors_trees_do(void **state)
{
    rig r = {.f = *state};

    assert_int_equal(number_at(schedule_study(&r, "novo-g.yaml", "scheduler: ocr", "batch: {}"),
                               "collectives.0.period_cycles"),
                     25);
    assert_int_equal(
        number_at(schedule_study(&r, "novo-g.yaml", "scheduler: ocr", "batch: {pattern: neighbor}"),
                  "collectives.0.period_cycles"),
        8);
}

static void online_trees_go_along_z_first_and_need_no_tables(void **state)
{
    json_t *results = run_study((rig){.f = *state}, "novo-g.yaml",
                                "collectives: online, tables.routing: 1", "batch: {packets: 1}");

    assert_int_equal(number_at(results, "link_flits.5.4"),
                     2); /* only the sources in its own column */
    assert_int_equal(number_at(results, "link_flits.5.5"), 1);
    assert_int_equal(number_at(results, "flit_hops"), 64 * 63);
}

static void balanced_routes_around_failed_links(void **state)
{
    static const char failed[] =
        "shape: [3, 3], failed_links: [{node: 4, direction: +x}, {node: 4, direction: -y}]";
    fixture *f = *state;
    json_t *results = run_study((rig){.f = f}, "novo-g.yaml", failed, "batch: {packets: 8}");
    rig r = {.f = f};

    assert_int_equal(number_at(results, "values_checked"), 9 * 8 * 8 * 2);
    assert_int_equal(number_at(results, "link_flits.3.0") + number_at(results, "link_flits.7.3"),
                     8 * 8);
    assert_ok(f, rig_open(&r, "novo-g.yaml", TEXT(f, "%s, scheduler: ocr", failed)));
    assert_fails(f, rig_load(&r, "batch: {}"), WS_EINPUT,
                 "'ocr' took a link that is absent or has failed");
    assert_ok(f, rig_open(&r, "novo-g.yaml",
                          "topology: mesh, shape: [3], failed_links: [{node: 1, direction: +x}]"));
    assert_fails(f, rig_load(&r, "batch: {}"), WS_EINPUT, "cut node 2 off from node 0");
}

static void a_schedule_that_does_not_fit_is_refused(void **state)
{
    static const char *const cases[][3] = {
        {"tables.routing: 10", "multicast", "needs 11 entries, but fabric.tables.routing is 10"},
        {"tables.multicast: 0", "multicast", "the multicast table at node"},
        {"tables.reduction: 2", "reduce", "the reduction table at node"},
    };
    rig r = {.f = *state};
    uint32_t id;

    for (size_t i = 0; i < WS_LENGTH(cases); i++) {
        assert_ok(r.f, rig_open(&r, "novo-g.yaml", cases[i][0]));
        assert_fails(r.f, rig_load(&r, TEXT(r.f, "batch: {op: %s}", cases[i][1])), WS_EINPUT,
                     cases[i][2]);
    }
    assert_ok(r.f, rig_open(&r, "novo-g.yaml", "tables.routing: 2"));
    assert_ok(r.f, rig_plan(&r, &(ws_collective){.kind = WS_BARRIER}, &id));
    assert_ok(r.f, rig_plan(&r, &(ws_collective){.kind = WS_BARRIER}, &id));
    assert_fails(r.f, rig_plan(&r, &(ws_collective){.kind = WS_BARRIER}, &id), WS_EINPUT,
                 "needs 3 entries");
}

static void stripes_give_way_to_small_tables(void **state)
{
    rig r = {.f = *state};

    assert_true(number_at(schedule_study(&r, "novo-g.yaml", "shape: [4, 4, 2]", "batch: {}"),
                          "max_table_entries") > 6);
    assert_int_equal(number_at(schedule_study(&r, "novo-g.yaml",
                                              "shape: [4, 4, 2], tables.routing: 6", "batch: {}"),
                               "max_table_entries"),
                     6);
}

static void only_static_collectives_have_a_schedule(void **state)
{
    static const char *const cases[][2] = {
        {"topology: ideal", "has no switches"},
        {"collectives: unicast", "only `fabric.collectives: static`"},
        {"", "has no collective step"}};

    for (size_t i = 0; i < WS_LENGTH(cases); i++) {
        rig r = {.f = *state};

        assert_ok(r.f, rig_open(&r, NULL, cases[i][0]));
        assert_fails(r.f, ws_fabric_schedule(r.fabric, NULL, &r.f->err), WS_EINPUT, cases[i][1]);
    }
}

typedef enum {
    WRONG_PORT,
    TOO_EARLY,
    SAME_SLOT,
    LOST_INPUT,
    LOST_RESULT,
    WRONG_NODE,
    SHORT,
    TOO_QUICK,
    FAULTS
} fault;

static ws_arc *find_arc(const ws_graph *graph, bool from_terminal, uint32_t node, uint32_t skip)
{
    for (ws_arc *arc = graph->arcs.items;; arc++)
        if ((arc->from == WS_TERMINAL) == from_terminal && arc->to != WS_TERMINAL &&
            ws_arc_vertex(graph, arc)->node == node && !skip--)
            return arc;
}

/* Returns what the verifier should say. */
static const char *spoil(ws_graph *graph, fault how)
{
    ws_arc *link = find_arc(graph, false, 1, 0);
    ws_vertex *root = &graph->vertices.items[8];

    switch (how) {
    case WRONG_PORT:
        link->port ^= 2;
        return "a link that is absent";
    case TOO_EARLY:
        link->time = 1;
        return "leaves before it has arrived";
    case SAME_SLOT:
        find_arc(graph, true, 1, 0)->time = find_arc(graph, true, 1, 1)->time = 0;
        return "take one port in the same cycle";
    case LOST_INPUT:
        root->ins--;
        return "does not hold each contribution once";
    case LOST_RESULT:
        root->outs = 0;
        return "leads nowhere";
    case WRONG_NODE:
        ((ws_flow *)graph->plans.items->demand.flows)->root = 5;
        return "a member gets no result";
    case SHORT:
        graph->trees.items->chunks--;
        return "does not carry flow 0's data once";
    default:
        graph->plans.items->cycles--;
        return "as long as it says";
    }
}

static void the_verifier_finds_each_kind_of_fault(void **state)
{
    rig r = {.f = *state};

    for (fault how = 0; how < FAULTS; how++) {
        schedule_study(&r, "novo-g.yaml", "shape: [3, 3], scheduler: ocr", "batch: {op: reduce}");

        const char *message = spoil(&r.fabric->graph, how);

        assert_fails(r.f, ws_verify_plan(&r.fabric->graph, r.fabric->graph.plans.items, &r.f->err),
                     WS_EINTERNAL, message);
    }
    ((ws_fabric_config *)r.config)->table_entries[WS_ROUTING_TABLE] = 8;
    assert_fails(r.f, ws_verify_capacity(&r.fabric->graph, &r.f->err), WS_EINTERNAL,
                 "overflow a table");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(balanced_comes_within_a_tenth_of_the_bound),
        TEST(balanced_is_never_slower_than_ocr),
        TEST(ocr_loads_the_links_as_the_authors_trees_do),
        TEST(online_trees_go_along_z_first_and_need_no_tables),
        TEST(balanced_routes_around_failed_links),
        TEST(a_schedule_that_does_not_fit_is_refused),
        TEST(stripes_give_way_to_small_tables),
        TEST(only_static_collectives_have_a_schedule),
        TEST(the_verifier_finds_each_kind_of_fault),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The checks of conservation can fail: each is shown a fabric that has been tampered with. */
#include "fabric/terminal/streams.h"
#include "rig.h"

static rig load_reduction(fixture *f)
{
    rig r = {.f = f};

    assert_ok(f, rig_open(&r, NULL, "shape: [4]"));
    assert_ok(f, rig_load(&r, "batch: {op: reduce, packets: 2}"));
    return r;
}

static void a_lost_credit_is_found(void **state)
{
    rig r = load_reduction(*state);

    r.fabric->lanes[0].credits--;
    assert_fails(r.f, rig_run(&r), WS_EINTERNAL, "flits and credits do not add up");
}

static void a_vc_that_is_never_freed_is_found(void **state)
{
    rig r = load_reduction(*state);

    r.fabric->links[0].free_vcs = 1;
    assert_fails(r.f, rig_run(&r), WS_EINTERNAL, "still in use");
}

static void a_lost_slot_is_found(void **state)
{
    rig r = load_reduction(*state);

    r.fabric->arcs.items[0].outstanding++;
    assert_fails(r.f, rig_run(&r), WS_EINTERNAL, "trees have taken");
}

static void a_wrong_contribution_is_found(void **state)
{
    rig r = load_reduction(*state);

    r.fabric->streams.items[0].steps[0].rank++;
    assert_fails(r.f, rig_run(&r), WS_EINTERNAL, "wrong values");
}

static void a_result_too_many_is_found(void **state)
{
    rig r = load_reduction(*state);

    assert_ok(r.f, rig_run(&r));
    r.fabric->streams.items[0].receive_round++;
    assert_fails(r.f, ws_fabric_finish(r.fabric, &r.f->err), WS_EINTERNAL, "results do not match");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_lost_credit_is_found),     TEST(a_vc_that_is_never_freed_is_found),
        TEST(a_lost_slot_is_found),       TEST(a_wrong_contribution_is_found),
        TEST(a_result_too_many_is_found),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

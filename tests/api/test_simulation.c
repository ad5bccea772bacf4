/* The public interface to single runs. */
#include "support/end_to_end.h"
#include "weftsim/policy/mapping.h"
#include "weftsim/weftsim.h"

static void release(void *simulation)
{
    ws_simulation_free(simulation);
}

static ws_simulation *ping_pong(fixture *f)
{
    ws_simulation *simulation;

    assert_ok(f, ws_simulation_new("apenet.yaml", &simulation, &f->err));
    assert_true(ws_arena_defer(&f->arena, release, simulation));
    assert_fails(f, ws_simulation_validate(simulation, &f->err), WS_EINPUT, "no workload");
    assert_ok(f, ws_simulation_add_workload(simulation, "ping-pong.yaml", &f->err));
    return simulation;
}

static void results_are_read_by_path_and_written_whole(void **state)
{
    fixture *f = *state;
    FILE *file = fopen(scratch_path(f, "r.json"), "w"), *full = fopen("/dev/full", "w");
    ws_results *results;
    double time, flag;

    assert_ok(f, ws_simulation_run(ping_pong(f), &results, &f->err));
    assert_ok(f, ws_results_number(results, "jobs.rally.time_ns", &time, &f->err));
    assert_ok(f, ws_results_number(results, "config.nic.tlb.enabled", &flag, &f->err));
    assert_near(flag, 1, 0);
    assert_fails(f, ws_results_number(results, "jobs.0.name", &flag, &f->err), WS_EINPUT,
                 "no number at");
    assert_ok(f, ws_results_write_json(results, file, &f->err));
    assert_near(number_at(parse_json(f, file_text(f, scratch_path(f, "r.json"))), "time_ns"), time,
                1e-12);
    assert_fails(f, ws_results_write_json(results, full, &f->err), WS_EIO, "No space left");
    fclose(file);
    fclose(full);
    ws_results_free(results);
}

static bool stop(void *calls, const ws_progress *progress)
{
    (void)progress;
    ++*(int *)calls;
    return false;
}

static void a_progress_hook_can_end_a_run(void **state)
{
    fixture *f = *state;
    ws_simulation *simulation = ping_pong(f);
    int calls = 0;

    assert_ok(f, ws_simulation_set(simulation, "jobs.0.repeat", "1e7", &f->err));
    ws_simulation_set_progress(simulation, (ws_progress_hook){stop, &calls});
    assert_int_equal(ws_simulation_run(simulation, &(ws_results *){0}, &f->err), WS_ECANCELLED);
    assert_int_equal(calls, 1);
}

static void a_policy_needs_a_name_of_its_own(void **state)
{
    fixture *f = *state;
    ws_simulation *simulation = ping_pong(f);

    assert_fails(f, ws_simulation_add_policy(simulation, &(ws_policy){.kind = "mapping"}, &f->err),
                 WS_EINPUT, "a kind and a name");
    assert_fails(f,
                 ws_simulation_add_policy(simulation,
                                          &(ws_policy){.kind = WS_MAPPING_POLICY, .name = "linear"},
                                          &f->err),
                 WS_EINPUT, "already");
    assert_fails(f,
                 ws_simulation_add_plugin(simulation, scratch_file(f, "text.so", "text"), &f->err),
                 WS_EIO, "cannot load the plug-in");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(results_are_read_by_path_and_written_whole),
        TEST(a_progress_hook_can_end_a_run),
        TEST(a_policy_needs_a_name_of_its_own),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

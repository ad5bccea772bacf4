/* The public API, and the hooks that studies use. */
#include "api/simulation.h"
#include "base/json.h"
#include "cluster/machines.h"

#include <pthread.h>
#include <string.h>

#define JOBS "jobs: [{name: a, steps: &s [" KERNEL ", barrier]}, {name: b, repeat: 2, steps: *s}]"

static void release(void *simulation)
{
    ws_simulation_free(simulation);
}

static ws_simulation *prepare(fixture *f)
{
    ws_simulation *simulation = NULL;

    assert_ok(f, ws_simulation_new(scratch_file(f, "m.yaml", CLUSTER), &simulation, &f->err));
    assert_true(ws_arena_defer(&f->arena, release, simulation));
    assert_ok(f, ws_simulation_add_workload(simulation, scratch_file(f, "w.yaml", JOBS), &f->err));
    ws_simulation_set_threads(simulation, 1);
    return simulation;
}

static void *run_one(void *simulation)
{
    ws_results *results = NULL;
    ws_error err;

    return ws_simulation_run(simulation, &results, &err) == WS_OK ? results : NULL;
}

static void simulations_run_side_by_side(void **state)
{
    fixture *f = *state;
    ws_simulation *mine = prepare(f);
    pthread_t thread;
    void *other = NULL;
    double slowdown = 0;

    assert_int_equal(pthread_create(&thread, NULL, run_one, prepare(f)), 0);
    ws_results *results = run_one(mine);
    assert_int_equal(pthread_join(thread, &other), 0);
    assert_same_results(results->json, ((ws_results *)other)->json);
    assert_ok(f, ws_results_number(results, "jobs.b.slowdown", &slowdown, &f->err));
    assert_near(slowdown, number_at(results->json, "jobs.1.slowdown"), 0);
    assert_fails(f, ws_results_number(results, "jobs.b.name", &slowdown, &f->err), WS_EINPUT,
                 "no number at");

    FILE *file = fopen(scratch_path(f, "out"), "w");
    assert_ok(f, ws_results_write_text(results, file, &f->err));
    assert_ok(f, ws_results_write_json(results, file, &f->err));
    fclose(file);
    assert_contains(file_text(f, scratch_path(f, "out")), ".\n{\n  \"format_version\": 1");
    ws_results_free(results);
    ws_results_free(other);
}

static void validation_finds_what_a_run_would_refuse(void **state)
{
    fixture *f = *state;
    ws_simulation *simulation = prepare(f);

    assert_ok(f, ws_simulation_set(simulation, "jobs.a.repeat", "1e7", &f->err));
    assert_ok(f, ws_simulation_validate(simulation, &f->err));
    assert_ok(f, ws_simulation_set(simulation, "fabric.tables.reduction", "1", &f->err));
    assert_fails(f, ws_simulation_validate(simulation, &f->err), WS_EINPUT, "table");
}

static bool stop_once_under_way(void *context, const ws_progress *progress)
{
    *(double *)context = progress->done;
    assert_string_equal(progress->alone, "a");
    return progress->done <= 0;
}

static void the_progress_hook_can_cancel(void **state)
{
    fixture *f = *state;
    ws_simulation *simulation = prepare(f);
    ws_results *results = NULL;
    double done = 0;

    assert_ok(f, ws_simulation_set(simulation, "jobs.a.repeat", "1e6", &f->err));
    ws_simulation_set_progress(simulation, (ws_progress_hook){stop_once_under_way, &done});
    assert_fails(f, ws_simulation_run(simulation, &results, &f->err), WS_ECANCELLED, "cancelled");
    assert_true(done > 0 && done < 0.25);
    assert_null(results);
}

typedef struct {
    ws_arena *arena;
    const char *keys[8];
    ws_baseline baselines[8];
    size_t count;
} memory;

static bool find(void *context, const char *key, ws_baseline *out)
{
    const memory *kept = context;

    for (size_t i = 0; i < kept->count; i++) {
        *out = kept->baselines[i];
        if (strcmp(kept->keys[i], key) == 0)
            return true;
    }
    return false;
}

static void keep(void *context, const char *key, const ws_baseline *baseline)
{
    memory *kept = context;

    kept->keys[kept->count] = ws_arena_strdup(kept->arena, key);
    kept->baselines[kept->count++] = *baseline;
}

static json_t *run_with(fixture *f, const char *path, const char *value, memory *kept)
{
    ws_simulation *simulation = prepare(f);
    ws_baseline_cache cache = {kept, find, keep};
    ws_run_options options = {.threads = 1, .cache = kept ? &cache : NULL};
    ws_experiment *experiment = NULL;
    json_t *results = NULL;

    assert_ok(f, ws_simulation_set(simulation, path, value, &f->err));
    assert_ok(f, ws_simulation_load(simulation, &f->arena, &experiment, &f->err));
    assert_ok(f, ws_experiment_run(experiment, &options, &results, &f->err));
    return ws_json_keep(&f->arena, results);
}

static void baselines_are_cached_across_ways_of_sharing(void **state)
{
    fixture *f = *state;
    memory kept = {.arena = &f->arena};

    run_with(f, "jobs.a.qos", "0.5", &kept);
    assert_int_equal(kept.count, 2);
    assert_same_results(run_with(f, "gpu.sharing.policy", "smk", &kept),
                        run_with(f, "gpu.sharing.policy", "smk", NULL));
    assert_int_equal(kept.count, 2);
    run_with(f, "jobs.a.repeat", "3", &kept);
    assert_int_equal(kept.count, 3);
    run_with(f, "gpu.sms", "6", &kept);
    assert_int_equal(kept.count, 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(simulations_run_side_by_side),
        TEST(validation_finds_what_a_run_would_refuse),
        TEST(the_progress_hook_can_cancel),
        TEST(baselines_are_cached_across_ways_of_sharing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Sweep files, as far as their list of runs.
 * Seeds: configs/sweeps/?*.yaml configs/sweeps/sharing/?*.yaml */
#include "fuzz/support/harness.h"
#include "study/plan.h"

enum { MOST_RUNS_LISTED = 200 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ws_arena arena = {0};
    ws_study study = fuzz_study(&arena);
    const char *path = fuzz_file(&arena, "sweep.yaml", data, size);
    ws_node *root;
    ws_plan plan;
    ws_error err = {0};

    if (fuzz_accepts(ws_study_load(&study, path, &path, &root, &err), &err) &&
        fuzz_accepts(ws_plan_read(&study, root, &plan, &err), &err)) {
        ws_plan_name_run(&plan, ws_plan_runs(&plan) - 1, &err);
        if (ws_plan_runs(&plan) <= MOST_RUNS_LISTED)
            fuzz_require(ws_plan_expand(&study, &plan, NULL, &(ws_requests){0}, &err), &err);
    }
    ws_arena_free(&arena);
    return 0;
}

/* A run's record in the folder of a sweep that is resumed, and the tables and page made of it. */
#include "config/yaml.h"
#include "fuzz/support/harness.h"
#include "study/sweep_page.h"

static const char sweep[] = "{machine: apenet.yaml, workloads: ping-pong.yaml, seeds: 2,"
                            " axes: {fabric.link_latency: [1 cycle, 2 cycles]}}";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ws_arena arena = {0};
    ws_study study = fuzz_study(&arena);
    ws_batch batch = {.study = &study,
                      .store = {.folder = fuzz_folder(), .checksums = json_object()},
                      .slots = (ws_run_slot[]){{0}, {0}, {0}, {.key = 1}}};
    ws_gathered gathered;
    json_t *record;
    ws_node *root;
    ws_plan plan;
    ws_error err;

    fuzz_require(ws_store_make_folders(&batch.store, &arena, &err), &err);
    fuzz_file(&arena, WS_POINTS "/0000000000000000.rows.json", data, size);
    fuzz_require(ws_yaml_parse(&arena, "sweep", sweep, &root, &err), &err);
    fuzz_require(ws_plan_read(&study, root, &plan, &err), &err);
    fuzz_require(ws_plan_expand(&study, &plan, NULL, &batch.requests, &err), &err);

    fuzz_require(ws_store_read(&batch.store, &arena, 0, WS_POINT_ROWS, &record, &err), &err);
    ws_store_is_fresh(&batch.store, record);
    fuzz_require(ws_gather(&plan, &batch, &gathered, &err), &err);
    ws_csv_write(fuzz_sink(), &gathered.results);
    ws_table_print(fuzz_sink(), &gathered.overview, UINT32_MAX);
    fuzz_accepts(ws_sweep_page_write(fuzz_sink(), "sweep", &plan, &gathered, &err), &err);
    json_decref(batch.store.checksums);
    ws_arena_free(&arena);
    return 0;
}

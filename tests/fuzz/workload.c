/* Workload files, with their units and --set.
 * Seeds: workloads/?*.yaml workloads/apps/?*.yaml workloads/network/?* workloads/synthetic/?* */
#include "fuzz/support/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ws_arena arena = {0};

    fuzz_read_workload(&arena, fuzz_file(&arena, "workload.yaml", data, size), data, size);
    ws_arena_free(&arena);
    return 0;
}

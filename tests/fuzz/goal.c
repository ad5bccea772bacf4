/* GOAL files. */
#include "fuzz/support/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ws_arena arena = {0};

    fuzz_read_workload(&arena, fuzz_file(&arena, "trace.goal", data, size), NULL, 0);
    ws_arena_free(&arena);
    return 0;
}

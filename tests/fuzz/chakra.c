/* Chakra traces of two ranks, which are the same but for the second's last byte. */
#include "fuzz/support/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ws_arena arena = {0};
    char *other = ws_arena_strndup(&arena, (const char *)data, size);

    if (size)
        other[size - 1] ^= 1;
    fuzz_file(&arena, "trace.0.et", data, size);
    fuzz_file(&arena, "trace.1.et", other, size);
    fuzz_read_workload(&arena, fuzz_folder(), NULL, 0);
    ws_arena_free(&arena);
    return 0;
}

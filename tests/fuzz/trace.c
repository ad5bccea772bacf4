/* Accel-Sim traces. The input is the file kernel-1.traceg. If it has a form feed, what comes before
 * that is the kernelslist.g. */
#include "fuzz/support/harness.h"
#include "kernel/sources.h"
#include "ptx/drive.h"

#include <string.h>

enum { SLOTS = 2, MOST_KERNELS = 3 };

/* Without slashes, a list names no file outside the scratch folder and the presets. */
static const char *write_list(ws_arena *arena, const uint8_t *data, size_t size)
{
    char *text = WS_NEW(arena, char, size + 1);

    for (size_t i = 0; i < size; i++)
        text[i] = (char)(data[i] == '/' ? '_' : data[i]);
    return fuzz_file(arena, "kernelslist.g", text, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *feed = size ? memchr(data, '\f', size) : NULL;
    size_t skipped = feed ? (size_t)(feed - data) + 1 : 0;
    ws_arena arena = {0};
    const char *path = fuzz_file(&arena, "kernel-1.traceg", data + skipped, size - skipped);
    ws_kernel_list list;
    stream_totals totals;
    ws_error err;

    if (feed)
        path = write_list(&arena, data, skipped - 1);
    if (fuzz_accepts(
            ws_trace_load(&arena, fuzz_study(&arena).inputs, path, WS_NOWHERE, &list, &err), &err))
        for (uint32_t i = 0; i < WS_MIN(list.count, MOST_KERNELS); i++)
            fuzz_accepts(drive(list.kernels[i], NULL, SLOTS, &totals, NULL, &err), &err);
    ws_arena_free(&arena);
    return 0;
}

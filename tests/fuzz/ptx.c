/* PTX: parsed, lowered, and run for two CTAs under a bound on instructions. A kernel that ends is
 * run again without the host's vector instructions, and must give the same stream. Seeds:
 * workloads/kernels/?*.ptx */
#include "base/random.h"
#include "config/yaml.h"
#include "fuzz/support/harness.h"
#include "kernel/ptx/module.h"
#include "kernel/sources.h"
#include "ptx/drive.h"

#include <stdlib.h>
#include <string.h>

enum { SLOTS = 2, MOST_BYTES = 1 << 16, MOST_PARAMETER_BYTES = 256 };

static const char *argument(ws_arena *arena, ptx_span parameter, uint32_t index)
{
    const char *members = "";

    if (parameter.holds == PTX_A_REAL)
        return ws_arena_printf(arena, "{f%u: 1.5}", 8 * parameter.bytes);
    if (parameter.bytes == sizeof(uint64_t))
        return ws_arena_printf(arena, "{buffer: b%u, type: u32, count: 512, init: {iota: {}}}",
                               index);
    for (uint32_t i = 0; i < parameter.bytes; i++)
        members = ws_arena_printf(arena, "%s{u8: %d},", members, i % 4 ? 0 : 20);
    return ws_arena_printf(arena, "{struct: [%s]}", members);
}

/* Large memories would only make the fuzzer slow. */
static bool is_small(const ptx_module *module)
{
    bool small = module->variable_bytes + module->static_shared_bytes <= MOST_BYTES &&
                 module->parameter_bytes <= MOST_PARAMETER_BYTES;

    for (uint32_t f = 0; f < module->functions.count; f++)
        small &= module->functions.items[f].registers.count +
                     module->functions.items[f].frame_bytes * WS_WARP_LANES <=
                 MOST_BYTES;
    return small;
}

static bool run(ws_arena *arena, ws_inputs *inputs, const ptx_module *module, bool host_vectors,
                stream_totals *totals)
{
    const ptx_spans *parameters = &module->functions.items[module->entry].parameters;
    const char *text = ws_arena_printf(arena,
                                       "ptx: '%s'\ngrid: 2\nblock: [20, 2]\nhost_vectors: %s\n"
                                       "dynamic_shared_bytes: 256\nmax_instructions: 2000\nargs:\n",
                                       module->path, host_vectors ? "true" : "false");
    ws_kernel_list list;
    ws_node *launch;
    ws_error err;

    for (uint32_t i = 0; i < parameters->count; i++)
        text = ws_arena_printf(arena, "%s- %s\n", text, argument(arena, parameters->items[i], i));
    fuzz_require(ws_yaml_parse(arena, "launch", text, &launch, &err), &err);
    return fuzz_accepts(ws_ptx_load(arena, inputs, launch, &list, &err), &err) &&
           fuzz_accepts(drive(list.kernels[0], NULL, SLOTS, totals, NULL, &err), &err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ws_arena arena = {0};
    ws_inputs *inputs = fuzz_study(&arena).inputs;
    const char *path = fuzz_file(&arena, "kernel.ptx", data, size);
    stream_totals fast, portable;
    ptx_module module;
    ws_error err;

    if (fuzz_accepts(ws_ptx_parse(&arena, inputs, path, NULL, WS_NOWHERE, &module, &err), &err) &&
        is_small(&module) && run(&arena, inputs, &module, true, &fast) &&
        (!run(&arena, inputs, &module, false, &portable) || fast.digest != portable.digest))
        abort();
    ws_arena_free(&arena);
    return 0;
}

/* Only libFuzzer defines the first, and calls the second. */
__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

typedef struct {
    size_t start, length;
} piece;

/* From one of the characters in `openers` up to the next of `closers`, at a random place. */
static piece pick(ws_random *random, const uint8_t *data, size_t size, const char *openers,
                  const char *closers)
{
    size_t start = ws_random_below(random, size), end;

    while (start < size && !strchr(openers, data[start]))
        start++;
    for (end = start + (start < size); end < size && !strchr(closers, data[end]);)
        end++;
    return (piece){start, end - start};
}

/* Few changes to bytes leave PTX that parses. So most put one statement, modifier or operand in
 * the place of another, or before it. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    static const char *const kinds[][2] = {
        {";", ";"}, {".", ". \t;"}, {",", ",;"}, {"%", ",;]+ "}, {"\n", "\n"}};
    ws_random random = {seed};
    uint64_t kind = ws_random_below(&random, WS_LENGTH(kinds) + 2);
    uint8_t copied[256];

    if (kind >= WS_LENGTH(kinds))
        return LLVMFuzzerMutate(data, size, most);

    piece from = pick(&random, data, size, kinds[kind][0], kinds[kind][1]);
    piece to = pick(&random, data, size, kinds[kind][0], kinds[kind][1]);
    to.length = kind < 2 && seed % 3 == 0 ? 0 : to.length;
    if (from.length > sizeof copied || size - to.length + from.length > most)
        return size;
    memcpy(copied, data + from.start, from.length);
    memmove(data + to.start + from.length, data + to.start + to.length,
            size - to.start - to.length);
    memcpy(data + to.start, copied, from.length);
    return size - to.length + from.length;
}

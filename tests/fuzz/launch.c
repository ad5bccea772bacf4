/* Launch files, for the PTX below, and descriptions of synthetic kernels. Either is run for a few
 * CTAs under a bound on instructions. */
#include "kernel/ptx/launch.h"
#include "base/json.h"
#include "config/yaml.h"
#include "fuzz/support/harness.h"
#include "kernel/sources.h"
#include "ptx/drive.h"

#include <string.h>

enum { SLOTS = 2, CTAS = 3, MOST_ELEMENTS = 4096 };

static const char ptx[] =
    ".const .f32 weights[8] = {1.0, 2.0}; .global .u64 _ZN2ns5totalE;\n"
    ".entry _Z4copyPjS_if(.param .u64 to, .param .u64 from, .param .u32 n, .param .f32 x) {\n"
    "  .reg .b32 %r<3>; .reg .b64 %d<2>; .reg .pred %p;\n"
    "  ld.param.u64 %d0, [to]; ld.param.u64 %d1, [from]; ld.param.u32 %r0, [n];\n"
    "  mov.u32 %r1, %tid.x; setp.ge.u32 %p, %r1, %r0; @%p ret;\n"
    "  mad.wide.u32 %d0, %r1, 4, %d0; mad.wide.u32 %d1, %r1, 4, %d1;\n"
    "  ld.global.u32 %r2, [%d1]; st.global.u32 [%d0], %r2; }\n"
    ".entry packed(.param .align 8 .b8 s[24]) .maxntid 64 { .reg .b64 %d; .shared .u64 tile[4];\n"
    "  ld.param.u64 %d, [s+8]; st.shared.u64 [tile], %d; st.u8 [%d], 1;\n"
    "  red.global.add.u64 [_ZN2ns5totalE], 1; }\n";

/* Large arrays would only make the fuzzer slow. */
static bool is_small(const ptx_bindings *buffers)
{
    for (uint32_t i = 0; i < buffers->count; i++)
        if (buffers->items[i].array.count > MOST_ELEMENTS)
            return false;
    return true;
}

static ws_status run(ws_arena *arena, const char *path, ws_error *err)
{
    ws_inputs *inputs = fuzz_study(arena).inputs;
    ws_kernel_list list;
    stream_totals totals;
    ws_node *root;

    WS_TRY(ws_yaml_load(arena, inputs, path, WS_NOWHERE, &root, err));
    if (ws_node_find(root, "synthetic")) {
        WS_TRY(ws_yaml_set(arena, root, "synthetic.instructions", "12", err));
        WS_TRY(ws_synthetic_load(arena, ws_node_find(root, "synthetic"), &list, err));
    } else {
        WS_TRY(ws_ptx_load(arena, inputs, root, &list, err));
        if (!is_small(&((const ptx_kernel *)list.kernels[0])->buffers))
            return WS_OK;
    }
    return drive_some(list.kernels[0], NULL, SLOTS, CTAS, &totals,
                      ws_json_keep(arena, json_object()), err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ws_arena arena = {0};
    ws_error err;

    /* Without slashes and escapes, it names no file outside the scratch folder and the presets. */
    if (size == 0 || memchr(data, '/', size) || memchr(data, '\\', size))
        return 0;
    fuzz_file(&arena, "k.ptx", ptx, strlen(ptx));
    fuzz_file(&arena, "k.bin", "sixteen bytes...", 16);
    fuzz_accepts(run(&arena, fuzz_file(&arena, "launch.yaml", data, size), &err), &err);
    ws_arena_free(&arena);
    return 0;
}

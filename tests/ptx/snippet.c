#include "ptx/snippet.h"

#include "base/json.h"
#include "config/yaml.h"
#include "kernel/buffers.h"
#include "kernel/sources.h"

enum { SLOTS = 3 };

ws_status load_launch(fixture *f, const char *path, const ws_kernel **kernel)
{
    ws_node *launch;
    ws_kernel_list list;

    WS_TRY(ws_yaml_load(&f->arena, f->inputs, path, WS_NOWHERE, &launch, &f->err));
    WS_TRY(ws_ptx_load(&f->arena, f->inputs, launch, &list, &f->err));
    *kernel = list.kernels[0];
    return WS_OK;
}

ws_status run_launch(fixture *f, const char *path, ws_buffers *buffers, stream_totals *totals,
                     json_t **results)
{
    const ws_kernel *kernel;

    WS_TRY(load_launch(f, path, &kernel));
    *results = ws_json_keep(&f->arena, json_object());
    return drive(kernel, buffers, SLOTS, totals, *results, &f->err);
}

ws_status run_snippet(fixture *f, snippet *s)
{
    ws_buffers *buffers = ws_buffers_new(&f->arena);
    json_t *results;

    scratch_file(
        f, "k.ptx",
        ws_arena_printf(&f->arena,
                        ".version 8.0\n.address_size 64\n%s\n"
                        ".entry k(.param .u64 p) { .reg .b32 %%r<16>, %%t;"
                        " .reg .b64 %%d<8>, %%out, %%own; .reg .b16 %%h<4>; .reg .pred %%p<4>;\n"
                        "ld.param.u64 %%out, [p]; mov.u32 %%t, %%tid.x;"
                        " mad.wide.u32 %%own, %%t, 4, %%out;\n"
                        "%s\nst.global.u32 [%%own], %%r0; ret; }\n",
                        s->outside ? s->outside : "", s->body));
    const char *launch =
        scratch_file(f, "k.yaml",
                     ws_arena_printf(&f->arena,
                                     "ptx: k.ptx\ngrid: [%u]\nblock: [%u]\nregisters: 32\n"
                                     "args: [{buffer: out, type: u32, count: %d}]\n%s",
                                     s->ctas ? s->ctas : 1, s->threads ? s->threads : WS_WARP_LANES,
                                     SNIPPET_WORDS, s->keys ? s->keys : ""));
    WS_TRY(run_launch(f, launch, buffers, &s->totals, &results));
    s->out = (const uint32_t *)ws_buffers_find(buffers, "out", 0)->contents;
    return WS_OK;
}

#include "kernel/trace/source.h"

#include "kernel/trace/body.h"

#include <stdlib.h>

/* Fewer than a V100 holds, so that keeping them costs no more memory than one launch would. */
enum { MAX_KEPT_WARPS = 4096 };

typedef struct {
    ws_kernel kernel;
    ws_inputs *inputs;
    ws_traced_cta *kept; /* every CTA, or NULL if launches stream them */
} traced_kernel;

typedef struct {
    ws_launch launch;
    ws_trace_body body;   /* if streamed */
    ws_traced_cta *slots; /* in the decoder's arena */
    uint64_t started;
} traced_launch;

static void close_launch(ws_launch *base)
{
    traced_launch *launch = (traced_launch *)base;

    ws_decoder_close(&launch->body.decoder);
    free(launch);
}

static ws_status reopen(const traced_kernel *traced, ws_decoder *decoder, ws_error *err)
{
    const ws_kernel *kernel = &traced->kernel;

    WS_TRY(ws_decoder_open(decoder, traced->inputs, kernel->loc.file, kernel->loc, err));
    if (decoder->header.ctas != kernel->ctas || decoder->header.threads != kernel->threads)
        return ws_fail(err, WS_EINPUT, kernel->loc, "the trace changed during the run");
    return WS_OK;
}

static ws_status open_launch(const ws_kernel *kernel, ws_buffers *buffers, uint32_t slots,
                             ws_launch **out, ws_error *err)
{
    const traced_kernel *traced = (const traced_kernel *)kernel;
    traced_launch *launch = calloc(1, sizeof *launch);

    (void)buffers;
    if (!launch)
        return ws_fail_memory(err);
    launch->launch.kernel = kernel;

    ws_status status = traced->kept ? WS_OK : reopen(traced, &launch->body.decoder, err);
    if (status == WS_OK &&
        !(launch->slots = WS_NEW(&launch->body.decoder.arena, ws_traced_cta, slots)))
        status = ws_fail_memory(err);
    if (status == WS_OK)
        *out = &launch->launch;
    else
        close_launch(&launch->launch);
    return status;
}

static ws_status start_cta(ws_launch *base, uint32_t slot, ws_error *err)
{
    traced_launch *launch = (traced_launch *)base;
    const traced_kernel *traced = (const traced_kernel *)base->kernel;

    if (!traced->kept)
        return ws_trace_read_cta(&launch->body, &launch->body.decoder.arena, &launch->slots[slot],
                                 err);
    launch->slots[slot] = traced->kept[launch->started++];
    return WS_OK;
}

static ws_status fetch(ws_launch *base, uint32_t slot, uint32_t warp, ws_op_run *run, ws_error *err)
{
    const ws_traced_cta *cta = &((traced_launch *)base)->slots[slot];

    (void)err;
    *run =
        (ws_op_run){cta->words + cta->warps[warp].start, cta->words + cta->warps[warp].end, true};
    return WS_OK;
}

static const ws_kernel_source trace_source = {
    .open = open_launch, .start_cta = start_cta, .fetch = fetch, .close = close_launch};

static ws_status describe(ws_arena *arena, ws_trace_body *body, uint64_t *budget,
                          traced_kernel *traced, ws_error *err)
{
    const ws_trace_header *header = &body->decoder.header;

    traced->inputs = body->decoder.inputs;
    traced->kernel = (ws_kernel){.source = &trace_source,
                                 .name = ws_arena_strdup(arena, header->name),
                                 .loc = {body->decoder.scanner.path, 1, 1},
                                 .ctas = header->ctas,
                                 .threads = header->threads,
                                 .registers = (uint32_t)header->registers,
                                 .shared_bytes = (uint32_t)header->shared_bytes,
                                 .stream = header->stream};
    if (!traced->kernel.name)
        return ws_fail_memory(err);
    if (*budget == 0 || header->ctas * header->warps > MAX_KEPT_WARPS)
        return WS_OK;
    if (!(traced->kept = WS_NEW(arena, ws_traced_cta, header->ctas)))
        return ws_fail_memory(err);
    for (ws_traced_cta *cta = traced->kept; cta < traced->kept + header->ctas; cta++) {
        WS_TRY(ws_trace_read_cta(body, arena, cta, err));
        *budget -= WS_MIN(*budget, sizeof *cta + cta->capacity * sizeof(ws_word));
    }
    return WS_OK;
}

ws_status ws_trace_kernel_load(ws_arena *arena, ws_inputs *inputs, const char *path, ws_loc from,
                               uint64_t *budget, const ws_kernel **out, ws_error *err)
{
    traced_kernel *traced = WS_NEW(arena, traced_kernel, 1);
    ws_trace_body body = {0};

    if (!traced)
        return ws_fail_memory(err);

    ws_status status = ws_decoder_open(&body.decoder, inputs, path, from, err);
    if (status == WS_OK)
        status = describe(arena, &body, budget, traced, err);
    ws_decoder_close(&body.decoder);
    *out = &traced->kernel;
    return status;
}

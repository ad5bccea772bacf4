/* The body of a kernel's trace: CTAs and their warps, in the grouped form or the raw one. */
#ifndef WS_KERNEL_TRACE_BODY_H
#define WS_KERNEL_TRACE_BODY_H

#include "kernel/kernel.h"
#include "kernel/trace/decoder.h"

/* One CTA's instruction streams. Zeroed means empty. */
typedef struct {
    ws_word *words;
    uint32_t capacity;
    struct {
        uint32_t start, end;
    } warps[WS_CTA_MAX_WARPS];
} ws_traced_cta;

/* Starts zeroed, with the decoder opened. */
typedef struct {
    ws_decoder decoder;
    uint64_t ctas_read;
    ws_words scratch; /* the CTA being read */
    /* Maps, so that memory follows what the file holds and not what its header says. */
    ws_map seen;      /* grouped: a bit for each CTA read */
    ws_map raw_index; /* from a warp's number in the grid to its place in `raw_warps` */
    WS_VEC(struct ws_raw_warp) raw_warps;
} ws_trace_body;

/* Reads the next CTA; its words live in `arena`, in the room that `cta` has if that will do. A
 * grouped trace is streamed. A raw one has to be read whole, which the first call does. After the
 * last CTA, checks that the file ends and records its checksum. */
ws_status ws_trace_read_cta(ws_trace_body *body, ws_arena *arena, ws_traced_cta *cta,
                            ws_error *err);

#endif

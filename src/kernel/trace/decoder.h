/* From a trace's instruction lines to the warp instruction stream. The part of a line that never
 * changes is decoded once per PC and then only compared; masks and addresses are read each time. */
#ifndef WS_KERNEL_TRACE_DECODER_H
#define WS_KERNEL_TRACE_DECODER_H

#include "base/map.h"
#include "base/vec.h"
#include "config/inputs.h"
#include "kernel/op.h"
#include "kernel/trace/header.h"
#include "kernel/trace/pattern.h"

typedef WS_VEC(ws_word) ws_words;

/* What a warp's earlier lines leave for its later ones. Zeroed at the warp's start. */
typedef struct {
    struct ws_remembered *latest;
    uint32_t groups;  /* of asynchronous copies, closed so far */
    bool second_half; /* raw form: the next LDGSTS line is the one with the global address */
    bool exited;      /* its latest line was an EXIT */
} ws_warp_history;

typedef struct {
    ws_scanner scanner;
    ws_trace_header header;
    ws_inputs *inputs;
    ws_arena arena; /* the decoder's own, for as long as the file is open */
    WS_VEC(struct ws_remembered *) entries;
    ws_map entry_at_pc;
    struct ws_remembered *first; /* where the last warp started */
    ws_pattern owner;            /* the columns that last named a warp */
} ws_decoder;

/* Opens the file and reads its header. Close the decoder even if this fails. */
ws_status ws_decoder_open(ws_decoder *decoder, ws_inputs *inputs, const char *path, ws_loc from,
                          ws_error *err);
void ws_decoder_close(ws_decoder *decoder);

/* Decodes the next `count` instruction lines onto `words`, which lives in the decoder's arena. */
ws_status ws_decode_lines(ws_decoder *decoder, uint64_t count, ws_warp_history *history,
                          ws_words *words);

/* Takes the four numbers that start a line in the raw form and in old versions: CTA, then warp. */
WS_INLINE bool ws_take_owner(const char **at, uint64_t owner[4])
{
    return ws_take_decimal(at, &owner[0]) && ws_take_decimal(at, &owner[1]) &&
           ws_take_decimal(at, &owner[2]) && ws_take_decimal(at, &owner[3]);
}

#endif

#include "kernel/trace/body.h"

#include <inttypes.h>
#include <string.h>

enum { CTAS_PER_KEY = 16 };

typedef struct ws_raw_warp {
    ws_words words;
    ws_warp_history history;
} raw_warp;

static ws_status index_of_cta(const ws_decoder *decoder, const uint64_t place[3], uint64_t *index)
{
    const uint64_t *grid = decoder->header.grid;

    if (place[0] >= grid[0] || place[1] >= grid[1] || place[2] >= grid[2])
        return ws_fail(decoder->scanner.err, WS_EINPUT,
                       ws_scanner_loc(&decoder->scanner, decoder->scanner.at),
                       "thread block %" PRIu64 ",%" PRIu64 ",%" PRIu64 " is outside the grid",
                       place[0], place[1], place[2]);
    *index = (place[2] * grid[1] + place[1]) * grid[0] + place[0];
    return WS_OK;
}

static ws_status refuse_warp(const ws_decoder *decoder, uint64_t warp)
{
    return ws_fail(decoder->scanner.err, WS_EINPUT,
                   ws_scanner_loc(&decoder->scanner, decoder->scanner.at),
                   "warp %" PRIu64 " is repeated, or outside a block of %u warps", warp,
                   decoder->header.warps);
}

/* Finds the next line and takes `text` from its start. The line stays current. */
static ws_status expect_line(ws_scanner *scanner, const char *text, const char **rest)
{
    WS_TRY(ws_scanner_seek(scanner));
    *rest = scanner->at;
    if (scanner->at == scanner->end || !ws_take_text(rest, text))
        return ws_scanner_expected(scanner, scanner->at, text);
    return WS_OK;
}

static ws_status expect_number(ws_scanner *scanner, const char *text, uint64_t *value)
{
    const char *at;

    WS_TRY(expect_line(scanner, text, &at));
    return ws_take_decimal(&at, value) ? WS_OK : ws_scanner_expected(scanner, at, "a number");
}

static ws_status mark_seen(ws_trace_body *body, uint64_t index)
{
    ws_scanner *scanner = &body->decoder.scanner;
    uint32_t seen = ws_map_get(&body->seen, index / CTAS_PER_KEY), bit = 1U << index % CTAS_PER_KEY;

    seen = seen == WS_ABSENT ? 0 : seen;
    if (seen & bit)
        return ws_fail(scanner->err, WS_EINPUT, ws_scanner_loc(scanner, scanner->at),
                       "this thread block was already traced");
    return ws_map_put(&body->decoder.arena, &body->seen, index / CTAS_PER_KEY, seen | bit)
               ? WS_OK
               : ws_fail_memory(scanner->err);
}

static ws_status read_cta_start(ws_trace_body *body)
{
    ws_decoder *decoder = &body->decoder;
    ws_scanner *scanner = &decoder->scanner;
    uint64_t place[3], index;
    const char *at;

    WS_TRY(ws_scanner_seek(scanner));
    if (scanner->at == scanner->end)
        return ws_fail(scanner->err, WS_EINPUT, ws_scanner_loc(scanner, scanner->at),
                       "the trace is truncated: it ends after %" PRIu64 " of %" PRIu64
                       " thread blocks",
                       body->ctas_read, decoder->header.ctas);
    WS_TRY(expect_line(scanner, "#BEGIN_TB", &at));
    ws_scanner_skip_line(scanner, at);
    WS_TRY(expect_line(scanner, "thread block =", &at));
    if (!ws_take_triple(&at, place))
        return ws_scanner_expected(scanner, at, "three coordinates, such as 0,0,0");
    WS_TRY(index_of_cta(decoder, place, &index));
    WS_TRY(mark_seen(body, index));
    ws_scanner_skip_line(scanner, at);
    return WS_OK;
}

static ws_status read_grouped(ws_trace_body *body, ws_traced_cta *cta)
{
    ws_decoder *decoder = &body->decoder;
    ws_scanner *scanner = &decoder->scanner;
    uint64_t seen = 0, warp, count;
    const char *at;

    WS_TRY(read_cta_start(body));
    for (uint32_t read = 0; read < decoder->header.warps; read++) {
        WS_TRY(ws_scanner_seek(scanner));
        if (scanner->at != scanner->end && *scanner->at == '#')
            return ws_fail(scanner->err, WS_EINPUT, ws_scanner_loc(scanner, scanner->at),
                           "the thread block is truncated: it ends after %u of its %u warps", read,
                           decoder->header.warps);
        WS_TRY(expect_number(scanner, "warp =", &warp));
        if (warp >= decoder->header.warps || seen & ws_bit((uint32_t)warp))
            return refuse_warp(decoder, warp);
        seen |= ws_bit((uint32_t)warp);
        ws_scanner_skip_line(scanner, scanner->at);
        WS_TRY(expect_number(scanner, "insts =", &count));
        ws_scanner_skip_line(scanner, scanner->at);
        cta->warps[warp].start = body->scratch.count;
        WS_TRY(ws_decode_lines(decoder, count, &(ws_warp_history){0}, &body->scratch));
        cta->warps[warp].end = body->scratch.count;
    }
    WS_TRY(expect_line(scanner, "#END_TB", &at));
    ws_scanner_skip_line(scanner, at);
    return WS_OK;
}

/* NULL if the warp has had no line. */
static raw_warp *find_raw_warp(const ws_trace_body *body, uint64_t number)
{
    uint32_t index = ws_map_get(&body->raw_index, number);

    return index == WS_ABSENT ? NULL : &body->raw_warps.items[index];
}

/* NULL if memory ran out. */
static raw_warp *add_raw_warp(ws_trace_body *body, uint64_t number)
{
    ws_arena *arena = &body->decoder.arena;
    bool added = ws_map_put(arena, &body->raw_index, number, body->raw_warps.count) &&
                 WS_VEC_PUSH(arena, &body->raw_warps, (raw_warp){0});

    return added ? find_raw_warp(body, number) : NULL;
}

static ws_status read_raw_line(ws_trace_body *body)
{
    ws_decoder *decoder = &body->decoder;
    const char *at = decoder->scanner.at;
    uint64_t owner[4], index;

    if (!ws_take_owner(&at, owner))
        return ws_scanner_expected(&decoder->scanner, at, "a thread block and a warp");
    WS_TRY(index_of_cta(decoder, owner, &index));
    if (owner[3] >= decoder->header.warps)
        return refuse_warp(decoder, owner[3]);

    uint64_t number = index * decoder->header.warps + owner[3];
    raw_warp *warp = find_raw_warp(body, number);
    if (!warp && !(warp = add_raw_warp(body, number)))
        return ws_fail_memory(decoder->scanner.err);
    body->scratch.count = 0;
    WS_TRY(ws_decode_lines(decoder, 1, &warp->history, &body->scratch));
    for (uint32_t i = 0; i < body->scratch.count; i++)
        if (!WS_VEC_PUSH(&decoder->arena, &warp->words, body->scratch.items[i]))
            return ws_fail_memory(decoder->scanner.err);
    return WS_OK;
}

static ws_status read_raw_file(ws_trace_body *body)
{
    const ws_trace_header *header = &body->decoder.header;
    ws_scanner *scanner = &body->decoder.scanner;
    uint64_t warps = header->ctas * header->warps;

    while (scanner->at != scanner->end) {
        WS_TRY(read_raw_line(body));
        WS_TRY(ws_scanner_seek(scanner));
    }
    /* The raw form has no counts, so only this shows that nothing was cut off. */
    for (uint64_t i = 0; i < warps; i++)
        if (!find_raw_warp(body, i) || !find_raw_warp(body, i)->history.exited)
            return ws_fail(scanner->err, WS_EINPUT, ws_scanner_loc(scanner, scanner->at),
                           "the trace is truncated: warp %" PRIu64
                           " of thread block number %" PRIu64 " does not end in EXIT",
                           i % header->warps, i / header->warps);
    return WS_OK;
}

static ws_status gather_raw(ws_trace_body *body, ws_traced_cta *cta)
{
    uint32_t warps = body->decoder.header.warps;
    ws_words *all = &body->scratch;

    if (body->ctas_read == 0)
        WS_TRY(read_raw_file(body));
    all->count = 0;
    for (uint32_t warp = 0; warp < warps; warp++) {
        const ws_words *words = &find_raw_warp(body, body->ctas_read * warps + warp)->words;
        if (!WS_VEC_RESERVE(&body->decoder.arena, all, words->count))
            return ws_fail_memory(body->decoder.scanner.err);
        memcpy(all->items + all->count, words->items, words->count * sizeof(ws_word));
        cta->warps[warp].start = all->count;
        cta->warps[warp].end = all->count += words->count;
    }
    return WS_OK;
}

static ws_status expect_end(ws_decoder *decoder)
{
    ws_scanner *scanner = &decoder->scanner;

    WS_TRY(ws_scanner_seek(scanner));
    if (scanner->at != scanner->end)
        return ws_scanner_expected(scanner, scanner->at,
                                   "the end of the file after the grid's last thread block");
    return ws_inputs_record(decoder->inputs, scanner->path, ws_reader_checksum(scanner->reader),
                            scanner->err);
}

ws_status ws_trace_read_cta(ws_trace_body *body, ws_arena *arena, ws_traced_cta *cta, ws_error *err)
{
    body->decoder.scanner.err = err;
    body->scratch.count = 0;
    WS_TRY((body->decoder.header.raw ? gather_raw : read_grouped)(body, cta));

    uint32_t count = body->scratch.count;
    if (!cta->words || count > cta->capacity) {
        /* An exact fit at first, since most kernels' CTAs are all alike. */
        cta->capacity = WS_MAX(count, 2 * cta->capacity);
        if (!(cta->words = WS_NEW(arena, ws_word, cta->capacity)))
            return ws_fail_memory(err);
    }
    if (count)
        memcpy(cta->words, body->scratch.items, count * sizeof(ws_word));
    return ++body->ctas_read == body->decoder.header.ctas ? expect_end(&body->decoder) : WS_OK;
}

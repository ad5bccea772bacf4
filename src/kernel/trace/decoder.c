#include "kernel/trace/decoder.h"

#include "kernel/coalesce.h"
#include "kernel/trace/fields.h"
#include "kernel/trace/opcodes.h"

enum {
    REMEMBERED_CODE = 1 << 20, /* bytes; PCs this far apart share an entry */
    MASK_DIGITS = 8,
    WINDOW_BYTES = 16 << 20, /* of shared or local memory in the generic address space */
    FIRST_WITHOUT_OWNER = 3, /* tracer version */
};

/* What was last seen at a PC. Warps mostly take one path, so a line is first compared with the one
 * that followed its predecessor last time, and only parsed if it differs. */
typedef struct ws_remembered {
    uint64_t mask_text;
    struct ws_remembered *next;
    ws_op op; /* under this mask */
    uint32_t mask;
    uint8_t mask_at;
    bool whole_line; /* the text goes to the line's end, and not only to its width */
    ws_trace_fields fields;
    ws_pattern text; /* from after any owner, with a gap for the mask */
} remembered;

ws_status ws_decoder_open(ws_decoder *decoder, ws_inputs *inputs, const char *path, ws_loc from,
                          ws_error *err)
{
    *decoder = (ws_decoder){.scanner = {.path = path, .line = 1, .err = err}, .inputs = inputs};
    WS_TRY(ws_reader_open(path, from, &decoder->scanner.reader, err));
    return ws_trace_header_read(&decoder->scanner, &decoder->arena, &decoder->header);
}

void ws_decoder_close(ws_decoder *decoder)
{
    ws_reader_close(decoder->scanner.reader);
    decoder->scanner.reader = NULL;
    ws_arena_free(&decoder->arena);
}

/* The addresses of one line. */
typedef struct {
    uint32_t mask, lanes, width;
    bool strided;
    uint64_t stride;
    uint64_t addresses[WS_WARP_LANES]; /* only the first, if strided */
} access;

WS_INLINE ws_status take_addresses(ws_scanner *scanner, const char **at, access *a)
{
    enum { LISTED, STRIDED, DELTAS };
    const char *start = *at;
    uint64_t mode, delta;

    if (!ws_take_decimal(at, &mode) || mode > DELTAS)
        return ws_scanner_expected(scanner, start, "an address mode of 0, 1 or 2");
    a->strided = mode == STRIDED;
    if (!a->lanes)
        return WS_OK;
    if (!ws_take_hex(at, &a->addresses[0]))
        return ws_scanner_expected(scanner, *at, "an address");
    if (mode == STRIDED)
        return ws_take_signed(at, &a->stride) ? WS_OK
                                              : ws_scanner_expected(scanner, *at, "a stride");
    for (uint32_t lane = 1; lane < a->lanes; lane++) {
        if (mode == LISTED ? !ws_take_hex(at, &a->addresses[lane]) : !ws_take_delta(at, &delta))
            return ws_scanner_expected(scanner, *at, "an address for each active lane");
        if (mode == DELTAS)
            a->addresses[lane] = a->addresses[lane - 1] + delta;
    }
    return WS_OK;
}

static const uint64_t *listed(access *a)
{
    for (uint32_t lane = 1; a->strided && lane < a->lanes; lane++)
        a->addresses[lane] = a->addresses[0] + lane * a->stride;
    return a->addresses;
}

static ws_sass_role resolve_generic(const ws_trace_header *header, uint64_t address, ws_op *op)
{
    if (header->shared_base && address - header->shared_base < WINDOW_BYTES) {
        op->kind = op->kind == WS_OP_STORE    ? WS_OP_SHARED_STORE
                   : op->kind == WS_OP_ATOMIC ? WS_OP_SHARED_ATOMIC
                                              : WS_OP_SHARED_LOAD;
        return WS_SASS_SHARED;
    }
    return header->local_base && address - header->local_base < WINDOW_BYTES ? WS_SASS_LOCAL
                                                                             : WS_SASS_GLOBAL;
}

/* Fills the op's `count`, and the line words after it. */
WS_INLINE void place_access(const ws_trace_header *header, ws_sass_role role, access *a,
                            ws_word *out)
{
    ws_op *op = &out->op;
    uint32_t count = 0;

    if (role == WS_SASS_GENERIC)
        role = resolve_generic(header, a->addresses[0], op);
    if (role == WS_SASS_SHARED) {
        bool atomic = op->kind == WS_OP_SHARED_ATOMIC;
        if (a->strided && !atomic && (a->stride == 0 || a->stride == a->width))
            count = (uint32_t)ws_ceil_div(a->stride * (a->lanes - 1) + a->width, WS_LINE_BYTES);
        else
            count = ws_bank_passes(listed(a), a->lanes, a->width, atomic);
    } else if (role == WS_SASS_LOCAL) {
        count = ws_coalesce_local(listed(a), a->mask, a->width, out + 1);
    } else if (op->kind == WS_OP_ATOMIC) {
        count = ws_coalesce_atomic(listed(a), a->lanes, a->width, out + 1);
    } else if (role == WS_SASS_GLOBAL) {
        count = a->strided ? ws_coalesce_strided(a->addresses[0], (int64_t)a->stride, a->lanes,
                                                 a->width, out + 1)
                           : ws_coalesce(a->addresses, a->lanes, a->width, out + 1);
    }
    op->count = (uint8_t)count;
}

static uint8_t group_register(uint32_t group)
{
    return (uint8_t)(WS_NO_REGISTER - 1 - group % WS_ASYNC_GROUPS);
}

/* From version 5 on, the line's immediate says how many groups may stay in flight. */
static void await_groups(const ws_warp_history *history, const char *at, ws_op *op)
{
    uint64_t spared;

    if (!ws_take_decimal(&at, &spared))
        spared = 0;
    for (uint32_t i = 0; i < WS_OP_SOURCES; i++)
        if (spared + i < WS_MIN(history->groups, WS_ASYNC_GROUPS - 1))
            op->sources[i] = group_register(history->groups - 1 - (uint32_t)spared - i);
}

/* Handles what follows the width, and moves `*next` past the words that the line gives. */
WS_INLINE ws_status finish_line(ws_decoder *decoder, const remembered *entry, const char *at,
                                ws_warp_history *history, ws_word **next)
{
    const ws_trace_fields *fields = &entry->fields;
    ws_word *out = *next;

    at = ws_skip_blanks(at);
    if (fields->width) {
        access a;
        a.mask = entry->mask;
        a.lanes = entry->op.lanes;
        a.width = fields->width;
        WS_TRY(take_addresses(&decoder->scanner, &at, &a));
        if (a.lanes)
            place_access(&decoder->header, fields->role, &a, out);
    }
    *next += 1 + (ws_op_has_lines(out->op.kind) ? out->op.count : 0);
    history->groups += fields->role == WS_SASS_COMMIT;
    if (fields->role == WS_SASS_AWAIT)
        await_groups(history, at, &out->op);
    if (out->op.kind == WS_OP_LOAD_ASYNC) {
        out->op.destination = group_register(history->groups);
        out->op.extra_dest = 0;
        if (decoder->header.raw && !history->second_half)
            *next = out;
        history->second_half = !history->second_half;
    }
    ws_scanner_skip_line(&decoder->scanner, at);
    return WS_OK;
}

WS_INLINE void set_mask(remembered *entry, uint64_t text, uint32_t mask)
{
    ws_op op = entry->fields.op;

    op.lanes = ws_popcount(mask) & 0x3f;
    /* With no lane's predicate true, a branch falls through and a barrier is passed by. */
    if (op.kind == WS_OP_JUMP || op.kind == WS_OP_BARRIER)
        op.kind = mask ? op.kind : op.kind == WS_OP_JUMP ? WS_OP_BRANCH : WS_OP_INT;
    entry->op = op;
    entry->mask_text = text;
    entry->mask = mask;
}

/* The columns that name a line's warp, which a grouped trace repeats. NULL if they are absent. */
WS_INLINE const char *skip_owner(ws_decoder *decoder, const char *start)
{
    const char *at = start;
    uint64_t unused[4];

    if (ws_pattern_matches(&decoder->owner, at))
        return at + decoder->owner.length;
    if (!ws_take_owner(&at, unused))
        return NULL;
    ws_pattern_set(&decoder->owner, start, at);
    return at;
}

/* Whether the line is the entry's, under any mask. */
WS_INLINE bool recognise(remembered *entry, const char *at)
{
    if (!ws_pattern_matches(&entry->text, at))
        return false;

    uint64_t text = ws_eight_bytes(at + entry->mask_at);
    uint32_t mask;
    if (text == entry->mask_text)
        return true;
    if (!ws_eight_hex_digits(text, &mask))
        return false;
    set_mask(entry, text, mask);
    return true;
}

/* Reads the line that is at `start`, from its mask on. Sets `*rest` to what follows its text. */
static ws_status learn(ws_decoder *decoder, const char *start, const char *mask_at,
                       remembered *entry, const char **rest)
{
    uint64_t mask;

    *rest = mask_at;
    if (!ws_take_hex(rest, &mask) || mask > UINT32_MAX)
        return ws_scanner_expected(&decoder->scanner, mask_at, "a mask of 32 lanes");
    WS_TRY(ws_trace_fields_read(decoder, rest, &entry->fields));
    set_mask(entry, ws_eight_bytes(mask_at), (uint32_t)mask);

    const char *end = memchr(*rest, '\n', (size_t)(decoder->scanner.end - *rest));
    entry->whole_line = !entry->fields.varies && end - start < WS_PATTERN_BYTES;
    *rest = entry->whole_line ? end + 1 : *rest;
    entry->mask_at = (uint8_t)(mask_at - start);
    ws_pattern_set(&entry->text, start, *rest);
    if (ws_word_length(mask_at) == MASK_DIGITS)
        ws_pattern_leave_gap(&entry->text, (size_t)(mask_at - start), MASK_DIGITS);
    return WS_OK;
}

/* NULL if memory ran out. */
static remembered *entry_of(ws_decoder *decoder, uint64_t pc)
{
    uint32_t index = ws_map_get(&decoder->entry_at_pc, pc % REMEMBERED_CODE);

    if (index != WS_ABSENT)
        return decoder->entries.items[index];

    remembered *entry = WS_NEW(&decoder->arena, remembered, 1);
    bool added = entry &&
                 ws_map_put(&decoder->arena, &decoder->entry_at_pc, pc % REMEMBERED_CODE,
                            decoder->entries.count) &&
                 WS_VEC_PUSH(&decoder->arena, &decoder->entries, entry);
    return added ? entry : NULL;
}

/* Finds the next line's entry by its PC. Sets `*rest` to what follows that entry's text. */
static ws_status look_up(ws_decoder *decoder, bool has_owner, remembered **found, const char **rest)
{
    const ws_trace_header *header = &decoder->header;
    ws_scanner *scanner = &decoder->scanner;
    uint64_t line_number, pc;

    WS_TRY(ws_scanner_seek(scanner));
    const char *start = scanner->at == scanner->end ? NULL
                        : has_owner                 ? skip_owner(decoder, scanner->at)
                                                    : scanner->at;
    const char *at = start;
    if (!at || (header->line_numbers && !ws_take_decimal(&at, &line_number)) ||
        !ws_take_hex(&at, &pc))
        return ws_scanner_expected(scanner, at ? at : scanner->at, "another instruction");

    if (!(*found = entry_of(decoder, pc)))
        return ws_fail_memory(scanner->err);
    *rest = start + (*found)->text.length;
    return recognise(*found, start) ? WS_OK : learn(decoder, start, at, *found, rest);
}

/* `count` is not 0, and `words` has room for all that the lines can give. */
WS_INLINE ws_status decode_batch(ws_decoder *decoder, uint32_t count, bool has_owner,
                                 ws_warp_history *history, ws_words *words)
{
    ws_scanner *scanner = &decoder->scanner;
    remembered **predicted = history->latest ? &history->latest->next : &decoder->first,
               *entry = NULL;
    ws_word *out = words->items + words->count;

    for (const char *at = scanner->at; count > 0; count--) {
        entry = *predicted;
        at = !entry || at == scanner->end ? NULL : has_owner ? skip_owner(decoder, at) : at;
        if (WS_LIKELY(at && recognise(entry, at))) {
            at += entry->text.length;
        } else {
            const char *rest;
            WS_TRY(look_up(decoder, has_owner, predicted, &rest));
            entry = *predicted;
            at = rest;
        }
        predicted = &entry->next;
        out->op = entry->op;
        if (entry->whole_line) {
            out++;
            scanner->at = at;
            scanner->line++;
        } else {
            WS_TRY(finish_line(decoder, entry, at, history, &out));
            at = scanner->at;
        }
    }
    history->latest = entry;
    history->exited = entry->fields.role == WS_SASS_EXIT;
    words->count = (uint32_t)(out - words->items);
    return WS_OK;
}

WS_MULTIVERSION ws_status ws_decode_lines(ws_decoder *decoder, uint64_t count,
                                          ws_warp_history *history, ws_words *words)
{
    enum { BATCH_LINES = 128 };
    bool has_owner = decoder->header.raw || decoder->header.tracer_version < FIRST_WITHOUT_OWNER;

    for (uint32_t batch; count > 0; count -= batch) {
        batch = (uint32_t)WS_MIN(count, BATCH_LINES);
        if (!WS_VEC_RESERVE(&decoder->arena, words, batch * (1 + WS_OP_MAX_LINES)))
            return ws_fail_memory(decoder->scanner.err);
        WS_TRY(decode_batch(decoder, batch, has_owner, history, words));
    }
    return WS_OK;
}

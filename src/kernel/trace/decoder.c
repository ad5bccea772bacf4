#include "kernel/trace/decoder.h"

#include "kernel/coalesce.h"
#include "kernel/trace/opcodes.h"

#include <string.h>

enum {
    REMEMBERED_PCS = 4096, /* direct-mapped: 64 KiB of code at 16 bytes an instruction */
    REMEMBERED_HEAD = 16,
    REMEMBERED_TEXT = 64,
    MAX_OPERANDS = 16,
    MAX_OPCODE = 64,
    MAX_WIDTH = 32,
    ZERO_UNIFORM_REGISTER = 63,
    ASYNC_GROUPS = 8,        /* tracked at once, each by a register number from the top */
    WINDOW_BYTES = 16 << 20, /* of shared or local memory in the generic address space */
    FIRST_WITHOUT_OWNER = 3, /* tracer version */
};

/* What follows the mask on a line: to the line's end if that never varies, else to its width. */
typedef struct {
    char text[REMEMBERED_TEXT];
    ws_op op;
    uint32_t length; /* of the text; 0 if there is none */
    uint8_t role;
    uint8_t width;
    bool whole_line;
} decoded;

/* What was last seen at a PC. Warps mostly take one path with one mask, so a line is first compared
 * with the one that followed its predecessor last time, and only parsed if it differs. */
typedef struct ws_remembered {
    char head[REMEMBERED_HEAD]; /* the PC and the mask */
    uint32_t head_length;
    uint32_t mask;
    struct ws_remembered *next;
    decoded rest;
} remembered;

ws_status ws_decoder_open(ws_decoder *decoder, ws_inputs *inputs, const char *path, ws_loc from,
                          ws_error *err)
{
    *decoder = (ws_decoder){.scanner = {.path = path, .line = 1, .err = err}, .inputs = inputs};
    decoder->latest = decoder->remembered = WS_NEW(&decoder->arena, remembered, REMEMBERED_PCS);
    if (!decoder->remembered)
        return ws_fail_memory(err);
    WS_TRY(ws_reader_open(path, from, &decoder->scanner.reader, err));
    return ws_trace_header_read(&decoder->scanner, &decoder->arena, &decoder->header);
}

void ws_decoder_close(ws_decoder *decoder)
{
    ws_reader_close(decoder->scanner.reader);
    decoder->scanner.reader = NULL;
    ws_arena_free(&decoder->arena);
}

static size_t word_length(const char *at)
{
    size_t length = 0;

    while (at[length] > ' ' && at[length] <= '~')
        length++;
    return length;
}

/* Uniform registers take numbers above the kernel's own, where there are any. */
static bool take_register(const ws_decoder *decoder, const char **at, uint8_t *number)
{
    const char *next = *at;
    bool uniform = ws_take_text(&next, "U");
    uint64_t index, own = decoder->header.registers;

    *number = WS_NO_REGISTER;
    if (*next == 'P' || (next[0] == 'R' && next[1] == 'Z')) {
        *at = ws_skip_blanks(next + word_length(next));
        return true;
    }
    if (*next++ != 'R' || !ws_take_decimal(&next, &index) || index > WS_NO_REGISTER)
        return false;
    if (!uniform)
        *number = (uint8_t)index;
    else if (index != ZERO_UNIFORM_REGISTER && own + index < WS_NO_REGISTER - ASYNC_GROUPS)
        *number = (uint8_t)(own + index);
    *at = next;
    return true;
}

/* Takes a count and that many registers, and keeps the first `room` that are not zero. */
static ws_status take_registers(ws_decoder *decoder, const char **at, uint8_t *kept, uint32_t room)
{
    const char *start = *at;
    uint64_t count;

    memset(kept, WS_NO_REGISTER, room);
    if (!ws_take_decimal(at, &count) || count > MAX_OPERANDS)
        return ws_scanner_expected(&decoder->scanner, start, "a count of registers");
    for (uint32_t used = 0; count > 0; count--) {
        uint8_t number;
        if (!take_register(decoder, at, &number))
            return ws_scanner_expected(&decoder->scanner, *at, "a register");
        if (number != WS_NO_REGISTER && used < room)
            kept[used++] = number;
    }
    return WS_OK;
}

static ws_status take_opcode(ws_decoder *decoder, const char **at, decoded *entry)
{
    char opcode[MAX_OPCODE] = {0};
    size_t length = word_length(*at);

    if (**at < 'A' || **at > 'Z')
        return ws_scanner_expected(&decoder->scanner, *at, "an opcode");
    memcpy(opcode, *at, WS_MIN(length, sizeof opcode - 1));
    *at = ws_skip_blanks(*at + length);

    ws_sass_class class = ws_sass_classify(opcode, (uint32_t)decoder->header.binary_version);
    entry->op.kind = class.kind;
    entry->role = class.role;
    if (class.known)
        return WS_OK;
    return ws_inputs_warn(decoder->inputs, decoder->scanner.err,
                          "unknown opcode %.*s runs as an integer instruction",
                          (int)strcspn(opcode, "."), opcode);
}

/* Whether the rest of a line has version 6's `Val`, which differing register values follow. */
static bool lists_values(const char *at)
{
    while (word_length(at) && *at != 'V')
        at = ws_skip_blanks(at + word_length(at));
    return *at == 'V';
}

/* The slow path: reads what follows the mask, field by field. */
static ws_status decode_text(ws_decoder *decoder, const char *start, decoded *entry)
{
    const char *at = ws_skip_blanks(start);
    uint64_t width;

    *entry = (decoded){0};
    WS_TRY(take_registers(decoder, &at, &entry->op.destination, 1));
    WS_TRY(take_opcode(decoder, &at, entry));
    WS_TRY(take_registers(decoder, &at, entry->op.sources, WS_OP_SOURCES));

    const char *width_at = at;
    if (!ws_take_decimal(&at, &width) || width > MAX_WIDTH)
        return ws_scanner_expected(&decoder->scanner, width_at, "an access width of 0 to 32 bytes");
    entry->width = (uint8_t)width;
    if (entry->op.kind == WS_OP_BARRIER) /* a trace gives no count of threads */
        entry->op.sources[WS_OP_SOURCES - 1] = WS_NO_REGISTER;
    /* A wide load names only the first register that it writes. */
    if (width >= 8 && entry->op.destination + 3 < WS_NO_REGISTER)
        entry->op.extra_dest = width >= 16 ? 3 : 1;

    size_t whole = strcspn(at, "\n") + (size_t)(at - start) + 1;
    bool is_plain = !width && (entry->role == WS_SASS_PLAIN || entry->role == WS_SASS_EXIT);
    entry->whole_line =
        is_plain && whole <= REMEMBERED_TEXT && start[whole - 1] == '\n' && !lists_values(at);
    entry->length = (uint32_t)(entry->whole_line ? whole : (size_t)(at - start));
    memcpy(entry->text, start, WS_MIN(entry->length, REMEMBERED_TEXT));
    return WS_OK;
}

/* Whether `at` starts with the first `length` bytes of `known`, which holds `size`. A masked
 * comparison of fixed size has no branch that depends on the length. */
WS_INLINE bool starts_with(const char *at, const char *known, uint32_t length, uint32_t size)
{
    static const uint64_t leading_ones[2 * REMEMBERED_TEXT / 8] = {
        UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX,
        UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    typedef uint64_t chunk __attribute__((vector_size(16)));
    chunk different = {0}, seen, expected, wanted;

    if (length - 1 >= size)
        return false;
    for (uint32_t i = 0; i < size; i += sizeof(chunk)) {
        memcpy(&seen, at + i, sizeof seen);
        memcpy(&expected, known + i, sizeof expected);
        memcpy(&wanted, (const char *)leading_ones + REMEMBERED_TEXT - length + i, sizeof wanted);
        different |= (seen ^ expected) & wanted;
    }
    return !(different[0] | different[1]);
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
        if (mode == LISTED ? !ws_take_hex(at, &a->addresses[lane]) : !ws_take_signed(at, &delta))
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
    return (uint8_t)(WS_NO_REGISTER - 1 - group % ASYNC_GROUPS);
}

/* From version 5 on, the line's immediate says how many groups may stay in flight. */
static void await_groups(const ws_warp_history *history, const char *at, ws_op *op)
{
    uint64_t spared;

    if (!ws_take_decimal(&at, &spared))
        spared = 0;
    for (uint32_t i = 0; i < WS_OP_SOURCES; i++)
        if (spared + i < WS_MIN(history->groups, ASYNC_GROUPS - 1))
            op->sources[i] = group_register(history->groups - 1 - (uint32_t)spared - i);
}

/* Handles what follows the remembered text, and says how many words the line gave. */
WS_INLINE ws_status finish_line(ws_decoder *decoder, const decoded *entry, const char *at,
                                uint32_t mask, ws_warp_history *history, ws_word *out,
                                uint32_t *words)
{
    at = ws_skip_blanks(at);
    if (entry->width) {
        access a;
        a.mask = mask;
        a.lanes = out->op.lanes;
        a.width = entry->width;
        WS_TRY(take_addresses(&decoder->scanner, &at, &a));
        if (a.lanes)
            place_access(&decoder->header, entry->role, &a, out);
    }
    *words = 1 + (ws_op_has_lines(out->op.kind) ? out->op.count : 0);
    history->groups += entry->role == WS_SASS_COMMIT;
    if (entry->role == WS_SASS_AWAIT)
        await_groups(history, at, &out->op);
    if (out->op.kind == WS_OP_LOAD_ASYNC) {
        out->op.destination = group_register(history->groups);
        out->op.extra_dest = 0;
        if (decoder->header.raw && !history->second_half)
            *words = 0;
        history->second_half = !history->second_half;
    }
    ws_scanner_skip_line(&decoder->scanner, at);
    return WS_OK;
}

/* Reads the PC and the mask, and makes that PC's entry the latest. */
WS_INLINE ws_status take_head(ws_decoder *decoder, const char **at)
{
    const char *start = *at;
    remembered *entry = decoder->latest->next;
    uint64_t pc, mask;

    if (entry && starts_with(start, entry->head, entry->head_length, REMEMBERED_HEAD)) {
        *at += entry->head_length;
        decoder->latest = entry;
        return WS_OK;
    }
    if (!ws_take_hex(at, &pc))
        return ws_scanner_expected(&decoder->scanner, start, "another instruction");

    const char *mask_at = *at;
    if (!ws_take_hex(at, &mask) || mask > UINT32_MAX)
        return ws_scanner_expected(&decoder->scanner, mask_at, "a mask of 32 lanes");
    entry =
        &decoder->remembered[pc / (decoder->header.binary_version < 70 ? 8 : 16) % REMEMBERED_PCS];
    memcpy(entry->head, start, REMEMBERED_HEAD);
    entry->head_length = (uint32_t)(*at - start);
    entry->mask = (uint32_t)mask;
    decoder->latest = decoder->latest->next = entry;
    return WS_OK;
}

WS_INLINE ws_status decode_line(ws_decoder *decoder, ws_warp_history *history, ws_word *out,
                                uint32_t *words)
{
    const ws_trace_header *header = &decoder->header;
    ws_scanner *scanner = &decoder->scanner;
    const char *at = scanner->at;
    uint64_t unused[4];

    if (((header->raw || header->tracer_version < FIRST_WITHOUT_OWNER) &&
         !ws_take_owner(&at, unused)) ||
        (header->line_numbers && !ws_take_decimal(&at, unused)))
        return ws_scanner_expected(scanner, at, "another instruction");
    WS_TRY(take_head(decoder, &at));

    decoded *entry = &decoder->latest->rest;
    uint32_t mask = decoder->latest->mask;
    if (WS_UNLIKELY(!starts_with(at, entry->text, entry->length, REMEMBERED_TEXT)))
        WS_TRY(decode_text(decoder, at, entry));
    at += entry->length;

    ws_op op = entry->op;
    op.lanes = ws_popcount(mask) & 0x3f;
    /* With no lane's predicate true, a branch falls through and a barrier is passed by. */
    if (WS_UNLIKELY(!mask) && (op.kind == WS_OP_JUMP || op.kind == WS_OP_BARRIER))
        op.kind = op.kind == WS_OP_JUMP ? WS_OP_BRANCH : WS_OP_INT;
    out->op = op;
    history->exited = entry->role == WS_SASS_EXIT;
    if (!entry->whole_line)
        return finish_line(decoder, entry, at, mask, history, out, words);
    *words = 1;
    scanner->at = at;
    scanner->line++;
    return WS_OK;
}

WS_MULTIVERSION ws_status ws_decode_lines(ws_decoder *decoder, uint64_t count,
                                          ws_warp_history *history, ws_words *words)
{
    ws_scanner *scanner = &decoder->scanner;

    for (; count > 0; count--) {
        uint32_t added;

        if (WS_UNLIKELY(scanner->at == scanner->end || *scanner->at < '0')) {
            WS_TRY(ws_scanner_seek(scanner));
            if (scanner->at == scanner->end)
                return ws_scanner_expected(scanner, scanner->at, "another instruction");
        }
        if (!WS_VEC_RESERVE(&decoder->arena, words, 1 + WS_OP_MAX_LINES))
            return ws_fail_memory(scanner->err);
        WS_TRY(decode_line(decoder, history, words->items + words->count, &added));
        words->count += added;
    }
    return WS_OK;
}

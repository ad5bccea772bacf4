#include "kernel/trace/fields.h"

#include "kernel/trace/opcodes.h"

#include <string.h>

enum { MAX_OPERANDS = 16, MAX_OPCODE = 64, MAX_WIDTH = 32, ZERO_UNIFORM_REGISTER = 63 };

/* Uniform registers take numbers above the kernel's own, where there are any. */
static bool take_register(const ws_decoder *decoder, const char **at, uint8_t *number)
{
    const char *next = *at;
    bool uniform = ws_take_text(&next, "U");
    uint64_t index, own = decoder->header.registers;

    *number = WS_NO_REGISTER;
    if (*next == 'P' || (next[0] == 'R' && next[1] == 'Z')) {
        *at = ws_skip_blanks(next + ws_word_length(next));
        return true;
    }
    if (*next++ != 'R' || !ws_take_decimal(&next, &index) || index > WS_NO_REGISTER)
        return false;
    if (!uniform)
        *number = (uint8_t)index;
    else if (index != ZERO_UNIFORM_REGISTER && own + index < WS_NO_REGISTER - WS_ASYNC_GROUPS)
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

static ws_status take_opcode(ws_decoder *decoder, const char **at, ws_trace_fields *fields)
{
    char opcode[MAX_OPCODE] = {0};
    size_t length = ws_word_length(*at);

    if (**at < 'A' || **at > 'Z')
        return ws_scanner_expected(&decoder->scanner, *at, "an opcode");
    memcpy(opcode, *at, WS_MIN(length, sizeof opcode - 1));
    *at = ws_skip_blanks(*at + length);

    ws_sass_class class = ws_sass_classify(opcode, (uint32_t)decoder->header.binary_version);
    fields->op.kind = class.kind;
    fields->role = class.role;
    if (class.known)
        return WS_OK;
    return ws_inputs_warn(decoder->inputs, decoder->scanner.err,
                          "unknown opcode %.*s runs as an integer instruction",
                          (int)strcspn(opcode, "."), opcode);
}

/* Whether the rest of a line has version 6's `Val`, which differing register values follow. */
static bool lists_values(const char *at)
{
    while (ws_word_length(at) && *at != 'V')
        at = ws_skip_blanks(at + ws_word_length(at));
    return *at == 'V';
}

ws_status ws_trace_fields_read(ws_decoder *decoder, const char **at, ws_trace_fields *fields)
{
    ws_op *op = &fields->op;
    uint64_t width;

    *fields = (ws_trace_fields){0};
    *at = ws_skip_blanks(*at);
    WS_TRY(take_registers(decoder, at, &op->destination, 1));
    WS_TRY(take_opcode(decoder, at, fields));
    WS_TRY(take_registers(decoder, at, op->sources, WS_OP_SOURCES));

    const char *width_at = *at;
    if (!ws_take_decimal(at, &width) || width > MAX_WIDTH)
        return ws_scanner_expected(&decoder->scanner, width_at, "an access width of 0 to 32 bytes");
    fields->width = (uint8_t)width;
    if (op->kind == WS_OP_BARRIER) /* a trace gives no count of threads */
        op->sources[WS_OP_SOURCES - 1] = WS_NO_REGISTER;
    /* A wide load names only the first register that it writes. */
    if (width >= 8 && op->destination + 3 < WS_NO_REGISTER)
        op->extra_dest = width >= 16 ? 3 : 1;
    fields->varies = width || (fields->role != WS_SASS_PLAIN && fields->role != WS_SASS_EXIT) ||
                     lists_values(*at);
    return WS_OK;
}

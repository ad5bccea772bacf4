#include "kernel/trace/header.h"

#include "kernel/kernel.h"

#include <string.h>

typedef enum { DECIMAL, HEX, VERSION, TRIPLE } field_form;

static const struct {
    const char *key;
    size_t offset;
    field_form form;
    bool required;
    uint64_t max;
} fields[] = {
    {"-grid dim =", offsetof(ws_trace_header, grid), TRIPLE, true, UINT32_MAX},
    {"-block dim =", offsetof(ws_trace_header, block), TRIPLE, true,
     WS_CTA_MAX_WARPS *WS_WARP_LANES},
    {"-shmem =", offsetof(ws_trace_header, shared_bytes), DECIMAL, true, 1 << 30},
    {"-nregs =", offsetof(ws_trace_header, registers), DECIMAL, true, 255},
    {"-binary version =", offsetof(ws_trace_header, binary_version), DECIMAL, true, 1000},
    {"-cuda stream id =", offsetof(ws_trace_header, stream), DECIMAL, false, UINT64_MAX},
    {"-shmem base_addr =", offsetof(ws_trace_header, shared_base), HEX, false, UINT64_MAX},
    {"-local mem base_addr =", offsetof(ws_trace_header, local_base), HEX, false, UINT64_MAX},
    {"-accelsim tracer version =", offsetof(ws_trace_header, tracer_version), VERSION, false, 6},
    {"-enable lineinfo =", offsetof(ws_trace_header, line_numbers), DECIMAL, false, 1},
};

/* The product, or UINT64_MAX if it does not fit. */
static uint64_t volume(const uint64_t sides[3])
{
    ws_u128 product = (ws_u128)sides[0] * sides[1] * sides[2];

    return product > UINT64_MAX ? UINT64_MAX : (uint64_t)product;
}

static ws_status read_field(ws_scanner *scanner, const char *at, size_t index, uint64_t *value)
{
    const char *start = at;
    field_form form = fields[index].form;

    if (form == TRIPLE &&
        !(ws_take_text(&at, "(") && ws_take_triple(&at, value) && ws_take_text(&at, ")")))
        return ws_scanner_expected(scanner, start, "three sizes, such as (256,1,1)");
    if ((form == DECIMAL && !ws_take_signed(&at, value)) ||
        (form == HEX && !ws_take_hex(&at, value)) ||
        (form == VERSION && ws_scan_digits(at, value) == at))
        return ws_scanner_expected(scanner, start, "a number");

    uint64_t size = form == TRIPLE ? volume(value) : *value;
    if (size > fields[index].max || (form == TRIPLE && size == 0))
        return ws_fail(scanner->err, WS_EINPUT, ws_scanner_loc(scanner, start),
                       "'%s' must come to between %d and %llu", fields[index].key, form == TRIPLE,
                       (unsigned long long)fields[index].max);
    return WS_OK;
}

static ws_status read_line(ws_scanner *scanner, ws_arena *arena, ws_trace_header *header,
                           uint64_t *seen)
{
    const char *at = scanner->at;

    if (ws_take_text(&at, "-kernel name =")) {
        size_t length = strcspn(at, "\n");
        while (length && ws_is_blank(at[length - 1]))
            length--;
        header->name = ws_arena_strndup(arena, at, length);
        return header->name ? WS_OK : ws_fail_memory(scanner->err);
    }
    for (uint32_t i = 0; i < WS_LENGTH(fields); i++)
        if (ws_take_text(&at, fields[i].key)) {
            *seen |= ws_bit(i);
            return read_field(scanner, at, i, (uint64_t *)((char *)header + fields[i].offset));
        }
    return WS_OK;
}

ws_status ws_trace_header_read(ws_scanner *scanner, ws_arena *arena, ws_trace_header *header)
{
    uint64_t seen = 0;

    *header = (ws_trace_header){.name = "kernel"};
    for (;;) {
        WS_TRY(ws_scanner_seek(scanner));
        if (scanner->at == scanner->end || *scanner->at != '-')
            break;
        WS_TRY(read_line(scanner, arena, header, &seen));
        ws_scanner_skip_line(scanner, scanner->at);
    }
    for (uint32_t i = 0; i < WS_LENGTH(fields); i++)
        if (fields[i].required && !(seen & ws_bit(i))) {
            ws_scanner_complain(scanner, scanner->at, "more of the header");
            ws_error_append(scanner->err, "; it lacks '%s'", fields[i].key);
            return WS_EINPUT;
        }
    if (scanner->at == scanner->end)
        return ws_scanner_expected(scanner, scanner->at, "#BEGIN_TB");
    header->ctas = volume(header->grid);
    header->threads = (uint32_t)volume(header->block);
    header->warps = (uint32_t)ws_ceil_div(header->threads, WS_WARP_LANES);
    header->raw = *scanner->at >= '0' && *scanner->at <= '9';
    return WS_OK;
}

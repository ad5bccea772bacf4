#include "kernel/buffers.h"

#include "base/vec.h"

#include <inttypes.h>
#include <string.h>

/* The CUDA driver's allocation granule. */
enum { ALIGNMENT = 2 * 1024 * 1024 };

struct ws_buffers {
    ws_arena *arena;
    WS_VEC(ws_buffer *) list;
    uint64_t next_offset;
};

ws_buffers *ws_buffers_new(ws_arena *arena)
{
    ws_buffers *buffers = WS_NEW(arena, ws_buffers, 1);

    if (buffers)
        buffers->arena = arena;
    return buffers;
}

ws_status ws_buffers_add(ws_buffers *buffers, const char *name, uint64_t bytes, ws_loc loc,
                         ws_buffer **out, ws_error *err)
{
    uint64_t region = WS_FIRST_BUFFER_REGION + buffers->list.count;

    if (region == WS_REGIONS)
        return ws_fail(err, WS_EINPUT, loc, "a job can have at most %d buffers",
                       WS_REGIONS - WS_FIRST_BUFFER_REGION);
    ws_buffer *buffer = WS_NEW(buffers->arena, ws_buffer, 1);
    if (!buffer || !WS_VEC_PUSH(buffers->arena, &buffers->list, buffer))
        return ws_fail_memory(err);
    *buffer = (ws_buffer){
        .name = name,
        .address = (region << WS_REGION_SHIFT) + buffers->next_offset,
        .bytes = bytes,
    };
    buffers->next_offset =
        ws_round_up(buffers->next_offset + bytes, ALIGNMENT) % ws_bit(WS_REGION_SHIFT - 1);
    *out = buffer;
    return WS_OK;
}

ws_status ws_buffers_declare(ws_buffers *buffers, const char *name, uint64_t bytes, ws_loc loc,
                             ws_error *err)
{
    ws_buffer *buffer;

    WS_TRY(ws_buffers_add(buffers, name, bytes, loc, &buffer, err));
    buffer->declared = true;
    return WS_OK;
}

ws_buffer *ws_buffers_find(const ws_buffers *buffers, const char *name, uint64_t bytes)
{
    for (uint32_t i = buffers->list.count; i-- > 0;) {
        ws_buffer *buffer = buffers->list.items[i];

        if ((buffer->declared || bytes == 0 || buffer->bytes == bytes) &&
            strcmp(buffer->name, name) == 0)
            return buffer;
    }
    return NULL;
}

ws_buffer *ws_buffers_at(const ws_buffers *buffers, uint64_t address)
{
    uint64_t index = (address >> WS_REGION_SHIFT) - WS_FIRST_BUFFER_REGION;

    return index < buffers->list.count ? buffers->list.items[index] : NULL;
}

ws_status ws_buffers_back(ws_buffers *buffers, ws_buffer *buffer, ws_error *err)
{
    buffer->contents = ws_arena_alloc(buffers->arena, buffer->bytes, 1);
    if (buffer->contents)
        return WS_OK;

    ws_status status = ws_fail_memory(err);
    ws_error_append(err, " for the %" PRIu64 " bytes of '%s'", buffer->bytes, buffer->name);
    return status;
}

#include "kernel/ptx/file.h"

#include "base/bits.h"
#include "base/reader.h"

#include <stdlib.h>

enum { FIRST_BYTES = 1 << 16 };

static ws_status read_all(ws_reader *reader, uint64_t most, char **contents, uint64_t *bytes,
                          ws_error *err)
{
    for (uint64_t capacity = FIRST_BYTES; *bytes <= most; capacity *= 2) {
        size_t wanted = WS_MIN(capacity, most + 1) - *bytes, got;
        char *grown = realloc(*contents, *bytes + wanted);

        if (!grown)
            return ws_fail_memory(err);
        *contents = grown;
        WS_TRY(ws_reader_bytes(reader, grown + *bytes, wanted, &got, err));
        *bytes += got;
        if (got < wanted) {
            grown[*bytes] = '\0';
            break;
        }
    }
    return WS_OK;
}

ws_status ws_ptx_read_file(ws_arena *arena, ws_inputs *inputs, const char *path, ws_loc from,
                           uint64_t most, ptx_file *file, ws_error *err)
{
    char *contents = NULL;
    uint64_t bytes = 0;
    ws_reader *reader;

    WS_TRY(ws_reader_open(path, from, &reader, err));
    ws_status status = read_all(reader, most, &contents, &bytes, err);
    *file = (ptx_file){contents, bytes, ws_reader_checksum(reader)};
    ws_reader_close(reader);
    if (!ws_arena_defer(arena, free, contents))
        return ws_fail_memory(err);
    WS_TRY(status);
    return ws_inputs_record(inputs, path, file->checksum, err);
}

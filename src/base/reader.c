#include "base/reader.h"

#include "base/bits.h"

#include <errno.h>
#include <lzma.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

/* Small enough that a parser finds the text still in the host's second-level cache. */
enum { BUFFER_BYTES = WS_LINE_MAX, XZ_INPUT_BYTES = 16 * 1024 };

/* What `xz -9` needs, with room to spare. */
enum { XZ_MEMORY_MIB = 512 };

struct ws_reader {
    gzFile file; /* passes bytes that are not gzip through unchanged */
    bool is_xz, at_end, started;
    lzma_stream xz;
    ws_loc loc;
    uint64_t checksum;
    char *next, *end; /* what is buffered and not yet handed out */
    uint8_t xz_input[XZ_INPUT_BYTES];
    char buffer[BUFFER_BYTES + 1 + WS_READER_SLACK];
};

static ws_status read_file(ws_reader *reader, void *to, size_t size, size_t *got, ws_error *err)
{
    int count = gzread(reader->file, to, (unsigned)size);
    int code;

    gzerror(reader->file, &code);
    if (code == Z_MEM_ERROR)
        return ws_fail_memory(err);
    if (code == Z_ERRNO)
        return ws_fail(err, WS_EIO, reader->loc, "cannot read the file: %s", strerror(errno));
    if (count < 0 || (count == 0 && code != Z_OK))
        return ws_fail(err, WS_EINPUT, reader->loc, "the gzip data is %s",
                       code == Z_BUF_ERROR ? "truncated" : "damaged");
    *got = (size_t)count;
    return WS_OK;
}

static ws_status read_xz(ws_reader *reader, void *to, size_t size, size_t *got, ws_error *err)
{
    lzma_stream *xz = &reader->xz;
    lzma_ret code = LZMA_OK;

    xz->next_out = to;
    xz->avail_out = size;
    while (code == LZMA_OK && xz->avail_out) {
        if (!xz->avail_in) {
            WS_TRY(read_file(reader, reader->xz_input, XZ_INPUT_BYTES, &xz->avail_in, err));
            xz->next_in = reader->xz_input;
        }
        code = lzma_code(xz, xz->avail_in ? LZMA_RUN : LZMA_FINISH);
    }
    if (code == LZMA_MEM_ERROR)
        return ws_fail_memory(err);
    if (code == LZMA_MEMLIMIT_ERROR)
        return ws_fail(err, WS_EINPUT, reader->loc, "the xz data needs more than %d MiB to unpack",
                       XZ_MEMORY_MIB);
    if (code != LZMA_OK && code != LZMA_STREAM_END)
        return ws_fail(err, WS_EINPUT, reader->loc, "the xz data is %s",
                       code == LZMA_BUF_ERROR ? "truncated" : "damaged");
    *got = size - xz->avail_out;
    return WS_OK;
}

/* Moves what is left to the front of the buffer, and reads up to `most` bytes behind it. */
static ws_status refill(ws_reader *reader, size_t most, ws_error *err)
{
    size_t kept = (size_t)(reader->end - reader->next);
    size_t got;

    memmove(reader->buffer, reader->next, kept);
    reader->next = reader->buffer;
    reader->end = reader->buffer + kept;
    WS_TRY((reader->is_xz ? read_xz : read_file)(reader, reader->end,
                                                 WS_MIN(most, BUFFER_BYTES - kept), &got, err));
    reader->checksum = lzma_crc64((const uint8_t *)reader->end, got, reader->checksum);
    reader->end += got;
    reader->at_end = got == 0;
    memset(reader->end, 0, 1 + WS_READER_SLACK);
    return WS_OK;
}

/* The first bytes are either the start of the text, or xz's magic number. */
static ws_status read_start(ws_reader *reader, ws_error *err)
{
    static const char xz_magic[] = "\xfd"
                                   "7zXZ";

    WS_TRY(refill(reader, XZ_INPUT_BYTES, err));
    if (memcmp(reader->buffer, xz_magic, sizeof xz_magic) != 0)
        return WS_OK;
    if (lzma_stream_decoder(&reader->xz, XZ_MEMORY_MIB << 20, LZMA_CONCATENATED) != LZMA_OK)
        return ws_fail_memory(err);
    reader->is_xz = true;
    reader->xz.avail_in = (size_t)(reader->end - reader->buffer);
    reader->xz.next_in = memcpy(reader->xz_input, reader->buffer, reader->xz.avail_in);
    reader->checksum = 0;
    reader->end = reader->buffer;
    return refill(reader, XZ_INPUT_BYTES, err);
}

ws_status ws_reader_open(const char *path, ws_loc from, ws_reader **out, ws_error *err)
{
    ws_reader *reader = malloc(sizeof *reader);

    if (!reader)
        return ws_fail_memory(err);
    memset(reader, 0, offsetof(ws_reader, xz_input));
    reader->loc.file = path;
    reader->next = reader->end = reader->buffer;
    reader->file = gzopen(path, "rbe");

    ws_status status = reader->file      ? read_start(reader, err)
                       : errno == ENOMEM ? ws_fail_memory(err)
                                         : ws_fail(err, WS_EIO, from, "cannot open '%s': %s", path,
                                                   strerror(errno));
    if (status == WS_OK)
        *out = reader;
    else
        ws_reader_close(reader);
    return status;
}

void ws_reader_close(ws_reader *reader)
{
    if (!reader)
        return;
    gzclose(reader->file);
    lzma_end(&reader->xz);
    free(reader);
}

/* Buffers at least one whole line and finds its '\n', or gives NULL at the end of the file. */
static ws_status buffer_line(ws_reader *reader, char **newline, ws_error *err)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";

    if (!reader->started && strncmp(reader->next, byte_order_mark, strlen(byte_order_mark)) == 0)
        reader->next += strlen(byte_order_mark);
    reader->started = true;
    while (!(*newline = memchr(reader->next, '\n', (size_t)(reader->end - reader->next)))) {
        if (reader->end - reader->next >= BUFFER_BYTES)
            return ws_fail(err, WS_EINPUT, reader->loc, "the line is longer than %d bytes",
                           WS_LINE_MAX);
        if (!reader->at_end)
            WS_TRY(refill(reader, BUFFER_BYTES, err));
        else if (reader->next < reader->end)
            *reader->end++ = '\n';
        else
            break;
    }
    return WS_OK;
}

ws_status ws_reader_line(ws_reader *reader, char **line, ws_error *err)
{
    char *newline;

    reader->loc.line++;
    reader->loc.column = 1;
    WS_TRY(buffer_line(reader, &newline, err));
    *line = newline ? reader->next : NULL;
    if (!newline) {
        reader->loc.line--;
        return WS_OK;
    }
    if (memchr(*line, '\0', (size_t)(newline - *line)))
        return ws_fail(err, WS_EINPUT, reader->loc,
                       "the line holds a zero byte; the file must be UTF-8 or ASCII text");
    reader->next = newline + 1;
    newline -= newline > *line && newline[-1] == '\r';
    *newline = '\0';
    return WS_OK;
}

ws_status ws_reader_lines(ws_reader *reader, uint32_t next_line, const char **begin,
                          const char **end, ws_error *err)
{
    char *newline;

    reader->loc.line = next_line;
    reader->loc.column = 1;
    WS_TRY(buffer_line(reader, &newline, err));
    *begin = reader->next;
    if (newline)
        for (reader->next = reader->end; reader->next[-1] != '\n';)
            reader->next--;
    *end = reader->next;
    return WS_OK;
}

ws_status ws_reader_bytes(ws_reader *reader, void *to, size_t size, size_t *got, ws_error *err)
{
    for (*got = 0; *got < size && !reader->at_end;) {
        size_t count = WS_MIN(size - *got, (size_t)(reader->end - reader->next));
        memcpy((char *)to + *got, reader->next, count);
        reader->next += count;
        *got += count;
        if (*got < size)
            WS_TRY(refill(reader, BUFFER_BYTES, err));
    }
    return WS_OK;
}

ws_loc ws_reader_loc(const ws_reader *reader)
{
    return reader->loc;
}

uint64_t ws_reader_checksum(const ws_reader *reader)
{
    return reader->checksum;
}

ws_status ws_file_checksum(const char *path, uint64_t *checksum, ws_error *err)
{
    char buffer[1 << 16];
    size_t got = sizeof buffer;
    ws_status status = WS_OK;
    ws_reader *reader;

    WS_TRY(ws_reader_open(path, (ws_loc){.file = path}, &reader, err));
    while (status == WS_OK && got == sizeof buffer)
        status = ws_reader_bytes(reader, buffer, sizeof buffer, &got, err);
    *checksum = ws_reader_checksum(reader);
    ws_reader_close(reader);
    return status;
}

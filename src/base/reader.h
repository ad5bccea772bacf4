/* Streamed input from a plain, gzip or xz file, in bounded memory. */
#ifndef WS_BASE_READER_H
#define WS_BASE_READER_H

#include "base/error.h"

enum {
    WS_LINE_MAX = 128 * 1024, /* bytes; a longer line is refused */
    WS_READER_SLACK = 64,     /* readable bytes past the end of any text handed out */
};

typedef struct ws_reader ws_reader;

/* `path` must outlive the reader. `from` is the place that named the file, to blame if it cannot
 * be opened. */
ws_status ws_reader_open(const char *path, ws_loc from, ws_reader **out, ws_error *err);
void ws_reader_close(ws_reader *reader);

/* Gives the next line, without its ending (LF or CRLF) or a byte-order mark, or NULL at the end.
 * The text may be changed, and lasts until the next call. */
ws_status ws_reader_line(ws_reader *reader, char **line, ws_error *err);

/* For parsers that scan in place: gives the next run of whole lines, each ending in '\n', or
 * `*begin == *end` at the end. The caller counts lines; `next_line` is the number of the first
 * one asked for, for errors. Do not mix with ws_reader_line. */
ws_status ws_reader_lines(ws_reader *reader, uint32_t next_line, const char **begin,
                          const char **end, ws_error *err);

/* For binary files: copies up to `size` bytes, fewer only at the end. */
ws_status ws_reader_bytes(ws_reader *reader, void *to, size_t size, size_t *got, ws_error *err);

/* The start of the line last given by ws_reader_line. */
ws_loc ws_reader_loc(const ws_reader *reader);

/* CRC-64/XZ of the uncompressed bytes read so far. */
uint64_t ws_reader_checksum(const ws_reader *reader);

/* The same for a whole file. */
ws_status ws_file_checksum(const char *path, uint64_t *checksum, ws_error *err);

#endif

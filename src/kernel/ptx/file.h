/* Reads a file into memory whole: PTX, whose lines may be of any length, or an array's contents. */
#ifndef WS_KERNEL_PTX_FILE_H
#define WS_KERNEL_PTX_FILE_H

#include "config/inputs.h"

typedef struct {
    const char *contents; /* a NUL follows, unless the file is too long */
    uint64_t bytes, checksum;
} ptx_file;

/* Stops one byte past `most`, so that the caller can refuse a file that is too long. `from` is the
 * place that named the file. */
ws_status ws_ptx_read_file(ws_arena *arena, ws_inputs *inputs, const char *path, ws_loc from,
                           uint64_t most, ptx_file *file, ws_error *err);

#endif

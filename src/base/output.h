/* A file that appears whole or not at all: it is written under another name, and renamed. */
#ifndef WS_BASE_OUTPUT_H
#define WS_BASE_OUTPUT_H

#include "base/arena.h"

#include <limits.h>
#include <stdio.h>

typedef struct {
    FILE *stream; /* write errors need no checks: ws_output_close finds them */
    char path[PATH_MAX];
    char temporary[PATH_MAX]; /* empty for a pipe or a device, which is written in place */
} ws_output;

ws_status ws_output_open(ws_output *output, const char *path, ws_error *err);

/* Keeps the file if `status`, of whatever wrote it, is WS_OK; otherwise leaves the path as it was
 * and returns `status`. */
ws_status ws_output_close(ws_output *output, ws_status status, ws_error *err);

/* Makes a folder and those above it, unless they exist. */
ws_status ws_make_folder(const char *path, ws_error *err);

/* Makes a folder under $TMPDIR, which goes with all that is in it when the arena does. */
ws_status ws_make_temporary_folder(ws_arena *arena, const char **path, ws_error *err);

#endif

/* A file that appears whole or not at all: it is written under another name, and renamed.
 * Meanwhile the signals that end a program wait (base/signals.h), so that nothing is left behind.
 */
#ifndef WS_BASE_OUTPUT_H
#define WS_BASE_OUTPUT_H

#include "base/arena.h"
#include "base/signals.h"

#include <limits.h>
#include <stdio.h>

typedef struct {
    FILE *stream; /* write errors need no checks: ws_output_close finds them */
    char path[PATH_MAX];
    char temporary[PATH_MAX]; /* empty if it is written in place */
    sigset_t signals_before;
} ws_output;

/* Whether the path is a pipe, a device or a stream that is already open, and cannot be replaced. */
bool ws_output_is_in_place(const char *path);

/* Of several that are open at once, close the latest first. */
ws_status ws_output_open(ws_output *output, const char *path, ws_error *err);

/* Keeps the file if `status`, of whatever wrote it, is WS_OK; otherwise leaves the path as it was
 * and returns `status`. */
ws_status ws_output_close(ws_output *output, ws_status status, ws_error *err);

/* Flushes a stream that may be NULL, and fails if any of `what` was lost. */
ws_status ws_stream_check(FILE *stream, const char *what, ws_error *err);

/* Makes a folder and those above it, unless they exist. */
ws_status ws_make_folder(const char *path, ws_error *err);

/* Makes a folder under $TMPDIR, which goes with all that is in it when the arena does. */
ws_status ws_make_temporary_folder(ws_arena *arena, const char **path, ws_error *err);

#endif

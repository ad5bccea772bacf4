/* Another program, run without a shell, whose output is read as it comes. */
#ifndef WS_STUDY_CHILD_H
#define WS_STUDY_CHILD_H

#include "base/vec.h"

#include <sys/types.h>

typedef struct {
    ws_arena *arena;
    pid_t pid;
    int pipe;          /* -1 once it has ended */
    int status;        /* then, as waitpid gives it */
    WS_VEC(char) text; /* its standard output and error so far, followed by a zero */
} ws_child;

/* `argv` ends with NULL, and its first word is looked for on the PATH. */
ws_status ws_child_start(ws_child *child, ws_arena *arena, const char *const *argv, ws_error *err);

/* Waits up to `milliseconds`, or without limit if that is negative, for more output or the end. */
ws_status ws_child_read(ws_child *child, int milliseconds, ws_error *err);

/* Reads up to the end. */
ws_status ws_child_finish(ws_child *child, ws_error *err);

#endif

/* Runs a few lines of PTX as a kernel. They may use %r0-15, %d0-7 (64 bits), %h0-3 (16 bits) and
 * %p0-3. %tid.x is in %t, the address of the thread's word of the buffer `out` in %own, and the
 * buffer's in %out. What they leave in %r0 is stored in that word. */
#ifndef WS_TESTS_PTX_SNIPPET_H
#define WS_TESTS_PTX_SNIPPET_H

#include "ptx/drive.h"
#include "support/support.h"

/* The line of the file on which a snippet's body starts, if its `outside` is one line. */
enum { SNIPPET_LINE = 6, SNIPPET_WORDS = 1024 };

typedef struct {
    const char *body;
    const char *outside; /* declarations before the entry; may be NULL */
    const char *keys;    /* more lines of the launch file; may be NULL */
    uint32_t threads;    /* 32 if 0 */
    uint32_t ctas;       /* 1 if 0 */
    /* Set by running. */
    const uint32_t *out;
    stream_totals totals;
} snippet;

ws_status run_snippet(fixture *f, snippet *s);

ws_status load_launch(fixture *f, const char *path, const ws_kernel **kernel);

/* Runs a launch file. `*results` lasts as long as the fixture. */
ws_status run_launch(fixture *f, const char *path, ws_buffers *buffers, stream_totals *totals,
                     json_t **results);

#endif

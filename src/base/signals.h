/* Putting off the signals that end a program (Ctrl-C, SIGTERM and SIGHUP) while it has something to
 * clean up. They take their usual effect once they are released. */
#ifndef WS_BASE_SIGNALS_H
#define WS_BASE_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

/* For this thread and those that it starts. Returns what to give to ws_endings_release. */
sigset_t ws_endings_hold(void);
void ws_endings_release(const sigset_t *before);

bool ws_ending_is_pending(void);

#endif

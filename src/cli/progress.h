/* The progress line, which only a terminal gets, and only once the work has lasted a while. */
#ifndef WS_CLI_PROGRESS_H
#define WS_CLI_PROGRESS_H

#include <stdbool.h>

typedef struct {
    bool on_terminal, drawn;
    double began_s;
} ws_progress_line;

ws_progress_line ws_progress_line_begin(void);

/* `done` is the share of the work, or negative if that is unknown. */
void ws_progress_line_show(ws_progress_line *line, double done, const char *detail);

/* Wipes the line. */
void ws_progress_line_end(ws_progress_line *line);

#endif

#include "cli/progress.h"

#include "base/stopwatch.h"
#include "report/text_table.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define QUIET_S 0.5
#define ERASE_TO_END "\x1b[K"

enum { BAR_WIDTH = 20, DETAIL_BYTES_MAX = 36 }; /* the line fits 80 columns, so it never wraps */

ws_progress_line ws_progress_line_begin(void)
{
    return (ws_progress_line){.on_terminal = isatty(STDERR_FILENO), .began_s = ws_wall_seconds()};
}

static void print_estimate(double done, double elapsed_s)
{
    double left_s = elapsed_s * (1 - done) / done;

    fputc('[', stderr);
    for (int i = 0; i < BAR_WIDTH; i++)
        fputc(i < (int)(done * BAR_WIDTH) ? '#' : '.', stderr);
    fprintf(stderr, "] %2.0f%%, %.0f %s left, ", 100 * done, left_s < 100 ? left_s : left_s / 60,
            left_s < 100 ? "s" : "min");
}

void ws_progress_line_show(ws_progress_line *line, double done, const char *detail)
{
    double elapsed_s = ws_wall_seconds() - line->began_s;

    if (!line->on_terminal || elapsed_s < QUIET_S)
        return;
    fputc('\r', stderr);
    if (done > 0)
        print_estimate(done, elapsed_s);
    else
        fprintf(stderr, "%.0f s so far, ", elapsed_s);
    ws_text_write_safely(detail, strnlen(detail, DETAIL_BYTES_MAX), stderr);
    fputs(ERASE_TO_END, stderr);
    fflush(stderr);
    line->drawn = true;
}

void ws_progress_line_end(ws_progress_line *line)
{
    if (line->drawn)
        fputs("\r" ERASE_TO_END, stderr);
    fflush(stderr);
    line->drawn = false;
}

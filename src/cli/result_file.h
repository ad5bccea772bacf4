/* Files that a command writes at its end. Ctrl-C keeps its usual, immediate effect at all other
 * times, since no file is open then; while one is, it waits. */
#ifndef WS_CLI_RESULT_FILE_H
#define WS_CLI_RESULT_FILE_H

#include "base/output.h"

#include <jansson.h>
#include <stdio.h>

typedef ws_status (*ws_result_writer)(const json_t *results, FILE *to, ws_error *err);

/* In both, `path` may be "-" for standard output, or NULL for nothing. */

/* Finds out before a long run that its results could not be kept. */
ws_status ws_result_file_check(const char *path, ws_error *err);

ws_status ws_result_file_write(const char *path, ws_result_writer write, const json_t *results,
                               ws_error *err);

/* For a file that is written as the work goes on; its stream is NULL if `path` is. The caller holds
 * the signals that end the program (base/signals.h) from the one call to the other. */
ws_status ws_result_stream_open(ws_output *output, const char *path, ws_error *err);
ws_status ws_result_stream_close(ws_output *output, ws_status status, ws_error *err);

bool ws_is_standard_output(const char *path);

#endif

/* Files that a command writes, where "-" is standard output and a NULL path is no file at all. */
#ifndef WS_CLI_RESULT_FILE_H
#define WS_CLI_RESULT_FILE_H

#include "base/output.h"
#include "cli/command.h"

bool ws_is_standard_output(const char *path);

/* Refuses a FILE option that would replace an operand, or what another such option writes. */
ws_status ws_result_files_keep_apart(const ws_arguments *arguments, ws_error *err);

/* Finds out before a long run that its results could not be kept. */
ws_status ws_result_file_check(const char *path, ws_error *err);

/* As ws_output_open and ws_output_close. The stream is NULL if `path` is. */
ws_status ws_result_file_open(ws_output *output, const char *path, ws_error *err);
ws_status ws_result_file_close(ws_output *output, ws_status status, ws_error *err);

#endif

#include "cli/result_file.h"

#include <string.h>

bool ws_is_standard_output(const char *path)
{
    return path && strcmp(path, "-") == 0;
}

ws_status ws_result_file_check(const char *path, ws_error *err)
{
    ws_output output;

    /* Opening a pipe may wait for its reader, and closing it ends what that reads. */
    if (!path || ws_is_standard_output(path) || ws_output_is_in_place(path))
        return WS_OK;
    WS_TRY(ws_output_open(&output, path, err));
    ws_output_close(&output, WS_ECANCELLED, err);
    return WS_OK;
}

ws_status ws_result_file_open(ws_output *output, const char *path, ws_error *err)
{
    output->stream = path ? stdout : NULL;
    return path && !ws_is_standard_output(path) ? ws_output_open(output, path, err) : WS_OK;
}

ws_status ws_result_file_close(ws_output *output, ws_status status, ws_error *err)
{
    return output->stream && output->stream != stdout ? ws_output_close(output, status, err)
                                                      : status;
}

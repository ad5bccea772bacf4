#include "cli/result_file.h"

#include "base/signals.h"

#include <string.h>
#include <sys/stat.h>

bool ws_is_standard_output(const char *path)
{
    return path && strcmp(path, "-") == 0;
}

/* A pipe or a device: opening it may wait for a reader, and it is written in place. */
static bool is_special(const char *path)
{
    struct stat file;

    return stat(path, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode);
}

/* Without a writer, opens the file and gives it up. */
static ws_status write_file(const char *path, ws_result_writer write, const json_t *results,
                            ws_error *err)
{
    sigset_t before = ws_endings_hold();
    ws_output output;

    if (is_special(path))
        ws_endings_release(&before);
    ws_status status = ws_output_open(&output, path, err);
    if (status == WS_OK && write)
        status = ws_output_close(&output, write(results, output.stream, err), err);
    else if (status == WS_OK)
        ws_output_close(&output, WS_ECANCELLED, err);
    ws_endings_release(&before);
    return status;
}

ws_status ws_result_file_check(const char *path, ws_error *err)
{
    if (!path || ws_is_standard_output(path) || is_special(path))
        return WS_OK;
    return write_file(path, NULL, NULL, err);
}

ws_status ws_result_file_write(const char *path, ws_result_writer write, const json_t *results,
                               ws_error *err)
{
    if (!path)
        return WS_OK;
    return ws_is_standard_output(path) ? write(results, stdout, err)
                                       : write_file(path, write, results, err);
}

ws_status ws_result_stream_open(ws_output *output, const char *path, ws_error *err)
{
    output->stream = path ? stdout : NULL;
    return path && !ws_is_standard_output(path) ? ws_output_open(output, path, err) : WS_OK;
}

ws_status ws_result_stream_close(ws_output *output, ws_status status, ws_error *err)
{
    return output->stream && output->stream != stdout ? ws_output_close(output, status, err)
                                                      : status;
}

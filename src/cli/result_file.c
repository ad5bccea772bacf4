#include "cli/result_file.h"

#include <string.h>
#include <sys/stat.h>

bool ws_is_standard_output(const char *path)
{
    return path && strcmp(path, "-") == 0;
}

static bool is_same_file(const char *one, const char *other)
{
    struct stat a, b;

    return strcmp(one, other) == 0 || (stat(one, &a) == 0 && stat(other, &b) == 0 &&
                                       a.st_dev == b.st_dev && a.st_ino == b.st_ino);
}

static bool replaces_file(const ws_given_option *given)
{
    return given->option->value && strcmp(given->option->value, "FILE") == 0 &&
           !ws_is_standard_output(given->value) && !ws_output_is_in_place(given->value);
}

ws_status ws_result_files_keep_apart(const ws_arguments *arguments, ws_error *err)
{
    const ws_given_option *options = arguments->options.items;

    for (uint32_t i = 0; i < arguments->options.count; i++) {
        const ws_given_option *given = &options[i];
        if (!replaces_file(given))
            continue;
        for (char *const *operand = arguments->operands; *operand; operand++)
            if (is_same_file(given->value, *operand))
                return ws_fail(err, WS_EINPUT, WS_NOWHERE, "--%s would replace the input '%s'",
                               given->option->name, *operand);
        for (const ws_given_option *other = options; other < given; other++)
            if (other->option != given->option && replaces_file(other) &&
                is_same_file(given->value, other->value))
                return ws_fail(err, WS_EINPUT, WS_NOWHERE, "--%s and --%s both name '%s'",
                               other->option->name, given->option->name, given->value);
    }
    return WS_OK;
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

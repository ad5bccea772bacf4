#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void ws_error_set(ws_error *err, ws_status status, ws_loc loc, const char *format, ...)
{
    va_list args;

    err->status = status;
    err->line = loc.line;
    err->column = loc.column;
    snprintf(err->file, sizeof err->file, "%s", loc.file ? loc.file : "");
    va_start(args, format);
    vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
}

void ws_error_append(ws_error *err, const char *format, ...)
{
    size_t used = strlen(err->message);
    va_list args;

    va_start(args, format);
    vsnprintf(err->message + used, sizeof err->message - used, format, args);
    va_end(args);
}

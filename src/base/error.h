/* Raising and passing on errors. */
#ifndef WS_BASE_ERROR_H
#define WS_BASE_ERROR_H

#include "weftsim/error.h"
#include "weftsim/param.h"

#include <assert.h>

#define WS_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* For faults that no file is to blame for. */
#define WS_NOWHERE ((ws_loc){0})

/* For our own bugs only, never for input. Checked in debug and sanitizer builds. */
#define WS_ASSERT(condition) assert(condition)

/* Returns from the calling function if `call` fails. */
#define WS_TRY(call)                                                                               \
    do {                                                                                           \
        ws_status tried_ = (call);                                                                 \
        if (tried_ != WS_OK)                                                                       \
            return tried_;                                                                         \
    } while (0)

void ws_error_set(ws_error *err, ws_status status, ws_loc loc, const char *format, ...) WS_PRINTF(4)
    __attribute__((cold));

/* Adds to the message; what does not fit is dropped. */
void ws_error_append(ws_error *err, const char *format, ...) WS_PRINTF(2);

/* Fills `err` and yields `status`. A macro, so that static analysis sees which status that is. */
#define ws_fail(err, status, loc, ...)                                                             \
    (ws_error_set(err, status, loc, __VA_ARGS__), (ws_status)(status))

#define ws_fail_memory(err) ws_fail(err, WS_ENOMEM, WS_NOWHERE, "out of memory")

#endif

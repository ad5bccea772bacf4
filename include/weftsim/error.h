/* How every weftsim function reports failure. The library never prints and never exits. */
#ifndef WEFTSIM_ERROR_H
#define WEFTSIM_ERROR_H

#include <stdint.h>

/* Marks what the shared library exports; everything else is hidden. */
#define WS_API __attribute__((visibility("default")))

typedef enum {
    WS_OK,
    WS_EINPUT,     /* a file, a setting or a policy's choice is wrong */
    WS_EIO,        /* a file cannot be read or written */
    WS_ENOMEM,     /* the host ran out of memory or threads */
    WS_EDEADLOCK,  /* the simulated system stopped; the message says who waits for what */
    WS_ECANCELLED, /* the caller asked the run to stop */
    WS_EINTERNAL,  /* a conservation check failed: a fault in weftsim */
} ws_status;

enum { WS_ERROR_FILE_MAX = 1024, WS_ERROR_MESSAGE_MAX = 2048 };

/* Owns its text, so it outlives whatever failed. */
typedef struct {
    ws_status status;
    char file[WS_ERROR_FILE_MAX]; /* empty if no file is to blame */
    uint32_t line, column;        /* from 1; 0 if unknown */
    char message[WS_ERROR_MESSAGE_MAX];
} ws_error;

#endif

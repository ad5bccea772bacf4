/* What makes a file of policies a plug-in. End it with
 *
 *     WS_PLUGIN(&my_policy);
 *
 * compile it with `cc -shared -fPIC -O2 mine.c -o mine.so`, and give it to `--plugin`. A plug-in
 * links against nothing. Its callbacks may run on several threads, so keep no mutable globals. */
#ifndef WEFTSIM_PLUGIN_H
#define WEFTSIM_PLUGIN_H

#include "weftsim/error.h"
#include "weftsim/policy.h"

/* Rises whenever a struct in weftsim/param.h or weftsim/policy* changes its layout. */
#define WS_PLUGIN_INTERFACE 2

typedef struct {
    uint32_t interface;          /* first in every version, so that a mismatch can be told */
    const void *const *policies; /* each starts with a ws_policy; the list ends with NULL */
} ws_plugin;

/* Takes the addresses of one or more policies, of any kinds. */
#define WS_PLUGIN(...)                                                                             \
    WS_API const ws_plugin weftsim_plugin = {WS_PLUGIN_INTERFACE,                                  \
                                             (const void *const[]){__VA_ARGS__, NULL}}

#endif

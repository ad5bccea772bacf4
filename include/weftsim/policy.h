/* What all policies share. Each kind has a header in weftsim/policy/ with a struct that starts
 * with a ws_policy and adds the kind's callbacks. A policy sees a read-only view and returns a
 * choice; the simulator checks the choice before applying it. */
#ifndef WEFTSIM_POLICY_H
#define WEFTSIM_POLICY_H

#include "weftsim/param.h"

typedef struct ws_policy {
    const char *kind; /* the WS_..._POLICY name from the kind's header */
    const char *name; /* what a machine file says to choose it */
    const char *doc;
    const ws_schema *schema; /* its own parameters, or NULL; callbacks get them as `params` */
} ws_policy;

#endif

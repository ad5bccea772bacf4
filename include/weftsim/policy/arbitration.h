/* Arbitration: who gets a contended VC or switch port. Chosen by `fabric.arbitration`. A policy
 * ranks each packet once at each switch. The highest rank wins, and equal ranks take turns. */
#ifndef WEFTSIM_POLICY_ARBITRATION_H
#define WEFTSIM_POLICY_ARBITRATION_H

#include "weftsim/policy.h"

#define WS_ARBITRATION_POLICY "arbitration"

enum { WS_PRIORITY_MAX = 65535 };

typedef struct {
    uint32_t hops_left; /* on the packet's path, or the longest path left in its tree */
    uint64_t age;       /* cycles since it, or the flit that it follows in its tree, was created */
    bool collective;    /* a table-routed flit */
} ws_contender;

typedef struct {
    ws_policy base;
    /* At most WS_PRIORITY_MAX. NULL ranks all packets alike. */
    uint32_t (*rank)(const void *params, const ws_contender *packet);
    /* Optional: a promise that `rank` does not read `age`. Trees are then ranked before the run. */
    bool ignores_age;
} ws_arbitration_policy;

#endif

/* Hands a step to the part of the node that carries it out. */
#ifndef WS_CLUSTER_DISPATCH_H
#define WS_CLUSTER_DISPATCH_H

#include "cluster/state.h"

/* Returns whether a notice or a completion will follow; if not, the step had nothing to do. For a
 * collective, sets `*round`. */
bool ws_dispatch(ws_runner *runner, uint32_t index, uint64_t *round);

/* For a collective that has just given this node its result: when the last member that the result
 * needs joined. Otherwise 0. */
ws_time ws_dispatch_last_join(const ws_runner *runner, uint32_t index, uint64_t round);

/* A job has a share of the node's GPU only from its arrival to its end there. */
void ws_dispatch_presence(ws_runner *runner, bool present);

#endif

/* The built-in mapping policies. */
#ifndef WS_WORKLOAD_MAPPINGS_H
#define WS_WORKLOAD_MAPPINGS_H

#include "weftsim/policy/mapping.h"

extern const ws_mapping_policy ws_mapping_linear, ws_mapping_random, ws_mapping_spread;

#endif

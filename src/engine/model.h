/* What a model tells the rest of the program about itself. Each list ends with NULL. */
#ifndef WS_ENGINE_MODEL_H
#define WS_ENGINE_MODEL_H

#include "stats/stats.h"
#include "weftsim/policy.h"

typedef struct {
    const ws_schema *const *schemas; /* of machine parameters; policies bring their own */
    const ws_policy *const *policies;
    const ws_stat_table *const *stats;
} ws_model;

#endif

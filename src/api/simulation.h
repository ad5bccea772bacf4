/* The inside of the public API's objects, for the program and for the rest of this folder. */
#ifndef WS_API_SIMULATION_H
#define WS_API_SIMULATION_H

#include "cluster/experiment.h"

struct ws_simulation {
    ws_arena arena;
    ws_registry registry;
    const char *const *preset_dirs;
    const char *machine;
    WS_VEC(ws_file_name) workloads;
    WS_VEC(ws_setting) settings;
    uint64_t seed;
    ws_run_options options;
};

struct ws_results {
    json_t *json;
};

/* Reads the simulation's files as they are now, into `arena`. */
ws_status ws_simulation_load(const ws_simulation *simulation, ws_arena *arena, ws_experiment **out,
                             ws_error *err);

#endif

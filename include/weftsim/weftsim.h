/* weftsim as a library: load a machine and workloads, change settings, run, and read the results.
 * Simulations share nothing, so several threads may each use their own. */
#ifndef WEFTSIM_WEFTSIM_H
#define WEFTSIM_WEFTSIM_H

#include "weftsim/error.h"
#include "weftsim/policy.h"

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ws_simulation ws_simulation;
typedef struct ws_results ws_results;

/* Such as "0.1.0". */
WS_API const char *ws_version(void);

/* Files are named as on the command line, and are read by each run. Text is copied. */
WS_API ws_status ws_simulation_new(const char *machine, ws_simulation **out, ws_error *err);
WS_API void ws_simulation_free(ws_simulation *simulation);

WS_API ws_status ws_simulation_add_workload(ws_simulation *simulation, const char *workload,
                                            ws_error *err);

/* As `--set path=value`. A later setting wins. */
WS_API ws_status ws_simulation_set(ws_simulation *simulation, const char *path, const char *value,
                                   ws_error *err);

/* Lets the machine choose `policy`, which must outlive the simulation, by its name. */
WS_API ws_status ws_simulation_add_policy(ws_simulation *simulation, const ws_policy *policy,
                                          ws_error *err);

/* The same for each policy of a plug-in (weftsim/plugin.h). */
WS_API ws_status ws_simulation_add_plugin(ws_simulation *simulation, const char *path,
                                          ws_error *err);

/* The seed is 1 at first. The threads are 0, which means as many as pay; they change no result. */
WS_API void ws_simulation_set_seed(ws_simulation *simulation, uint64_t seed);
WS_API void ws_simulation_set_threads(ws_simulation *simulation, uint32_t threads);

typedef struct {
    double done;         /* the share of the work, from 0 to 1; negative if it cannot be known */
    double simulated_ns; /* in the current run */
    const char *alone;   /* the job whose baseline is being run, or NULL */
} ws_progress;

/* Called some ten times a second, on the caller's thread. Returning false ends the run with
 * WS_ECANCELLED. */
typedef struct {
    bool (*report)(void *context, const ws_progress *progress);
    void *context;
} ws_progress_hook;

WS_API void ws_simulation_set_progress(ws_simulation *simulation, ws_progress_hook hook);

/* Reads and checks everything that can be checked without running. */
WS_API ws_status ws_simulation_validate(const ws_simulation *simulation, ws_error *err);

/* The results outlive the simulation, which may be changed and run again. */
WS_API ws_status ws_simulation_run(const ws_simulation *simulation, ws_results **out,
                                   ws_error *err);
WS_API void ws_results_free(ws_results *results);

/* The number at a dotted path such as `jobs.0.time_ns` or `jobs.solver.slowdown`. A flag reads as
 * 0 or 1. */
WS_API ws_status ws_results_number(const ws_results *results, const char *path, double *out,
                                   ws_error *err);

/* Write what `weftsim run` does with and without `--json -`. */
WS_API ws_status ws_results_write_json(const ws_results *results, FILE *to, ws_error *err);
WS_API ws_status ws_results_write_text(const ws_results *results, FILE *to, ws_error *err);

#ifdef __cplusplus
}
#endif

#endif

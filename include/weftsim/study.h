/* Many runs at once: sweeps, and checks of claims. Points run in child processes, so that one that
 * crashes is recorded and the rest go on; call these while the program has one thread. */
#ifndef WEFTSIM_STUDY_H
#define WEFTSIM_STUDY_H

#include "weftsim/error.h"

#include <stdbool.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Called some ten times a second. Returning false ends the study with WS_ECANCELLED. */
typedef struct {
    bool (*report)(void *context, const char *stage, uint32_t done, uint32_t total);
    void *context;
} ws_study_progress;

/* Lists end with NULL. What is not needed may be zeroed. */
typedef struct {
    const char *folder; /* keeps each point's results, which later studies use again */
    uint32_t jobs;      /* points that run at once; 0 for one to a core */
    const char *const *plugins;
    const char *const *settings; /* `path=value`, for every point */
    ws_study_progress progress;
    FILE *text; /* gets the summary for people */
} ws_study_options;

typedef struct {
    ws_study_options study; /* its folder must be given */
    /* To run the points as a Slurm job array: the weftsim program, as its nodes can run it. */
    const char *slurm_program;
    const char *const *slurm_options; /* `name=value`, each for sbatch as `--name=value` */
    /* In a task of that array: the list of points, and which share of them to run. */
    const char *task_list;
    uint32_t task;
} ws_sweep_options;

/* Writes results.csv and report.html into the folder. A point that fails is no error: it is
 * recorded, and sets `*failed`. */
WS_API ws_status ws_run_sweep(const char *path, const ws_sweep_options *options, bool *failed,
                              ws_error *err);

typedef struct {
    ws_study_options study; /* without a folder, results are not kept */
    FILE *json, *junit;
    bool update; /* pins what is measured, by rewriting the files */
} ws_check_options;

/* `paths` ends with NULL. Sets `*failed` if a claim has left its pin, or its experiment failed. */
WS_API ws_status ws_check_claims(const char *const *paths, const ws_check_options *options,
                                 bool *failed, ws_error *err);

#ifdef __cplusplus
}
#endif

#endif

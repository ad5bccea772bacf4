/* A sweep's stored runs, gathered into tables. */
#ifndef WS_STUDY_GATHER_H
#define WS_STUDY_GATHER_H

#include "study/batch.h"

typedef struct {
    ws_table results;  /* a row for each run and job */
    ws_table summary;  /* a row for each point and job: means over the seeds, with intervals */
    ws_table overview; /* the same for `metrics` only, as people read it */
    ws_table files;    /* where each run's full results are */
    ws_table failures;
    ws_table warnings; /* each distinct one, with the first run that raised it */
    ws_texts metrics;  /* those that the plan names and the results have, or else the usual ones */
} ws_gathered;

/* The tables live in the study's arena. */
ws_status ws_gather(const ws_plan *plan, const ws_batch *batch, ws_gathered *out, ws_error *err);

#endif

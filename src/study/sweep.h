/* A sweep from its file to its folder of results. */
#ifndef WS_STUDY_SWEEP_H
#define WS_STUDY_SWEEP_H

#include "study/study.h"

/* As ws_run_sweep. */
ws_status ws_sweep(ws_study *study, const char *name, const ws_sweep_options *options, bool *failed,
                   ws_error *err);

#endif

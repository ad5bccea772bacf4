/* Runs the experiments of claims, and judges what they measure. */
#ifndef WS_STUDY_CHECK_H
#define WS_STUDY_CHECK_H

#include "study/study.h"

/* As ws_check_claims. */
ws_status ws_check(ws_study *study, const char *const *names, const ws_check_options *options,
                   bool *failed, ws_error *err);

#endif

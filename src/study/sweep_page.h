/* A sweep's HTML report: each metric against each axis, the table behind them, and any failures. */
#ifndef WS_STUDY_SWEEP_PAGE_H
#define WS_STUDY_SWEEP_PAGE_H

#include "study/gather.h"

ws_status ws_sweep_page_write(FILE *out, const char *title, const ws_plan *plan,
                              const ws_gathered *gathered, ws_error *err);

#endif

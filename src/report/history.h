/* Each job's levels over a run, in bounded memory: their means over a few hundred equal bins, on
 * the lowest node that has them. */
#ifndef WS_REPORT_HISTORY_H
#define WS_REPORT_HISTORY_H

#include "engine/recorder.h"
#include "report/plot.h"

typedef struct ws_history ws_history;

/* Returns NULL if memory ran out. */
ws_history *ws_history_new(ws_arena *arena);
ws_recorder *ws_history_recorder(ws_history *history);

/* Gives the series a step for each bin up to `end_ns`, with x in ns; none if the level never left
 * 0. False if memory ran out, now or while recording. */
bool ws_history_series(const ws_history *history, const char *job, const char *level_name,
                       double end_ns, ws_arena *arena, ws_series *series);

#endif

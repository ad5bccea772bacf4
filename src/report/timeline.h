/* Streams a run as a Chrome trace, which Perfetto opens. A node is a process. Each of its tracks
 * has as many lanes as it needs for no two spans in a lane to overlap. */
#ifndef WS_REPORT_TIMELINE_H
#define WS_REPORT_TIMELINE_H

#include "engine/recorder.h"

#include <stdio.h>

typedef struct ws_timeline ws_timeline;

/* Levels also go on to `next`, which may be NULL. Returns NULL if memory ran out. */
ws_timeline *ws_timeline_open(ws_arena *arena, FILE *out, ws_recorder *next);
ws_recorder *ws_timeline_recorder(ws_timeline *timeline);

/* Ends the file. Fails if memory ran out along the way. */
ws_status ws_timeline_close(ws_timeline *timeline, ws_error *err);

#endif

/* Threads that do rounds of numbered tasks, as many as there are threads. Each takes its own task
 * first, which keeps that task's data in its cache, and then any that nobody has begun. So on a
 * busy host a round does not wait for a thread that has yet to get a core. */
#ifndef WS_ENGINE_CREW_H
#define WS_ENGINE_CREW_H

#include "base/error.h"

typedef struct ws_crew ws_crew;

typedef void (*ws_crew_task)(void *context, uint32_t index);

/* The caller is the first of the `size` threads. */
ws_status ws_crew_start(uint32_t size, ws_crew **out, ws_error *err);

/* Returns once every task is done. */
void ws_crew_round(ws_crew *crew, ws_crew_task task, void *context);

void ws_crew_stop(ws_crew *crew);

#endif

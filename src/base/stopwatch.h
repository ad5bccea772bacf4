/* The host's own clocks. Only differences between two readings mean anything. */
#ifndef WS_BASE_STOPWATCH_H
#define WS_BASE_STOPWATCH_H

#include <time.h>

static inline double ws_seconds_on(clockid_t clock)
{
    struct timespec time;

    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static inline double ws_wall_seconds(void)
{
    return ws_seconds_on(CLOCK_MONOTONIC);
}

/* Of all the process's threads. */
static inline double ws_cpu_seconds(void)
{
    return ws_seconds_on(CLOCK_PROCESS_CPUTIME_ID);
}

#endif

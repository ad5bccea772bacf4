/* Simulated time, and clock domains. */
#ifndef WS_ENGINE_CLOCK_H
#define WS_ENGINE_CLOCK_H

#include "base/bits.h"
#include "base/units.h"

/* Picoseconds since the run began. */
typedef uint64_t ws_time;

#define WS_NEVER UINT64_MAX

/* The engine refuses to run past this (53 days), so a sum of a few times cannot overflow. */
#define WS_TIME_MAX (UINT64_C(1) << 62)

/* Edge n falls at floor(n * 10^12 / hz) ps. Each is computed from n, so domains never drift. */
typedef struct {
    uint64_t hz;
    uint64_t period_ps; /* if it is a whole number, which saves a division; otherwise 0 */
} ws_clock;

static inline ws_clock ws_clock_of(uint64_t hz)
{
    return (ws_clock){hz, WS_PS_PER_S % hz ? 0 : WS_PS_PER_S / hz};
}

static inline ws_time ws_clock_time(ws_clock clock, uint64_t cycle)
{
    if (clock.period_ps)
        return cycle * clock.period_ps;
    return (ws_time)((ws_u128)cycle * WS_PS_PER_S / clock.hz);
}

/* The first edge at or after `time`. */
static inline uint64_t ws_clock_cycle(ws_clock clock, ws_time time)
{
    if (clock.period_ps)
        return ws_ceil_div(time, clock.period_ps);
    return (uint64_t)(((ws_u128)time * clock.hz + WS_PS_PER_S - 1) / WS_PS_PER_S);
}

#endif

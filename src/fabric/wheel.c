#include "fabric/wheel.h"

#include "base/vec.h"

#include <string.h>

bool ws_wheel_init(ws_wheel *wheel, uint32_t reach, ws_arena *arena, ws_error *error)
{
    uint32_t queues = (uint32_t)ws_ceil_pow2(reach + 1) * WS_QUEUES;

    *wheel = (ws_wheel){.queues = WS_NEW(arena, ws_queue, queues),
                        .marks = WS_NEW(arena, bool, queues / WS_QUEUES),
                        .mask = queues - 1,
                        .arena = arena,
                        .error = error};
    return wheel->queues && wheel->marks;
}

bool ws_queue_grow(const ws_wheel *wheel, ws_queue *queue, uint32_t extra)
{
    if (WS_VEC_RESERVE(wheel->arena, queue, extra))
        return true;
    (void)ws_fail_memory(wheel->error);
    return false;
}

static bool has_work(const ws_wheel *wheel, uint64_t cycle)
{
    const ws_queue *queues = ws_wheel_at(wheel, cycle, 0);
    uint32_t any = 0;

    for (uint32_t kind = 0; kind < WS_Q_FAR_FLITS; kind++)
        any |= queues[kind].count;
    return any;
}

uint64_t ws_wheel_next(const ws_wheel *wheel, uint64_t cycle)
{
    uint32_t cycles = ws_wheel_cycles(wheel);

    for (uint64_t next = cycle + 1; next < cycle + cycles;) {
        uint32_t slot = (uint32_t)next & (cycles - 1);
        bool *mark = &wheel->marks[slot];

        if (!*mark) {
            const bool *found = memchr(mark, true, cycles - slot);

            next += found ? (uint64_t)(found - mark) : cycles - slot;
        } else if (has_work(wheel, next)) {
            return next;
        } else {
            *mark = false;
            next++;
        }
    }
    return UINT64_MAX;
}

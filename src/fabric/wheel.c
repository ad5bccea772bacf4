#include "fabric/wheel.h"

#include "base/vec.h"

bool ws_wheel_init(ws_wheel *wheel, uint32_t reach, ws_arena *arena, ws_error *error)
{
    uint32_t queues = (uint32_t)ws_ceil_pow2(reach + 1) * WS_QUEUES;

    *wheel = (ws_wheel){.queues = WS_NEW(arena, ws_queue, queues),
                        .mask = queues - 1,
                        .arena = arena,
                        .error = error};
    return wheel->queues;
}

bool ws_queue_grow(const ws_wheel *wheel, ws_queue *queue, uint32_t extra)
{
    if (WS_VEC_RESERVE(wheel->arena, queue, extra))
        return true;
    (void)ws_fail_memory(wheel->error);
    return false;
}

uint64_t ws_wheel_next(const ws_wheel *wheel, uint64_t cycle)
{
    for (uint32_t ahead = 1; ahead < ws_wheel_cycles(wheel); ahead++) {
        const ws_queue *queues = ws_wheel_at(wheel, cycle + ahead, 0);
        uint32_t any = 0;

        for (uint32_t kind = 0; kind < WS_Q_FAR_FLITS; kind++)
            any |= queues[kind].count;
        if (any)
            return cycle + ahead;
    }
    return UINT64_MAX;
}

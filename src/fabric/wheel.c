#include "fabric/wheel.h"

#include "base/vec.h"

bool ws_wheel_init(ws_wheel *wheel, uint32_t reach, ws_arena *arena, ws_error *error)
{
    uint32_t queues = (uint32_t)ws_ceil_pow2(reach + 1) * WS_QUEUES;

    *wheel = (ws_wheel){.mask = queues - 1,
                        .count = WS_NEW(arena, uint32_t, queues),
                        .capacity = WS_NEW(arena, uint32_t, queues),
                        .items = WS_NEW(arena, uint32_t *, queues),
                        .arena = arena,
                        .error = error};
    return wheel->count && wheel->capacity && wheel->items;
}

bool ws_wheel_grow(const ws_wheel *wheel, uint32_t queue, uint32_t extra)
{
    if (ws_vec_grow(wheel->arena, (void *)&wheel->items[queue], &wheel->capacity[queue], 0,
                    wheel->count[queue], extra, sizeof(uint32_t)))
        return true;
    (void)ws_fail_memory(wheel->error);
    return false;
}

uint64_t ws_wheel_next(const ws_wheel *wheel, uint64_t cycle)
{
    for (uint32_t ahead = 1; ahead < ws_wheel_cycles(wheel); ahead++) {
        const uint32_t *counts = wheel->count + ws_wheel_queue(wheel, cycle + ahead, 0);
        uint32_t any = 0;

        for (uint32_t kind = 0; kind < WS_QUEUES; kind++)
            any |= counts[kind];
        if (any)
            return cycle + ahead;
    }
    return UINT64_MAX;
}

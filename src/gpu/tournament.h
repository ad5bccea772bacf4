/* The earliest of a fixed set of times that change one by one; among equals, the first. */
#ifndef WS_GPU_TOURNAMENT_H
#define WS_GPU_TOURNAMENT_H

#include "base/arena.h"
#include "base/bits.h"

typedef struct {
    uint64_t time;
    uint32_t index;
} ws_entrant;

/* Node n holds the winner of nodes 2n and 2n + 1; the times themselves start at `leaves`. */
typedef struct {
    ws_entrant *nodes;
    uint32_t leaves;
} ws_tournament;

/* Every time starts as UINT64_MAX. False if memory ran out. */
static inline bool ws_tournament_init(ws_tournament *tournament, ws_arena *arena, uint32_t count)
{
    tournament->leaves = (uint32_t)ws_ceil_pow2(count);
    tournament->nodes = WS_NEW(arena, ws_entrant, 2 * tournament->leaves);
    for (uint32_t at = 0; tournament->nodes && at < 2 * tournament->leaves; at++)
        tournament->nodes[at].time = UINT64_MAX;
    return tournament->nodes != NULL;
}

static inline void ws_tournament_set(ws_tournament *tournament, uint32_t index, uint64_t time)
{
    ws_entrant *nodes = tournament->nodes;
    uint32_t at = tournament->leaves + index;

    if (nodes[at].time == time)
        return;
    nodes[at] = (ws_entrant){time, index};
    for (at /= 2; at > 0; at /= 2)
        nodes[at] = nodes[2 * at + (nodes[2 * at + 1].time < nodes[2 * at].time)];
}

static inline ws_entrant ws_tournament_winner(const ws_tournament *tournament)
{
    return tournament->nodes[1];
}

#endif

/* The chain of work that led up to a moment, and how its time divides. In a pipeline, the chain
 * runs through the slowest stage, so a long message's time goes to its bottleneck. */
#ifndef WS_NIC_PATH_H
#define WS_NIC_PATH_H

#include "engine/clock.h"

typedef enum {
    WS_PATH_TRANSLATION, /* TLB look-ups, and the firmware that runs for want of a hit */
    WS_PATH_PCIE,        /* the host interface: posting, DMA, copies, registration, completions */
    WS_PATH_LINKS,       /* in the fabric, contention there included */
    WS_PATH_QUEUEING,    /* in a NIC, behind another job or another firmware task */
    WS_PATH_PARTS,
} ws_path_part;

/* The parts add up to end - start. */
typedef struct {
    ws_time start, end;
    ws_time parts[WS_PATH_PARTS];
} ws_path;

static inline ws_path ws_path_at(ws_time time)
{
    return (ws_path){.start = time, .end = time};
}

/* Gives the time up to `until`, if there is any, to one part. */
static inline void ws_path_extend(ws_path *path, ws_path_part part, ws_time until)
{
    if (until > path->end) {
        path->parts[part] += until - path->end;
        path->end = until;
    }
}

/* For work that needs both chains: keeps the one that ends later. */
static inline void ws_path_join(ws_path *path, const ws_path *other)
{
    if (other->end > path->end)
        *path = *other;
}

#endif

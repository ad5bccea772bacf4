/* Two-sided matching at one node, as in MPI: a message takes the first posted receive that fits
 * it, a receive takes the first such message to have arrived, and the messages of one job between
 * two nodes count as arriving in the order sent, even if the fabric lets one overtake. */
#ifndef WS_ENGINE_MATCHER_H
#define WS_ENGINE_MATCHER_H

#include "base/map.h"
#include "base/pool.h"

#define WS_ANY_PEER UINT32_MAX
#define WS_ANY_TAG UINT64_MAX

typedef struct {
    uint32_t job;
    uint32_t peer; /* the other end; a receive may say WS_ANY_PEER */
    uint64_t tag;  /* a receive may say WS_ANY_TAG */
} ws_envelope;

/* Set the first three fields and zero the rest. */
typedef struct {
    ws_arena *arena;
    /* Called for each pair, with the caller's own handles. It must not call the matcher. */
    void (*matched)(void *context, uint64_t receive, uint64_t message);
    void *context;

    ws_pool entries;
    ws_map receives, messages; /* the first of each queue, by the envelope that it stands for */
    ws_map sent, arrived;      /* the next number, by job and peer */
    ws_map early;              /* messages that overtook another, by job, peer and number */
    uint64_t next_age;
} ws_matcher;

/* These return false if memory ran out. */

/* At the sender: numbers the next message to `to.peer`. The message carries the number. */
bool ws_matcher_number(ws_matcher *matcher, ws_envelope to, uint32_t *number);

/* At the receiver: a message from `from.peer` has arrived, or a receive is posted. */
bool ws_matcher_arrive(ws_matcher *matcher, ws_envelope from, uint32_t number, uint64_t message);
bool ws_matcher_post(ws_matcher *matcher, ws_envelope from, uint64_t receive);

#endif

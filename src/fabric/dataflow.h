/* Runs the vertices of a collective's graph, in a switch or at an endpoint. */
#ifndef WS_FABRIC_DATAFLOW_H
#define WS_FABRIC_DATAFLOW_H

#include "fabric/state.h"

/* Queues a token at the end of its arc, in order of sequence. */
WS_INLINE void ws_dataflow_accept(const ws_block *block, ws_arc_state *arc, ws_vertex_state *vertex,
                                  uint32_t token)
{
    ws_token *arrived = ws_token_at(block, token);

    if (arrived->sequence == vertex->sequence)
        vertex->present++;
    if (!arc->waiting) {
        arc->waiting = arrived->next = token;
        return;
    }

    ws_token *before = ws_token_at(block, arc->waiting);

    if (before->sequence < arrived->sequence)
        arc->waiting = token;
    else
        while (ws_token_at(block, before->next)->sequence < arrived->sequence)
            before = ws_token_at(block, before->next);
    arrived->next = before->next;
    before->next = token;
}

static inline bool ws_dataflow_is_ready(const ws_vertex_state *vertex)
{
    return vertex->present == vertex->ins;
}

/* For a vertex that is ready: takes the next chunk from each input, and returns them combined. */
uint32_t ws_dataflow_fire(ws_block *block, ws_vertex_state *vertex);

/* A copy of a token for another arc, or 0 if memory ran out. Most are a few strides long, for which
 * a loop beats a call. */
WS_INLINE uint32_t ws_dataflow_copy(ws_block *block, uint32_t token, uint32_t arc)
{
    uint32_t index = ws_block_take(block, &block->tokens);
    const ws_token *original = ws_token_at(block, token);
    ws_token *copy = ws_token_at(block, index);

    if (!index)
        return 0;
    *copy = *original;
    copy->arc = arc;
    for (uint32_t at = 0, bytes = original->bytes; at < bytes; at += WS_TOKEN_STRIDE)
        memcpy((char *)copy->data + at, (const char *)original->data + at, WS_TOKEN_STRIDE);
    return index;
}

#endif

/* Runs the vertices of a collective's graph, in a switch or at an endpoint. */
#ifndef WS_FABRIC_DATAFLOW_H
#define WS_FABRIC_DATAFLOW_H

#include "fabric/state.h"

/* Queues a token at the end of its arc, in order of sequence. */
void ws_dataflow_accept(ws_block *block, uint32_t token);

/* If every input has the vertex's next chunk, takes them and returns them combined; otherwise 0. */
uint32_t ws_dataflow_fire(ws_block *block, uint32_t vertex);

/* A copy of a token for another arc, or 0 if memory ran out. */
uint32_t ws_dataflow_copy(ws_block *block, uint32_t token, uint32_t arc);

#endif

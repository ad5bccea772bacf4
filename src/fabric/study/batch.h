/* The batches of Sheng et al.: every source multicasts a number of one-flit packets to its own set
 * of nodes, or reduces as many from them. */
#ifndef WS_FABRIC_STUDY_BATCH_H
#define WS_FABRIC_STUDY_BATCH_H

#include "fabric/state.h"

typedef struct ws_batch ws_batch;

ws_status ws_batch_load(ws_fabric *fabric, const ws_node *section, ws_error *err);

/* The cycle in which a node creates the packet of this number. */
uint64_t ws_batch_creation(const ws_batch *batch, uint64_t packet);

/* Notes that a packet has reached one of its destinations. */
void ws_batch_count(ws_block *block, uint32_t flow, uint32_t packet, ws_batch_latency latency);

/* After the run: counts each packet's latency to the last of its destinations. */
void ws_batch_conclude(const ws_fabric *fabric, ws_fabric_counts *into);

double ws_batch_rate(const ws_batch *batch);

#endif

/* The component that simulates a partition's switches and terminals, a busy cycle at a time. */
#ifndef WS_FABRIC_BLOCK_H
#define WS_FABRIC_BLOCK_H

#include "fabric/state.h"

ws_status ws_block_create(ws_fabric *fabric, ws_partition *partition, uint32_t index,
                          ws_error *err);

/* For calls from outside the block: the first cycle that they can affect. */
uint64_t ws_block_coming_cycle(const ws_block *block);

/* For those too: queues work for that cycle, or for the first one before the run. */
void ws_block_interrupt(ws_block *block, uint64_t cycle, ws_queue_kind kind, uint32_t item);

/* From inside a cycle: queues work for a later one, however far off. */
void ws_block_schedule(ws_block *block, uint64_t cycle, ws_queue_kind kind, uint32_t item);

/* The time of a cycle, or the present if that is later. */
ws_time ws_block_time(const ws_block *block, uint64_t cycle);

/* crossing.c: what passes between partitions. The sender gives up the packet or token. */
void ws_cross_event(ws_block *block, uint32_t node, uint64_t cycle, ws_queue_kind kind,
                    uint32_t item);
void ws_cross_worm(ws_block *block, uint32_t lane, uint32_t worm);
void ws_cross_token(ws_block *block, uint32_t node, uint64_t cycle, uint32_t token);
void ws_cross_flits_and_credits(ws_block *block);

/* Takes in what other partitions sent, and returns the first cycle that it gives work. */
uint64_t ws_cross_receive(ws_block *block);

/* waits.c */
void ws_block_describe_wait(const ws_component *component, ws_error *err);

#endif

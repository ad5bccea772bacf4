/* Runs a basic block, and writes its machine instructions to the warp's stream. */
#ifndef WS_KERNEL_PTX_BLOCK_H
#define WS_KERNEL_PTX_BLOCK_H

#include "kernel/ptx/step.h"

typedef struct {
    ws_word *next;  /* of the stream */
    uint32_t taken; /* the lanes for which the block's ending applies; the rest go to its `next` */
    uint32_t instructions;
} ptx_outcome;

/* Sets `outcome->next` first. An unrolled loop runs several times. False on a fault. */
bool ws_ptx_run_block(ptx_machine *machine, const ptx_block *block, uint32_t lanes,
                      ptx_outcome *outcome);

#endif

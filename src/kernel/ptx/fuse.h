/* The pairs of PTX instructions that are one on the machine. */
#ifndef WS_KERNEL_PTX_FUSE_H
#define WS_KERNEL_PTX_FUSE_H

#include "kernel/ptx/lowering.h"

typedef struct {
    const char *expansion;        /* of the pair; NULL if the instruction stands alone */
    const ptx_instruction *inner; /* whose sources take the place of one of the outer's */
    uint32_t source;              /* that one */
} ptx_fusion;

ptx_fusion ws_ptx_fuse(const ptx_lowering *lowering, const ptx_instruction *outer, uint32_t block);

/* Loads of adjacent, aligned words of shared memory are one wide load. If the block's instruction
 * `first` is the earliest of such a set, lists its members by address and returns their number;
 * otherwise 1. Loads with `timed_kind` set are taken already. */
uint32_t ws_ptx_adjacent_loads(const ptx_lowering *lowering, const ptx_block *block, uint32_t first,
                               ptx_instruction *members[PTX_MAX_ELEMENTS]);

#endif

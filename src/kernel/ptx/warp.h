/* One warp's flow of control: diverged lanes, calls, and the stream of what it has executed. */
#ifndef WS_KERNEL_PTX_WARP_H
#define WS_KERNEL_PTX_WARP_H

#include "kernel/ptx/pool.h"
#include "kernel/ptx/step.h"

/* A call in progress. The entry's is the first. */
typedef struct {
    const ptx_routine *routine;
    const ptx_block *caller; /* the block that ends in the call */
    uint32_t registers;      /* where they start in the stack */
    uint32_t local_start, local_end;
    uint32_t first_group; /* earlier groups belong to callers */
    uint32_t returned;    /* lanes */
    uint32_t depth;
} ptx_frame;

typedef struct {
    char *bytes;
    uint32_t capacity;
} ptx_stack;

/* What the lanes that have reached a barrier bring to it. */
typedef struct {
    const ptx_step *step;
    uint32_t id;
    uint32_t warps; /* expected; 0 for all that have not ended */
    uint32_t lanes, true_lanes;
} ptx_arrival;

typedef struct {
    ptx_stack stack; /* groups of lanes, then each frame's registers; empty until the warp runs */
    ptx_stack local;
    ptx_frame frame;
    uint32_t groups;
    uint32_t polls;
    uint32_t missed_sync; /* lanes that a warp sync inside a call could not wait for */
    uint64_t executed;    /* machine instructions */
    ptx_arrival arrival;
} ptx_warp;

typedef enum {
    PTX_OUT_OF_ROOM,
    PTX_POLLED, /* running on would use what it read before timing says that it could have */
    PTX_ARRIVED,
    PTX_ENDED,
    PTX_FAILED, /* the machine's error says why */
} ptx_stop;

/* Where a warp's stream goes. It stops once `next` reaches `limit`, after which there must be room
 * for the program's `most_words`. */
typedef struct {
    ws_word *next;
    const ws_word *limit;
} ptx_output;

/* Starts a zeroed warp with the given lanes. False if memory ran out. */
bool ws_ptx_start_warp(ptx_warp *warp, const ptx_program *program, ptx_pool *pool, uint32_t lanes);

/* The machine is already set to the warp's CTA and threads. A warp that ends returns its memory. */
ptx_stop ws_ptx_run_warp(ptx_warp *warp, ptx_machine *machine, ptx_pool *pool, ptx_output *output);

/* Lets the warp past the barrier that it arrived at. A reduction gets `result`. */
void ws_ptx_leave_barrier(ptx_warp *warp, ptx_machine *machine, uint32_t result);

/* The instruction that the warp is at, or one of those that its lanes are at. */
const ptx_instruction *ws_ptx_warp_place(const ptx_warp *warp);

#endif

/* A module made ready to run. Each basic block exists twice: as steps, which compute PTX's literal
 * values, and as the machine instructions that ptxas would make of it, which are what is timed. */
#ifndef WS_KERNEL_PTX_PROGRAM_H
#define WS_KERNEL_PTX_PROGRAM_H

#include "kernel/ptx/module.h"

/* A counted loop is also timed 2 and 4 iterations at a time. */
enum { PTX_UNROLLINGS = 3, PTX_MAX_UNROLL = 1 << (PTX_UNROLLINGS - 1) };

typedef struct ptx_step ptx_step;

/* A machine instruction, but for what only running tells: that comes from a site. A block of n
 * instructions has a site for each and then one for itself, in each iteration. */
typedef struct {
    ws_word word;
    uint32_t site;
} ptx_timed_op;

typedef struct {
    const ptx_timed_op *ops;
    uint32_t count;
} ptx_timing;

typedef struct {
    ptx_instruction *code; /* the last, and only that one, ends a block */
    uint32_t count;
    uint32_t next; /* for lanes that do not branch; PTX_NONE if there can be none */
    ptx_indices predecessors;
    bool no_unroll;
    bool polls;     /* reads what another thread may be about to write */
    bool converges; /* its lanes exchange values, so they must arrive together */
    const ptx_step *steps;
    ptx_timing timing[PTX_UNROLLINGS]; /* `ops` is null for an unrolling that is not used */
} ptx_block;

/* A function's blocks, in an order in which each loop's are adjacent and every other edge goes
 * forward. Running the earliest block first then brings diverged lanes together soonest. */
typedef struct {
    const ptx_function *function;
    ptx_block *blocks;
    uint32_t count;
    uint32_t register_bytes; /* of a warp, on the host */
} ptx_routine;

typedef struct {
    ptx_module module;
    ptx_routine *routines;           /* one for each function; with no blocks if it is not used */
    char *constants;                 /* each immediate, once for every lane */
    uint32_t most_sites, most_words; /* that running one block can need */
    bool host_vectors;
} ptx_program;

static inline ptx_instruction *ptx_ending(const ptx_block *block)
{
    return &block->code[block->count - 1];
}

/* These return false if memory ran out. */

/* Turns short branches into guards, as ptxas does, and cuts the code into ordered blocks. */
bool ws_ptx_build_blocks(ws_arena *arena, ptx_function *function, ptx_routine *routine);

/* Gives each block its timing, for a thread with `*registers` registers. If that is 0, it is
 * estimated, and is then at most `most_registers`. */
bool ws_ptx_lower(ws_arena *arena, ptx_program *program, uint32_t most_registers,
                  uint32_t *registers);

/* Gives each block its steps. Follows lowering, which says what each access is timed as. */
bool ws_ptx_prepare(ws_arena *arena, ptx_program *program);

#endif

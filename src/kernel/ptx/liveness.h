/* How long values live, and where they can be kept. It serves both the host's storage for PTX's
 * registers and the registers of the timed machine. */
#ifndef WS_KERNEL_PTX_LIVENESS_H
#define WS_KERNEL_PTX_LIVENESS_H

#include "kernel/ptx/program.h"

typedef enum { PTX_READS, PTX_WRITES_SOME_LANES, PTX_WRITES } ptx_reference_kind;

typedef struct {
    uint32_t block, earlier; /* the index of the value's previous reference, or PTX_NONE */
    ptx_reference_kind kind;
} ptx_reference;

/* From the first position at which a value is live to the last. `start` is PTX_NONE if it never is.
 */
typedef struct {
    uint32_t start, end;
} ptx_interval;

/* Describe the blocks in order: in each, every instruction's reads and then its writes, with a
 * step after either. A failed allocation is kept until ws_ptx_solve_liveness. */
typedef struct {
    ws_arena *arena;
    const ptx_routine *routine;
    uint32_t values, position, block;
    ptx_interval *intervals, *blocks;
    uint32_t *latest; /* each value's reference */
    WS_VEC(ptx_reference) references;
    bool failed;
} ptx_liveness;

bool ws_ptx_begin_liveness(ptx_liveness *liveness, ws_arena *arena, const ptx_routine *routine,
                           uint32_t values);
void ws_ptx_refer(ptx_liveness *liveness, uint32_t value, ptx_reference_kind kind);
void ws_ptx_end_block(ptx_liveness *liveness);

/* Completes `intervals`, and lists the values that are ever live by their start. */
bool ws_ptx_solve_liveness(ptx_liveness *liveness, ptx_indices *by_start);

#endif

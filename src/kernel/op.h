/* The warp instruction stream: what every kernel source gives an SM. It holds only what timing
 * needs, already decoded and coalesced, in eight-byte words that the SM reads in order. */
#ifndef WS_KERNEL_OP_H
#define WS_KERNEL_OP_H

#include "base/bits.h"

#include <stdbool.h>

enum {
    WS_WARP_LANES = 32,
    WS_SECTOR_BYTES = 32,
    WS_LINE_SECTORS = 4,
    WS_LINE_BYTES = WS_SECTOR_BYTES * WS_LINE_SECTORS,
    WS_SHARED_BANKS = 32,
    WS_OP_SOURCES = 4,
    WS_NO_REGISTER = 255,
    WS_OP_MAX_LINES = 2 * WS_WARP_LANES, /* every lane may straddle two lines */
    WS_BARRIERS = 16,
};

/* Local memory lies above any real allocation. Every warp's stream names the same lines, with room
 * for CUDA's 512 KiB a thread, and the SM moves them to the place of the warp's slot. */
#define WS_LOCAL_FIRST_LINE (UINT64_C(1) << 42)
#define WS_LOCAL_WARP_LINES (UINT64_C(1) << 17)

typedef enum {
    /* Fixed latency. The machine gives each a pipe, a latency and an initiation interval. */
    WS_OP_INT,     /* adds, logic, shifts, compares, moves, selects */
    WS_OP_IMAD,    /* integer multiplies */
    WS_OP_FP32,    /* adds and multiplies */
    WS_OP_FCMP,    /* FP32 compares, selects, minima and maxima */
    WS_OP_FP16,    /* packed half-precision arithmetic */
    WS_OP_FP64,    /* double-precision arithmetic and compares */
    WS_OP_SFU,     /* reciprocals, roots and transcendentals */
    WS_OP_CONVERT, /* between integers and floats; bit counts */
    WS_OP_SPECIAL, /* reads of special registers and of indexed constants */
    WS_OP_SHUFFLE, /* exchanges between lanes */
    WS_OP_TENSOR,  /* matrix multiply-accumulate */
    WS_OP_UNIFORM, /* the scalar datapath */
    WS_OP_BRANCH,  /* control flow that falls through */
    WS_OP_JUMP,    /* a branch that is taken, so that the warp fetches anew */
    WS_OP_GUARD,   /* compares whose predicate guards an instruction or a branch */
    WS_OP_TEXTURE, /* texture fetches, as a fixed delay */
    /* Shared memory: `count` is the passes through its banks. */
    WS_OP_SHARED_LOAD,
    WS_OP_SHARED_STORE,
    WS_OP_SHARED_ATOMIC,
    /* Global and local memory: `count` line words follow; 0 if no lane is active. */
    WS_OP_LOAD,
    WS_OP_LOAD_L2,    /* bypasses L1: volatile, strong or cache-global */
    WS_OP_LOAD_ASYNC, /* to shared memory; any `destination` names a group that others may wait for
                       */
    WS_OP_STORE,
    WS_OP_ATOMIC, /* performed in L2; without a destination, a reduction that nobody waits for */
    /* Synchronisation. For barriers `count` is the id, and `sources[3]` the warps expected, or
     * WS_NO_REGISTER for all of the CTA's that have not ended. */
    WS_OP_BARRIER,
    WS_OP_BARRIER_ARRIVE, /* does not wait */
    WS_OP_FENCE,          /* waits for the warp's outstanding memory accesses */
    WS_OP_KINDS
} ws_op_kind;

enum { WS_OP_FIXED_KINDS = WS_OP_TEXTURE + 1 };

/* Register numbers below the kernel's count are real: they have banks, and may be on loan. A source
 * may use the numbers above, up to 254, for predicates and uniform registers. */
typedef struct {
    uint8_t kind;
    uint8_t destination;
    uint8_t sources[WS_OP_SOURCES];
    uint8_t lanes : 6;      /* active, with a true predicate: 0 to 32 */
    uint8_t extra_dest : 2; /* further registers written, after `destination` */
    uint8_t count;
} ws_op;

/* One cache line of an access. */
typedef struct {
    __extension__ uint64_t sectors : 4; /* touched */
    __extension__ uint64_t full : 4;    /* of those, the ones whose every byte is touched */
    /* For atomics, the most lanes on one address, less one. For others, the mean bytes touched in
     * the sectors that are not full. */
    __extension__ uint64_t repeats : 5;
    __extension__ uint64_t number : 51; /* address / WS_LINE_BYTES */
} ws_line;

typedef union {
    ws_op op;
    ws_line line;
    uint64_t bits;
} ws_word;

_Static_assert(sizeof(ws_word) == sizeof(uint64_t), "the stream's words are eight bytes");

static inline bool ws_op_has_lines(uint32_t kind)
{
    return kind >= WS_OP_LOAD && kind <= WS_OP_ATOMIC;
}

#endif

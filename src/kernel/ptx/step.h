/* A step runs one instruction for the active lanes of a warp. A register is a vector with 32 or 64
 * bits for each lane. */
#ifndef WS_KERNEL_PTX_STEP_H
#define WS_KERNEL_PTX_STEP_H

#include "kernel/ptx/program.h"

/* A place is the offset of a vector in the warp's registers or, with PTX_IN_CONSTANTS, in the
 * program's constants, whose first vector is zero. */
enum { PTX_IN_CONSTANTS = 1, PTX_WIDE = 2, PTX_ZERO = PTX_IN_CONSTANTS };
enum { PTX_VECTOR_BYTES = WS_WARP_LANES * sizeof(uint32_t) };

/* Local memory interleaves the lanes' bytes in pieces that hold the widest access. */
enum { PTX_LOCAL_PIECE = 32 };

/* What running an instruction adds to its timed form. */
typedef struct {
    ws_word word;
    uint32_t first_line, lines;
} ptx_site;

/* The bank passes of an access to shared memory, remembered by its shape. */
typedef struct {
    uint32_t from_first[WS_WARP_LANES]; /* each lane's offset */
    uint32_t lanes, width, passes;
} ptx_bank_pattern;

enum { PTX_BANK_PATTERNS = 64 };

/* What the steps of the running warp see. */
typedef struct {
    char *vectors[2]; /* its registers, and the constants, which are never written */
    ptx_site *sites;
    ws_word *lines;
    uint32_t line_count;
    char *shared, *local, *parameters, *variables;
    uint32_t shared_bytes;
    uint32_t frame_start, frame_end; /* in a thread's local memory */
    bool in_call;
    ws_buffers *buffers;
    bool written[WS_REGIONS];
    const ptx_program *program;
    const uint32_t *thread_ids; /* a vector for each axis */
    uint32_t block[3], cta[3], grid[3];
    uint32_t warp;
    uint64_t clock;
    ws_error *err;
    ptx_bank_pattern patterns[PTX_BANK_PATTERNS];
} ptx_machine;

/* Returns false, with the machine's error set, on a fault. `lanes` is not 0. */
typedef bool ptx_handler(ptx_machine *machine, const ptx_step *step, uint32_t lanes);

struct ptx_step {
    ptx_handler *run;
    uint32_t guard;        /* a place, or PTX_NONE */
    uint32_t guard_invert; /* all lanes if the guard is negated */
    uint32_t dests[PTX_MAX_ELEMENTS], sources[PTX_MAX_SOURCES];
    uint32_t site;
    ws_word timed; /* what its site starts as */
    ptx_form form;
    const ptx_instruction *instruction;
    ptx_handler *rounded; /* what `run` calls, if it only sets the rounding mode */
};

/* Hot handlers are compiled twice from one body: for any processor, and with the host's vector
 * instructions where it may have better ones than the baseline's. */
#if defined(__x86_64__)
#define PTX_HOST_VECTORS __attribute__((target("avx2,fma,bmi,bmi2,popcnt")))
#else
#define PTX_HOST_VECTORS
#endif

#define PTX_DEFINE_HANDLERS(name, call)                                                            \
    static bool name##_portable(ptx_machine *machine, const ptx_step *step, uint32_t lanes)        \
    {                                                                                              \
        return call;                                                                               \
    }                                                                                              \
    PTX_HOST_VECTORS static bool name##_vector(ptx_machine *machine, const ptx_step *step,         \
                                               uint32_t lanes)                                     \
    {                                                                                              \
        return call;                                                                               \
    }

/* Whether this processor has what PTX_HOST_VECTORS asks for. */
bool ws_ptx_has_host_vectors(void);

/* Complete a step whose operands are set, by the kind of its instruction. */
void ws_ptx_choose_lane_handler(ptx_step *step, bool host_vectors);
void ws_ptx_choose_access_handler(ptx_step *step, bool host_vectors);
void ws_ptx_choose_warp_handler(ptx_step *step, bool host_vectors);

/* Sets the machine's error, naming the instruction and the thread. Returns false. */
bool ws_ptx_fault(const ptx_machine *machine, const ptx_step *step, uint32_t lane,
                  const char *format, ...) WS_PRINTF(4);

WS_INLINE void *ptx_vector(const ptx_machine *machine, uint32_t place)
{
    return machine->vectors[place & PTX_IN_CONSTANTS] +
           (place & ~(uint32_t)(PTX_IN_CONSTANTS | PTX_WIDE));
}

WS_INLINE uint64_t ptx_lane_of(const void *vector, bool wide, uint32_t lane)
{
    return wide ? ((const uint64_t *)vector)[lane] : ((const uint32_t *)vector)[lane];
}

WS_INLINE uint64_t ptx_read(const ptx_machine *machine, uint32_t place, uint32_t lane)
{
    return ptx_lane_of(ptx_vector(machine, place), place & PTX_WIDE, lane);
}

WS_INLINE void ptx_write(const ptx_machine *machine, uint32_t place, uint32_t lane, uint64_t value)
{
    if (place & PTX_WIDE)
        ((uint64_t *)ptx_vector(machine, place))[lane] = value;
    else
        ((uint32_t *)ptx_vector(machine, place))[lane] = (uint32_t)value;
}

/* The lanes of a result, before it is written. */
typedef union {
    uint32_t narrow[WS_WARP_LANES];
    uint64_t wide[WS_WARP_LANES];
} ptx_lanes;

/* All ones if the lane is in the mask, and otherwise zero. */
WS_INLINE uint32_t ptx_lane_select(uint32_t lanes, uint32_t lane)
{
    return -(lanes >> lane & 1);
}

#define PTX_EACH_LANE(lane) for (uint32_t lane = 0; (lane) < WS_WARP_LANES; (lane)++)

/* Copies a vector in pieces as wide as the loads that will read it. memcpy would use narrower
 * stores, which a processor cannot forward to those loads. */
WS_INLINE void ptx_copy_vector(void *to, const void *from, bool wide)
{
    typedef uint32_t piece __attribute__((vector_size(32), aligned(1), may_alias));
    size_t pieces = (wide ? 2U : 1U) * PTX_VECTOR_BYTES / sizeof(piece);

#pragma GCC unroll 8
    for (size_t i = 0; i < pieces; i++)
        ((piece *)to)[i] = ((const piece *)from)[i];
}

WS_INLINE void ptx_commit(void *vector, bool wide, const ptx_lanes *result, uint32_t lanes)
{
    uint32_t *narrow_dest = vector;
    uint64_t *wide_dest = vector;

    if (lanes == PTX_ALL_LANES) {
        ptx_copy_vector(vector, result, wide);
    } else if (wide) {
        PTX_EACH_LANE (lane)
            wide_dest[lane] ^= (wide_dest[lane] ^ result->wide[lane]) &
                               (uint64_t)(int64_t)(int32_t)ptx_lane_select(lanes, lane);
    } else {
        PTX_EACH_LANE (lane)
            narrow_dest[lane] ^=
                (narrow_dest[lane] ^ result->narrow[lane]) & ptx_lane_select(lanes, lane);
    }
}

/* Writes one value to the lanes. Returns true, so that a handler may end with it. */
WS_INLINE bool ptx_broadcast(const ptx_machine *machine, uint32_t place, uint64_t value,
                             uint32_t lanes)
{
    ptx_lanes result;

    if (place & PTX_WIDE) {
        PTX_EACH_LANE (lane)
            result.wide[lane] = value;
        ptx_commit(ptx_vector(machine, place), true, &result, lanes);
    } else {
        PTX_EACH_LANE (lane)
            result.narrow[lane] = (uint32_t)value;
        ptx_commit(ptx_vector(machine, place), false, &result, lanes);
    }
    return true;
}

/* The lanes in which a predicate is true. */
WS_INLINE uint32_t ptx_true_lanes(const ptx_machine *machine, uint32_t place)
{
    const uint32_t *predicate = ptx_vector(machine, place);
    uint32_t lanes = 0;

    PTX_EACH_LANE (lane)
        lanes |= (predicate[lane] & 1) << lane;
    return lanes;
}

/* Where byte `offset` of a lane's local memory is in its warp's. */
WS_INLINE uint32_t ptx_local_offset(uint32_t offset, uint32_t lane)
{
    return (offset / PTX_LOCAL_PIECE * WS_WARP_LANES + lane) * PTX_LOCAL_PIECE +
           offset % PTX_LOCAL_PIECE;
}

#endif

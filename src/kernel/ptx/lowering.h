/* Lowering: from a function's PTX to the instructions that ptxas would give the hardware. They are
 * only timed, never executed, so they hold kinds and dependencies but no values. */
#ifndef WS_KERNEL_PTX_LOWERING_H
#define WS_KERNEL_PTX_LOWERING_H

#include "kernel/ptx/liveness.h"

enum { PTX_OP_SOURCES = 7 };

typedef enum { PTX_GENERAL, PTX_PREDICATES, PTX_UNIFORMS } ptx_register_file;

/* A PTX register, under the same number, or a temporary. */
typedef struct {
    uint8_t words, file;
    uint8_t offset; /* in `whole` */
    uint8_t number; /* of its first register, once assigned */
    bool copied;    /* into another, whose register it had best have */
    uint32_t whole; /* the value that it is kept in, or PTX_NONE */
} ptx_value;

typedef struct {
    uint8_t kind;
    uint8_t source_count;
    bool either_pipe; /* can be an integer add or a multiply-add */
    bool copies;      /* needs no instruction if source and destination share a register */
    bool partial;     /* guarded, so that some lanes of the destination stay */
    bool splits;      /* skips a slow path, so nothing is moved across it */
    bool kind_in_site;
    bool loop_overhead; /* done once for all of the iterations that are unrolled */
    uint32_t dest;      /* PTX_NONE if there is none */
    uint32_t purpose;   /* the value without which it is not needed, or PTX_NONE */
    uint32_t sources[PTX_OP_SOURCES];
    uint32_t site;
    uint32_t iteration;
    const ptx_instruction *ordered; /* an access, fence or ending, whose place matters */
} ptx_op;

typedef WS_VEC(ptx_op) ptx_ops;

/* What is known of a PTX register across its function. */
typedef struct {
    const ptx_instruction *definition; /* if it has only one */
    uint32_t block;                    /* of that */
    uint32_t writes, reads, reads_by_sums, reads_as_address;
    bool guards; /* an instruction or a branch, perhaps negated */
    bool varies; /* may differ between the lanes of a warp */
    bool fused;  /* its instruction has taken in another */
} ptx_facts;

/* A failed allocation sets `failed`, which is looked at between passes. */
typedef struct {
    ws_arena *scratch;
    ptx_routine *routine;
    bool is_entry;
    ptx_facts *facts;
    WS_VEC(ptx_value) values;
    ptx_ops *blocks; /* for each, its unrollings */
    bool failed;
} ptx_lowering;

/* The passes, in order. Those with a result return false if memory ran out. */
void ws_ptx_gather_facts(ptx_lowering *lowering);
void ws_ptx_select(ptx_lowering *lowering);
bool ws_ptx_unroll(ptx_lowering *lowering, const ptx_liveness *liveness);

/* A sum that a loop carries is read once, passes through temporaries, and is written again. This
 * keeps those temporaries in its register. */
bool ws_ptx_tie_carried(ptx_lowering *lowering, const ptx_liveness *liveness);

/* Reorders each block to hide latency, while at most `registers` are live. */
bool ws_ptx_schedule(const ptx_lowering *lowering, const ptx_liveness *liveness,
                     uint32_t registers);

/* Returns how many general registers were used. */
uint32_t ws_ptx_assign(ptx_lowering *lowering, const ptx_liveness *liveness,
                       const ptx_indices *by_start);

/* The instruction that alone defines a register operand, or NULL. */
const ptx_instruction *ws_ptx_definition(const ptx_lowering *lowering, ptx_operand operand);

/* What the machine reads for an operand: it looks through instructions that cost nothing. */
ptx_operand ws_ptx_resolve(const ptx_lowering *lowering, ptx_operand operand);

/* Whether the instruction costs nothing, since its users read its source. */
bool ws_ptx_is_free(const ptx_lowering *lowering, const ptx_instruction *instruction);

/* How many of the operand's low bits are known to be zero. */
uint32_t ws_ptx_known_zeros(const ptx_lowering *lowering, ptx_operand operand);

/* The machine instructions for one that needs no others' help, as letters for their kinds (see
 * expansion.c). A capital waits for the result before it. */
const char *ws_ptx_expansion(const ptx_lowering *lowering, const ptx_instruction *instruction);
ws_op_kind ws_ptx_kind_of(char letter);

uint32_t ws_ptx_new_value(ptx_lowering *lowering, uint32_t words, ptx_register_file file);

static inline ptx_ops *ptx_ops_of(const ptx_lowering *lowering, uint32_t block, uint32_t unrolling)
{
    return &lowering->blocks[(size_t)block * PTX_UNROLLINGS + unrolling];
}

#define PTX_EACH_UNROLLING(ops, lowering)                                                          \
    for (ptx_ops * (ops) = (lowering)->blocks;                                                     \
         (ops) < (lowering)->blocks + (size_t)(lowering)->routine->count * PTX_UNROLLINGS;         \
         (ops)++)

/* Where an unrolling starts. A block's lie one after another, at two positions an instruction. */
static inline uint32_t ptx_position_of(const ptx_lowering *lowering, const ptx_liveness *liveness,
                                       const ptx_ops *ops)
{
    size_t index = (size_t)(ops - lowering->blocks);
    uint32_t position = liveness->blocks[index / PTX_UNROLLINGS].start + 1;

    for (const ptx_ops *earlier = ops - index % PTX_UNROLLINGS; earlier < ops; earlier++)
        position += 2 * earlier->count;
    return position;
}

static inline uint32_t ptx_most_ops(const ptx_lowering *lowering)
{
    uint32_t most = 0;

    PTX_EACH_UNROLLING (ops, lowering)
        most = WS_MAX(most, ops->count);
    return most;
}

static inline uint32_t ptx_whole(const ptx_lowering *lowering, uint32_t value)
{
    while (lowering->values.items[value].whole != PTX_NONE)
        value = lowering->values.items[value].whole;
    return value;
}

#endif

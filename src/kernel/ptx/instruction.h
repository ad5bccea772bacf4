/* One decoded PTX instruction. Decoding spells compound forms out as several plain ones, so an
 * instruction that works lane by lane has one destination and at most three sources. */
#ifndef WS_KERNEL_PTX_INSTRUCTION_H
#define WS_KERNEL_PTX_INSTRUCTION_H

#include "base/vec.h"
#include "kernel/op.h"

#define PTX_NONE UINT32_MAX
#define PTX_ALL_LANES UINT32_MAX
#define PTX_NO_OPERAND ((ptx_operand){0})

enum { PTX_MAX_ELEMENTS = 4, PTX_MAX_SOURCES = PTX_MAX_ELEMENTS + 1 };

/* The source of a collective that holds the mask of its lanes. */
enum { PTX_MEMBERS = 3 };

/* Untyped bits (.b32) count as unsigned. A predicate is 0 or 1. */
typedef enum {
    PTX_U8,
    PTX_U16,
    PTX_U32,
    PTX_U64,
    PTX_S8,
    PTX_S16,
    PTX_S32,
    PTX_S64,
    PTX_PRED,
    PTX_F16,
    PTX_BF16,
    PTX_F16X2,
    PTX_BF16X2,
    PTX_TF32,
    PTX_F32,
    PTX_F64,
    PTX_TYPES
} ptx_type;

typedef enum {
    /* Lane by lane. */
    PTX_MOV,
    PTX_SELP,
    PTX_SETP,
    PTX_SET,
    PTX_CVT,
    PTX_PACK,
    PTX_UNPACK,
    PTX_ADD,
    PTX_SUB,
    PTX_MUL,
    PTX_MAD,
    PTX_DIV,
    PTX_ABS,
    PTX_NEG,
    PTX_MIN,
    PTX_MAX,
    PTX_MUL_HI,
    PTX_MAD_HI,
    PTX_MUL_WIDE,
    PTX_MAD_WIDE,
    PTX_MAD24,
    PTX_MAD24_HI,
    PTX_REM,
    PTX_SAD,
    PTX_VABSDIFF, /* of the elements of `source_type`; with a `mode`, their sum */
    PTX_DP4A,
    PTX_DP2A,
    PTX_DP2A_HI,
    PTX_ADD_WITH,
    PTX_CARRY,
    PTX_SUB_WITH,
    PTX_SUB_CARRY, /* the third source is the carry flag */
    PTX_AND,
    PTX_OR,
    PTX_XOR,
    PTX_NOT,
    PTX_CNOT,
    PTX_LOP3,
    PTX_SHL,
    PTX_SHR,
    PTX_SHF_LEFT,
    PTX_SHF_RIGHT,
    PTX_PRMT,
    PTX_POPC,
    PTX_CLZ,
    PTX_BFIND,
    PTX_BREV,
    PTX_BFE,
    PTX_BFI,
    PTX_BMSK,
    PTX_SZEXT,
    PTX_FNS,
    PTX_TESTP,
    PTX_COPYSIGN,
    PTX_RCP,
    PTX_SQRT,
    PTX_RSQRT,
    PTX_SIN,
    PTX_COS,
    PTX_LG2,
    PTX_EX2,
    PTX_TANH,
    PTX_INC,
    PTX_DEC,
    PTX_EXCH,
    PTX_CAS, /* only as what an atomic does */
    /* Of the thread or the warp. */
    PTX_SPECIAL,
    PTX_FRAME_ADDRESS,
    PTX_ACTIVEMASK,
    PTX_SHFL,
    PTX_VOTE,
    PTX_MATCH,
    PTX_REDUX,
    /* Memory. The first source is the address. */
    PTX_LOAD,
    PTX_STORE,
    PTX_ATOMIC,
    PTX_FENCE,
    PTX_NOP, /* takes an issue slot and changes nothing */
    PTX_TRAP,
    /* These end a block. */
    PTX_FALL,
    PTX_BRANCH,
    PTX_SWITCH,
    PTX_CALL,
    PTX_RETURN,
    PTX_EXIT,
    PTX_BARRIER,
    PTX_WARP_SYNC,
    PTX_LABEL,
    PTX_OPCODES
} ptx_opcode;

typedef enum { PTX_NEAREST, PTX_TO_ZERO, PTX_DOWN, PTX_UP, PTX_NEAREST_AWAY } ptx_rounding;

/* PTX_FRAME holds the parameters of calls, at offsets from the function's local memory. */
typedef enum {
    PTX_GENERIC,
    PTX_GLOBAL,
    PTX_SHARED,
    PTX_LOCAL,
    PTX_PARAM,
    PTX_CONST,
    PTX_FRAME
} ptx_space;

/* A generic address is a region (kernel/buffers.h) and an offset. */
enum {
    PTX_VARIABLES_REGION = 1, /* the module's .global and .const variables */
    PTX_SHARED_REGION,
    PTX_LOCAL_REGION,
    PTX_PARAM_REGION,
    PTX_FUNCTIONS_REGION, /* a function's address is its index */
};

/* The `mode` of each opcode that has one. A comparison is the set of relations that satisfy it,
 * and a test the set of classes. */
enum { PTX_LESS = 1, PTX_EQUAL = 2, PTX_GREATER = 4, PTX_UNORDERED = 8 };
enum { PTX_IS_NORMAL = 1, PTX_IS_SUBNORMAL = 2, PTX_IS_INFINITE = 4, PTX_IS_NAN = 8 };
enum { PTX_SHFL_UP, PTX_SHFL_DOWN, PTX_SHFL_BFLY, PTX_SHFL_IDX };
enum { PTX_VOTE_ALL, PTX_VOTE_ANY, PTX_VOTE_BALLOT, PTX_VOTE_UNI };
enum {
    PTX_PRMT_ANY,
    PTX_PRMT_F4E,
    PTX_PRMT_B4E,
    PTX_PRMT_RC8,
    PTX_PRMT_ECL,
    PTX_PRMT_ECR,
    PTX_PRMT_RC16
};
enum { PTX_BAR_SYNC, PTX_BAR_ARRIVE, PTX_BAR_POPC, PTX_BAR_AND, PTX_BAR_OR };
enum { PTX_TRAP_PLAIN, PTX_TRAP_ASSERTION };
enum { PTX_NO_UNROLL = 1 }; /* of a label */

/* Special registers. The first four come as x, y and z. */
enum {
    PTX_TID = 0,
    PTX_NTID = 3,
    PTX_CTAID = 6,
    PTX_NCTAID = 9,
    PTX_LANEID = 12,
    PTX_LANEMASK_EQ,
    PTX_LANEMASK_LT,
    PTX_LANEMASK_LE,
    PTX_LANEMASK_GT,
    PTX_LANEMASK_GE,
    PTX_WARPID,
    PTX_CLOCK,
    PTX_DYNAMIC_SHARED_SIZE,
    PTX_TOTAL_SHARED_SIZE,
};

enum {
    PTX_FTZ = 1 << 0,
    PTX_SAT = 1 << 1,
    PTX_RELU = 1 << 2,
    PTX_KEEP_NAN = 1 << 3,
    PTX_SATFINITE = 1 << 4,
    PTX_CLAMP = 1 << 5,
    PTX_SHIFTAMT = 1 << 6,
    PTX_INTEGRAL = 1 << 7, /* rounds to a whole number */
    PTX_ROUNDED = 1 << 8,  /* names its rounding, which forbids fusing it */
    PTX_APPROX = 1 << 9,
    PTX_FULL = 1 << 10,
    PTX_READ_ONLY = 1 << 11,
    PTX_BYPASS_L1 = 1 << 12,
    PTX_STRONG = 1 << 13, /* volatile or ordered: may see another thread's store */
    PTX_ASYNC = 1 << 14,  /* half of an asynchronous copy */
    PTX_PAIRED = 1 << 15, /* two 16-bit integers in a register */
};

/* All that decides what a lane computes from its sources. */
typedef struct {
    uint8_t opcode, type;
    uint8_t source_type; /* differs from `type` in conversions and dot products */
    uint8_t mode, rounding;
    uint16_t flags;
} ptx_form;

typedef enum { PTX_ABSENT, PTX_REGISTER, PTX_IMMEDIATE } ptx_operand_kind;

typedef struct {
    uint8_t kind;
    bool wide;           /* 64 bits a lane; all else is held in 32 */
    bool dynamic_shared; /* an immediate that still lacks the start of dynamic shared memory */
    uint32_t reg;
    uint64_t value;
} ptx_operand;

typedef enum { PTX_ANYTHING, PTX_AN_INTEGER, PTX_A_REAL } ptx_holding;

/* A parameter: bytes of a function's frame, or of the kernel's parameters. */
typedef struct {
    uint32_t offset, bytes;
    ptx_holding holds;
    uint32_t line, column;
} ptx_span;

typedef WS_VEC(ptx_span) ptx_spans;
typedef WS_VEC(uint32_t) ptx_indices;

typedef struct {
    ptx_form form;
    uint8_t space;
    uint8_t combine;  /* the opcode that an atomic or a reduction applies */
    uint8_t elements; /* of a vector access */
    bool guard_negated;
    bool overwrites; /* though guarded, it leaves nothing of its destination that is read */
    ptx_operand guard, dests[PTX_MAX_ELEMENTS], sources[PTX_MAX_SOURCES];
    int64_t offset;      /* added to an address */
    ptx_indices targets; /* of a branch: labels at first, then blocks */
    ptx_spans arguments, results;
    uint32_t label;
    uint32_t line, column;
    /* Set by lowering: the width that the machine accesses, 0 if it makes no access; and the kind
     * of machine instruction, as far as that is known before the addresses are. */
    uint8_t timed_bytes, timed_kind;
} ptx_instruction;

WS_INLINE uint32_t ptx_bits(uint32_t type)
{
    static const uint8_t bits[PTX_TYPES] = {8,  16, 32, 64, 8,  16, 32, 64,
                                            32, 16, 16, 32, 32, 32, 32, 64};

    return bits[type];
}

WS_INLINE uint32_t ptx_bytes(uint32_t type)
{
    return ptx_bits(type) / 8;
}

WS_INLINE bool ptx_is_signed(uint32_t type)
{
    return type >= PTX_S8 && type <= PTX_S64;
}

WS_INLINE bool ptx_is_real(uint32_t type)
{
    return type >= PTX_F16;
}

WS_INLINE bool ptx_is_half(uint32_t type)
{
    return type >= PTX_F16 && type <= PTX_BF16X2;
}

WS_INLINE bool ptx_is_pair(uint32_t type)
{
    return type == PTX_F16X2 || type == PTX_BF16X2;
}

/* The type of one half of a pair; any other type is its own. */
WS_INLINE uint32_t ptx_element_type(uint32_t type)
{
    return ptx_is_pair(type) ? type - (PTX_F16X2 - PTX_F16) : type;
}

static inline bool ptx_is_lanewise(uint32_t opcode)
{
    return opcode < PTX_SPECIAL;
}

static inline bool ptx_is_collective(uint32_t opcode)
{
    return opcode >= PTX_SHFL && opcode <= PTX_REDUX;
}

static inline bool ptx_is_access(uint32_t opcode)
{
    return opcode >= PTX_LOAD && opcode <= PTX_ATOMIC;
}

static inline bool ptx_ends_block(uint32_t opcode)
{
    return opcode >= PTX_FALL && opcode <= PTX_WARP_SYNC;
}

static inline uint32_t ptx_access_bytes(const ptx_instruction *instruction)
{
    return ptx_bytes(instruction->form.type) * instruction->elements;
}

/* Whether it reads a parameter or a constant at a fixed address. */
static inline bool ptx_loads_constant(const ptx_instruction *instruction)
{
    return instruction->form.opcode == PTX_LOAD && instruction->sources[0].kind == PTX_IMMEDIATE &&
           (instruction->space == PTX_PARAM || instruction->space == PTX_CONST);
}

static inline ptx_operand ptx_immediate(uint64_t value, bool wide)
{
    return (ptx_operand){.kind = PTX_IMMEDIATE, .wide = wide, .value = value};
}

#endif

/* Handlers for the instructions that work lane by lane. The common forms each get a loop over all
 * 32 lanes, which the compiler vectorises; the rest share one that takes a lane at a time. */
#include "kernel/ptx/evaluate.h"
#include "kernel/ptx/step.h"

#include <fenv.h>

/* Which of the destination and the three sources have 64 bits. */
enum { D = 1, A = 2, B = 4, C = 8, NARROW = 0, WIDE = D | A | B | C };

enum {
    PLAIN = 0,
    FTZ = PTX_FTZ,
    SAT = PTX_SAT,
    WHOLE = PTX_INTEGRAL,
    WHOLE_FTZ = PTX_INTEGRAL | PTX_FTZ,
    /* The flags that change a result. */
    DECISIVE = PTX_FTZ | PTX_SAT | PTX_RELU | PTX_KEEP_NAN | PTX_SATFINITE | PTX_CLAMP |
               PTX_SHIFTAMT | PTX_INTEGRAL | PTX_PAIRED,
};

/* X(opcode, type, source type, widths, flags) */
// clang-format off
#define EITHER_SIGN(X, opcode, bits, widths) \
    X(opcode, U##bits, U##bits, widths, PLAIN) X(opcode, S##bits, S##bits, widths, PLAIN)
#define EITHER_WIDTH(X, opcode, widths) \
    X(opcode, U32, U32, NARROW, PLAIN) X(opcode, U64, U64, widths, PLAIN)
#define SINGLE(X, opcode) X(opcode, F32, F32, NARROW, PLAIN) X(opcode, F32, F32, NARROW, FTZ)
#define REAL(X, opcode) SINGLE(X, opcode) X(opcode, F64, F64, WIDE, PLAIN)

#define COMMON_FORMS(X) \
    EITHER_WIDTH(X, MOV, WIDE) EITHER_WIDTH(X, SELP, D | A | B) EITHER_WIDTH(X, ADD, WIDE) \
    EITHER_WIDTH(X, SUB, WIDE) EITHER_WIDTH(X, MUL, WIDE) EITHER_WIDTH(X, MAD, WIDE) \
    EITHER_WIDTH(X, NEG, WIDE) EITHER_WIDTH(X, AND, WIDE) EITHER_WIDTH(X, OR, WIDE) \
    EITHER_WIDTH(X, XOR, WIDE) EITHER_WIDTH(X, NOT, WIDE) EITHER_WIDTH(X, SHL, D | A) \
    EITHER_SIGN(X, SHR, 32, NARROW) EITHER_SIGN(X, SHR, 64, D | A) \
    EITHER_SIGN(X, MIN, 32, NARROW) EITHER_SIGN(X, MAX, 32, NARROW) \
    EITHER_SIGN(X, MUL_HI, 32, NARROW) EITHER_SIGN(X, MUL_WIDE, 32, D) \
    EITHER_SIGN(X, MAD_WIDE, 32, D | C) EITHER_SIGN(X, SETP, 16, NARROW) \
    EITHER_SIGN(X, SETP, 32, NARROW) EITHER_SIGN(X, SETP, 64, A | B) \
    X(ABS, S32, S32, NARROW, PLAIN) X(NOT, PRED, PRED, NARROW, PLAIN) \
    X(SHF_LEFT, U32, U32, NARROW, PLAIN) X(SHF_RIGHT, U32, U32, NARROW, PLAIN) \
    X(PACK, U64, U64, D, PLAIN) X(UNPACK, U32, U64, A, PLAIN) \
    X(PACK, U32, U32, NARROW, PLAIN) X(UNPACK, U16, U32, NARROW, PLAIN) \
    REAL(X, ADD) REAL(X, SUB) REAL(X, MUL) REAL(X, MAD) REAL(X, DIV) REAL(X, ABS) REAL(X, NEG) \
    REAL(X, MIN) REAL(X, MAX) REAL(X, RCP) REAL(X, SQRT) REAL(X, RSQRT) \
    SINGLE(X, SETP) X(SETP, F64, F64, A | B, PLAIN) \
    SINGLE(X, EX2) SINGLE(X, LG2) SINGLE(X, SIN) SINGLE(X, COS) \
    X(CVT, S64, S32, D, PLAIN) X(CVT, U64, U32, D, PLAIN) X(CVT, U32, U64, A, PLAIN) \
    X(CVT, U32, U16, NARROW, PLAIN) X(CVT, U16, U32, NARROW, PLAIN) \
    X(CVT, F32, S32, NARROW, PLAIN) X(CVT, F32, U32, NARROW, PLAIN) X(CVT, F64, S32, D, PLAIN) \
    X(CVT, F64, F32, D, PLAIN) X(CVT, F32, F64, A, PLAIN) X(CVT, F32, F32, NARROW, SAT) \
    X(CVT, F32, F32, NARROW, WHOLE) X(CVT, S32, F32, NARROW, WHOLE) \
    X(CVT, S32, F32, NARROW, WHOLE_FTZ) X(CVT, S32, F64, A, WHOLE)
// clang-format on

WS_INLINE bool run_vectors(ptx_machine *machine, const ptx_step *step, uint32_t lanes,
                           ptx_form form, uint32_t widths)
{
    const void *a = ptx_vector(machine, step->sources[0]);
    const void *b = ptx_vector(machine, step->sources[1]);
    const void *c = ptx_vector(machine, step->sources[2]);
    ptx_lanes result;

    form.mode = step->form.mode;
    form.rounding = step->form.rounding;
    PTX_EACH_LANE (lane) {
        uint64_t value =
            ptx_evaluate(form, ptx_lane_of(a, widths & A, lane), ptx_lane_of(b, widths & B, lane),
                         ptx_lane_of(c, widths & C, lane));
        if (widths & D)
            result.wide[lane] = value;
        else
            result.narrow[lane] = (uint32_t)value;
    }
    ptx_commit(ptx_vector(machine, step->dests[0]), widths & D, &result, lanes);
    return true;
}

#define FORM(op, to, from, with)                                                                   \
    {                                                                                              \
        .opcode = PTX_##op, .type = PTX_##to, .source_type = PTX_##from, .flags = (with)           \
    }

#define DEFINE(op, to, from, widths, with)                                                         \
    PTX_DEFINE_HANDLERS(                                                                           \
        op##_##to##_##from##_##with,                                                               \
        run_vectors(machine, step, lanes, (ptx_form)FORM(op, to, from, with), widths))
COMMON_FORMS(DEFINE)

typedef struct {
    ptx_form form;
    uint32_t widths;
    ptx_handler *portable, *vector;
} common_form;

#define LIST(op, to, from, widths, with)                                                           \
    {FORM(op, to, from, with), widths, op##_##to##_##from##_##with##_portable,                     \
     op##_##to##_##from##_##with##_vector},
static const common_form common_forms[] = {COMMON_FORMS(LIST)};

static bool run_each_lane(ptx_machine *machine, const ptx_step *step, uint32_t lanes)
{
    for (uint64_t left = lanes; left;) {
        uint32_t lane = ws_take_lowest(&left);

        ptx_write(machine, step->dests[0], lane,
                  ws_ptx_evaluate(step->form, ptx_read(machine, step->sources[0], lane),
                                  ptx_read(machine, step->sources[1], lane),
                                  ptx_read(machine, step->sources[2], lane)));
    }
    return true;
}

/* Rounds other than to nearest by changing the host's mode around the usual handler. */
static bool run_directed(ptx_machine *machine, const ptx_step *step, uint32_t lanes)
{
    static const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD, FE_TONEAREST};

    fesetround(modes[step->form.rounding]);
    step->rounded(machine, step, lanes);
    fesetround(FE_TONEAREST);
    return true;
}

/* Many instructions give the same low bits whatever the sign or the width of their type. */
static ptx_form plainest(ptx_form form)
{
    uint32_t opcode = form.opcode;
    bool moves = opcode == PTX_MOV || opcode == PTX_SELP;
    bool wraps = (opcode >= PTX_ADD && opcode <= PTX_MAD) || opcode == PTX_NEG ||
                 (opcode >= PTX_AND && opcode <= PTX_XOR) || opcode == PTX_SHL ||
                 (opcode == PTX_NOT && form.type != PTX_PRED);

    form.flags &= DECISIVE;
    if (moves || (wraps && !ptx_is_real(form.type)))
        form.type = form.source_type = ptx_bits(form.type) == 64 ? PTX_U64 : PTX_U32;
    return form;
}

static bool has_widths(const ptx_step *step, uint32_t widths)
{
    for (uint32_t i = 0; i < 3; i++)
        if (step->sources[i] != PTX_ZERO &&
            !(step->sources[i] & PTX_WIDE) != !(widths & (uint32_t)A << i))
            return false;
    return !(step->dests[0] & PTX_WIDE) == !(widths & D);
}

static ptx_handler *find_handler(const ptx_step *step, bool host_vectors)
{
    ptx_form form = plainest(step->form);

    for (const common_form *c = common_forms; c < common_forms + WS_LENGTH(common_forms); c++)
        if (c->form.opcode == form.opcode && c->form.type == form.type &&
            c->form.source_type == form.source_type && c->form.flags == form.flags &&
            has_widths(step, c->widths))
            return host_vectors ? c->vector : c->portable;
    return run_each_lane;
}

void ws_ptx_choose_lane_handler(ptx_step *step, bool host_vectors)
{
    ptx_form form = step->form;

    step->run = find_handler(step, host_vectors);
    if (form.flags & PTX_ROUNDED && form.rounding != PTX_NEAREST && form.type >= PTX_F32) {
        step->rounded = step->run;
        step->run = run_directed;
    }
}

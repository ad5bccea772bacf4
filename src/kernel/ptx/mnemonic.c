#include "kernel/ptx/mnemonic.h"

#include <string.h>

typedef enum { FLAG, WORD, MODE, COMBINE, ROUNDING, TO_INTEGER, ELEMENTS, IGNORED } modifier_role;

typedef struct {
    const char *name;
    modifier_role role;
    uint32_t value;
} modifier;

enum {
    LT = PTX_LESS,
    EQ = PTX_EQUAL,
    GT = PTX_GREATER,
    NAN_TOO = PTX_UNORDERED,
    FINITE = PTX_IS_NORMAL | PTX_IS_SUBNORMAL,
    ORDERED = PTX_STRONG | PTX_BYPASS_L1,
};

// clang-format off
static const modifier modifiers[] = {
    {".rn", ROUNDING, PTX_NEAREST}, {".rz", ROUNDING, PTX_TO_ZERO},
    {".rm", ROUNDING, PTX_DOWN}, {".rp", ROUNDING, PTX_UP}, {".rna", ROUNDING, PTX_NEAREST_AWAY},
    {".rni", TO_INTEGER, PTX_NEAREST}, {".rzi", TO_INTEGER, PTX_TO_ZERO},
    {".rmi", TO_INTEGER, PTX_DOWN}, {".rpi", TO_INTEGER, PTX_UP},

    {".ftz", FLAG, PTX_FTZ}, {".sat", FLAG, PTX_SAT}, {".relu", FLAG, PTX_RELU},
    {".NaN", FLAG, PTX_KEEP_NAN}, {".satfinite", FLAG, PTX_SATFINITE},
    {".clamp", FLAG, PTX_CLAMP}, {".shiftamt", FLAG, PTX_SHIFTAMT},
    {".approx", FLAG, PTX_APPROX}, {".full", FLAG, PTX_FULL}, {".async", FLAG, PTX_ASYNC},
    {".nc", FLAG, PTX_READ_ONLY}, {".cg", FLAG, PTX_BYPASS_L1}, {".cv", FLAG, ORDERED},
    {".volatile", FLAG, ORDERED}, {".relaxed", FLAG, ORDERED}, {".acquire", FLAG, ORDERED},
    {".release", FLAG, ORDERED}, {".acq_rel", FLAG, ORDERED}, {".mmio", FLAG, ORDERED},

    {".lo", WORD, PTX_WORD_LO}, {".hi", WORD, PTX_WORD_HI}, {".wide", WORD, PTX_WORD_WIDE},
    {".cc", WORD, PTX_WORD_CC}, {".to", WORD, PTX_WORD_TO}, {".r", WORD, PTX_WORD_RIGHT},
    {".warp", WORD, PTX_WORD_WARP}, {".red", WORD, PTX_WORD_REDUCE},
    {".wait_group", WORD, PTX_WORD_WAIT}, {".wait_all", WORD, PTX_WORD_WAIT},
    {".commit_group", WORD, PTX_WORD_COMMIT},
    {".v2", ELEMENTS, 2}, {".v4", ELEMENTS, 4},

    {".eq", MODE, EQ}, {".ne", MODE, LT | GT}, {".lt", MODE, LT}, {".le", MODE, LT | EQ},
    {".gt", MODE, GT}, {".ge", MODE, GT | EQ}, {".ls", MODE, LT | EQ}, {".hs", MODE, GT | EQ},
    {".equ", MODE, EQ | NAN_TOO}, {".neu", MODE, LT | GT | NAN_TOO}, {".ltu", MODE, LT | NAN_TOO},
    {".leu", MODE, LT | EQ | NAN_TOO}, {".gtu", MODE, GT | NAN_TOO},
    {".geu", MODE, GT | EQ | NAN_TOO}, {".num", MODE, LT | EQ | GT}, {".nan", MODE, NAN_TOO},
    {".finite", MODE, FINITE}, {".infinite", MODE, PTX_IS_INFINITE},
    {".number", MODE, FINITE | PTX_IS_INFINITE}, {".notanumber", MODE, PTX_IS_NAN},
    {".normal", MODE, PTX_IS_NORMAL}, {".subnormal", MODE, PTX_IS_SUBNORMAL},
    {".up", MODE, PTX_SHFL_UP}, {".down", MODE, PTX_SHFL_DOWN}, {".bfly", MODE, PTX_SHFL_BFLY},
    {".idx", MODE, PTX_SHFL_IDX},
    {".all", MODE, PTX_VOTE_ALL}, {".any", MODE, PTX_VOTE_ANY}, {".uni", MODE, PTX_VOTE_UNI},
    {".ballot", MODE, PTX_VOTE_BALLOT},
    {".f4e", MODE, PTX_PRMT_F4E}, {".b4e", MODE, PTX_PRMT_B4E}, {".rc8", MODE, PTX_PRMT_RC8},
    {".ecl", MODE, PTX_PRMT_ECL}, {".ecr", MODE, PTX_PRMT_ECR}, {".rc16", MODE, PTX_PRMT_RC16},
    {".arrive", MODE, PTX_BAR_ARRIVE},

    {".add", COMBINE, PTX_ADD}, {".min", COMBINE, PTX_MIN}, {".max", COMBINE, PTX_MAX},
    {".and", COMBINE, PTX_AND}, {".or", COMBINE, PTX_OR}, {".xor", COMBINE, PTX_XOR},
    {".inc", COMBINE, PTX_INC}, {".dec", COMBINE, PTX_DEC}, {".exch", COMBINE, PTX_EXCH},
    {".cas", COMBINE, PTX_CAS}, {".popc", COMBINE, PTX_POPC},

    /* Defaults, scopes and hints to caches. */
    {".sync", IGNORED, 0}, {".aligned", IGNORED, 0}, {".wrap", IGNORED, 0}, {".l", IGNORED, 0},
    {".weak", IGNORED, 0}, {".noftz", IGNORED, 0}, {".sc", IGNORED, 0}, {".cta", IGNORED, 0},
    {".gpu", IGNORED, 0}, {".gl", IGNORED, 0}, {".sys", IGNORED, 0}, {".ca", IGNORED, 0},
    {".cs", IGNORED, 0}, {".lu", IGNORED, 0}, {".wb", IGNORED, 0}, {".wt", IGNORED, 0},
    {".fractional", IGNORED, 0}, {".range", IGNORED, 0}, {".cvt", IGNORED, 0},
    /* A kernel starts only once the one before has ended. */
    {".wait", IGNORED, 0}, {".launch_dependents", IGNORED, 0},
};
// clang-format on

static void apply(const modifier *found, ptx_mnemonic *mnemonic)
{
    ptx_instruction *instruction = &mnemonic->instruction;
    ptx_form *form = &instruction->form;

    switch (found->role) {
    case FLAG:
        form->flags |= (uint16_t)found->value;
        break;
    case WORD:
        mnemonic->words |= found->value;
        break;
    case MODE:
        form->mode = (uint8_t)found->value;
        break;
    case COMBINE:
        instruction->combine = (uint8_t)found->value;
        break;
    case ROUNDING:
    case TO_INTEGER:
        form->rounding = (uint8_t)found->value;
        form->flags |= found->role == ROUNDING ? PTX_ROUNDED : PTX_INTEGRAL;
        break;
    case ELEMENTS:
        instruction->elements = (uint8_t)found->value;
        break;
    case IGNORED:
        break;
    }
}

static bool take_modifier(ptx_token token, ptx_mnemonic *mnemonic)
{
    ptx_instruction *instruction = &mnemonic->instruction;
    bool paired = ws_ptx_is(token, ".s16x2") || ws_ptx_is(token, ".u16x2");
    ptx_type type = !paired ? ws_ptx_type_named(token) : token.text[1] == 's' ? PTX_S16 : PTX_U16;
    ptx_space space = ws_ptx_space_named(token);

    if (type != PTX_TYPES) {
        if (mnemonic->type_count++ == 0)
            instruction->form.type = (uint8_t)type;
        instruction->form.source_type = (uint8_t)type;
        instruction->form.flags |= paired ? PTX_PAIRED : 0;
        mnemonic->types |= 1U << type;
        return true;
    }
    if (space != PTX_GENERIC) {
        instruction->space = (uint8_t)space;
        return true;
    }
    for (size_t i = 0; i < WS_LENGTH(modifiers); i++)
        if (ws_ptx_is(token, modifiers[i].name)) {
            apply(&modifiers[i], mnemonic);
            return true;
        }
    /* Levels to prefetch into, and their eviction hints. */
    return strncmp(token.text, ".L1", 3) == 0 || strncmp(token.text, ".L2", 3) == 0;
}

bool ws_ptx_take_modifiers(ptx_lexer *lexer, ptx_mnemonic *mnemonic)
{
    bool known = true;

    while (lexer->token.kind == PTX_DIRECTIVE) {
        ptx_token token = ws_ptx_take(lexer);

        mnemonic->text.length = (int)(token.text - mnemonic->text.text) + token.length;
        known &= take_modifier(token, mnemonic);
    }
    return known;
}

void ws_ptx_fail_unsupported(ptx_parser *parser, const ptx_mnemonic *mnemonic)
{
    ws_ptx_fail(&parser->lexer, mnemonic->text, "unsupported instruction '%.*s'",
                mnemonic->text.length, mnemonic->text.text);
}

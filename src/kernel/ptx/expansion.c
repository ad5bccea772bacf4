/* What each PTX instruction becomes on the machine, after the SASS that ptxas 13 makes of it for
 * sm_90. Where that has a slow path for rare operands, this is the fast one. */
#include "kernel/ptx/lowering.h"

#include <string.h>

/* The classes of type. Where an instruction has nothing for one, it is as the one before. */
enum { WORD, LONG_WORD, HALF, SINGLE, DOUBLE, CLASSES };

static const char *const expansions[PTX_OPCODES][CLASSES] = {
    [PTX_MOV] = {"a", "aa", "a", "a", "aa"},
    [PTX_SELP] = {"i", "ii", "i", "c", "cc"},
    [PTX_SETP] = {"i", "iI", "h", "c", "d"},
    [PTX_SET] = {"iI", "iII", "h", "c", "dI"},
    [PTX_PACK] = {"i", "a"},
    [PTX_UNPACK] = {"a"},
    [PTX_ADD] = {"a", "iA", "h", "f", "d"},
    [PTX_SUB] = {"a", "iA", "h", "f", "d"},
    [PTX_MUL] = {"m", "mmMA", "h", "f", "d"},
    [PTX_MAD] = {"m", "mmMA", "h", "f", "d"},
    [PTX_DIV] = {"ivSAVaMMMaMIIAiIAI",
                 "ajvSIVMMMMMAMMIAAAMMMMMAMMIAAAMMMMIAAMMMAIAIIIAAIIIIAIIIIaaIIIj", NULL,
                 "bsvFFFFFjb", "bacsDDDDDDDDFCjb"},
    [PTX_REM] = {"ivSAVaMMMaMIAIiAI", "ajvSIVMMMMMAMMIAAAMMMMMAMMIAAAMMMMIAAMMMAIAIIIAAIIIIaIIIj"},
    [PTX_ABS] = {"i", "iiAII", "h", "f", "d"},
    [PTX_NEG] = {"a", "iA", "h", "f", "d"},
    [PTX_MIN] = {"i", "iIII", "h", "c", "daaCIIA"},
    [PTX_MAX] = {"i", "iIII", "h", "c", "daaCIIA"},
    [PTX_MUL_HI] = {"m", "mMMAAAM"},
    [PTX_MAD_HI] = {"m", "mMMAAAMIA"},
    [PTX_MUL_WIDE] = {"m"},
    [PTX_MAD_WIDE] = {"m"},
    [PTX_MAD24] = {"iiM"},
    [PTX_MAD24_HI] = {"iiMI"},
    [PTX_SAD] = {"i"},
    [PTX_DP4A] = {"m"},
    [PTX_DP2A] = {"m"},
    [PTX_DP2A_HI] = {"m"},
    [PTX_ADD_WITH] = {"i", "iI"},
    [PTX_SUB_WITH] = {"i", "iI"},
    [PTX_AND] = {"i", "ii"},
    [PTX_OR] = {"i", "ii"},
    [PTX_XOR] = {"i", "ii"},
    [PTX_NOT] = {"i", "ii"},
    [PTX_CNOT] = {"iI"},
    [PTX_SHL] = {"a", "ia"},
    [PTX_SHR] = {"i", "ii"},
    [PTX_POPC] = {"v", "vvA"},
    [PTX_CLZ] = {"vA", "iIVAA"},
    [PTX_BFIND] = {"v", "iIVA"},
    [PTX_BREV] = {"v", "vv"},
    [PTX_BFE] = {"iI", "iiII"},
    [PTX_BFI] = {"iI", "iiII"},
    [PTX_FNS] = {"iVIIVIIVIIVIIVII"},
    [PTX_TESTP] = {[SINGLE] = "c", [DOUBLE] = "d"},
    [PTX_RCP] = {[SINGLE] = "biIGJsFFFb", [DOUBLE] = "bsaCDDDDDjb"},
    [PTX_SQRT] = {[SINGLE] = "biGJsFFFFb", [DOUBLE] = "baasaIDDDDDDaaDDjb"},
    [PTX_RSQRT] = {[SINGLE] = "gFSF", [DOUBLE] = "baaasaIDDDDDjb"},
    [PTX_SIN] = {[SINGLE] = "fS"},
    [PTX_COS] = {[SINGLE] = "fS"},
    [PTX_LG2] = {[SINGLE] = "gFSF"},
    [PTX_EX2] = {[HALF] = "s", [SINGLE] = "gFSF"},
    [PTX_TANH] = {[HALF] = "s"},
    [PTX_ACTIVEMASK] = {"i"},
    [PTX_SHFL] = {"x"},
    [PTX_MATCH] = {"x"},
    [PTX_REDUX] = {"xA"},
    [PTX_NOP] = {"b"},
    [PTX_TRAP] = {"b"},
};

ws_op_kind ws_ptx_kind_of(char letter)
{
    /* In the order of ws_op_kind; `a` is an integer instruction that either pipe can run. */
    static const char letters[] = "imfchdsvrxtubjg";
    const char *found = strchr(letters, letter | ('a' - 'A'));

    _Static_assert(sizeof letters - 1 == WS_OP_GUARD + 1, "a letter for each kind");
    return found ? (ws_op_kind)(found - letters) : WS_OP_INT;
}

/* Without .ftz, operands are scaled so that the special function unit sees no subnormal. */
static const char *approximation(ptx_form form)
{
    bool flushes = form.flags & PTX_FTZ;

    if (form.opcode == PTX_DIV && form.flags & PTX_FULL)
        return flushes ? "gFfSF" : "ggFFffSF";
    if (form.opcode == PTX_DIV)
        return flushes ? "sF" : "gFfSF";
    if (form.opcode == PTX_SIN || form.opcode == PTX_COS || form.opcode == PTX_TANH ||
        (form.type != PTX_F32 && !flushes))
        return NULL;
    if (form.opcode == PTX_RCP && !flushes)
        return "accCCFSF";
    return flushes ? "s" : "gFSF";
}

static const char *conversion(ptx_form form)
{
    uint32_t to = form.type, from = form.source_type;

    if (!ptx_is_real(to) && !ptx_is_real(from))
        return ptx_bits(to) == 64 && ptx_bits(from) < 32 ? "iI" : "i";
    if (to == from && !(form.flags & PTX_INTEGRAL))
        return to == PTX_F64 ? "d" : "f";
    if (to == PTX_F32 && ptx_is_half(from))
        return from == PTX_F16 ? "h" : "a";
    if ((to == PTX_F32 && (from == PTX_U32 || from == PTX_S32)) ||
        (ptx_is_half(to) && from == PTX_F32))
        return "c";
    return "v";
}

static const char *by_type(const char *const choices[CLASSES], uint32_t type)
{
    uint32_t choice = type == PTX_F64        ? DOUBLE
                      : ptx_is_half(type)    ? HALF
                      : ptx_is_real(type)    ? SINGLE
                      : ptx_bits(type) == 64 ? LONG_WORD
                                             : WORD;

    while (choice > 0 && !choices[choice])
        choice--;
    return choices[choice] ? choices[choice] : "i";
}

const char *ws_ptx_expansion(const ptx_lowering *lowering, const ptx_instruction *instruction)
{
    ptx_form form = instruction->form;
    bool by_constant = ws_ptx_resolve(lowering, instruction->sources[1]).kind == PTX_IMMEDIATE;

    if (form.opcode == PTX_CVT)
        return conversion(form);
    if (form.opcode == PTX_SPECIAL)
        return form.mode >= PTX_NTID && form.mode < PTX_CTAID ? "u" : "r";
    if (form.flags & (PTX_APPROX | PTX_FULL) && approximation(form))
        return approximation(form);
    if ((form.opcode == PTX_DIV || form.opcode == PTX_REM) && form.type == PTX_S32)
        return "iiiivSAVaaMMMaMIAaIiAAI";
    if (form.opcode == PTX_MUL && ptx_bits(form.type) == 64 && !ptx_is_real(form.type) &&
        by_constant)
        return "mMA";
    if (form.type == PTX_PRED)
        return "i";
    return by_type(expansions[form.opcode], form.source_type);
}

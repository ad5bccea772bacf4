/* The instructions that are supported, and who decodes each. */
#include "kernel/ptx/mnemonic.h"

/* The types that an instruction takes, as masks of ptx_type. */
enum {
    UNTYPED = 0,
    WORDS = 1 << PTX_U32 | 1 << PTX_S32,
    LONGS = WORDS | 1 << PTX_U64 | 1 << PTX_S64,
    INTEGERS = LONGS | 1 << PTX_U16 | 1 << PTX_S16,
    LOGIC = INTEGERS | 1 << PTX_PRED,
    SINGLE = 1 << PTX_F32,
    FLOATS = SINGLE | 1 << PTX_F64,
    HALVES = 1 << PTX_F16 | 1 << PTX_BF16 | 1 << PTX_F16X2 | 1 << PTX_BF16X2,
    NUMBERS = INTEGERS | FLOATS | HALVES,
    DATA = NUMBERS | 1 << PTX_U8 | 1 << PTX_S8,
};

typedef struct {
    const char *name;
    ptx_opcode opcode;
    uint32_t types;
    const char *signature;
    ptx_decoder *decode;
} instruction_entry;

static const instruction_entry entries[] = {
    {"mov", PTX_MOV, NUMBERS | LOGIC, "tt", ws_ptx_decode_move},
    {"add", PTX_ADD, NUMBERS, "ttt", ws_ptx_decode_sum},
    {"sub", PTX_SUB, NUMBERS, "ttt", ws_ptx_decode_sum},
    {"addc", PTX_ADD_WITH, LONGS, "ttt", ws_ptx_decode_sum},
    {"subc", PTX_SUB_WITH, LONGS, "ttt", ws_ptx_decode_sum},
    {"mul", PTX_MUL, NUMBERS, "ttt", ws_ptx_decode_product},
    {"mad", PTX_MAD, NUMBERS, "tttt", ws_ptx_decode_product},
    {"madc", PTX_ADD_WITH, LONGS, "tttt", ws_ptx_decode_product},
    {"mul24", PTX_MAD24, WORDS, "ttt", ws_ptx_decode_product},
    {"mad24", PTX_MAD24, WORDS, "tttt", ws_ptx_decode_product},
    {"fma", PTX_MAD, FLOATS | HALVES, "tttt", ws_ptx_decode_plain},
    {"div", PTX_DIV, INTEGERS | FLOATS, "ttt", ws_ptx_decode_plain},
    {"rem", PTX_REM, INTEGERS, "ttt", ws_ptx_decode_plain},
    {"abs", PTX_ABS, NUMBERS, "tt", ws_ptx_decode_plain},
    {"neg", PTX_NEG, NUMBERS, "tt", ws_ptx_decode_plain},
    {"min", PTX_MIN, NUMBERS, "ttt", ws_ptx_decode_plain},
    {"max", PTX_MAX, NUMBERS, "ttt", ws_ptx_decode_plain},
    {"sad", PTX_SAD, INTEGERS, "tttt", ws_ptx_decode_plain},
    {"vabsdiff2", PTX_VABSDIFF, 1 << PTX_U32, "tttt", ws_ptx_decode_bits},
    {"vabsdiff4", PTX_VABSDIFF, 1 << PTX_U32, "tttt", ws_ptx_decode_bits},
    {"dp4a", PTX_DP4A, WORDS, "utsu", ws_ptx_decode_plain},
    {"dp2a", PTX_DP2A, WORDS, "utsu", ws_ptx_decode_bits},
    {"and", PTX_AND, LOGIC, "ttt", ws_ptx_decode_plain},
    {"or", PTX_OR, LOGIC, "ttt", ws_ptx_decode_plain},
    {"xor", PTX_XOR, LOGIC, "ttt", ws_ptx_decode_plain},
    {"not", PTX_NOT, LOGIC, "tt", ws_ptx_decode_plain},
    {"cnot", PTX_CNOT, INTEGERS, "tt", ws_ptx_decode_plain},
    {"lop3", PTX_LOP3, WORDS, "tttt", ws_ptx_decode_bits},
    {"shl", PTX_SHL, INTEGERS, "ttu", ws_ptx_decode_plain},
    {"shr", PTX_SHR, INTEGERS, "ttu", ws_ptx_decode_plain},
    {"shf", PTX_SHF_LEFT, WORDS, "tttu", ws_ptx_decode_bits},
    {"prmt", PTX_PRMT, WORDS, "tttt", ws_ptx_decode_plain},
    {"popc", PTX_POPC, LONGS, "ut", ws_ptx_decode_plain},
    {"clz", PTX_CLZ, LONGS, "ut", ws_ptx_decode_plain},
    {"bfind", PTX_BFIND, LONGS, "ut", ws_ptx_decode_plain},
    {"brev", PTX_BREV, LONGS, "tt", ws_ptx_decode_plain},
    {"bfe", PTX_BFE, LONGS, "ttuu", ws_ptx_decode_plain},
    {"bfi", PTX_BFI, LONGS, "tttu", ws_ptx_decode_bits},
    {"bmsk", PTX_BMSK, WORDS, "tuu", ws_ptx_decode_plain},
    {"szext", PTX_SZEXT, WORDS, "ttu", ws_ptx_decode_plain},
    {"fns", PTX_FNS, WORDS, "ttuu", ws_ptx_decode_plain},
    {"testp", PTX_TESTP, FLOATS, "pt", ws_ptx_decode_plain},
    {"copysign", PTX_COPYSIGN, FLOATS, "ttt", ws_ptx_decode_plain},
    {"rcp", PTX_RCP, FLOATS, "tt", ws_ptx_decode_plain},
    {"sqrt", PTX_SQRT, FLOATS, "tt", ws_ptx_decode_plain},
    {"rsqrt", PTX_RSQRT, FLOATS, "tt", ws_ptx_decode_plain},
    {"sin", PTX_SIN, SINGLE, "tt", ws_ptx_decode_plain},
    {"cos", PTX_COS, SINGLE, "tt", ws_ptx_decode_plain},
    {"lg2", PTX_LG2, SINGLE, "tt", ws_ptx_decode_plain},
    {"ex2", PTX_EX2, SINGLE | HALVES, "tt", ws_ptx_decode_plain},
    {"tanh", PTX_TANH, SINGLE | HALVES, "tt", ws_ptx_decode_plain},
    {"setp", PTX_SETP, NUMBERS, "", ws_ptx_decode_compare},
    {"set", PTX_SET, NUMBERS, "", ws_ptx_decode_compare},
    {"selp", PTX_SELP, NUMBERS, "tttp", ws_ptx_decode_plain},
    {"slct", PTX_SELP, NUMBERS, "ttts", ws_ptx_decode_select},
    {"cvt", PTX_CVT, DATA | 1 << PTX_TF32, "ts", ws_ptx_decode_convert},
    {"cvta", PTX_ADD, LONGS, "tt", ws_ptx_decode_cvta},
    {"isspacep", PTX_SETP, UNTYPED, "", ws_ptx_decode_isspacep},
    {"ld", PTX_LOAD, DATA, "", ws_ptx_decode_load},
    {"ldu", PTX_LOAD, DATA, "", ws_ptx_decode_load},
    {"st", PTX_STORE, DATA, "", ws_ptx_decode_store},
    {"atom", PTX_ATOMIC, NUMBERS, "t", ws_ptx_decode_atomic},
    {"red", PTX_ATOMIC, NUMBERS, "", ws_ptx_decode_atomic},
    {"cp", PTX_LOAD, UNTYPED, "", ws_ptx_decode_copy},
    {"membar", PTX_FENCE, UNTYPED, "", ws_ptx_decode_bare},
    {"fence", PTX_FENCE, UNTYPED, "", ws_ptx_decode_bare},
    {"prefetch", PTX_NOP, UNTYPED, "", ws_ptx_decode_bare},
    {"prefetchu", PTX_NOP, UNTYPED, "", ws_ptx_decode_bare},
    {"createpolicy", PTX_NOP, UNTYPED, "", ws_ptx_decode_bare},
    {"applypriority", PTX_NOP, UNTYPED, "", ws_ptx_decode_bare},
    {"discard", PTX_NOP, UNTYPED, "", ws_ptx_decode_bare},
    {"griddepcontrol", PTX_NOP, UNTYPED, "", ws_ptx_decode_bare},
    {"pmevent", PTX_NOP, UNTYPED, "", ws_ptx_decode_bare},
    {"nanosleep", PTX_NOP, WORDS, "", ws_ptx_decode_bare},
    {"trap", PTX_TRAP, UNTYPED, "", ws_ptx_decode_bare},
    {"ret", PTX_RETURN, UNTYPED, "", ws_ptx_decode_bare},
    {"exit", PTX_EXIT, UNTYPED, "", ws_ptx_decode_bare},
    {"bra", PTX_BRANCH, UNTYPED, "", ws_ptx_decode_branch},
    {"brx", PTX_SWITCH, UNTYPED, "", ws_ptx_decode_switch},
    {"call", PTX_CALL, UNTYPED, "", ws_ptx_decode_call},
    {"bar", PTX_BARRIER, UNTYPED, "", ws_ptx_decode_barrier},
    {"barrier", PTX_BARRIER, UNTYPED, "", ws_ptx_decode_barrier},
    {"activemask", PTX_ACTIVEMASK, WORDS, "t", ws_ptx_decode_plain},
    {"shfl", PTX_SHFL, WORDS, "ttuu", ws_ptx_decode_collective},
    {"vote", PTX_VOTE, WORDS | 1 << PTX_PRED, "tp", ws_ptx_decode_collective},
    {"match", PTX_MATCH, LONGS, "ut", ws_ptx_decode_collective},
    {"redux", PTX_REDUX, WORDS, "tt", ws_ptx_decode_collective},
};

static const instruction_entry *find_entry(ptx_token name)
{
    for (size_t i = 0; i < WS_LENGTH(entries); i++)
        if (ws_ptx_is(name, entries[i].name))
            return &entries[i];
    return NULL;
}

static bool takes_types(const instruction_entry *entry, const ptx_mnemonic *mnemonic)
{
    bool two = entry->opcode == PTX_CVT || entry->opcode == PTX_SET || entry->opcode == PTX_DP4A ||
               entry->opcode == PTX_DP2A || entry->decode == ws_ptx_decode_select;

    uint32_t count = entry->opcode == PTX_VABSDIFF ? 3 : 1U + two;

    return entry->types == UNTYPED ||
           (mnemonic->type_count == count && !(mnemonic->types & ~entry->types));
}

void ws_ptx_decode(ptx_parser *parser)
{
    ptx_lexer *lexer = &parser->lexer;
    ptx_instruction *statement = &parser->statement;

    *statement = (ptx_instruction){.elements = 1};
    if (ws_ptx_accept(lexer, "@")) {
        statement->guard_negated = ws_ptx_accept(lexer, "!");
        statement->guard = ws_ptx_take_dest(parser, PTX_PRED);
    }
    if (lexer->token.kind != PTX_NAME)
        ws_ptx_fail_expected(lexer, "an instruction");
    ptx_token name = ws_ptx_take(lexer);
    statement->line = name.line;
    statement->column = name.column;

    const instruction_entry *entry = find_entry(name);
    ptx_mnemonic mnemonic = {
        .text = name,
        .instruction = ws_ptx_begin(parser, entry ? entry->opcode : PTX_NOP, PTX_U32),
        .signature = entry ? entry->signature : "",
    };
    if (ws_ptx_take_modifiers(lexer, &mnemonic) && entry && takes_types(entry, &mnemonic))
        entry->decode(parser, &mnemonic);
    else
        ws_ptx_fail_unsupported(parser, &mnemonic);
    ws_ptx_expect(lexer, ";");
}

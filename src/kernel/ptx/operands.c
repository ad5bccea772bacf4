/* The operands of instructions. One that needs work of its own, such as a special register or a
 * negated predicate, becomes an instruction that leaves it in a new register. */
#include "kernel/ptx/parser.h"

#include <string.h>

enum { NO_SPECIAL = UINT8_MAX };

typedef struct {
    const char *name;
    uint8_t special; /* or NO_SPECIAL, and then it is a constant */
    bool has_axes;
    uint32_t constant;
} special_register;

/* A launch has no clusters, so each CTA is one. Values are computed before it is known where and
 * when they are timed, so a warp sees a single SM, and a clock that counts its instructions. */
static const special_register specials[] = {
    {"%tid", PTX_TID, true, 0},
    {"%ntid", PTX_NTID, true, 0},
    {"%ctaid", PTX_CTAID, true, 0},
    {"%nctaid", PTX_NCTAID, true, 0},
    {"%clusterid", PTX_CTAID, true, 0},
    {"%nclusterid", PTX_NCTAID, true, 0},
    {"%cluster_ctaid", NO_SPECIAL, true, 0},
    {"%cluster_nctaid", NO_SPECIAL, true, 1},
    {"%cluster_ctarank", NO_SPECIAL, false, 0},
    {"%cluster_nctarank", NO_SPECIAL, false, 1},
    {"%laneid", PTX_LANEID, false, 0},
    {"%warpid", PTX_WARPID, false, 0},
    {"%nwarpid", NO_SPECIAL, false, 2 * WS_CTA_MAX_WARPS},
    {"%smid", NO_SPECIAL, false, 0},
    {"%nsmid", NO_SPECIAL, false, 1},
    {"%gridid", NO_SPECIAL, false, 0},
    {"%lanemask_eq", PTX_LANEMASK_EQ, false, 0},
    {"%lanemask_lt", PTX_LANEMASK_LT, false, 0},
    {"%lanemask_le", PTX_LANEMASK_LE, false, 0},
    {"%lanemask_gt", PTX_LANEMASK_GT, false, 0},
    {"%lanemask_ge", PTX_LANEMASK_GE, false, 0},
    {"%clock", PTX_CLOCK, false, 0},
    {"%clock64", PTX_CLOCK, false, 0},
    {"%globaltimer", PTX_CLOCK, false, 0},
    {"%globaltimer_lo", PTX_CLOCK, false, 0},
    {"%dynamic_smem_size", PTX_DYNAMIC_SHARED_SIZE, false, 0},
    {"%total_smem_size", PTX_TOTAL_SHARED_SIZE, false, 0},
    {"WARP_SZ", NO_SPECIAL, false, WS_WARP_LANES},
};

ptx_instruction ws_ptx_begin(const ptx_parser *parser, ptx_opcode opcode, ptx_type type)
{
    ptx_instruction instruction = parser->statement;

    instruction.form =
        (ptx_form){.opcode = (uint8_t)opcode, .type = (uint8_t)type, .source_type = (uint8_t)type};
    return instruction;
}

void ws_ptx_emit(ptx_parser *parser, const ptx_instruction *instruction)
{
    ws_ptx_allocated(&parser->lexer,
                     WS_VEC_PUSH(parser->arena, &parser->function->code, *instruction));
}

ptx_operand ws_ptx_emit_value(ptx_parser *parser, ptx_instruction *instruction)
{
    const ptx_form *form = &instruction->form;

    if (instruction->dests[0].kind == PTX_ABSENT) {
        instruction->dests[0] =
            ws_ptx_new_register(parser, form->opcode == PTX_SETP ? PTX_PRED : form->type);
        instruction->overwrites = true;
    }
    ws_ptx_emit(parser, instruction);
    return instruction->dests[0];
}

ptx_operand ws_ptx_compute(ptx_parser *parser, ptx_opcode opcode, ptx_type type, ptx_operand dest,
                           ptx_operand a, ptx_operand b)
{
    ptx_instruction instruction = ws_ptx_begin(parser, opcode, type);

    instruction.dests[0] = dest;
    instruction.sources[0] = a;
    instruction.sources[1] = b;
    return ws_ptx_emit_value(parser, &instruction);
}

static void check_register(ptx_parser *parser, ptx_token name, ptx_operand operand, ptx_type type)
{
    uint32_t declared = parser->function->registers.items[operand.reg];

    if ((declared == PTX_PRED) != (type == PTX_PRED))
        ws_ptx_fail(&parser->lexer, name, "'%.*s' %s a predicate", name.length, name.text,
                    type == PTX_PRED ? "is not" : "must not be");
    else if (ptx_bits(declared) < ptx_bits(type))
        ws_ptx_fail(&parser->lexer, name, "'%.*s' has %u bits, but the instruction needs %u",
                    name.length, name.text, ptx_bits(declared), ptx_bits(type));
}

ptx_operand ws_ptx_take_dest(ptx_parser *parser, ptx_type type)
{
    if (ws_ptx_accept(&parser->lexer, "_"))
        return ws_ptx_new_register(parser, type);

    ptx_token name = ws_ptx_take_name(&parser->lexer);
    ptx_operand operand = ws_ptx_find_register(parser, name);
    if (operand.kind == PTX_ABSENT)
        ws_ptx_fail(&parser->lexer, name, "'%.*s' is not a declared register", name.length,
                    name.text);
    else
        check_register(parser, name, operand, type);
    return operand;
}

static uint8_t take_axis(ptx_lexer *lexer)
{
    static const char *const axes[] = {".x", ".y", ".z"};

    for (size_t axis = 0; axis < WS_LENGTH(axes); axis++)
        if (ws_ptx_accept(lexer, axes[axis]))
            return (uint8_t)axis;
    ws_ptx_fail_expected(lexer, ".x, .y or .z");
    return 0;
}

static ptx_operand read_special(ptx_parser *parser, ptx_token name, ptx_type type)
{
    bool wide = ptx_bits(type) == 64;

    for (size_t i = 0; i < WS_LENGTH(specials); i++) {
        if (!ws_ptx_is(name, specials[i].name))
            continue;
        uint8_t axis = specials[i].has_axes ? take_axis(&parser->lexer) : 0;
        if (specials[i].special == NO_SPECIAL)
            return ptx_immediate(specials[i].constant, wide);
        ptx_instruction read = ws_ptx_begin(parser, PTX_SPECIAL, wide ? PTX_U64 : PTX_U32);
        read.form.mode = specials[i].special + axis;
        return ws_ptx_emit_value(parser, &read);
    }
    if (ws_ptx_is(name, "%reserved_smem_offset_1"))
        return ws_ptx_reserved_shared(parser, name);
    /* The driver's own registers are zero outside a cooperative launch. */
    if (strncmp(name.text, "%envreg", strlen("%envreg")) != 0)
        ws_ptx_fail(&parser->lexer, name, "'%.*s' is not declared", name.length, name.text);
    return ptx_immediate(0, wide);
}

static int64_t take_offset(ptx_lexer *lexer)
{
    bool present = ws_ptx_accept(lexer, "+") || ws_ptx_is(lexer->token, "-");

    return present ? (int64_t)ws_ptx_take_literal(lexer).bits : 0;
}

/* The address of a variable or function, in its own space. */
static ptx_operand read_address(ptx_parser *parser, ptx_token name, ptx_symbol *symbol, bool wide)
{
    ptx_operand address = ws_ptx_address_of(parser, name, symbol);

    address.wide = wide;
    address.value += (uint64_t)take_offset(&parser->lexer);
    if (symbol->space != PTX_LOCAL && symbol->space != PTX_FRAME)
        return address;
    return ws_ptx_compute(parser, PTX_FRAME_ADDRESS, wide ? PTX_U64 : PTX_U32, PTX_NO_OPERAND,
                          address, PTX_NO_OPERAND);
}

ptx_operand ws_ptx_take_source(ptx_parser *parser, ptx_type type)
{
    ptx_lexer *lexer = &parser->lexer;
    bool wide = ptx_bits(type) == 64;

    if (type == PTX_PRED && ws_ptx_accept(lexer, "!"))
        return ws_ptx_compute(parser, PTX_NOT, PTX_PRED, PTX_NO_OPERAND,
                              ws_ptx_take_dest(parser, PTX_PRED), PTX_NO_OPERAND);
    if (lexer->token.kind != PTX_NAME)
        return ptx_immediate(ws_ptx_literal_as(ws_ptx_take_literal(lexer), type), wide);

    ptx_token name = ws_ptx_take(lexer);
    ptx_operand operand = ws_ptx_find_register(parser, name);
    if (operand.kind == PTX_REGISTER) {
        check_register(parser, name, operand, type);
        return operand;
    }
    ptx_symbol *symbol = ws_ptx_find(parser, name);
    return symbol ? read_address(parser, name, symbol, wide) : read_special(parser, name, type);
}

ptx_operand ws_ptx_next_source(ptx_parser *parser, ptx_type type)
{
    ws_ptx_expect(&parser->lexer, ",");
    return ws_ptx_take_source(parser, type);
}

/* A variable as the base of an address, which then says what space is meant. */
static void take_named_base(ptx_parser *parser, ptx_symbol *symbol, ptx_instruction *instruction)
{
    ptx_token name = ws_ptx_take(&parser->lexer);
    bool in_frame = symbol->space == PTX_FRAME && instruction->space != PTX_LOCAL;
    ptx_space space = symbol->space == PTX_FRAME ? PTX_LOCAL : symbol->space;

    if (instruction->space != PTX_GENERIC && instruction->space != (in_frame ? PTX_PARAM : space))
        ws_ptx_fail(&parser->lexer, name, "'%.*s' is in another state space", name.length,
                    name.text);
    instruction->space = (uint8_t)(in_frame ? PTX_FRAME : space);
    instruction->sources[0] = in_frame ? ws_ptx_address_of(parser, name, symbol)
                                       : read_address(parser, name, symbol, space == PTX_GLOBAL);
}

void ws_ptx_take_address(ptx_parser *parser, ptx_instruction *instruction)
{
    ptx_lexer *lexer = &parser->lexer;

    ws_ptx_expect(lexer, "[");
    ptx_symbol *symbol = ws_ptx_find(parser, lexer->token);
    if (symbol && symbol->kind == PTX_VARIABLE_SYMBOL) {
        take_named_base(parser, symbol, instruction);
    } else {
        instruction->sources[0] =
            lexer->token.kind == PTX_NAME
                ? ws_ptx_take_dest(parser, instruction->space > PTX_GLOBAL ? PTX_U32 : PTX_U64)
                : ws_ptx_take_source(parser, PTX_U64);
        /* The address of a device function's parameter is a local one. */
        if (instruction->space == PTX_PARAM && !parser->in_entry)
            instruction->space = PTX_LOCAL;
    }
    instruction->offset = take_offset(lexer);
    ws_ptx_expect(lexer, "]");
}

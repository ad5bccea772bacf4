/* Decodes the instructions that work lane by lane. */
#include "kernel/ptx/mnemonic.h"

#include "kernel/ptx/real.h"

#include <string.h>

static ptx_type type_of(const ptx_form *form, char letter)
{
    switch (letter) {
    case 's':
        return form->source_type;
    case 'w':
        return form->type + 1;
    case 'u':
        return PTX_U32;
    case 'p':
        return PTX_PRED;
    default:
        return form->type;
    }
}

void ws_ptx_take_operands(ptx_parser *parser, ptx_mnemonic *mnemonic)
{
    ptx_instruction *instruction = &mnemonic->instruction;
    const char *letters = mnemonic->signature;

    instruction->dests[0] = ws_ptx_take_dest(parser, type_of(&instruction->form, *letters++));
    if (ptx_is_collective(instruction->form.opcode) && ws_ptx_accept(&parser->lexer, "|"))
        instruction->dests[1] = ws_ptx_take_dest(parser, PTX_PRED);
    for (uint32_t i = 0; letters[i]; i++)
        instruction->sources[i] =
            ws_ptx_next_source(parser, type_of(&instruction->form, letters[i]));
}

void ws_ptx_decode_plain(ptx_parser *parser, ptx_mnemonic *mnemonic)
{
    ws_ptx_take_operands(parser, mnemonic);
    ws_ptx_emit(parser, &mnemonic->instruction);
}

/* Emits a sum that reads the carry flag, writes it, or both. The new flag is worked out first,
 * since the destination may be one of the sources. A difference is the sum with the complement, so
 * its flag is set if it does not borrow: nvcc's 128-bit division reads it with addc. */
static void emit_carried(ptx_parser *parser, ptx_instruction *sum, bool writes_carry)
{
    ptx_form *form = &sum->form;
    bool subtracts = form->opcode == PTX_SUB || form->opcode == PTX_SUB_WITH;

    sum->sources[2] =
        form->opcode >= PTX_ADD_WITH ? parser->carry : ptx_immediate(subtracts, false);
    form->opcode = subtracts ? PTX_SUB_WITH : PTX_ADD_WITH;
    if (!writes_carry) {
        ws_ptx_emit(parser, sum);
        return;
    }
    ptx_instruction carry = *sum;
    carry.form.opcode = subtracts ? PTX_SUB_CARRY : PTX_CARRY;
    carry.dests[0] = PTX_NO_OPERAND;
    ptx_operand flag = ws_ptx_emit_value(parser, &carry);
    ws_ptx_emit(parser, sum);
    ws_ptx_compute(parser, PTX_MOV, PTX_U32, parser->carry, flag, PTX_NO_OPERAND);
}

void ws_ptx_decode_sum(ptx_parser *parser, ptx_mnemonic *mnemonic)
{
    ptx_instruction *sum = &mnemonic->instruction;

    ws_ptx_take_operands(parser, mnemonic);
    if (sum->form.opcode < PTX_ADD_WITH && !(mnemonic->words & PTX_WORD_CC))
        ws_ptx_emit(parser, sum);
    else if (ptx_is_real(sum->form.type))
        ws_ptx_fail_unsupported(parser, mnemonic);
    else
        emit_carried(parser, sum, mnemonic->words & PTX_WORD_CC);
}

/* mad.cc and madc: a product, then a sum with carry. */
static void decode_carried_product(ptx_parser *parser, ptx_mnemonic *mnemonic)
{
    ptx_instruction *sum = &mnemonic->instruction;

    ws_ptx_take_operands(parser, mnemonic);
    sum->sources[0] =
        ws_ptx_compute(parser, mnemonic->words & PTX_WORD_HI ? PTX_MUL_HI : PTX_MUL, sum->form.type,
                       PTX_NO_OPERAND, sum->sources[0], sum->sources[1]);
    sum->sources[1] = sum->sources[2];
    emit_carried(parser, sum, mnemonic->words & PTX_WORD_CC);
}

void ws_ptx_decode_product(ptx_parser *parser, ptx_mnemonic *mnemonic)
{
    ptx_form *form = &mnemonic->instruction.form;
    bool adds = form->opcode == PTX_MAD, wide = mnemonic->words & PTX_WORD_WIDE;

    if ((ptx_is_real(form->type) && mnemonic->words) ||
        (wide && (ptx_bits(form->type) == 64 || form->opcode > PTX_MAD))) {
        ws_ptx_fail_unsupported(parser, mnemonic);
        return;
    }
    if (form->opcode == PTX_ADD_WITH || mnemonic->words & PTX_WORD_CC) {
        decode_carried_product(parser, mnemonic);
        return;
    }
    if (wide) {
        form->opcode = adds ? PTX_MAD_WIDE : PTX_MUL_WIDE;
        mnemonic->signature = adds ? "wttw" : "wtt";
    } else if (mnemonic->words & PTX_WORD_HI) {
        form->opcode = form->opcode == PTX_MAD24 ? PTX_MAD24_HI : adds ? PTX_MAD_HI : PTX_MUL_HI;
    }
    ws_ptx_decode_plain(parser, mnemonic);
}

/* Bit operations with a fourth source, or with a modifier that changes the opcode. */
void ws_ptx_decode_bits(ptx_parser *parser, ptx_mnemonic *mnemonic)
{
    ptx_instruction *instruction = &mnemonic->instruction;
    ptx_form *form = &instruction->form;

    ws_ptx_take_operands(parser, mnemonic);
    if (form->opcode == PTX_LOP3) {
        ws_ptx_expect(&parser->lexer, ",");
        form->mode = (uint8_t)ws_ptx_take_count(&parser->lexer, UINT8_MAX);
    } else if (form->opcode == PTX_BFI) {
        ptx_operand length = ws_ptx_next_source(parser, PTX_U32);
        instruction->sources[2] = ws_ptx_compute(parser, PTX_PACK, PTX_U32, PTX_NO_OPERAND,
                                                 instruction->sources[2], length);
    } else if (form->opcode == PTX_VABSDIFF) {
        form->source_type = mnemonic->text.text[strlen("vabsdiff")] == '4' ? PTX_U8 : PTX_U16;
        form->mode = instruction->combine == PTX_ADD;
        form->flags = 0;
    } else if (form->opcode == PTX_DP2A && mnemonic->words & PTX_WORD_HI) {
        form->opcode = PTX_DP2A_HI;
    } else if (form->opcode == PTX_SHF_LEFT && mnemonic->words & PTX_WORD_RIGHT) {
        form->opcode = PTX_SHF_RIGHT;
    }
    ws_ptx_emit(parser, instruction);
}

static ptx_operand half_of(ptx_parser *parser, ptx_type whole, ptx_operand dest, ptx_operand source,
                           uint8_t half)
{
    ptx_instruction unpack = ws_ptx_begin(parser, PTX_UNPACK, whole - 1);

    unpack.form.source_type = (uint8_t)whole;
    unpack.form.mode = half;
    unpack.dests[0] = dest;
    unpack.sources[0] = source;
    return ws_ptx_emit_value(parser, &unpack);
}

static ptx_operand emit_test(ptx_parser *parser, ptx_instruction test, ptx_operand dest)
{
    test.form.opcode = PTX_SETP;
    test.form.type = test.form.source_type = (uint8_t)ptx_element_type(test.form.source_type);
    test.dests[0] = dest;
    return ws_ptx_emit_value(parser, &test);
}

/* The second result of setp: the upper halves' test for pairs, and otherwise the opposite. */
static ptx_operand emit_second_test(ptx_parser *parser, ptx_instruction test)
{
    if (!ptx_is_pair(test.form.source_type))
        test.form.mode ^= PTX_LESS | PTX_EQUAL | PTX_GREATER | PTX_UNORDERED;
    else
        for (uint32_t i = 0; i < 2; i++)
            test.sources[i] = half_of(parser, PTX_U32, PTX_NO_OPERAND, test.sources[i], 1);
    return emit_test(parser, test, PTX_NO_OPERAND);
}

static void emit_choice(ptx_parser *parser, ptx_instruction choice, ptx_operand condition)
{
    choice.form =
        (ptx_form){.opcode = PTX_SELP, .type = choice.form.type, .source_type = choice.form.type};
    choice.sources[2] = condition;
    ws_ptx_emit(parser, &choice);
}

void ws_ptx_decode_compare(ptx_parser *parser, ptx_mnemonic *mnemonic)
{
    ptx_instruction *test = &mnemonic->instruction;
    ptx_form *form = &test->form;
    bool is_set = form->opcode == PTX_SET, combines = test->combine != PTX_MOV;
    ptx_operand dest = ws_ptx_take_dest(parser, is_set ? form->type : PTX_PRED), second = {0};

    if (!is_set && ws_ptx_accept(&parser->lexer, "|"))
        second = ws_ptx_take_dest(parser, PTX_PRED);
    if (mnemonic->words & (PTX_WORD_LO | PTX_WORD_HI))
        form->mode = mnemonic->words & PTX_WORD_LO ? PTX_LESS : PTX_GREATER;
    if (form->mode == 0 || (combines && (test->combine < PTX_AND || test->combine > PTX_XOR ||
                                         (is_set && ptx_is_pair(form->source_type)))))
        ws_ptx_fail_unsupported(parser, mnemonic);
    test->sources[0] = ws_ptx_next_source(parser, form->source_type);
    test->sources[1] = ws_ptx_next_source(parser, form->source_type);
    ptx_operand other = combines ? ws_ptx_next_source(parser, PTX_PRED) : PTX_NO_OPERAND;

    if (is_set && !combines) {
        test->dests[0] = dest;
        ws_ptx_emit(parser, test);
        return;
    }
    if (!combines && second.kind == PTX_ABSENT) {
        emit_test(parser, *test, dest);
        return;
    }
    /* Both results are made before either is written: a destination may be the third source. */
    ptx_operand held = emit_test(parser, *test, PTX_NO_OPERAND), held_second = {0};
    if (second.kind != PTX_ABSENT)
        held_second = ws_ptx_compute(parser, test->combine, PTX_PRED, PTX_NO_OPERAND,
                                     emit_second_test(parser, *test), other);
    held = ws_ptx_compute(parser, test->combine, PTX_PRED, is_set ? PTX_NO_OPERAND : dest, held,
                          other);
    if (second.kind != PTX_ABSENT)
        ws_ptx_compute(parser, PTX_MOV, PTX_PRED, second, held_second, PTX_NO_OPERAND);
    if (is_set) {
        test->dests[0] = dest;
        test->sources[0] = ptx_immediate(ws_ptx_truth(form->type), dest.wide);
        test->sources[1] = PTX_NO_OPERAND;
        emit_choice(parser, *test, held);
    }
}

/* slct chooses by the sign of its third source. */
void ws_ptx_decode_select(ptx_parser *parser, ptx_mnemonic *mnemonic)
{
    ws_ptx_take_operands(parser, mnemonic);

    ptx_instruction test = mnemonic->instruction;
    test.form.mode = PTX_GREATER | PTX_EQUAL;
    test.sources[0] = test.sources[2];
    test.sources[1] = test.sources[2] = PTX_NO_OPERAND;
    emit_choice(parser, mnemonic->instruction, emit_test(parser, test, PTX_NO_OPERAND));
}

/* The parts of `{a, b}` or `{a, b, c, d}`, after the opening brace. Returns how many. */
static uint32_t take_parts(ptx_parser *parser, const ptx_mnemonic *mnemonic, bool are_dests,
                           ptx_operand parts[PTX_MAX_ELEMENTS])
{
    uint32_t count = 0, type = mnemonic->instruction.form.type;

    do
        parts[count++] = (are_dests ? ws_ptx_take_dest : ws_ptx_take_source)(parser, PTX_U8);
    while (count < PTX_MAX_ELEMENTS && ws_ptx_accept(&parser->lexer, ","));
    ws_ptx_expect(&parser->lexer, "}");
    if (type > PTX_U64 || (count != 2 && count != 4) || count > ptx_bytes(type))
        ws_ptx_fail_unsupported(parser, mnemonic);
    return parser->lexer.status == WS_OK ? count : 0;
}

static ptx_operand pack(ptx_parser *parser, ptx_type type, ptx_operand dest,
                        const ptx_operand *parts, uint32_t count)
{
    if (count == 1)
        return parts[0];
    ptx_operand low = pack(parser, type - 1, PTX_NO_OPERAND, parts, count / 2);
    ptx_operand high = pack(parser, type - 1, PTX_NO_OPERAND, parts + count / 2, count / 2);
    return ws_ptx_compute(parser, PTX_PACK, type, dest, low, high);
}

static void unpack(ptx_parser *parser, ptx_type type, ptx_operand source, const ptx_operand *parts,
                   uint32_t count)
{
    for (uint8_t half = 0; half < 2; half++) {
        ptx_operand part =
            half_of(parser, type, count == 2 ? parts[half] : PTX_NO_OPERAND, source, half);

        if (count > 2)
            unpack(parser, type - 1, part, parts + half * count / 2, count / 2);
    }
}

void ws_ptx_decode_move(ptx_parser *parser, ptx_mnemonic *mnemonic)
{
    ptx_lexer *lexer = &parser->lexer;
    ptx_type type = mnemonic->instruction.form.type;
    ptx_operand parts[PTX_MAX_ELEMENTS];

    if (mnemonic->instruction.elements > 1)
        ws_ptx_fail_unsupported(parser, mnemonic);
    if (ws_ptx_accept(lexer, "{")) {
        uint32_t count = take_parts(parser, mnemonic, true, parts);
        ptx_operand source = ws_ptx_next_source(parser, type);

        if (count > 0)
            unpack(parser, type, source, parts, count);
        return;
    }
    ptx_operand dest = ws_ptx_take_dest(parser, type);
    ws_ptx_expect(lexer, ",");
    if (ws_ptx_accept(lexer, "{")) {
        uint32_t count = take_parts(parser, mnemonic, false, parts);

        if (count > 0)
            pack(parser, type, dest, parts, count);
        return;
    }
    uint32_t before = parser->function->code.count;
    ptx_operand source = ws_ptx_take_source(parser, type);
    if (parser->function->code.count == before) {
        ws_ptx_compute(parser, PTX_MOV, type, dest, source, PTX_NO_OPERAND);
        return;
    }
    /* The source took an instruction of its own, which may as well write the destination. */
    ptx_instruction *read = &parser->function->code.items[before];
    read->dests[0] = dest;
    read->overwrites = false;
}

void ws_ptx_decode_convert(ptx_parser *parser, ptx_mnemonic *mnemonic)
{
    const ptx_form *form = &mnemonic->instruction.form;

    if (ptx_is_pair(form->source_type) || (ptx_is_pair(form->type) && form->source_type != PTX_F32))
        ws_ptx_fail_unsupported(parser, mnemonic);
    if (ptx_is_pair(form->type))
        mnemonic->signature = "tss";
    ws_ptx_decode_plain(parser, mnemonic);
}

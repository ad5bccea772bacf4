/* What lowering knows of PTX's registers. Compilers write PTX nearly in single-assignment form, so
 * a register with one definition stands for that instruction's result. */
#include "kernel/ptx/lowering.h"

enum { MOST_LINKS = 16, ALL_BITS = 32 };

static void count_reads(ptx_lowering *lowering, const ptx_instruction *instruction)
{
    ptx_form form = instruction->form;
    bool sums = (form.opcode == PTX_ADD || form.opcode == PTX_SUB) && !(form.flags & PTX_ROUNDED);

    if (instruction->guard.kind == PTX_REGISTER)
        lowering->facts[instruction->guard.reg].reads++;
    for (uint32_t i = 0; i < PTX_MAX_SOURCES; i++) {
        if (instruction->sources[i].kind != PTX_REGISTER)
            continue;
        ptx_facts *facts = &lowering->facts[instruction->sources[i].reg];
        facts->reads++;
        facts->reads_by_sums += sums;
        facts->reads_as_address += i == 0 && ptx_is_access(form.opcode);
    }
}

static void count_writes(ptx_lowering *lowering, const ptx_instruction *instruction, uint32_t block)
{
    bool whole = instruction->guard.kind == PTX_ABSENT || instruction->overwrites;

    for (uint32_t i = 0; i < PTX_MAX_ELEMENTS; i++) {
        if (instruction->dests[i].kind != PTX_REGISTER)
            continue;
        ptx_facts *facts = &lowering->facts[instruction->dests[i].reg];
        facts->definition = facts->writes++ == 0 && whole ? instruction : NULL;
        facts->block = block;
    }
}

static bool varies(const ptx_lowering *lowering, const ptx_instruction *instruction)
{
    ptx_form form = instruction->form;
    bool result = form.opcode == PTX_ATOMIC || ptx_is_collective(form.opcode) ||
                  instruction->space == PTX_LOCAL || instruction->space == PTX_FRAME ||
                  (form.opcode == PTX_SPECIAL && (form.mode < PTX_NTID || form.mode >= PTX_LANEID));

    for (uint32_t i = 0; i <= PTX_MAX_SOURCES; i++) {
        ptx_operand source = i < PTX_MAX_SOURCES ? instruction->sources[i] : instruction->guard;

        result |= source.kind == PTX_REGISTER && lowering->facts[source.reg].varies;
    }
    return result;
}

static bool spread_variance(ptx_lowering *lowering, const ptx_block *block)
{
    bool changed = false;

    for (const ptx_instruction *at = block->code; at < block->code + block->count; at++)
        for (uint32_t i = 0; i < PTX_MAX_ELEMENTS && at->dests[i].kind == PTX_REGISTER; i++) {
            ptx_facts *facts = &lowering->facts[at->dests[i].reg];

            if (!facts->varies && varies(lowering, at))
                changed = facts->varies = true;
        }
    return changed;
}

void ws_ptx_gather_facts(ptx_lowering *lowering)
{
    const ptx_routine *routine = lowering->routine;

    for (uint32_t b = 0; b < routine->count; b++)
        for (uint32_t i = 0; i < routine->blocks[b].count; i++) {
            count_reads(lowering, &routine->blocks[b].code[i]);
            count_writes(lowering, &routine->blocks[b].code[i], b);
        }
    for (uint32_t b = 0; b < routine->count; b++)
        for (uint32_t i = 0; i < routine->blocks[b].count; i++) {
            ptx_operand guard = ws_ptx_resolve(lowering, routine->blocks[b].code[i].guard);

            if (guard.kind == PTX_REGISTER)
                lowering->facts[guard.reg].guards = true;
        }
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t b = 0; b < routine->count; b++)
            changed |= spread_variance(lowering, &routine->blocks[b]);
    }
}

const ptx_instruction *ws_ptx_definition(const ptx_lowering *lowering, ptx_operand operand)
{
    return operand.kind == PTX_REGISTER ? lowering->facts[operand.reg].definition : NULL;
}

bool ws_ptx_is_free(const ptx_lowering *lowering, const ptx_instruction *instruction)
{
    ptx_form form = instruction->form;

    if (ws_ptx_definition(lowering, instruction->dests[0]) != instruction || form.flags & PTX_SAT)
        return false;
    const ptx_facts *facts = &lowering->facts[instruction->dests[0].reg];
    switch (form.opcode) {
    case PTX_MOV:
    case PTX_FRAME_ADDRESS:
    case PTX_CARRY:
    case PTX_SUB_CARRY:
        return true;
    case PTX_UNPACK: /* a register of a pair, or a half that an operand can select */
        return form.source_type == PTX_U64 || form.mode == 0;
    case PTX_CVT: /* a truncation, or a high word of zero */
        return !ptx_is_real(form.type) && !ptx_is_real(form.source_type) &&
               (ptx_bits(form.type) <= ptx_bits(form.source_type) || form.source_type == PTX_U32);
    case PTX_NOT: /* these three are modifiers of an operand */
        return form.type == PTX_PRED;
    case PTX_ABS:
        return ptx_is_real(form.type);
    case PTX_NEG:
        return ptx_is_real(form.type) || facts->reads == facts->reads_by_sums;
    case PTX_ADD: /* an offset in an address */
        return instruction->sources[1].kind == PTX_IMMEDIATE &&
               facts->reads == facts->reads_as_address;
    default:
        return false;
    }
}

ptx_operand ws_ptx_resolve(const ptx_lowering *lowering, ptx_operand operand)
{
    for (uint32_t links = 0; links < MOST_LINKS; links++) {
        const ptx_instruction *definition = ws_ptx_definition(lowering, operand);

        if (!definition || !ws_ptx_is_free(lowering, definition))
            break;
        operand = definition->sources[0];
    }
    return operand;
}

static uint32_t known_zeros(const ptx_lowering *lowering, ptx_operand operand, uint32_t depth)
{
    const ptx_instruction *definition = ws_ptx_definition(lowering, operand);
    uint32_t of[3];

    if (operand.kind != PTX_REGISTER)
        return ws_lowest(operand.value | ws_bit(ALL_BITS));
    if (!definition || depth == 0 || ptx_is_real(definition->form.source_type))
        return 0;
    for (uint32_t i = 0; i < 3; i++)
        of[i] = known_zeros(lowering, definition->sources[i], depth - 1);
    switch (definition->form.opcode) {
    case PTX_MOV:
    case PTX_CVT:
    case PTX_NEG:
        return of[0];
    case PTX_ADD:
    case PTX_SUB:
    case PTX_OR:
    case PTX_XOR:
    case PTX_SELP:
        return WS_MIN(of[0], of[1]);
    case PTX_AND:
        return WS_MAX(of[0], of[1]);
    case PTX_SHL:
        return of[0] + (uint32_t)WS_MIN(definition->sources[1].value, ALL_BITS);
    case PTX_MUL:
    case PTX_MUL_WIDE:
    case PTX_MAD:
    case PTX_MAD_WIDE:
        return WS_MIN(of[0] + of[1], of[2]);
    default:
        return 0;
    }
}

uint32_t ws_ptx_known_zeros(const ptx_lowering *lowering, ptx_operand operand)
{
    return known_zeros(lowering, operand, MOST_LINKS / 2);
}

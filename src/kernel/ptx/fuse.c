#include "kernel/ptx/fuse.h"

enum { WIDEST_LOAD = 16, LOOK_AHEAD = 256 };

static bool is_sum(uint32_t opcode)
{
    return opcode == PTX_ADD || opcode == PTX_SUB;
}

static bool is_logic(uint32_t opcode)
{
    return opcode >= PTX_AND && opcode <= PTX_NOT;
}

/* IMAD, IMAD.WIDE, LEA and IADD3. A scaled index folds wherever it was computed, at no cost. */
static const char *integer_sum(const ptx_instruction *outer, const ptx_instruction *inner,
                               bool by_constant, bool private)
{
    bool wide = ptx_bits(outer->form.type) == 64, adds = outer->form.opcode == PTX_ADD;

    if (inner->form.opcode == PTX_MUL_WIDE && adds && (by_constant || private))
        return "m";
    if (ptx_bits(inner->form.type) != ptx_bits(outer->form.type))
        return NULL;
    if (inner->form.opcode == PTX_SHL && by_constant)
        return wide ? "iI" : "a";
    if (!private)
        return NULL;
    if (inner->form.opcode == PTX_MUL)
        return wide ? "mmMA" : "m";
    if (inner->form.opcode == PTX_SHR && by_constant && adds && !wide)
        return "i";
    if (is_sum(inner->form.opcode))
        return wide ? "iI" : "i";
    return NULL;
}

static const char *pair(const ptx_lowering *lowering, const ptx_instruction *outer,
                        const ptx_instruction *inner, uint32_t block)
{
    const ptx_facts *facts = &lowering->facts[inner->dests[0].reg];
    uint32_t opcode = outer->form.opcode, type = outer->form.type;
    bool private = facts->reads == 1 && facts->block == block && !facts->fused;

    if (ptx_is_real(type))
        return is_sum(opcode) && inner->form.opcode == PTX_MUL && inner->form.type == type &&
                       !((outer->form.flags | inner->form.flags) & PTX_ROUNDED) &&
                       facts->reads == facts->reads_by_sums
                   ? ws_ptx_expansion(lowering, outer)
                   : NULL;
    if (type == PTX_PRED && is_logic(opcode) && inner->form.opcode == PTX_SETP && private)
        return ws_ptx_expansion(lowering, inner);
    if (ptx_is_real(inner->form.type))
        return NULL;
    if (is_sum(opcode))
        return integer_sum(outer, inner,
                           ws_ptx_resolve(lowering, inner->sources[1]).kind == PTX_IMMEDIATE,
                           private);
    /* LOP3 and, on Hopper, VIADDMNMX. */
    if (private && inner->form.type != PTX_U64 && inner->form.type != PTX_S64 &&
        ((is_logic(opcode) && is_logic(inner->form.opcode)) ||
         ((opcode == PTX_MIN || opcode == PTX_MAX) && inner->form.opcode == PTX_ADD)))
        return ws_ptx_expansion(lowering, outer);
    return NULL;
}

ptx_fusion ws_ptx_fuse(const ptx_lowering *lowering, const ptx_instruction *outer, uint32_t block)
{
    ptx_fusion best = {0};

    for (uint32_t i = 0; i < 2 && ptx_is_lanewise(outer->form.opcode); i++) {
        const ptx_instruction *inner =
            ws_ptx_definition(lowering, ws_ptx_resolve(lowering, outer->sources[i]));
        const char *expansion = inner && !((outer->form.flags | inner->form.flags) & PTX_SAT) &&
                                        ptx_is_lanewise(inner->form.opcode)
                                    ? pair(lowering, outer, inner, block)
                                    : NULL;

        /* Of two, the one with fewer readers is the likelier to vanish. */
        if (expansion && (!best.inner || lowering->facts[inner->dests[0].reg].reads <=
                                             lowering->facts[best.inner->dests[0].reg].reads))
            best = (ptx_fusion){expansion, inner, i};
    }
    return best;
}

static bool can_join(const ptx_lowering *lowering, const ptx_instruction *load)
{
    return load->form.opcode == PTX_LOAD && load->space == PTX_SHARED && load->elements == 1 &&
           load->timed_kind == 0 && !(load->form.flags & PTX_STRONG) &&
           load->guard.kind == PTX_ABSENT && ptx_bits(load->form.type) >= 32 &&
           ptx_bits(load->form.type) == (load->dests[0].wide ? 64 : 32) &&
           ws_ptx_definition(lowering, load->dests[0]);
}

static int64_t fixed_part(const ptx_instruction *load)
{
    return load->offset + (int64_t)load->sources[0].value;
}

/* Fills `members` with the loads from the aligned `bytes` around the first's, and counts them. */
static uint32_t collect(const ptx_lowering *lowering, const ptx_block *block, uint32_t first,
                        uint32_t bytes, ptx_instruction *members[PTX_MAX_ELEMENTS])
{
    const ptx_instruction *leader = &block->code[first];
    ptx_operand base = leader->sources[0];
    uint32_t size = ptx_bytes(leader->form.type), found = 0;
    int64_t start = fixed_part(leader) & -(int64_t)bytes;

    for (uint32_t i = 0; i < PTX_MAX_ELEMENTS; i++)
        members[i] = NULL;
    for (uint32_t at = first; at < WS_MIN(block->count, first + LOOK_AHEAD); at++) {
        ptx_instruction *load = &block->code[at];
        uint64_t offset = (uint64_t)(fixed_part(load) - start);

        if (can_join(lowering, load) && ptx_bytes(load->form.type) == size && offset < bytes &&
            load->sources[0].kind == base.kind && load->sources[0].reg == base.reg &&
            !members[offset / size]) {
            members[offset / size] = load;
            found++;
        }
        if ((load->form.opcode > PTX_LOAD && load->space != PTX_GLOBAL) ||
            (base.kind == PTX_REGISTER && load->dests[0].kind == PTX_REGISTER &&
             load->dests[0].reg == base.reg))
            break;
    }
    return found;
}

uint32_t ws_ptx_adjacent_loads(const ptx_lowering *lowering, const ptx_block *block, uint32_t first,
                               ptx_instruction *members[PTX_MAX_ELEMENTS])
{
    const ptx_instruction *leader = &block->code[first];

    if (!can_join(lowering, leader))
        return 1;

    uint32_t size = ptx_bytes(leader->form.type);
    uint32_t zeros = leader->sources[0].kind == PTX_REGISTER
                         ? ws_ptx_known_zeros(lowering, leader->sources[0])
                         : WIDEST_LOAD;
    for (uint32_t bytes = WIDEST_LOAD; bytes > size; bytes /= 2)
        if (ws_lowest(bytes) <= zeros &&
            collect(lowering, block, first, bytes, members) == bytes / size)
            return bytes / size;
    return 1;
}

/* Chooses the machine instructions for each of PTX's, in program order. An instruction that is
 * folded into its users is still given its own; a later pass drops those that nothing reads. */
#include "kernel/ptx/fuse.h"

#include <string.h>

typedef struct {
    ptx_lowering *lowering;
    const ptx_block *block;
    uint32_t index;
    ptx_ops *ops;
} selector;

static void add_value(ptx_op *op, uint32_t value)
{
    for (uint32_t i = 0; i < op->source_count; i++)
        if (op->sources[i] == value)
            return;
    if (op->source_count < PTX_OP_SOURCES)
        op->sources[op->source_count++] = value;
}

static void add_source(const selector *s, ptx_op *op, ptx_operand operand)
{
    operand = ws_ptx_resolve(s->lowering, operand);
    if (operand.kind == PTX_REGISTER && s->lowering->facts[operand.reg].writes > 0)
        add_value(op, operand.reg);
}

static ptx_op bare_op(const selector *s, ws_op_kind kind)
{
    return (ptx_op){
        .kind = (uint8_t)kind, .dest = PTX_NONE, .purpose = PTX_NONE, .site = s->block->count};
}

/* With every source but `skipped`, and with no destination yet. */
static ptx_op op_for(const selector *s, const ptx_instruction *instruction, uint32_t skipped)
{
    ptx_op op = bare_op(s, WS_OP_INT);

    for (uint32_t i = 0; i < PTX_MAX_SOURCES; i++)
        if (i != skipped)
            add_source(s, &op, instruction->sources[i]);
    if (instruction->guard.kind != PTX_ABSENT) {
        add_source(s, &op, instruction->guard);
        op.site = (uint32_t)(instruction - s->block->code);
        op.partial = !instruction->overwrites;
    }
    return op;
}

static void push(const selector *s, ptx_op op)
{
    s->lowering->failed |= !WS_VEC_PUSH(s->lowering->scratch, s->ops, op);
}

/* Integer work on values that all lanes share goes to the uniform datapath. */
static bool is_uniform(const selector *s, const ptx_op *op, const char *expansion)
{
    const ptx_value *values = s->lowering->values.items;

    if (op->purpose == PTX_NONE || !s->lowering->facts[op->purpose].definition ||
        s->lowering->facts[op->purpose].varies || values[op->purpose].file != PTX_GENERAL ||
        expansion[strspn(expansion, "aAiImMur")])
        return false;
    for (uint32_t i = 0; i < op->source_count; i++)
        if (values[op->sources[i]].file != PTX_UNIFORMS)
            return false;
    return true;
}

static bool is_control(char letter)
{
    return ws_ptx_kind_of(letter) == WS_OP_BRANCH || ws_ptx_kind_of(letter) == WS_OP_JUMP;
}

/* `whole` has the sources of the sequence, and its result as `purpose`. */
static void expand(const selector *s, ptx_op whole, const char *expansion)
{
    bool uniform = is_uniform(s, &whole, expansion);
    size_t last = strlen(expansion) - 1;
    uint32_t previous = PTX_NONE;

    while (last > 0 && is_control(expansion[last]))
        last--;
    if (uniform)
        s->lowering->values.items[whole.purpose].file = PTX_UNIFORMS;
    for (size_t i = 0; expansion[i]; i++) {
        ptx_op op = whole;

        op.kind = (uint8_t)ws_ptx_kind_of(expansion[i]);
        op.either_pipe = !uniform && (expansion[i] == 'a' || expansion[i] == 'A');
        if (i == last && whole.purpose != PTX_NONE && s->lowering->facts[whole.purpose].guards &&
            (op.kind == WS_OP_INT || op.kind == WS_OP_FCMP))
            op.kind = WS_OP_GUARD;
        if (uniform && op.kind != WS_OP_SPECIAL)
            op.kind = WS_OP_UNIFORM;
        if (expansion[i] < 'a') {
            op.source_count = WS_MIN(op.source_count, 1);
            add_value(&op, previous);
        }
        if (is_control(expansion[i])) {
            op.splits = op.kind == WS_OP_JUMP;
            op.source_count = expansion[i] < 'a' ? op.source_count : 0;
        } else {
            op.partial &= i == last;
            op.dest = previous = i == last
                                     ? whole.purpose
                                     : ws_ptx_new_value(s->lowering, 1,
                                                        op.kind == WS_OP_GUARD ? PTX_PREDICATES
                                                        : uniform              ? PTX_UNIFORMS
                                                                               : PTX_GENERAL);
        }
        push(s, op);
    }
}

/* An instruction holds only the upper half of a double, so others come in uniform registers. */
static void load_long_constants(const selector *s, const ptx_instruction *instruction, ptx_op *op)
{
    for (uint32_t i = 0; i < PTX_MAX_SOURCES && instruction->form.source_type == PTX_F64 &&
                         instruction->form.opcode != PTX_MOV;
         i++) {
        ptx_operand source = ws_ptx_resolve(s->lowering, instruction->sources[i]);
        ptx_op load = bare_op(s, WS_OP_UNIFORM);

        if (source.kind != PTX_IMMEDIATE || !source.wide || (uint32_t)source.value == 0)
            continue;
        load.dest = load.purpose = ws_ptx_new_value(s->lowering, 2, PTX_UNIFORMS);
        push(s, load);
        push(s, load);
        add_value(op, load.dest);
    }
}

static void select_computation(const selector *s, const ptx_instruction *instruction)
{
    ptx_fusion fusion = ws_ptx_fuse(s->lowering, instruction, s->index);
    ptx_op op = op_for(s, instruction, fusion.inner ? fusion.source : PTX_NONE);

    if (instruction->dests[0].kind == PTX_REGISTER)
        op.purpose = instruction->dests[0].reg;
    if (fusion.inner) {
        for (uint32_t i = 0; i < PTX_MAX_SOURCES; i++)
            add_source(s, &op, fusion.inner->sources[i]);
        s->lowering->facts[op.purpose].fused = true;
    }
    load_long_constants(s, instruction, &op);
    op.copies = instruction->form.opcode == PTX_MOV && op.source_count == 1 && !op.partial;
    if (op.copies)
        s->lowering->values.items[op.sources[0]].copied = true;
    expand(s, op, fusion.inner ? fusion.expansion : ws_ptx_expansion(s->lowering, instruction));
    /* A predicate that comes with the result is ready when that is. */
    if (ws_ptx_definition(s->lowering, instruction->dests[1]))
        s->lowering->values.items[instruction->dests[1].reg].whole = op.purpose;
}

/* Gives the elements adjacent registers, and returns the value that is all of them. An element
 * that other instructions write too is copied out by `copies`. */
static uint32_t join(const selector *s, const ptx_operand *elements, uint32_t count,
                     ptx_ops *copies)
{
    uint32_t words = elements[0].wide ? 2 : 1;

    if (count == 1)
        return elements[0].reg;

    uint32_t whole = ws_ptx_new_value(s->lowering, WS_MIN(words * count, 4), PTX_GENERAL);
    for (uint32_t i = 0; i < count; i++) {
        ptx_value *element = &s->lowering->values.items[elements[i].reg];
        ptx_op *copy = &copies->items[copies->count];

        if (s->lowering->facts[elements[i].reg].writes == 1) {
            element->whole = whole;
            element->offset = (uint8_t)(i * words % 4);
            continue;
        }
        *copy = bare_op(s, WS_OP_INT);
        copy->dest = copy->purpose = elements[i].reg;
        add_value(copy, whole);
        copies->count++;
    }
    return whole;
}

static bool is_read(const selector *s, const ptx_instruction *instruction)
{
    for (uint32_t i = 0; i < PTX_MAX_ELEMENTS; i++)
        if (instruction->dests[i].kind == PTX_REGISTER &&
            s->lowering->facts[instruction->dests[i].reg].reads > 0)
            return true;
    return false;
}

static ws_op_kind access_kind(const ptx_instruction *access)
{
    uint32_t opcode = access->form.opcode, flags = access->form.flags;

    if (access->space == PTX_SHARED)
        return WS_OP_SHARED_LOAD + opcode - PTX_LOAD;
    if (opcode != PTX_LOAD)
        return opcode == PTX_STORE ? WS_OP_STORE : WS_OP_ATOMIC;
    return flags & PTX_ASYNC       ? WS_OP_LOAD_ASYNC
           : flags & PTX_BYPASS_L1 ? WS_OP_LOAD_L2
                                   : WS_OP_LOAD;
}

/* Shared memory adds only 32-bit integers itself. */
static bool swaps_in_a_loop(const ptx_instruction *access)
{
    return access->form.opcode == PTX_ATOMIC && access->space == PTX_SHARED &&
           access->combine == PTX_ADD &&
           (ptx_is_real(access->form.type) || ptx_bits(access->form.type) == 64);
}

/* A load, the sum, a compare-and-swap and its test. Retries are left to the passes. */
static void select_swap_loop(const selector *s, ptx_op access)
{
    ptx_op between = bare_op(s, WS_OP_FP32), branch = bare_op(s, WS_OP_BRANCH);

    push(s, branch);
    if (access.dest == PTX_NONE)
        access.dest = ws_ptx_new_value(s->lowering, 1, PTX_GENERAL);
    between.dest = access.dest;
    add_value(&between, access.dest);
    push(s, access);
    push(s, between);
    add_value(&access, access.dest);
    push(s, access);
    between.kind = WS_OP_INT;
    push(s, between);
    add_value(&branch, access.dest);
    push(s, branch);
    push(s, bare_op(s, WS_OP_BRANCH));
}

static void select_access(const selector *s, ptx_instruction *access)
{
    uint32_t at = (uint32_t)(access - s->block->code);
    ptx_instruction *members[PTX_MAX_ELEMENTS];
    uint32_t joined = ws_ptx_adjacent_loads(s->lowering, s->block, at, members);
    ptx_operand dests[PTX_MAX_ELEMENTS];
    ptx_op op = op_for(s, access, PTX_NONE), copy_ops[PTX_MAX_ELEMENTS];
    ptx_ops copies = {.items = copy_ops};

    access->timed_kind = op.kind = (uint8_t)access_kind(access);
    access->timed_bytes = (uint8_t)(ptx_access_bytes(access) * joined);
    memcpy(dests, access->dests, sizeof dests);
    for (uint32_t i = 0; joined > 1 && i < joined; i++) {
        members[i]->timed_kind = op.kind;
        dests[i] = members[i]->dests[0];
    }
    if (op.kind != WS_OP_LOAD_ASYNC && (access->form.opcode == PTX_LOAD || is_read(s, access)))
        op.dest = join(s, dests, joined * access->elements, &copies);
    if (access->form.opcode == PTX_LOAD && !(access->form.flags & PTX_STRONG) && !copies.count)
        op.purpose = op.dest;
    op.site = at;
    op.kind_in_site = true;
    op.ordered = access;
    if (swaps_in_a_loop(access))
        select_swap_loop(s, op);
    else
        push(s, op);
    for (uint32_t i = 0; i < copies.count; i++)
        push(s, copy_ops[i]);
}

/* Parameters and constants come through the constant cache, and a call's are in registers. */
static void select_without_memory(const selector *s, const ptx_instruction *access)
{
    ptx_op op = op_for(s, access, PTX_NONE);
    const char *expansion = access->space == PTX_FRAME                                   ? "a"
                            : ptx_loads_constant(access) && ptx_access_bytes(access) < 8 ? "u"
                                                                                         : "r";

    if (access->form.opcode != PTX_LOAD) {
        expand(s, op, expansion);
        return;
    }
    op.purpose = access->dests[0].reg;
    for (uint32_t i = 1; i < access->elements; i++)
        if (access->dests[i].reg != op.purpose && ws_ptx_definition(s->lowering, access->dests[i]))
            s->lowering->values.items[access->dests[i].reg].whole = op.purpose;
    expand(s, op, expansion);
}

static void select_ordered(const selector *s, const ptx_instruction *instruction, ws_op_kind kind)
{
    ptx_op op = op_for(s, instruction, PTX_NONE);

    op.kind = (uint8_t)kind;
    op.ordered = instruction;
    if (ptx_ends_block(instruction->form.opcode)) {
        op.site = s->block->count - 1;
        op.kind_in_site = true;
    }
    push(s, op);
}

static void select_instruction(const selector *s, ptx_instruction *instruction)
{
    uint32_t opcode = instruction->form.opcode, space = instruction->space;

    /* A warp writes a barrier itself, once all of its lanes are there. */
    if (opcode == PTX_FALL || opcode == PTX_BARRIER || instruction->timed_kind != 0 ||
        (opcode == PTX_STORE && instruction->form.flags & PTX_ASYNC))
        return;
    if (opcode == PTX_FENCE || ptx_ends_block(opcode))
        select_ordered(s, instruction, opcode == PTX_FENCE ? WS_OP_FENCE : WS_OP_BRANCH);
    else if (ptx_is_access(opcode) && space >= PTX_PARAM)
        select_without_memory(s, instruction);
    else if (ptx_is_access(opcode))
        select_access(s, instruction);
    else if (!ws_ptx_is_free(s->lowering, instruction))
        select_computation(s, instruction);
}

/* Whether lanes that may have parted at a branch meet again at the start of this block. */
static bool is_meeting_point(const selector *s)
{
    for (uint32_t p = 0; p < s->block->predecessors.count; p++) {
        uint32_t from = s->block->predecessors.items[p];
        const ptx_instruction *ending = ptx_ending(&s->lowering->routine->blocks[from]);

        if (from >= s->index || ending->form.opcode != PTX_BRANCH ||
            ending->guard.kind != PTX_REGISTER || !s->lowering->facts[ending->guard.reg].varies)
            continue;
        uint32_t target = ending->targets.items[0];
        if (target <= from || (target == s->index && s->block->predecessors.count > 1))
            return true;
    }
    return false;
}

/* The stack pointer, the descriptor of global memory, and the base of the CTA's shared memory. */
static const char *prologue(const ptx_routine *routine)
{
    for (uint32_t b = 0; b < routine->count; b++)
        for (uint32_t i = 0; i < routine->blocks[b].count; i++)
            if (routine->blocks[b].code[i].space == PTX_SHARED)
                return "ruruu";
    return "ru";
}

void ws_ptx_select(ptx_lowering *lowering)
{
    for (uint32_t b = 0; b < lowering->routine->count; b++) {
        selector s = {lowering, &lowering->routine->blocks[b], b, ptx_ops_of(lowering, b, 0)};
        const char *fixed = b == 0 && lowering->is_entry ? prologue(lowering->routine) : "";

        /* BSSY and BSYNC, unless the lanes only go on to their end. */
        if (is_meeting_point(&s) && s.block->code->form.opcode != PTX_RETURN)
            fixed = "bb";
        for (; *fixed; fixed++) {
            ptx_op op = bare_op(&s, ws_ptx_kind_of(*fixed));

            op.loop_overhead = true;
            push(&s, op);
        }
        for (uint32_t i = 0; i < s.block->count; i++)
            select_instruction(&s, &s.block->code[i]);
    }
}

#include "kernel/ptx/predicate.h"

/* Instructions that ptxas will guard to save a branch, as seen in its output for sm_90. */
enum { MOST_GUARDED = 7 };

typedef struct {
    ptx_instruction *code;
    uint32_t count;
    uint32_t *references, *places;          /* of each label */
    uint32_t *first_mention, *last_mention; /* of each register */
} body;

static bool is_unconditional(const ptx_instruction *instruction, ptx_opcode opcode)
{
    return instruction->form.opcode == opcode && instruction->guard.kind == PTX_ABSENT;
}

/* A removed instruction is a label that nothing refers to. */
static bool is_gap(const body *b, uint32_t at)
{
    const ptx_instruction *instruction = &b->code[at];

    return instruction->form.opcode == PTX_LABEL &&
           (instruction->label == PTX_NONE || b->references[instruction->label] == 0);
}

static void remove_branch(body *b, uint32_t at)
{
    b->references[b->code[at].targets.items[0]]--;
    b->code[at] = (ptx_instruction){.form.opcode = PTX_LABEL, .label = PTX_NONE};
}

/* The function ends in a return, so there always is one. */
static uint32_t first_instruction(const body *b, uint32_t at)
{
    while (b->code[at].form.opcode == PTX_LABEL)
        at++;
    return at;
}

static uint32_t target_of(const body *b, uint32_t branch)
{
    return b->places[b->code[branch].targets.items[0]];
}

static bool falls_to(const body *b, uint32_t from, uint32_t label)
{
    return label > from && label < first_instruction(b, from + 1);
}

static void mention(body *b, const ptx_operand *operands, uint32_t count, uint32_t at)
{
    for (const ptx_operand *operand = operands; operand < operands + count; operand++)
        if (operand->kind == PTX_REGISTER) {
            if (b->last_mention[operand->reg] == 0)
                b->first_mention[operand->reg] = at;
            b->last_mention[operand->reg] = at + 1;
        }
}

static void index_body(body *b)
{
    for (uint32_t at = 0; at < b->count; at++) {
        const ptx_instruction *instruction = &b->code[at];

        if (instruction->form.opcode == PTX_LABEL)
            b->places[instruction->label] = at;
        for (uint32_t i = 0; i < instruction->targets.count; i++)
            b->references[instruction->targets.items[i]]++;
        mention(b, &instruction->guard, 1, at);
        mention(b, instruction->sources, PTX_MAX_SOURCES, at);
        mention(b, instruction->dests, PTX_MAX_ELEMENTS, at);
    }
}

static void simplify_branch(body *b, uint32_t at)
{
    ptx_instruction *branch = &b->code[at];
    uint32_t after = at + 1;

    while (is_gap(b, after))
        after++;
    /* A branch over a jump is the opposite branch. */
    if (branch->guard.kind != PTX_ABSENT && is_unconditional(&b->code[after], PTX_BRANCH) &&
        falls_to(b, after, target_of(b, at))) {
        ptx_indices skipped = branch->targets;

        branch->guard_negated = !branch->guard_negated;
        branch->targets = b->code[after].targets;
        b->code[after].targets = skipped;
        remove_branch(b, after);
    }
    uint32_t target = target_of(b, at);
    if (falls_to(b, at, target)) {
        remove_branch(b, at);
    } else if (is_unconditional(&b->code[first_instruction(b, target)], PTX_RETURN)) {
        b->references[branch->targets.items[0]]--;
        branch->targets.count = 0;
        branch->form.opcode = PTX_RETURN;
    }
}

static bool can_guard(const ptx_instruction *instruction, uint32_t guard)
{
    uint32_t opcode = instruction->form.opcode;
    bool has_slow_path =
        (opcode == PTX_DIV || opcode == PTX_REM || opcode == PTX_SQRT || opcode == PTX_RCP) &&
        !(instruction->form.flags & PTX_APPROX);

    for (uint32_t i = 0; i < PTX_MAX_ELEMENTS; i++)
        if (instruction->dests[i].kind == PTX_REGISTER && instruction->dests[i].reg == guard)
            return false;
    return instruction->guard.kind == PTX_ABSENT && !has_slow_path &&
           (opcode <= PTX_FRAME_ADDRESS || opcode == PTX_LOAD || opcode == PTX_STORE);
}

/* The end of the run from `at` that could be guarded, within what is left of `*budget`. */
static uint32_t end_of_guardable(const body *b, uint32_t at, uint32_t guard, uint32_t *budget)
{
    for (;; at++) {
        const ptx_instruction *instruction = &b->code[at];
        bool is_free = instruction->form.opcode == PTX_MOV ||
                       instruction->form.opcode == PTX_MUL_WIDE || instruction->space == PTX_PARAM;

        if (is_gap(b, at))
            continue;
        if (!can_guard(instruction, guard) || (!is_free && *budget == 0))
            return at;
        *budget -= !is_free;
    }
}

static bool reads(const ptx_instruction *instruction, uint32_t reg)
{
    for (uint32_t i = 0; i < PTX_MAX_SOURCES; i++)
        if (instruction->sources[i].kind == PTX_REGISTER && instruction->sources[i].reg == reg)
            return true;
    return false;
}

static void guard_run(body *b, uint32_t from, uint32_t to, ptx_operand guard, bool negated)
{
    for (uint32_t at = from; at < to; at++) {
        ptx_instruction *instruction = &b->code[at];

        instruction->guard = guard;
        instruction->guard_negated = negated;
        instruction->overwrites = true;
        for (uint32_t i = 0; i < PTX_MAX_ELEMENTS; i++) {
            uint32_t reg = instruction->dests[i].reg;

            if (instruction->dests[i].kind == PTX_REGISTER)
                instruction->overwrites &= b->first_mention[reg] == at &&
                                           b->last_mention[reg] <= to && !reads(instruction, reg);
        }
    }
}

/* `if (c) x;` and `if (c) x; else y;` */
static void convert_branch(body *b, uint32_t at)
{
    ptx_operand guard = b->code[at].guard;
    bool negated = b->code[at].guard_negated;
    uint32_t budget = MOST_GUARDED, target = target_of(b, at);
    uint32_t end = end_of_guardable(b, at + 1, guard.reg, &budget);

    if (!falls_to(b, end - 1, target)) {
        if (!is_unconditional(&b->code[end], PTX_BRANCH) || target != end + 1 ||
            b->references[b->code[target].label] != 1)
            return;
        uint32_t else_end = end_of_guardable(b, target + 1, guard.reg, &budget);
        if (!falls_to(b, else_end - 1, target_of(b, end)))
            return;
        guard_run(b, target + 1, else_end, guard, negated);
        remove_branch(b, end);
    }
    guard_run(b, at + 1, end, guard, !negated);
    remove_branch(b, at);
}

bool ws_ptx_predicate(ws_arena *scratch, ptx_function *function)
{
    body b = {
        .code = function->code.items,
        .count = function->code.count,
        .references = WS_NEW(scratch, uint32_t, function->labels),
        .places = WS_NEW(scratch, uint32_t, function->labels),
        .first_mention = WS_NEW(scratch, uint32_t, function->registers.count),
        .last_mention = WS_NEW(scratch, uint32_t, function->registers.count),
    };

    if (!b.references || !b.places || !b.first_mention || !b.last_mention)
        return false;
    index_body(&b);
    for (uint32_t at = 0; at < b.count; at++)
        if (b.code[at].form.opcode == PTX_BRANCH)
            simplify_branch(&b, at);
    for (uint32_t at = b.count; at-- > 0;)
        if (b.code[at].form.opcode == PTX_BRANCH && b.code[at].guard.kind != PTX_ABSENT)
            convert_branch(&b, at);
    function->code.count = 0;
    for (uint32_t at = 0; at < b.count; at++)
        if (!is_gap(&b, at))
            b.code[function->code.count++] = b.code[at];
    return true;
}

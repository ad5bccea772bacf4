/* ptxas unrolls a short counted loop once more, which saves its overhead and lets the loads of
 * several iterations be in flight together. Here that only changes how iterations are timed. */
#include "kernel/ptx/lowering.h"

/* ptxas 13 unrolls bodies of up to about this many machine instructions. */
enum { LARGEST_BODY = 72 };

static const ptx_instruction *writer_in(const ptx_block *block, ptx_operand operand)
{
    for (uint32_t i = 0; i < block->count && operand.kind == PTX_REGISTER; i++)
        if (block->code[i].dests[0].kind == PTX_REGISTER &&
            block->code[i].dests[0].reg == operand.reg)
            return &block->code[i];
    return NULL;
}

/* Whether it adds a constant to a register, in every iteration. */
static bool steps_counter(const ptx_instruction *instruction)
{
    return instruction && instruction->form.opcode == PTX_ADD &&
           !ptx_is_real(instruction->form.type) && instruction->guard.kind == PTX_ABSENT &&
           instruction->sources[0].kind == PTX_REGISTER &&
           instruction->sources[0].reg == instruction->dests[0].reg &&
           instruction->sources[1].kind == PTX_IMMEDIATE;
}

/* The comparison of a counter with a fixed bound that ends the block's loop, or NULL. */
static const ptx_instruction *counted_test(const ptx_block *block, uint32_t index)
{
    const ptx_instruction *ending = ptx_ending(block), *test = writer_in(block, ending->guard);

    if (ending->form.opcode != PTX_BRANCH || ending->targets.items[0] != index || !test ||
        test->form.opcode != PTX_SETP)
        return NULL;
    for (uint32_t i = 0; i < 2; i++)
        if (steps_counter(writer_in(block, test->sources[i])) &&
            !writer_in(block, test->sources[1 - i]))
            return test;
    return NULL;
}

/* A counter that only the test and addresses read can be stepped once for several iterations. */
static bool only_counts(const ptx_block *block, const ptx_instruction *test, uint32_t value)
{
    const ptx_instruction *step = writer_in(block, (ptx_operand){PTX_REGISTER, .reg = value});

    if (!steps_counter(step))
        return false;
    for (const ptx_instruction *at = block->code; at < block->code + block->count; at++)
        for (uint32_t i = ptx_is_access(at->form.opcode); i < PTX_MAX_SOURCES; i++)
            if (at != test && at != step && at->sources[i].kind == PTX_REGISTER &&
                at->sources[i].reg == value)
                return false;
    return true;
}

/* Whether all of a value's life is within one iteration. */
static bool is_local(const ptx_liveness *liveness, uint32_t block, uint32_t value)
{
    return liveness->intervals[value].start > liveness->blocks[block].start &&
           liveness->intervals[value].end < liveness->blocks[block].end;
}

/* Each iteration writes new values, but the last leaves what outlives it under its own name. */
static void copy_iteration(ptx_lowering *lowering, const ptx_liveness *liveness, uint32_t block,
                           uint32_t iteration, bool is_last, uint32_t *names, ptx_ops *to)
{
    const ptx_ops *body = ptx_ops_of(lowering, block, 0);

    for (const ptx_op *from = body->items; from < body->items + body->count; from++) {
        ptx_op op = *from;

        if (op.loop_overhead && !is_last)
            continue;
        for (uint32_t i = 0; i < op.source_count; i++)
            op.sources[i] = names[ptx_whole(lowering, op.sources[i])];
        if (op.dest != PTX_NONE) {
            ptx_value value = lowering->values.items[op.dest];

            if (!op.partial)
                names[op.dest] = is_last && !is_local(liveness, block, op.dest)
                                     ? op.dest
                                     : ws_ptx_new_value(lowering, value.words, value.file);
            op.dest = names[op.dest];
        }
        op.iteration = iteration;
        op.site += iteration * (lowering->routine->blocks[block].count + 1);
        lowering->failed |= !WS_VEC_PUSH(lowering->scratch, to, op);
    }
}

/* `names` gives each value its own number, before and after. */
static void unroll_block(ptx_lowering *lowering, const ptx_liveness *liveness, uint32_t index,
                         uint32_t *names)
{
    const ptx_block *block = &lowering->routine->blocks[index];
    const ptx_instruction *test = counted_test(block, index);
    ptx_ops *body = ptx_ops_of(lowering, index, 0);

    if (!test || block->no_unroll || block->polls || body->count > LARGEST_BODY)
        return;
    for (ptx_op *op = body->items; op < body->items + body->count; op++)
        op->loop_overhead |= op->ordered == ptx_ending(block) ||
                             op->purpose == test->dests[0].reg ||
                             only_counts(block, test, op->purpose);
    for (uint32_t unrolling = 1; unrolling < PTX_UNROLLINGS; unrolling++) {
        for (uint32_t i = 0; i < 1U << unrolling; i++)
            copy_iteration(lowering, liveness, index, i, i + 1 == 1U << unrolling, names,
                           ptx_ops_of(lowering, index, unrolling));
        for (const ptx_op *op = body->items; op < body->items + body->count; op++)
            if (op->dest != PTX_NONE)
                names[op->dest] = op->dest;
    }
}

bool ws_ptx_unroll(ptx_lowering *lowering, const ptx_liveness *liveness)
{
    uint32_t *names = WS_NEW(lowering->scratch, uint32_t, liveness->values);

    if (!names)
        return false;
    for (uint32_t value = 0; value < liveness->values; value++)
        names[value] = value;
    for (uint32_t b = 0; b < lowering->routine->count; b++)
        unroll_block(lowering, liveness, b, names);
    return !lowering->failed;
}

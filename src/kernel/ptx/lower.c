/* Runs lowering's passes over each function, and holds the small ones. */
#include "kernel/ptx/lowering.h"

/* ptxas keeps two registers for itself, and is content with any count that leaves an SM full. */
enum { RESERVED_REGISTERS = 2, FULL_OCCUPANCY_REGISTERS = 32, REGISTER_GRANULE = 8 };

enum { LOOK_BACK = 2048 }; /* from a copy to its source, so that long blocks take linear time */

uint32_t ws_ptx_new_value(ptx_lowering *lowering, uint32_t words, ptx_register_file file)
{
    ptx_value value = {.words = (uint8_t)words, .file = (uint8_t)file, .whole = PTX_NONE};

    lowering->failed |= !WS_VEC_PUSH(lowering->scratch, &lowering->values, value);
    return lowering->values.count - 1;
}

static bool is_needed(const ptx_lowering *lowering, const bool *needed, const ptx_op *op)
{
    return op->purpose == PTX_NONE || needed[ptx_whole(lowering, op->purpose)];
}

static bool mark_needed(const ptx_lowering *lowering, bool *needed)
{
    bool changed = false;

    for (uint32_t b = lowering->routine->count; b-- > 0;) {
        const ptx_ops *ops = ptx_ops_of(lowering, b, 0);

        for (uint32_t at = ops->count; at-- > 0;) {
            const ptx_op *op = &ops->items[at];

            for (uint32_t i = 0; i < op->source_count && is_needed(lowering, needed, op); i++) {
                changed |= !needed[ptx_whole(lowering, op->sources[i])];
                needed[ptx_whole(lowering, op->sources[i])] = true;
            }
        }
    }
    return changed;
}

static bool drop_unneeded(ptx_lowering *lowering)
{
    bool *needed = WS_NEW(lowering->scratch, bool, lowering->values.count);

    if (!needed)
        return false;
    while (mark_needed(lowering, needed))
        continue;
    PTX_EACH_UNROLLING (ops, lowering) {
        uint32_t kept = 0;

        for (uint32_t at = 0; at < ops->count; at++)
            if (is_needed(lowering, needed, &ops->items[at]))
                ops->items[kept++] = ops->items[at];
        ops->count = kept;
    }
    return true;
}

static bool find_liveness(ptx_lowering *lowering, ptx_liveness *liveness, ptx_indices *by_start)
{
    if (lowering->failed || !ws_ptx_begin_liveness(liveness, lowering->scratch, lowering->routine,
                                                   lowering->values.count))
        return false;
    PTX_EACH_UNROLLING (ops, lowering) {
        for (uint32_t at = 0; at < ops->count; at++) {
            const ptx_op *op = &ops->items[at];

            for (uint32_t i = 0; i < op->source_count; i++)
                ws_ptx_refer(liveness, ptx_whole(lowering, op->sources[i]), PTX_READS);
            liveness->position++;
            if (op->dest != PTX_NONE)
                ws_ptx_refer(liveness, ptx_whole(lowering, op->dest),
                             op->partial ? PTX_WRITES_SOME_LANES : PTX_WRITES);
            liveness->position++;
        }
        if ((ops - lowering->blocks) % PTX_UNROLLINGS == PTX_UNROLLINGS - 1)
            ws_ptx_end_block(liveness);
    }
    return ws_ptx_solve_liveness(liveness, by_start);
}

static bool mentions(const ptx_lowering *lowering, const ptx_op *op, uint32_t value)
{
    for (uint32_t i = 0; i < op->source_count; i++)
        if (ptx_whole(lowering, op->sources[i]) == value)
            return true;
    return op->dest != PTX_NONE && ptx_whole(lowering, op->dest) == value;
}

/* A copy is free if its source can be computed straight into its destination. */
static bool coalesce(ptx_lowering *lowering, const ptx_op *before, uint32_t count,
                     const ptx_op *copy)
{
    uint32_t source = copy->sources[0], dest = ptx_whole(lowering, copy->purpose);
    ptx_value *value = &lowering->values.items[source];
    bool is_register = source < lowering->routine->function->registers.count;

    if (ptx_whole(lowering, source) == dest)
        return true;
    if (value->whole != PTX_NONE || value->file != lowering->values.items[dest].file ||
        value->words != lowering->values.items[dest].words ||
        (is_register && !lowering->facts[source].definition))
        return false;
    for (uint32_t looked = 0; count > 0 && before[count - 1].dest != source; count--)
        if (looked++ == LOOK_BACK || mentions(lowering, &before[count - 1], dest))
            return false;
    if (count == 0 && !(is_register && lowering->facts[source].reads == 1))
        return false;
    value->whole = dest;
    return true;
}

/* Also sends the integer instructions that either pipe can run to the one with less to do. */
static void finish_order(ptx_lowering *lowering, ptx_ops *ops)
{
    uint32_t kept = 0;
    int64_t excess = 0; /* of the integer pipe's work over the multiplier's, in cycles */

    for (uint32_t at = 0; at < ops->count; at++) {
        const ptx_op *op = &ops->items[at];

        if (op->copies && coalesce(lowering, ops->items, kept, op))
            continue;
        if (!op->either_pipe)
            excess += op->kind == WS_OP_INT || op->kind == WS_OP_FCMP || op->kind == WS_OP_GUARD ? 2
                      : op->kind == WS_OP_IMAD ? -2
                                               : -(op->kind == WS_OP_FP32);
        ops->items[kept++] = *op;
    }
    ops->count = kept;
    for (uint32_t at = 0; at < kept; at++)
        if (ops->items[at].either_pipe) {
            ops->items[at].kind = excess > 0 ? WS_OP_IMAD : WS_OP_INT;
            excess += excess > 0 ? -2 : 2;
        }
}

static uint8_t number_of(const ptx_lowering *lowering, uint32_t value)
{
    const ptx_value *values = lowering->values.items;

    return (uint8_t)WS_MIN(values[ptx_whole(lowering, value)].number + values[value].offset,
                           WS_NO_REGISTER - 1);
}

static ptx_timed_op encode(const ptx_lowering *lowering, const ptx_op *op)
{
    ws_op word = {.kind = op->kind_in_site ? 0 : op->kind, .destination = WS_NO_REGISTER};

    if (op->dest != PTX_NONE) {
        word.destination = number_of(lowering, op->dest);
        word.extra_dest = (lowering->values.items[op->dest].words - 1U) & 3;
    }
    for (uint32_t i = 0; i < WS_OP_SOURCES; i++) {
        /* Of too many sources, the address and the last are the likeliest to be late. */
        uint32_t source =
            i > 0 && op->source_count > WS_OP_SOURCES ? op->source_count - WS_OP_SOURCES + i : i;

        word.sources[i] =
            source < op->source_count ? number_of(lowering, op->sources[source]) : WS_NO_REGISTER;
    }
    return (ptx_timed_op){{.op = word}, op->site};
}

static bool publish(ws_arena *arena, const ptx_lowering *lowering)
{
    PTX_EACH_UNROLLING (ops, lowering) {
        size_t index = (size_t)(ops - lowering->blocks);
        ptx_timed_op *timed = WS_NEW(arena, ptx_timed_op, ops->count);

        if (!timed)
            return false;
        for (uint32_t at = 0; at < ops->count; at++)
            timed[at] = encode(lowering, &ops->items[at]);
        if (ops->count > 0)
            lowering->routine->blocks[index / PTX_UNROLLINGS].timing[index % PTX_UNROLLINGS] =
                (ptx_timing){timed, ops->count};
    }
    return true;
}

static bool select_all(ptx_lowering *lowering)
{
    const ptx_function *function = lowering->routine->function;
    ptx_liveness liveness;
    ptx_indices by_start;

    lowering->facts = WS_NEW(lowering->scratch, ptx_facts, function->registers.count);
    lowering->blocks =
        WS_NEW(lowering->scratch, ptx_ops, (size_t)lowering->routine->count * PTX_UNROLLINGS);
    for (uint32_t reg = 0; reg < function->registers.count; reg++) {
        uint32_t type = function->registers.items[reg];

        ws_ptx_new_value(lowering, ptx_bits(type) == 64 ? 2 : 1,
                         type == PTX_PRED ? PTX_PREDICATES : PTX_GENERAL);
    }
    if (!lowering->facts || !lowering->blocks || lowering->failed)
        return false;
    ws_ptx_gather_facts(lowering);
    ws_ptx_select(lowering);
    if (!drop_unneeded(lowering) || !find_liveness(lowering, &liveness, &by_start))
        return false;
    return ws_ptx_unroll(lowering, &liveness);
}

/* `budget` is 0 if the registers are to be estimated. Sets `*used` to those that were. */
static bool lower_routine(ws_arena *arena, ptx_lowering *lowering, uint32_t budget, uint32_t most,
                          uint32_t *used)
{
    ptx_liveness liveness;
    ptx_indices by_start;

    if (!select_all(lowering) || !find_liveness(lowering, &liveness, &by_start) ||
        !ws_ptx_tie_carried(lowering, &liveness) || !find_liveness(lowering, &liveness, &by_start))
        return false;
    if (budget == 0) {
        uint32_t in_order = ws_ptx_assign(lowering, &liveness, &by_start) + RESERVED_REGISTERS;

        budget =
            (uint32_t)ws_round_up(WS_MAX(in_order, FULL_OCCUPANCY_REGISTERS), REGISTER_GRANULE);
        budget = WS_MIN(budget, most);
    }
    if (!ws_ptx_schedule(lowering, &liveness, budget - WS_MIN(budget, RESERVED_REGISTERS)))
        return false;
    PTX_EACH_UNROLLING (ops, lowering)
        finish_order(lowering, ops);
    if (!find_liveness(lowering, &liveness, &by_start))
        return false;
    *used = WS_MIN(ws_ptx_assign(lowering, &liveness, &by_start) + RESERVED_REGISTERS, budget);
    return publish(arena, lowering);
}

bool ws_ptx_lower(ws_arena *arena, ptx_program *program, uint32_t most_registers,
                  uint32_t *registers)
{
    uint32_t given = *registers;

    for (uint32_t f = 0; f < program->module.functions.count; f++) {
        ws_arena scratch = {0};
        ptx_lowering lowering = {
            .scratch = &scratch,
            .routine = &program->routines[f],
            .is_entry = f == program->module.entry,
        };
        uint32_t used = 0;
        bool lowered = lowering.routine->count == 0 ||
                       lower_routine(arena, &lowering, given, most_registers, &used);

        ws_arena_free(&scratch);
        if (!lowered)
            return false;
        *registers = WS_MAX(*registers, used);
    }
    return true;
}

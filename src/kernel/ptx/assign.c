/* Gives values their register numbers, by linear scan. General registers count up from 0, and
 * predicates and uniform registers down from the top, where they have no bank and are never lent.
 */
#include "kernel/ptx/lowering.h"

enum { NUMBERS = WS_NO_REGISTER };

/* The last position at which any of the registers is in use. */
static uint32_t busy_until(const uint32_t *ends, uint32_t first, uint32_t words)
{
    uint32_t until = 0;

    for (uint32_t i = 0; i < words; i++)
        until = WS_MAX(until, ends[first + i]);
    return until;
}

/* Where ptxas would spill, the value shares the registers that are free soonest. */
static uint32_t find_registers(const uint32_t *ends, const ptx_value *value, uint32_t start)
{
    uint32_t words = value->words, places = NUMBERS / words, best = 0, best_until = UINT32_MAX;

    for (uint32_t i = 0; i < places && best_until >= start; i++) {
        uint32_t first = (value->file == PTX_GENERAL ? i : places - 1 - i) * words;
        uint32_t until = busy_until(ends, first, words);

        if (until < best_until) {
            best = first;
            best_until = until;
        }
    }
    return best;
}

uint32_t ws_ptx_assign(ptx_lowering *lowering, const ptx_liveness *liveness,
                       const ptx_indices *by_start)
{
    uint32_t ends[NUMBERS] = {0}, used = 0;

    for (uint32_t i = 0; i < by_start->count; i++) {
        ptx_value *value = &lowering->values.items[by_start->items[i]];
        ptx_interval live = liveness->intervals[by_start->items[i]];
        uint32_t first = find_registers(ends, value, WS_MAX(live.start, 1));

        for (uint32_t word = 0; word < value->words; word++)
            ends[first + word] = WS_MAX(ends[first + word], WS_MAX(live.end, 1));
        value->number = (uint8_t)first;
        if (value->file == PTX_GENERAL)
            used = WS_MAX(used, first + value->words);
    }
    return used;
}

/* Sets `idle` for each source of each instruction: the position up to which its register holds
 * nothing once that instruction has read it, or 0. `next_write` is 0 for every value, before and
 * after. */
static void find_idle(uint32_t position, const ptx_ops *ops, uint32_t *next_write,
                      uint32_t (*idle)[PTX_OP_SOURCES])
{
    for (uint32_t at = ops->count; at-- > 0;) {
        const ptx_op *op = &ops->items[at];

        if (op->dest != PTX_NONE)
            next_write[op->dest] = op->partial ? 0 : position + 2 * at + 1;
        for (uint32_t i = 0; i < op->source_count; i++) {
            idle[at][i] = next_write[op->sources[i]];
            next_write[op->sources[i]] = 0;
        }
    }
    for (uint32_t at = 0; at < ops->count; at++)
        if (ops->items[at].dest != PTX_NONE)
            next_write[ops->items[at].dest] = 0;
}

static void tie(ptx_lowering *lowering, const ptx_liveness *liveness, const ptx_ops *ops,
                uint32_t (*idle)[PTX_OP_SOURCES], uint32_t *tied_until)
{
    ptx_value *values = lowering->values.items;
    uint32_t position = ptx_position_of(lowering, liveness, ops);

    for (uint32_t at = 0; at < ops->count; at++) {
        const ptx_op *op = &ops->items[at];
        uint32_t now = position + 2 * at, dest = op->dest;

        for (uint32_t i = 0; dest != PTX_NONE && i < op->source_count; i++) {
            uint32_t source = op->sources[i];
            uint32_t until =
                liveness->intervals[source].end == now ? tied_until[source] : idle[at][i];

            if (values[dest].whole == PTX_NONE && !values[dest].copied &&
                liveness->intervals[dest].start == now + 1 &&
                liveness->intervals[dest].end < until && ptx_whole(lowering, source) != dest &&
                values[dest].words == values[source].words &&
                values[dest].file == values[source].file) {
                values[dest].whole = ptx_whole(lowering, source);
                tied_until[dest] = until;
            }
        }
    }
}

bool ws_ptx_tie_carried(ptx_lowering *lowering, const ptx_liveness *liveness)
{
    uint32_t *next_write = WS_NEW(lowering->scratch, uint32_t, liveness->values);
    uint32_t *tied_until = WS_NEW(lowering->scratch, uint32_t, liveness->values);
    uint32_t(*idle)[PTX_OP_SOURCES] =
        ws_arena_alloc(lowering->scratch, ptx_most_ops(lowering), sizeof *idle);

    if (!next_write || !tied_until || !idle)
        return false;
    PTX_EACH_UNROLLING (ops, lowering)
        if (ops->count > 2) {
            find_idle(ptx_position_of(lowering, liveness, ops), ops, next_write, idle);
            tie(lowering, liveness, ops, idle, tied_until);
        }
    return true;
}

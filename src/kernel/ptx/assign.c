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

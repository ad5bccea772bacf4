#include "kernel/ptx/liveness.h"

#include <string.h>

/* For one value at a time; a mark is that value's number plus one. */
typedef struct {
    uint32_t *overwritten, *live_in, *stack;
} block_marks;

bool ws_ptx_begin_liveness(ptx_liveness *liveness, ws_arena *arena, const ptx_routine *routine,
                           uint32_t values)
{
    *liveness = (ptx_liveness){
        .arena = arena,
        .routine = routine,
        .values = values,
        .position = 1,
        .intervals = WS_NEW(arena, ptx_interval, values),
        .blocks = WS_NEW(arena, ptx_interval, routine->count + 1),
        .latest = WS_NEW(arena, uint32_t, values),
    };
    if (!liveness->intervals || !liveness->blocks || !liveness->latest)
        return false;
    memset(liveness->latest, 0xff, values * sizeof *liveness->latest);
    for (uint32_t value = 0; value < values; value++)
        liveness->intervals[value].start = PTX_NONE;
    return true;
}

static void cover(ptx_interval *interval, uint32_t position)
{
    interval->start = WS_MIN(interval->start, position);
    interval->end = WS_MAX(interval->end, position);
}

void ws_ptx_refer(ptx_liveness *liveness, uint32_t value, ptx_reference_kind kind)
{
    ptx_reference reference = {liveness->block, liveness->latest[value], kind};

    cover(&liveness->intervals[value], liveness->position);
    liveness->latest[value] = liveness->references.count;
    liveness->failed |= !WS_VEC_PUSH(liveness->arena, &liveness->references, reference);
}

void ws_ptx_end_block(ptx_liveness *liveness)
{
    liveness->blocks[liveness->block++].end = liveness->position++;
    liveness->blocks[liveness->block].start = liveness->position++;
}

/* Stacks the blocks that read the value before they overwrite it, and returns how many. */
static uint32_t find_exposed(const ptx_liveness *liveness, uint32_t value, block_marks *marks)
{
    const ptx_reference *references = liveness->references.items;
    uint32_t depth = 0;
    bool exposed = false;

    for (uint32_t at = liveness->latest[value]; at != PTX_NONE; at = references[at].earlier) {
        ptx_reference reference = references[at];

        if (reference.kind != PTX_WRITES_SOME_LANES)
            exposed = reference.kind == PTX_READS;
        if (reference.kind == PTX_WRITES)
            marks->overwritten[reference.block] = value + 1;
        if (reference.earlier != PTX_NONE && references[reference.earlier].block == reference.block)
            continue;
        if (exposed) {
            marks->live_in[reference.block] = value + 1;
            marks->stack[depth++] = reference.block;
        }
        exposed = false;
    }
    return depth;
}

static void spread(ptx_liveness *liveness, uint32_t value, block_marks *marks)
{
    ptx_interval *interval = &liveness->intervals[value];

    for (uint32_t depth = find_exposed(liveness, value, marks); depth > 0;) {
        uint32_t block = marks->stack[--depth];
        const ptx_indices *from = &liveness->routine->blocks[block].predecessors;

        cover(interval, liveness->blocks[block].start);
        for (uint32_t p = 0; p < from->count; p++) {
            uint32_t earlier = from->items[p];

            cover(interval, liveness->blocks[earlier].end);
            if (marks->overwritten[earlier] != value + 1 && marks->live_in[earlier] != value + 1) {
                marks->live_in[earlier] = value + 1;
                marks->stack[depth++] = earlier;
            }
        }
    }
}

static bool sort_by_start(const ptx_liveness *liveness, ptx_indices *sorted)
{
    uint32_t *before = WS_NEW(liveness->arena, uint32_t, liveness->position + 1);

    *sorted = (ptx_indices){.items = WS_NEW(liveness->arena, uint32_t, liveness->values)};
    if (!before || !sorted->items)
        return false;
    for (uint32_t value = 0; value < liveness->values; value++)
        if (liveness->intervals[value].start != PTX_NONE)
            before[liveness->intervals[value].start + 1]++;
    for (uint32_t position = 0; position < liveness->position; position++)
        before[position + 1] += before[position];
    sorted->count = sorted->capacity = before[liveness->position];
    for (uint32_t value = 0; value < liveness->values; value++)
        if (liveness->intervals[value].start != PTX_NONE)
            sorted->items[before[liveness->intervals[value].start]++] = value;
    return true;
}

bool ws_ptx_solve_liveness(ptx_liveness *liveness, ptx_indices *by_start)
{
    uint32_t blocks = liveness->routine->count;
    block_marks marks = {
        WS_NEW(liveness->arena, uint32_t, blocks),
        WS_NEW(liveness->arena, uint32_t, blocks),
        WS_NEW(liveness->arena, uint32_t, blocks),
    };

    if (liveness->failed || !marks.overwritten || !marks.live_in || !marks.stack)
        return false;
    for (uint32_t value = 0; value < liveness->values; value++)
        spread(liveness, value, &marks);
    return sort_by_start(liveness, by_start);
}

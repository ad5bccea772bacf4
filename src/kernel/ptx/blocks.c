/* Cuts a function into basic blocks, and puts those in the order that program.h describes. */
#include "kernel/ptx/predicate.h"
#include "kernel/ptx/program.h"

#include <string.h>

typedef struct {
    ws_arena *arena;
    ptx_block *blocks; /* with room for a latch for each */
    uint32_t count;
    uint32_t *order; /* the blocks that can be reached */
    uint32_t reached;
    uint32_t *rank; /* of each block in `order`, or PTX_NONE */
    uint32_t *marks, *stack;
} graph;

static uint32_t successor_count(const ptx_block *block)
{
    return ptx_ending(block)->targets.count + (block->next != PTX_NONE);
}

static uint32_t *successor(ptx_block *block, uint32_t index)
{
    ptx_indices *targets = &ptx_ending(block)->targets;

    return index < targets->count ? &targets->items[index] : &block->next;
}

static bool can_fall(const ptx_instruction *ending)
{
    uint32_t opcode = ending->form.opcode;

    return ending->guard.kind != PTX_ABSENT || (opcode != PTX_BRANCH && opcode != PTX_SWITCH &&
                                                opcode != PTX_RETURN && opcode != PTX_EXIT);
}

static bool polls(const ptx_instruction *instruction)
{
    return instruction->form.opcode == PTX_ATOMIC
               ? instruction->dests[0].kind != PTX_ABSENT
               : instruction->form.opcode == PTX_LOAD && instruction->form.flags & PTX_STRONG;
}

/* Works in place: a label that ends a block becomes that block's PTX_FALL. */
static void cut(graph *g, ptx_function *function, uint32_t *label_blocks)
{
    for (uint32_t at = 0; at < function->code.count; at++) {
        ptx_instruction *instruction = &function->code.items[at];
        ptx_block *block = &g->blocks[g->count];

        if (instruction->form.opcode == PTX_LABEL) {
            uint32_t labelled = g->count + (block->count > 0);

            label_blocks[instruction->label] = labelled;
            g->blocks[labelled].no_unroll |= instruction->form.mode == PTX_NO_UNROLL;
            if (block->count == 0)
                continue;
            *instruction = (ptx_instruction){.form.opcode = PTX_FALL, .line = instruction[-1].line};
        }
        if (block->count++ == 0)
            block->code = instruction;
        block->polls |= polls(instruction);
        block->converges |= ptx_is_collective(instruction->form.opcode);
        if (ptx_ends_block(instruction->form.opcode))
            block->next = can_fall(instruction) ? g->count + 1 : PTX_NONE;
        g->count += ptx_ends_block(instruction->form.opcode);
    }
    for (uint32_t b = 0; b < g->count; b++) {
        ptx_indices *targets = &ptx_ending(&g->blocks[b])->targets;

        for (uint32_t i = 0; i < targets->count; i++)
            targets->items[i] = label_blocks[targets->items[i]];
    }
}

/* Reverse postorder. A block's mark is one more than the successors that have been tried. */
static void order_blocks(graph *g)
{
    uint32_t depth = 1, first = g->count;

    memset(g->marks, 0, g->count * sizeof *g->marks);
    memset(g->rank, 0xff, g->count * sizeof *g->rank);
    g->stack[0] = 0;
    g->marks[0] = 1;
    while (depth > 0) {
        uint32_t b = g->stack[depth - 1];

        if (g->marks[b] > successor_count(&g->blocks[b])) {
            g->order[--first] = g->stack[--depth];
            continue;
        }
        uint32_t to = *successor(&g->blocks[b], g->marks[b]++ - 1);
        if (g->marks[to] == 0) {
            g->marks[to] = 1;
            g->stack[depth++] = to;
        }
    }
    g->reached = g->count - first;
    memmove(g->order, g->order + first, g->reached * sizeof *g->order);
    for (uint32_t i = 0; i < g->reached; i++)
        g->rank[g->order[i]] = i;
}

static bool link_predecessors(graph *g)
{
    for (uint32_t b = 0; b < g->count; b++)
        g->blocks[b].predecessors.count = 0;
    for (uint32_t i = 0; i < g->reached; i++) {
        ptx_block *block = &g->blocks[g->order[i]];

        for (uint32_t s = 0; s < successor_count(block); s++)
            if (!WS_VEC_PUSH(g->arena, &g->blocks[*successor(block, s)].predecessors, g->order[i]))
                return false;
    }
    return true;
}

/* Where several edges go back to one header they get a block to meet in, or else lanes that took
 * one would start the next iteration without the others. */
static bool add_latch(graph *g, uint32_t header)
{
    const ptx_indices *from = &g->blocks[header].predecessors;
    uint32_t back_edges = 0;

    for (uint32_t p = 0; p < from->count; p++)
        back_edges += g->rank[from->items[p]] >= g->rank[header];
    if (back_edges < 2)
        return true;

    ptx_instruction *fall = WS_NEW(g->arena, ptx_instruction, 1);
    if (!fall)
        return false;
    *fall = (ptx_instruction){.form.opcode = PTX_FALL, .line = g->blocks[header].code->line};
    for (uint32_t p = 0; p < from->count; p++) {
        ptx_block *block = &g->blocks[from->items[p]];

        for (uint32_t s = 0; s < successor_count(block); s++)
            if (*successor(block, s) == header && g->rank[from->items[p]] >= g->rank[header])
                *successor(block, s) = g->count;
    }
    g->blocks[g->count++] = (ptx_block){.code = fall, .count = 1, .next = header};
    return true;
}

/* Marks the blocks that lead back to `header`, and returns how many there are. */
static uint32_t mark_loop(graph *g, uint32_t header)
{
    uint32_t marked = 0, depth = 0;

    for (g->stack[depth++] = header; depth > 0;) {
        const ptx_indices *from = &g->blocks[g->stack[--depth]].predecessors;

        for (uint32_t p = 0; p < from->count; p++) {
            uint32_t b = from->items[p];

            if (g->rank[b] > g->rank[header] && g->marks[b] != header) {
                g->marks[b] = header;
                g->stack[depth++] = b;
                marked++;
            }
        }
    }
    return marked;
}

/* Moves each loop's blocks up behind its header, outer loops first. */
static void gather_loops(graph *g)
{
    memset(g->marks, 0xff, g->count * sizeof *g->marks);
    for (uint32_t i = 0; i < g->reached; i++) {
        uint32_t header = g->order[i], left = mark_loop(g, header), to = i + 1, outside = 0;

        for (uint32_t from = to; left > 0; from++) {
            uint32_t b = g->order[from];

            if (g->marks[b] == header) {
                g->order[to++] = b;
                left--;
            } else {
                g->stack[outside++] = b;
            }
        }
        memcpy(g->order + to, g->stack, outside * sizeof *g->order);
        for (uint32_t moved = i + 1; moved < to + outside; moved++)
            g->rank[g->order[moved]] = moved;
    }
}

static bool renumber(graph *g, ptx_routine *routine)
{
    routine->count = g->reached;
    routine->blocks = WS_NEW(g->arena, ptx_block, g->reached);
    if (!routine->blocks)
        return false;
    for (uint32_t i = 0; i < g->reached; i++) {
        ptx_block *block = &routine->blocks[i];

        *block = g->blocks[g->order[i]];
        for (uint32_t s = 0; s < successor_count(block); s++)
            *successor(block, s) = g->rank[*successor(block, s)];
        for (uint32_t p = 0; p < block->predecessors.count; p++)
            block->predecessors.items[p] = g->rank[block->predecessors.items[p]];
    }
    return true;
}

static bool build(ws_arena *arena, ws_arena *scratch, ptx_function *function, ptx_routine *routine)
{
    size_t most = 2 * (size_t)function->code.count;
    uint32_t *label_blocks = WS_NEW(scratch, uint32_t, function->labels);
    graph g = {
        .arena = arena,
        .blocks = WS_NEW(scratch, ptx_block, most),
        .order = WS_NEW(scratch, uint32_t, most),
        .rank = WS_NEW(scratch, uint32_t, most),
        .marks = WS_NEW(scratch, uint32_t, most),
        .stack = WS_NEW(scratch, uint32_t, most),
    };

    if (!label_blocks || !g.blocks || !g.order || !g.rank || !g.marks || !g.stack ||
        !ws_ptx_predicate(scratch, function))
        return false;
    cut(&g, function, label_blocks);
    order_blocks(&g);
    if (!link_predecessors(&g))
        return false;
    for (uint32_t i = 0; i < g.reached; i++)
        if (!add_latch(&g, g.order[i]))
            return false;
    order_blocks(&g);
    if (!link_predecessors(&g))
        return false;
    gather_loops(&g);
    routine->function = function;
    return renumber(&g, routine);
}

bool ws_ptx_build_blocks(ws_arena *arena, ptx_function *function, ptx_routine *routine)
{
    ws_arena scratch = {0};
    bool built = build(arena, &scratch, function, routine);

    ws_arena_free(&scratch);
    return built;
}

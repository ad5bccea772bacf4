/* Turns instructions into steps. PTX names thousands of registers that each live briefly, so they
 * share host vectors, which keeps a warp's state in the host's cache. */
#include "base/map.h"
#include "kernel/ptx/liveness.h"
#include "kernel/ptx/step.h"

typedef struct {
    ws_arena *arena, *scratch;
    ptx_program *program;
    WS_VEC(uint64_t) constants;
    ws_map constant_places[2]; /* narrow and wide, by value */
    uint32_t *places;          /* of the current function's registers */
    bool failed;
} preparer;

static void refer(ptx_liveness *liveness, const ptx_operand *operands, uint32_t count,
                  ptx_reference_kind kind)
{
    for (uint32_t i = 0; i < count; i++)
        if (operands[i].kind == PTX_REGISTER)
            ws_ptx_refer(liveness, operands[i].reg, kind);
}

static void describe(ptx_liveness *liveness, const ptx_instruction *instruction)
{
    bool whole = instruction->guard.kind == PTX_ABSENT || instruction->overwrites;

    refer(liveness, &instruction->guard, 1, PTX_READS);
    refer(liveness, instruction->sources, PTX_MAX_SOURCES, PTX_READS);
    /* With several destinations, one is written before the last source is read. */
    liveness->position += instruction->dests[1].kind == PTX_ABSENT;
    refer(liveness, instruction->dests, PTX_MAX_ELEMENTS,
          whole ? PTX_WRITES : PTX_WRITES_SOME_LANES);
    liveness->position++;
}

static void push(uint32_t *list, uint32_t *links, uint32_t reg)
{
    links[reg] = *list;
    *list = reg + 1;
}

static uint32_t pop(uint32_t *list, const uint32_t *links)
{
    uint32_t reg = *list - 1;

    *list = links[reg];
    return reg;
}

/* Narrow and wide registers never share, since their lanes lie at different bytes. Registers are
 * kept in linked lists, by their number plus one: first with those that die at the same position,
 * then with those whose vectors are free. */
static bool share_vectors(preparer *p, ptx_routine *routine, const ptx_liveness *liveness,
                          const ptx_indices *by_start)
{
    uint32_t *dying = WS_NEW(p->scratch, uint32_t, liveness->position);
    uint32_t *links = WS_NEW(p->scratch, uint32_t, liveness->values);
    uint32_t dead[2] = {0}, position = 0;

    for (uint32_t i = 0; dying && links && i < by_start->count; i++) {
        uint32_t reg = by_start->items[i];
        bool wide = ptx_bits(routine->function->registers.items[reg]) == 64;

        for (; position < liveness->intervals[reg].start; position++)
            while (dying[position]) {
                uint32_t freed = pop(&dying[position], links);
                push(&dead[(p->places[freed] & PTX_WIDE) != 0], links, freed);
            }
        if (dead[wide]) {
            p->places[reg] = p->places[pop(&dead[wide], links)];
        } else {
            p->places[reg] = routine->register_bytes | (wide ? PTX_WIDE : 0);
            routine->register_bytes += wide ? 2 * PTX_VECTOR_BYTES : PTX_VECTOR_BYTES;
        }
        push(&dying[liveness->intervals[reg].end], links, reg);
    }
    return dying && links;
}

static bool place_registers(preparer *p, ptx_routine *routine)
{
    const ptx_function *function = routine->function;
    ptx_liveness liveness;
    ptx_indices order;

    p->places = WS_NEW(p->scratch, uint32_t, function->registers.count);
    if (!p->places ||
        !ws_ptx_begin_liveness(&liveness, p->scratch, routine, function->registers.count))
        return false;
    for (uint32_t b = 0; b < routine->count; b++) {
        for (uint32_t i = 0; i < routine->blocks[b].count; i++)
            describe(&liveness, &routine->blocks[b].code[i]);
        ws_ptx_end_block(&liveness);
    }
    return ws_ptx_solve_liveness(&liveness, &order) && share_vectors(p, routine, &liveness, &order);
}

static uint32_t add_constant(preparer *p, uint64_t value, bool wide)
{
    uint32_t place = p->constants.count * (uint32_t)sizeof(uint64_t);
    uint64_t word = wide ? value : (uint32_t)value * UINT64_C(0x100000001);

    for (uint32_t i = 0; i < (wide ? WS_WARP_LANES : WS_WARP_LANES / 2); i++)
        p->failed |= !WS_VEC_PUSH(p->arena, &p->constants, word);
    return place | PTX_IN_CONSTANTS | (wide ? PTX_WIDE : 0);
}

static uint32_t place_of(preparer *p, ptx_operand operand, uint32_t if_absent)
{
    if (operand.kind != PTX_IMMEDIATE)
        return operand.kind == PTX_REGISTER ? p->places[operand.reg] : if_absent;

    ws_map *known = &p->constant_places[operand.wide];
    uint32_t place = ws_map_get(known, operand.value);
    if (place == WS_ABSENT) {
        place = add_constant(p, operand.value, operand.wide);
        p->failed |= !ws_map_put(p->scratch, known, operand.value, place);
    }
    return place;
}

static ptx_step make_step(preparer *p, const ptx_instruction *instruction, uint32_t site)
{
    uint32_t opcode = instruction->form.opcode;
    bool host_vectors = p->program->host_vectors;
    ptx_step step = {
        .guard = place_of(p, instruction->guard, PTX_NONE),
        .guard_invert = instruction->guard_negated ? PTX_ALL_LANES : 0,
        .site = site,
        .form = instruction->form,
        .instruction = instruction,
    };

    for (uint32_t i = 0; i < PTX_MAX_ELEMENTS; i++)
        step.dests[i] = place_of(p, instruction->dests[i], PTX_NONE);
    for (uint32_t i = 0; i < PTX_MAX_SOURCES; i++)
        step.sources[i] = place_of(p, instruction->sources[i], PTX_ZERO);
    if (instruction->timed_bytes > 0) {
        step.timed.op.kind = instruction->timed_kind;
        step.timed.op.count = !ws_op_has_lines(instruction->timed_kind);
    }
    if (ptx_is_lanewise(opcode))
        ws_ptx_choose_lane_handler(&step, host_vectors);
    else if (ptx_is_access(opcode))
        ws_ptx_choose_access_handler(&step, host_vectors);
    else
        ws_ptx_choose_warp_handler(&step, host_vectors);
    return step;
}

static bool prepare_block(preparer *p, ptx_block *block)
{
    ptx_program *program = p->program;
    ptx_step *steps = WS_NEW(p->arena, ptx_step, block->count);
    uint32_t iterations = block->timing[PTX_UNROLLINGS - 1].ops ? PTX_MAX_UNROLL : 1;
    uint32_t words = block->timing[0].count + 1;

    if (!steps)
        return false;
    for (uint32_t i = 0; i < block->count; i++) {
        steps[i] = make_step(p, &block->code[i], i);
        words += block->code[i].timed_bytes > 0 ? WS_OP_MAX_LINES : 0;
    }
    block->steps = steps;
    program->most_sites = WS_MAX(program->most_sites, iterations * (block->count + 1));
    program->most_words =
        WS_MAX(program->most_words, iterations * words + block->timing[PTX_UNROLLINGS - 1].count);
    return true;
}

bool ws_ptx_prepare(ws_arena *arena, ptx_program *program)
{
    ws_arena scratch = {0};
    preparer p = {.arena = arena, .scratch = &scratch, .program = program};

    add_constant(&p, 0, true);
    for (uint32_t f = 0; f < program->module.functions.count && !p.failed; f++) {
        ptx_routine *routine = &program->routines[f];

        p.failed |= routine->count > 0 && !place_registers(&p, routine);
        for (uint32_t b = 0; b < routine->count && !p.failed; b++)
            if (!prepare_block(&p, &routine->blocks[b]))
                p.failed = true;
    }
    program->constants = (char *)p.constants.items;
    ws_arena_free(&scratch);
    return !p.failed;
}

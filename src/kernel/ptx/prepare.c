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

/* A host vector, and the last position at which it is in use. */
typedef struct {
    uint32_t place, end;
} vector_use;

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

/* Narrow and wide registers never share, since their lanes lie at different bytes. */
static bool place_registers(preparer *p, ptx_routine *routine)
{
    const ptx_function *function = routine->function;
    WS_VEC(vector_use) vectors = {0};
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
    if (!ws_ptx_solve_liveness(&liveness, &order))
        return false;
    for (uint32_t i = 0; i < order.count; i++) {
        uint32_t reg = order.items[i], at = 0;
        uint32_t wide = ptx_bits(function->registers.items[reg]) == 64 ? PTX_WIDE : 0;
        ptx_interval live = liveness.intervals[reg];

        while (at < vectors.count && (vectors.items[at].end >= live.start ||
                                      (vectors.items[at].place & PTX_WIDE) != wide))
            at++;
        if (at == vectors.count) {
            if (!WS_VEC_PUSH(p->scratch, &vectors, (vector_use){routine->register_bytes | wide, 0}))
                return false;
            routine->register_bytes += wide ? 2 * PTX_VECTOR_BYTES : PTX_VECTOR_BYTES;
        }
        vectors.items[at].end = live.end;
        p->places[reg] = vectors.items[at].place;
    }
    return true;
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

bool ws_ptx_prepare(ws_arena *arena, ws_arena *scratch, ptx_program *program)
{
    preparer p = {.arena = arena, .scratch = scratch, .program = program};

    add_constant(&p, 0, true);
    for (uint32_t f = 0; f < program->module.functions.count; f++) {
        ptx_routine *routine = &program->routines[f];

        if (routine->count > 0 && !place_registers(&p, routine))
            return false;
        for (uint32_t b = 0; b < routine->count; b++)
            if (!prepare_block(&p, &routine->blocks[b]))
                return false;
    }
    program->constants = (char *)p.constants.items;
    return !p.failed;
}

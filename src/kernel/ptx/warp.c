#include "kernel/ptx/warp.h"

#include "kernel/ptx/block.h"

enum {
    MAX_CALL_DEPTH = 1024,
    MAX_STACK_BYTES = 1 << 30,
    /* A compare-and-swap loop that only its own warp contends for ends within 32 rounds. */
    POLLS_BEFORE_YIELD = 2 * WS_WARP_LANES,
    /* A caller's frame is saved in a vector just below its callee's registers. */
    SAVED_FRAME_BYTES = PTX_VECTOR_BYTES,
};

typedef enum { READY, YIELDED, AT_WARP_SYNC, AT_BARRIER } group_state;

/* Lanes that are about to run the same block. No lane is in two groups. */
typedef struct {
    uint32_t block, lanes;
    group_state state;
    uint32_t awaited; /* lanes, at a warp's sync */
} group;

enum { GROUP_BYTES = WS_WARP_LANES * sizeof(group) };

_Static_assert(sizeof(ptx_frame) <= SAVED_FRAME_BYTES, "a frame fits where it is saved");

typedef struct {
    ptx_warp *warp;
    ptx_machine *machine;
    ptx_pool *pool;
} runner;

static group *groups_of(const ptx_warp *warp)
{
    return (group *)warp->stack.bytes;
}

static void add_group(ptx_warp *warp, group added)
{
    group *groups = groups_of(warp);

    if (!added.lanes)
        return;
    for (uint32_t i = warp->frame.first_group; i < warp->groups; i++)
        if (groups[i].block == added.block && groups[i].state == added.state) {
            groups[i].lanes |= added.lanes;
            groups[i].awaited |= added.awaited;
            return;
        }
    groups[warp->groups++] = added;
}

/* Readies the groups in `state` that await none of the `absent` lanes. */
static bool wake(ptx_warp *warp, group_state state, uint32_t absent)
{
    group *groups = groups_of(warp);
    uint32_t count = warp->groups;
    bool woke = false;

    warp->groups = warp->frame.first_group;
    for (uint32_t i = warp->groups; i < count; i++) {
        group g = groups[i];

        if (g.state == state && !(g.awaited & absent)) {
            g = (group){g.block, g.lanes, READY, 0};
            woke = true;
        }
        add_group(warp, g);
    }
    return woke;
}

/* The ready group at the earliest block, or PTX_NONE. While one that spins has yielded, the others
 * may not start on a block that needs its lanes. */
static uint32_t earliest_ready(const ptx_warp *warp, bool yielded)
{
    const group *groups = groups_of(warp);
    uint32_t best = PTX_NONE, best_block = PTX_NONE;

    for (uint32_t i = warp->frame.first_group; i < warp->groups; i++)
        if (groups[i].state == READY && groups[i].block < best_block &&
            !(yielded && warp->frame.routine->blocks[groups[i].block].converges)) {
            best = i;
            best_block = groups[i].block;
        }
    return best;
}

/* Takes the group to run next out of the frame. False if all are at a barrier, or none is left. */
static bool take_group(ptx_warp *warp, group *taken)
{
    group *groups = groups_of(warp);
    uint32_t lanes[AT_BARRIER + 1] = {0};

    for (uint32_t i = warp->frame.first_group; i < warp->groups; i++)
        lanes[groups[i].state] |= groups[i].lanes;
    if (lanes[AT_WARP_SYNC])
        wake(warp, AT_WARP_SYNC, lanes[READY] | lanes[YIELDED]);
    uint32_t index = earliest_ready(warp, lanes[YIELDED]);
    if (index == PTX_NONE && wake(warp, YIELDED, 0))
        index = earliest_ready(warp, false);
    if (index == PTX_NONE)
        return false;
    *taken = groups[index];
    groups[index] = groups[--warp->groups];
    return true;
}

/* Keeps the first `kept` bytes. */
static bool reserve(ptx_pool *pool, ptx_stack *stack, uint32_t kept, uint32_t bytes)
{
    if (bytes <= stack->capacity)
        return true;

    uint32_t capacity = (uint32_t)ptx_pool_class_bytes(ptx_pool_size_class(bytes));
    char *grown = ptx_pool_take(pool, capacity);
    if (!grown)
        return false;
    if (kept > 0)
        memcpy(grown, stack->bytes, kept);
    ptx_pool_give(pool, stack->bytes, stack->capacity);
    *stack = (ptx_stack){grown, capacity};
    return true;
}

static uint32_t padded_frame_bytes(const ptx_routine *routine)
{
    return (uint32_t)ws_round_up(routine->function->frame_bytes, PTX_LOCAL_PIECE);
}

static bool make_room(ptx_warp *warp, ptx_pool *pool, const ptx_frame *frame, uint32_t kept)
{
    return reserve(pool, &warp->stack, kept, frame->registers + frame->routine->register_bytes) &&
           reserve(pool, &warp->local, frame->local_start * WS_WARP_LANES,
                   frame->local_end * WS_WARP_LANES);
}

bool ws_ptx_start_warp(ptx_warp *warp, const ptx_program *program, ptx_pool *pool, uint32_t lanes)
{
    const ptx_routine *entry = &program->routines[program->module.entry];

    warp->frame = (ptx_frame){
        .routine = entry, .registers = GROUP_BYTES, .local_end = padded_frame_bytes(entry)};
    if (!make_room(warp, pool, &warp->frame, 0))
        return false;
    add_group(warp, (group){.lanes = lanes});
    return true;
}

static void show_frame(const ptx_warp *warp, ptx_machine *machine)
{
    machine->vectors[0] = warp->stack.bytes + warp->frame.registers;
    machine->local = warp->local.bytes;
    machine->frame_start = warp->frame.local_start;
    machine->frame_end = warp->frame.local_end;
    machine->in_call = warp->frame.depth > 0;
}

/* Copies parameters between two frames, for the given lanes. */
static void pass(char *local, uint32_t lanes, const ptx_spans *from, uint32_t from_start,
                 const ptx_spans *to, uint32_t to_start)
{
    for (uint32_t i = 0; i < WS_MIN(from->count, to->count); i++) {
        uint32_t bytes = WS_MIN(from->items[i].bytes, to->items[i].bytes);
        uint32_t source = from_start + from->items[i].offset, dest = to_start + to->items[i].offset;

        for (uint64_t left = lanes; left;) {
            uint32_t lane = ws_take_lowest(&left);

            for (uint32_t at = 0; at < bytes; at++)
                local[ptx_local_offset(dest + at, lane)] =
                    local[ptx_local_offset(source + at, lane)];
        }
    }
}

static bool enter(const runner *r, const ptx_block *block, const ptx_routine *callee,
                  uint32_t lanes)
{
    ptx_warp *warp = r->warp;
    ptx_frame caller = warp->frame;
    uint32_t top = caller.registers + caller.routine->register_bytes;
    ptx_frame frame = {
        .routine = callee,
        .caller = block,
        .registers = top + SAVED_FRAME_BYTES,
        .local_start = caller.local_end,
        .local_end = caller.local_end + padded_frame_bytes(callee),
        .first_group = warp->groups,
        .depth = caller.depth + 1,
    };

    if (frame.depth > MAX_CALL_DEPTH || frame.local_end > PTX_MAX_LOCAL_BYTES ||
        top > MAX_STACK_BYTES)
        return ws_ptx_fault(r->machine, &block->steps[block->count - 1], ws_lowest(lanes),
                            "the stack overflows, %u calls deep", frame.depth);
    if (!make_room(warp, r->pool, &frame, top)) {
        (void)ws_fail_memory(r->machine->err);
        return false;
    }
    memcpy(warp->stack.bytes + top, &caller, sizeof caller);
    pass(warp->local.bytes, lanes, &ptx_ending(block)->arguments, caller.local_start,
         &callee->function->parameters, frame.local_start);
    warp->frame = frame;
    add_group(warp, (group){.lanes = lanes});
    show_frame(warp, r->machine);
    return true;
}

/* Calls with the lanes that agree with the first on the callee. */
static bool call(const runner *r, const ptx_block *block, uint32_t lanes)
{
    const ptx_step *step = &block->steps[block->count - 1];
    const ptx_program *program = r->machine->program;
    uint32_t first = ws_lowest(lanes), together = 0;
    uint64_t address = ptx_read(r->machine, step->sources[0], first);
    uint64_t index = address - ptx_region_base(PTX_FUNCTIONS_REGION);

    if (index >= program->module.functions.count || program->routines[index].count == 0 ||
        index == program->module.entry)
        return ws_ptx_fault(r->machine, step, first, "a call to what is not a device function");
    PTX_EACH_LANE (lane)
        together |= (uint32_t)(ptx_read(r->machine, step->sources[0], lane) == address) << lane;
    /* An indirect call is a block of its own, so the others can run it again. */
    add_group(r->warp, (group){.block = (uint32_t)(block - r->warp->frame.routine->blocks),
                               .lanes = lanes & ~together});
    return enter(r, block, &program->routines[index], lanes & together);
}

static void leave(const runner *r)
{
    ptx_warp *warp = r->warp;
    ptx_frame callee = warp->frame;
    char *saved = warp->stack.bytes + callee.registers - SAVED_FRAME_BYTES;

    memcpy(&warp->frame, saved, sizeof callee);
    memset(saved, 0, sizeof callee); /* host addresses, which an unset register must not show */
    pass(warp->local.bytes, callee.returned, &callee.routine->function->results, callee.local_start,
         &ptx_ending(callee.caller)->results, warp->frame.local_start);
    add_group(warp, (group){.block = callee.caller->next, .lanes = callee.returned});
    show_frame(warp, r->machine);
}

static bool switch_lanes(const runner *r, const ptx_step *step, uint32_t lanes)
{
    const ptx_indices *targets = &step->instruction->targets;

    for (uint64_t left = lanes; left;) {
        uint32_t lane = ws_take_lowest(&left);
        uint32_t index = (uint32_t)ptx_read(r->machine, step->sources[0], lane);

        if (index >= targets->count)
            return ws_ptx_fault(r->machine, step, lane, "a branch to target %u of %u", index,
                                targets->count);
        add_group(r->warp, (group){.block = targets->items[index], .lanes = 1U << lane});
    }
    return true;
}

static bool reach_barrier(const runner *r, const ptx_block *block, uint32_t lanes)
{
    const ptx_step *step = &block->steps[block->count - 1];
    ptx_arrival *arrival = &r->warp->arrival;
    uint32_t first = ws_lowest(lanes);
    uint32_t id = (uint32_t)ptx_read(r->machine, step->sources[0], first);
    uint32_t threads = (uint32_t)ptx_read(r->machine, step->sources[1], first);

    if (id >= WS_BARRIERS)
        return ws_ptx_fault(r->machine, step, first, "there is no barrier %u", id);
    if (threads % WS_WARP_LANES != 0 || threads > WS_CTA_MAX_WARPS * WS_WARP_LANES)
        return ws_ptx_fault(r->machine, step, first,
                            "a barrier for %u threads, which is not whole warps of a CTA", threads);
    arrival->step = step;
    arrival->id = id;
    arrival->warps = threads / WS_WARP_LANES;
    arrival->lanes |= lanes;
    if (step->dests[0] != PTX_NONE)
        arrival->true_lanes |= ptx_true_lanes(r->machine, step->sources[2]) & lanes;
    add_group(r->warp, (group){block->next, lanes, AT_BARRIER, 0});
    return true;
}

/* Lanes that wait in a caller cannot run until this call returns, so the sync goes on without them.
 * That is right if they only go on to exit; if they come to a sync, the two should have met. */
static bool reach_warp_sync(const runner *r, const ptx_block *block, uint32_t lanes)
{
    const ptx_step *step = &block->steps[block->count - 1];
    ptx_warp *warp = r->warp;
    uint32_t awaited = (uint32_t)ptx_read(r->machine, step->sources[0], ws_lowest(lanes));

    if (lanes & warp->missed_sync)
        return ws_ptx_fault(r->machine, step, ws_lowest(lanes & warp->missed_sync),
                            "a warp sync whose lanes are in different function calls is not "
                            "supported; let the function be inlined, which -G prevents");
    for (uint32_t i = 0; i < warp->frame.first_group; i++)
        warp->missed_sync |= groups_of(warp)[i].lanes & awaited;
    add_group(warp, (group){block->next, lanes, AT_WARP_SYNC, awaited});
    return true;
}

/* Since Volta, lanes that spin let the others of their warp run, one of which may hold the lock. */
static group_state after_branch(ptx_warp *warp, uint32_t from, uint32_t to)
{
    if (to > from || warp->polls < POLLS_BEFORE_YIELD)
        return READY;
    warp->polls = 0;
    return warp->groups > warp->frame.first_group ? YIELDED : READY;
}

/* Sends on the lanes for which the block's ending applies. */
static bool route(const runner *r, const ptx_block *block, uint32_t index, uint32_t lanes)
{
    const ptx_step *step = &block->steps[block->count - 1];
    ptx_warp *warp = r->warp;
    uint32_t to = block->next;

    switch (step->form.opcode) {
    case PTX_SWITCH:
        return switch_lanes(r, step, lanes);
    case PTX_CALL:
        return call(r, block, lanes);
    case PTX_BARRIER:
        return reach_barrier(r, block, lanes);
    case PTX_WARP_SYNC:
        return reach_warp_sync(r, block, lanes);
    case PTX_RETURN:
        warp->frame.returned |= lanes;
        return true;
    case PTX_EXIT:
        return true;
    default:
        to = step->form.opcode == PTX_BRANCH ? step->instruction->targets.items[0] : to;
        add_group(warp, (group){to, lanes, after_branch(warp, index, to), 0});
        return true;
    }
}

static ws_op bare_op(ws_op_kind kind, uint32_t lanes)
{
    return (ws_op){
        .kind = (uint8_t)kind,
        .destination = WS_NO_REGISTER,
        .sources = {WS_NO_REGISTER, WS_NO_REGISTER, WS_NO_REGISTER, WS_NO_REGISTER},
        .lanes = ws_popcount(lanes) & 63,
    };
}

static void emit(ptx_warp *warp, ptx_output *output, ws_op op)
{
    (output->next++)->op = op;
    warp->executed++;
}

/* A warp that splits takes one more jump, from the part that arrives first to the other. */
static bool run_group(const runner *r, group g, ptx_output *output)
{
    ptx_warp *warp = r->warp;
    const ptx_block *block = &warp->frame.routine->blocks[g.block];
    ptx_outcome outcome = {.next = output->next};

    r->machine->clock = warp->executed;
    if (!ws_ptx_run_block(r->machine, block, g.lanes, &outcome))
        return false;
    output->next = outcome.next;
    if (outcome.taken && outcome.taken != g.lanes && ptx_ending(block)->form.opcode == PTX_BRANCH)
        emit(warp, output, bare_op(WS_OP_JUMP, outcome.taken));
    warp->executed += outcome.instructions;
    warp->polls += block->polls;
    if (g.lanes != outcome.taken)
        add_group(warp, (group){block->next, g.lanes & ~outcome.taken,
                                after_branch(warp, g.block, block->next), 0});
    return !outcome.taken || route(r, block, g.block, outcome.taken);
}

static ptx_stop arrive(ptx_warp *warp, ptx_output *output)
{
    const ptx_arrival *arrival = &warp->arrival;
    bool waits = arrival->step->form.mode != PTX_BAR_ARRIVE;
    ws_op op = bare_op(waits ? WS_OP_BARRIER : WS_OP_BARRIER_ARRIVE, arrival->lanes);

    op.sources[WS_OP_SOURCES - 1] = arrival->warps ? (uint8_t)arrival->warps : WS_NO_REGISTER;
    op.count = (uint8_t)arrival->id;
    emit(warp, output, op);
    return PTX_ARRIVED;
}

static ptx_stop end(ptx_warp *warp, ptx_pool *pool)
{
    ptx_pool_give(pool, warp->stack.bytes, warp->stack.capacity);
    ptx_pool_give(pool, warp->local.bytes, warp->local.capacity);
    warp->stack = warp->local = (ptx_stack){0};
    return PTX_ENDED;
}

ptx_stop ws_ptx_run_warp(ptx_warp *warp, ptx_machine *machine, ptx_pool *pool, ptx_output *output)
{
    runner r = {warp, machine, pool};
    bool polled = false;

    show_frame(warp, machine);
    for (;;) {
        group g;

        if (warp->groups == warp->frame.first_group && warp->frame.depth == 0)
            return end(warp, pool);
        if (polled)
            return PTX_POLLED;
        if (output->next >= output->limit)
            return PTX_OUT_OF_ROOM;
        if (warp->groups == warp->frame.first_group) {
            leave(&r);
        } else if (take_group(warp, &g)) {
            polled = warp->frame.routine->blocks[g.block].polls;
            if (!run_group(&r, g, output))
                return PTX_FAILED;
        } else {
            return arrive(warp, output);
        }
    }
}

void ws_ptx_leave_barrier(ptx_warp *warp, ptx_machine *machine, uint32_t result)
{
    const ptx_arrival *arrival = &warp->arrival;

    if (arrival->step->dests[0] != PTX_NONE) {
        show_frame(warp, machine);
        ptx_broadcast(machine, arrival->step->dests[0], result, arrival->lanes);
    }
    warp->arrival = (ptx_arrival){0};
    wake(warp, AT_BARRIER, 0);
}

const ptx_instruction *ws_ptx_warp_place(const ptx_warp *warp)
{
    if (warp->arrival.step)
        return warp->arrival.step->instruction;
    if (warp->groups == warp->frame.first_group)
        return ptx_ending(warp->frame.caller);
    return ptx_ending(&warp->frame.routine->blocks[groups_of(warp)[warp->groups - 1].block]);
}

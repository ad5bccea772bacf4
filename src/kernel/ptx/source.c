/* A launch of a PTX kernel as a source of warp streams. Warps run ahead of their timing by a few
 * hundred instructions, through barriers too, so that a CTA's state is brought into the host's
 * cache once for a long stretch of work. Their streams wait in queues until the SM asks. */
#include "kernel/ptx/launch.h"
#include "kernel/ptx/warp.h"

#include <inttypes.h>

enum {
    RUN_WORDS = 448, /* with the last block's, most runs then fit in 4 KiB */
    /* With thousands of warps, one takes long to reach its limit. So after this many times the
     * limit in which none has ended, one is run ahead to see whether it will. */
    LIMITS_BEFORE_PROBE = 20,
    PROBE_LIMITS = 4, /* the words that it and its CTA may then queue */
};

typedef struct run {
    struct run *next;
    uint32_t count;
    ws_word words[];
} run;

typedef enum { UNSTARTED, RUNNABLE, WAITING, ENDED } warp_state;

typedef struct {
    run *issuing, *first, *last;
    warp_state state;
    ptx_warp warp;
} warp_slot;

typedef struct {
    uint32_t coordinates[3];
    uint32_t live; /* warps */
    char *shared;
    uint32_t arrived[WS_BARRIERS]; /* masks of warps */
    uint8_t expected[WS_BARRIERS]; /* 0 for all that are live */
    warp_slot warps[];
} cta_slot;

typedef struct {
    ws_launch launch;
    ws_arena arena;
    const ptx_kernel *kernel;
    uint32_t warps; /* in a CTA */
    ptx_pool pool;
    ptx_memory memory;
    ptx_machine machine;
    cta_slot **slots;
    uint32_t next_cta[3];
    uint64_t since_an_end; /* instructions */
    uint64_t words;        /* ever queued */
    ws_word *scratch;      /* a stretch for each warp of the running CTA */
    size_t stretch;
    ptx_output outputs[WS_CTA_MAX_WARPS];
} ptx_launch;

static size_t run_bytes(uint32_t words)
{
    return sizeof(run) + words * sizeof(ws_word);
}

static void close_launch(ws_launch *opened)
{
    ws_arena arena = ((ptx_launch *)opened)->arena;

    ws_arena_free(&arena);
}

static ws_status set_up(ptx_launch *l, ws_buffers *buffers, uint32_t slots, ws_error *err)
{
    const ptx_kernel *kernel = l->kernel;
    const ptx_program *program = &kernel->program;
    ptx_machine *machine = &l->machine;

    l->warps = ws_kernel_warps(&kernel->kernel);
    l->pool.arena = &l->arena;
    l->memory.buffers = buffers ? buffers : ws_buffers_new(&l->arena);
    l->slots = WS_NEW(&l->arena, cta_slot *, slots);
    l->stretch = RUN_WORDS + program->most_words + 1;
    l->scratch = WS_NEW(&l->arena, ws_word, l->warps * l->stretch);
    machine->sites = WS_NEW(&l->arena, ptx_site, program->most_sites);
    machine->lines = WS_NEW(&l->arena, ws_word, program->most_words);
    if (!l->memory.buffers || !l->slots || !l->scratch || !machine->sites || !machine->lines)
        return ws_fail_memory(err);
    WS_TRY(ws_ptx_bind(&l->arena, kernel, &l->memory, err));
    machine->program = program;
    machine->vectors[PTX_IN_CONSTANTS] = program->constants;
    machine->buffers = l->memory.buffers;
    machine->parameters = l->memory.parameters;
    machine->variables = l->memory.variables;
    machine->shared_bytes = kernel->kernel.shared_bytes + program->module.reserved_shared_bytes;
    memcpy(machine->block, kernel->block, sizeof machine->block);
    memcpy(machine->grid, kernel->grid, sizeof machine->grid);
    return WS_OK;
}

static ws_status open_launch(const ws_kernel *kernel, ws_buffers *buffers, uint32_t slots,
                             ws_launch **out, ws_error *err)
{
    ws_arena arena = {0};
    ptx_launch *l = WS_NEW(&arena, ptx_launch, 1);

    if (!l)
        return ws_fail_memory(err);
    l->arena = arena;
    l->launch.kernel = kernel;
    l->kernel = (const ptx_kernel *)kernel;
    ws_status status = set_up(l, buffers, slots, err);
    if (status == WS_OK)
        *out = &l->launch;
    else
        close_launch(&l->launch);
    return status;
}

static void recycle_issued(ptx_launch *l, warp_slot *slot)
{
    if (slot->issuing)
        ptx_pool_give(&l->pool, slot->issuing, run_bytes(slot->issuing->count));
    slot->issuing = NULL;
}

static ws_status start_cta(ws_launch *opened, uint32_t slot, ws_error *err)
{
    ptx_launch *l = (ptx_launch *)opened;
    size_t bytes = sizeof(cta_slot) + l->warps * sizeof(warp_slot);

    if (!l->slots[slot] && !(l->slots[slot] = ws_arena_alloc(&l->arena, 1, bytes)))
        return ws_fail_memory(err);

    cta_slot *cta = l->slots[slot];
    for (uint32_t w = 0; w < l->warps; w++)
        recycle_issued(l, &cta->warps[w]);
    memset(cta, 0, bytes);
    cta->live = l->warps;
    memcpy(cta->coordinates, l->next_cta, sizeof l->next_cta);
    for (uint32_t axis = 0; axis < 3 && ++l->next_cta[axis] == l->kernel->grid[axis]; axis++)
        l->next_cta[axis] = 0;
    return WS_OK;
}

static uint32_t reduction(const cta_slot *cta, uint64_t warps, uint32_t mode)
{
    uint32_t threads = 0, yes = 0;

    while (warps) {
        const ptx_arrival *arrival = &cta->warps[ws_take_lowest(&warps)].warp.arrival;

        threads += ws_popcount(arrival->lanes);
        yes += ws_popcount(arrival->true_lanes);
    }
    return mode == PTX_BAR_POPC ? yes : mode == PTX_BAR_AND ? yes == threads : yes > 0;
}

/* Opens the barrier if all who are expected have arrived. */
static void try_barrier(ptx_launch *l, cta_slot *cta, uint32_t id)
{
    uint64_t waiting = 0;

    if (ws_popcount(cta->arrived[id]) < (cta->expected[id] ? cta->expected[id] : cta->live))
        return;
    for (uint64_t left = cta->arrived[id]; left;) {
        uint32_t w = ws_take_lowest(&left);

        if (cta->warps[w].state == WAITING && cta->warps[w].warp.arrival.id == id)
            waiting |= ws_bit(w);
    }
    cta->arrived[id] = 0;
    if (!waiting)
        return;
    uint32_t mode = cta->warps[ws_lowest(waiting)].warp.arrival.step->form.mode;
    uint32_t result = mode >= PTX_BAR_POPC ? reduction(cta, waiting, mode) : 0;
    while (waiting) {
        warp_slot *slot = &cta->warps[ws_take_lowest(&waiting)];

        ws_ptx_leave_barrier(&slot->warp, &l->machine, result);
        slot->state = RUNNABLE;
    }
}

static void arrive(ptx_launch *l, cta_slot *cta, uint32_t w)
{
    warp_slot *slot = &cta->warps[w];
    ptx_arrival arrival = slot->warp.arrival;

    cta->arrived[arrival.id] |= 1U << w;
    cta->expected[arrival.id] = (uint8_t)arrival.warps;
    if (arrival.step->form.mode == PTX_BAR_ARRIVE)
        ws_ptx_leave_barrier(&slot->warp, &l->machine, 0);
    else
        slot->state = WAITING;
    try_barrier(l, cta, arrival.id);
}

static void retire(ptx_launch *l, cta_slot *cta, uint32_t w)
{
    cta->warps[w].state = ENDED;
    l->since_an_end = 0;
    if (--cta->live == 0) {
        ptx_pool_give(&l->pool, cta->shared, l->machine.shared_bytes);
        cta->shared = NULL;
    }
    for (uint32_t id = 0; id < WS_BARRIERS; id++)
        if (cta->arrived[id])
            try_barrier(l, cta, id);
}

static ws_loc place_of(const ptx_launch *l, const warp_slot *slot)
{
    const ptx_instruction *at = ws_ptx_warp_place(&slot->warp);

    return (ws_loc){l->kernel->program.module.path, at->line, at->column};
}

static ws_status refuse_endless(const ptx_launch *l, const warp_slot *slot, const char *who,
                                uint64_t instructions, ws_error *err)
{
    const ptx_kernel *kernel = l->kernel;

    return ws_fail(err, WS_EINPUT, place_of(l, slot),
                   "%s seems never to end: %s executed more than %" PRIu64
                   " instructions. If it does end, raise max_instructions (now %" PRIu64 ") in %s",
                   kernel->kernel.name, who, instructions, kernel->max_instructions,
                   kernel->kernel.loc.file);
}

static ws_status run_warp(ptx_launch *l, cta_slot *cta, uint32_t w, ws_error *err)
{
    warp_slot *slot = &cta->warps[w];
    uint32_t lanes = WS_MIN(l->kernel->kernel.threads - w * WS_WARP_LANES, WS_WARP_LANES);
    uint64_t before = slot->warp.executed;

    if (slot->state == UNSTARTED && !ws_ptx_start_warp(&slot->warp, &l->kernel->program, &l->pool,
                                                       (uint32_t)(ws_bit(lanes) - 1)))
        return ws_fail_memory(err);
    slot->state = RUNNABLE;
    l->machine.warp = w;
    l->machine.thread_ids = l->kernel->thread_ids + (size_t)w * 3 * WS_WARP_LANES;
    ptx_stop stop = ws_ptx_run_warp(&slot->warp, &l->machine, &l->pool, &l->outputs[w]);
    l->since_an_end += slot->warp.executed - before;
    if (stop == PTX_FAILED)
        return err->status;
    if (stop == PTX_ARRIVED)
        arrive(l, cta, w);
    else if (stop == PTX_ENDED)
        retire(l, cta, w);
    else
        l->outputs[w].limit = l->outputs[w].next;
    if (slot->state != ENDED && slot->warp.executed > l->kernel->max_instructions)
        return refuse_endless(l, slot, "a warp has", l->kernel->max_instructions, err);
    return WS_OK;
}

/* Moves what a warp wrote from the scratch to its queue. */
static bool enqueue(ptx_launch *l, warp_slot *slot, uint32_t w)
{
    const ws_word *words = l->scratch + w * l->stretch;
    uint32_t count = (uint32_t)(l->outputs[w].next - words);

    if (count == 0)
        return true;
    run *added = ptx_pool_take(&l->pool, run_bytes(count));
    if (!added)
        return false;
    added->next = NULL;
    added->count = count;
    l->words += count;
    memcpy(added->words, words, count * sizeof *words);
    *(slot->first ? &slot->last->next : &slot->first) = added;
    slot->last = added;
    return true;
}

static void make_room(ptx_launch *l, uint32_t w, uint32_t words)
{
    ws_word *start = l->scratch + w * l->stretch;

    l->outputs[w] = (ptx_output){start, start + words};
}

static bool can_run(const ptx_launch *l, const cta_slot *cta, uint32_t w)
{
    return cta->warps[w].state <= RUNNABLE && l->outputs[w].next < l->outputs[w].limit;
}

/* Runs the other warps too, from barrier to barrier, until the one that was asked for has had its
 * turn. Those with a queue wait for their timing to catch up, unless that one is stuck. */
static ws_status run_together(ptx_launch *l, cta_slot *cta, uint32_t asked, ws_error *err)
{
    bool stuck = l->outputs[asked].next == l->scratch + asked * l->stretch, ran = true;

    for (uint32_t w = 0; w < l->warps; w++)
        if (w != asked)
            make_room(l, w, stuck || !cta->warps[w].first ? RUN_WORDS : 0);
    for (uint32_t rounds = 0; ran; rounds++) {
        ran = false;
        for (uint32_t w = 0; w < l->warps; w++)
            if (can_run(l, cta, w)) {
                WS_TRY(run_warp(l, cta, w, err));
                ran = true;
            }
        if (stuck && !ran && rounds == 0)
            return ws_fail(err, WS_EDEADLOCK, place_of(l, &cta->warps[asked]),
                           "warp %u of CTA (%u, %u, %u) waits at a barrier that too few will reach",
                           asked, cta->coordinates[0], cta->coordinates[1], cta->coordinates[2]);
    }
    for (uint32_t w = 0; w < l->warps; w++)
        if (w != asked && !enqueue(l, &cta->warps[w], w))
            return ws_fail_memory(err);
    return WS_OK;
}

static ws_status advance(ptx_launch *l, cta_slot *cta, uint32_t w, ws_error *err)
{
    uint32_t shared_bytes = l->machine.shared_bytes;

    if (shared_bytes > 0 && !cta->shared) {
        cta->shared = ptx_pool_take(&l->pool, shared_bytes);
        if (!cta->shared)
            return ws_fail_memory(err);
        memset(cta->shared, 0, shared_bytes);
    }
    l->machine.err = err;
    l->machine.shared = cta->shared;
    memcpy(l->machine.cta, cta->coordinates, sizeof cta->coordinates);
    make_room(l, w, RUN_WORDS);
    while (can_run(l, cta, w))
        WS_TRY(run_warp(l, cta, w, err));
    if (cta->warps[w].state == WAITING)
        WS_TRY(run_together(l, cta, w, err));
    return enqueue(l, &cta->warps[w], w) ? WS_OK : ws_fail_memory(err);
}

static ws_status probe(ptx_launch *l, cta_slot *cta, uint32_t w, ws_error *err)
{
    uint64_t limit = l->kernel->max_instructions, last = l->words + PROBE_LIMITS * limit;

    while (cta->warps[w].state != ENDED && l->since_an_end > LIMITS_BEFORE_PROBE * limit) {
        if (l->words > last)
            return refuse_endless(l, &cta->warps[w], "since one last ended, its warps have",
                                  LIMITS_BEFORE_PROBE * limit, err);
        WS_TRY(advance(l, cta, w, err));
    }
    return WS_OK;
}

static ws_status fetch(ws_launch *opened, uint32_t slot, uint32_t w, ws_op_run *out, ws_error *err)
{
    ptx_launch *l = (ptx_launch *)opened;
    cta_slot *cta = l->slots[slot];
    warp_slot *warp = &cta->warps[w];

    recycle_issued(l, warp);
    while (!warp->first && warp->state != ENDED)
        WS_TRY(advance(l, cta, w, err));
    WS_TRY(probe(l, cta, w, err));
    *out = (ws_op_run){0};
    if (warp->first) {
        warp->issuing = warp->first;
        warp->first = warp->first->next;
        *out =
            (ws_op_run){warp->issuing->words, warp->issuing->words + warp->issuing->count, false};
    }
    out->last = !warp->first && warp->state == ENDED;
    return WS_OK;
}

static ws_status finish(ws_launch *opened, json_t *results, ws_error *err)
{
    const ptx_launch *l = (const ptx_launch *)opened;

    return results ? ws_ptx_report_outputs(l->kernel, &l->memory, l->machine.written, results, err)
                   : WS_OK;
}

const ws_kernel_source ws_ptx_source = {open_launch, start_cta, fetch, finish, close_launch};

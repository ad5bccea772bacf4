#include "ptx/drive.h"

enum { TURN = 64 };

typedef struct {
    ws_op_run runs[WS_CTA_MAX_WARPS];
    uint32_t live, waiting[WS_BARRIERS], arrived[WS_BARRIERS], expected[WS_BARRIERS], blocked;
    bool is_first;
} resident;

static void open_barriers(resident *cta)
{
    for (uint32_t id = 0; id < WS_BARRIERS; id++) {
        uint32_t expected =
            cta->expected[id] == WS_NO_REGISTER ? ws_popcount(cta->live) : cta->expected[id];

        if (cta->arrived[id] > 0 && cta->arrived[id] >= expected) {
            cta->blocked &= ~cta->waiting[id];
            cta->waiting[id] = cta->arrived[id] = 0;
        }
    }
}

static bool is_well_formed(const ws_op_run *run)
{
    ws_op op = run->next->op;

    if (op.kind >= WS_OP_KINDS || op.lanes > WS_WARP_LANES)
        return false;
    if (op.kind == WS_OP_BARRIER || op.kind == WS_OP_BARRIER_ARRIVE)
        return op.count < WS_BARRIERS;
    return !ws_op_has_lines(op.kind) ||
           (op.count <= WS_OP_MAX_LINES && op.count < run->end - run->next);
}

static void issue(resident *cta, uint32_t warp, stream_totals *totals)
{
    ws_op_run *run = &cta->runs[warp];
    ws_op op = run->next->op;

    totals->digest = totals->digest * 31 + (run->next++)->bits;
    totals->instructions++;
    totals->lanes += op.lanes;
    totals->of_kind[op.kind]++;
    totals->counts[op.kind] += op.count;
    if (cta->is_first && warp == 0 && totals->first_count < WS_LENGTH(totals->first))
        totals->first[totals->first_count++] = op;
    for (uint32_t i = 0; ws_op_has_lines(op.kind) && i < op.count; i++, run->next++) {
        totals->digest = totals->digest * 31 + run->next->bits;
        totals->load_sectors += op.kind == WS_OP_LOAD ? ws_popcount(run->next->line.sectors) : 0;
    }
    if (op.kind != WS_OP_BARRIER && op.kind != WS_OP_BARRIER_ARRIVE)
        return;
    cta->arrived[op.count]++;
    cta->expected[op.count] = op.sources[3];
    cta->waiting[op.count] |= (uint32_t)(op.kind == WS_OP_BARRIER) << warp;
    cta->blocked |= cta->waiting[op.count];
    open_barriers(cta);
}

static ws_status take_turn(ws_launch *launch, uint32_t slot, resident *cta, stream_totals *totals,
                           ws_error *err)
{
    if (!(cta->live & ~cta->blocked))
        return ws_fail(err, WS_EDEADLOCK, WS_NOWHERE, "every warp waits at a barrier");
    for (uint64_t left = cta->live; left;) {
        uint32_t warp = ws_take_lowest(&left);
        ws_op_run *run = &cta->runs[warp];

        for (uint32_t i = 0; i < TURN && (cta->live & ~cta->blocked) >> warp & 1; i++) {
            if (run->next != run->end) {
                if (!is_well_formed(run))
                    return ws_fail(err, WS_EINTERNAL, WS_NOWHERE, "a malformed instruction");
                issue(cta, warp, totals);
            } else if (!run->last) {
                WS_TRY(launch->kernel->source->fetch(launch, slot, warp, run, err));
            } else {
                cta->live &= ~(1U << warp);
                open_barriers(cta);
            }
        }
    }
    return WS_OK;
}

static ws_status run_grid(ws_launch *launch, resident *ctas, uint32_t slots, uint64_t count,
                          stream_totals *totals, ws_error *err)
{
    const ws_kernel *kernel = launch->kernel;
    uint64_t started = 0;

    for (bool busy = true; busy;) {
        busy = false;
        for (uint32_t slot = 0; slot < slots; slot++) {
            if (!ctas[slot].live && started < count) {
                WS_TRY(kernel->source->start_cta(launch, slot, err));
                ctas[slot] = (resident){.live = (uint32_t)(ws_bit(ws_kernel_warps(kernel)) - 1),
                                        .is_first = started++ == 0};
            }
            busy |= ctas[slot].live != 0;
            if (ctas[slot].live)
                WS_TRY(take_turn(launch, slot, &ctas[slot], totals, err));
        }
    }
    return WS_OK;
}

ws_status drive_some(const ws_kernel *kernel, ws_buffers *buffers, uint32_t slots, uint64_t ctas,
                     stream_totals *totals, json_t *results, ws_error *err)
{
    ws_arena arena = {0};
    ws_launch *launch;

    *totals = (stream_totals){0};
    WS_TRY(kernel->source->open(kernel, buffers, slots, &launch, err));
    resident *residents = WS_NEW(&arena, resident, slots);
    ws_status status =
        residents ? run_grid(launch, residents, slots, WS_MIN(ctas, kernel->ctas), totals, err)
                  : ws_fail_memory(err);
    if (status == WS_OK && kernel->source->finish)
        status = kernel->source->finish(launch, results, err);
    kernel->source->close(launch);
    ws_arena_free(&arena);
    return status;
}

ws_status drive(const ws_kernel *kernel, ws_buffers *buffers, uint32_t slots, stream_totals *totals,
                json_t *results, ws_error *err)
{
    return drive_some(kernel, buffers, slots, kernel->ctas, totals, results, err);
}

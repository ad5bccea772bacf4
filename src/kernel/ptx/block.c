#include "kernel/ptx/block.h"

WS_INLINE ptx_site site_with(ws_word word, uint32_t lanes)
{
    word.op.lanes = ws_popcount(lanes) & 63;
    return (ptx_site){.word = word};
}

WS_INLINE uint32_t guarded_lanes(const ptx_machine *machine, const ptx_step *step, uint32_t lanes)
{
    return step->guard == PTX_NONE
               ? lanes
               : lanes & (ptx_true_lanes(machine, step->guard) ^ step->guard_invert);
}

WS_INLINE bool run_steps(ptx_machine *machine, const ptx_block *block, uint32_t lanes,
                         uint32_t *taken)
{
    const ptx_step *ending = block->steps + block->count - 1;
    ptx_site *sites = machine->sites;

    for (const ptx_step *step = block->steps; step < ending; step++) {
        uint32_t active = guarded_lanes(machine, step, lanes);

        if (step->guard != PTX_NONE || step->timed.bits)
            sites[step->site] = site_with(step->timed, active);
        if (active && !step->run(machine, step, active))
            return false;
    }
    *taken = guarded_lanes(machine, ending, lanes);
    bool jumps = *taken && ending->form.opcode < PTX_EXIT &&
                 (ending->form.opcode != PTX_RETURN || machine->in_call);
    sites[ending->site] =
        site_with((ws_word){.op.kind = jumps ? WS_OP_JUMP : WS_OP_BRANCH}, *taken);
    sites[block->count] = site_with((ws_word){0}, lanes);
    return true;
}

WS_INLINE void emit(const ptx_machine *machine, ptx_timing timed, const ptx_site *sites,
                    ptx_outcome *outcome)
{
    const ws_word *lines = machine->lines;
    ws_word *next = outcome->next;

    for (uint32_t at = 0; at < timed.count; at++) {
        const ptx_timed_op *op = &timed.ops[at];
        ptx_site site = sites[op->site];

        (next++)->bits = op->word.bits | site.word.bits;
        for (uint32_t i = 0; i < site.lines; i++)
            *next++ = lines[site.first_line + i];
    }
    outcome->next = next;
    outcome->instructions += timed.count;
}

WS_INLINE bool run_block(ptx_machine *machine, const ptx_block *block, uint32_t lanes,
                         ptx_outcome *outcome)
{
    uint32_t most = block->timing[PTX_UNROLLINGS - 1].ops ? PTX_MAX_UNROLL : 1, iterations = 0;
    ptx_site *sites = machine->sites;
    bool succeeded;

    machine->line_count = 0;
    outcome->taken = lanes;
    do {
        machine->sites = sites + (size_t)iterations++ * (block->count + 1);
        succeeded = run_steps(machine, block, outcome->taken, &outcome->taken);
    } while (succeeded && iterations < most && outcome->taken);
    machine->sites = sites;
    while (succeeded && iterations > 0) {
        uint32_t unrolling = ws_highest(iterations);

        emit(machine, block->timing[unrolling], sites, outcome);
        sites += (size_t)(block->count + 1) << unrolling;
        iterations -= 1U << unrolling;
    }
    return succeeded;
}

PTX_HOST_VECTORS static bool run_with_vectors(ptx_machine *machine, const ptx_block *block,
                                              uint32_t lanes, ptx_outcome *outcome)
{
    return run_block(machine, block, lanes, outcome);
}

bool ws_ptx_run_block(ptx_machine *machine, const ptx_block *block, uint32_t lanes,
                      ptx_outcome *outcome)
{
    if (machine->program->host_vectors)
        return run_with_vectors(machine, block, lanes, outcome);
    return run_block(machine, block, lanes, outcome);
}

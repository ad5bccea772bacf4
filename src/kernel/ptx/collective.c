/* Handlers for the instructions that read a thread's place in the grid, or other lanes. */
#include "kernel/ptx/evaluate.h"
#include "kernel/ptx/step.h"

WS_INLINE bool write_result(ptx_machine *machine, uint32_t place, const ptx_lanes *narrow,
                            uint32_t lanes)
{
    ptx_lanes wide;

    if (!(place & PTX_WIDE)) {
        ptx_commit(ptx_vector(machine, place), false, narrow, lanes);
        return true;
    }
    PTX_EACH_LANE (lane)
        wide.wide[lane] = narrow->narrow[lane];
    ptx_commit(ptx_vector(machine, place), true, &wide, lanes);
    return true;
}

static uint32_t lane_mask(uint32_t special, uint32_t lane)
{
    uint32_t own = 1U << lane, below = own - 1;
    const uint32_t masks[] = {own, below, below | own, ~(below | own), ~below};

    return masks[special - PTX_LANEMASK_EQ];
}

static uint64_t same_in_all_lanes(const ptx_machine *machine, uint32_t special)
{
    if (special < PTX_CTAID)
        return machine->block[special - PTX_NTID];
    if (special < PTX_NCTAID)
        return machine->cta[special - PTX_CTAID];
    if (special < PTX_LANEID)
        return machine->grid[special - PTX_NCTAID];
    if (special == PTX_WARPID)
        return machine->warp;
    if (special == PTX_CLOCK)
        return machine->clock;
    return machine->shared_bytes -
           (special == PTX_DYNAMIC_SHARED_SIZE ? machine->program->module.static_shared_bytes : 0);
}

WS_INLINE bool read_special(ptx_machine *machine, const ptx_step *step, uint32_t lanes)
{
    uint32_t special = step->form.mode;
    ptx_lanes result;

    if (special < PTX_NTID) {
        PTX_EACH_LANE (lane)
            result.narrow[lane] = machine->thread_ids[(size_t)special * WS_WARP_LANES + lane];
    } else if (special >= PTX_LANEID && special <= PTX_LANEMASK_GE) {
        PTX_EACH_LANE (lane)
            result.narrow[lane] = special == PTX_LANEID ? lane : lane_mask(special, lane);
    } else {
        return ptx_broadcast(machine, step->dests[0], same_in_all_lanes(machine, special), lanes);
    }
    return write_result(machine, step->dests[0], &result, lanes);
}

PTX_DEFINE_HANDLERS(special, read_special(machine, step, lanes))

/* The lane that a shuffle reads, or `lane` itself with `*in_range` cleared. */
WS_INLINE uint32_t shuffle_source(uint32_t mode, uint32_t lane, uint32_t b, uint32_t c,
                                  uint32_t *in_range)
{
    uint32_t segment = c >> 8 & 31, first = lane & segment, bound = first | (c & 31 & ~segment);

    b &= 31;
    uint32_t from = mode == PTX_SHFL_UP     ? lane - b
                    : mode == PTX_SHFL_DOWN ? lane + b
                    : mode == PTX_SHFL_BFLY ? lane ^ b
                                            : first | (b & ~segment);
    *in_range = mode == PTX_SHFL_UP ? (int32_t)from >= (int32_t)bound : from <= bound;
    return *in_range ? from : lane;
}

WS_INLINE bool shuffle(ptx_machine *machine, const ptx_step *step, uint32_t lanes)
{
    const uint32_t *a = ptx_vector(machine, step->sources[0]);
    const uint32_t *b = ptx_vector(machine, step->sources[1]);
    const uint32_t *c = ptx_vector(machine, step->sources[2]);
    uint32_t from[WS_WARP_LANES], mode = step->form.mode;
    ptx_lanes result, in_range;

    PTX_EACH_LANE (lane)
        from[lane] = shuffle_source(mode, lane, b[lane], c[lane], &in_range.narrow[lane]);
    PTX_EACH_LANE (lane)
        result.narrow[lane] = a[from[lane]];
    write_result(machine, step->dests[0], &result, lanes);
    return step->dests[1] == PTX_NONE || write_result(machine, step->dests[1], &in_range, lanes);
}

PTX_DEFINE_HANDLERS(shuffle, shuffle(machine, step, lanes))

static uint32_t vote(uint32_t mode, uint32_t yes, uint32_t members)
{
    if (mode == PTX_VOTE_BALLOT)
        return yes;
    if (mode == PTX_VOTE_ANY)
        return yes != 0;
    return yes == members || (mode == PTX_VOTE_UNI && yes == 0);
}

static uint32_t matching_lanes(const ptx_machine *machine, uint32_t place, uint32_t lane)
{
    uint64_t own = ptx_read(machine, place, lane);
    uint32_t same = 0;

    PTX_EACH_LANE (other)
        same |= (uint32_t)(ptx_read(machine, place, other) == own) << other;
    return same;
}

static uint32_t reduce(const ptx_machine *machine, const ptx_step *step, uint64_t members)
{
    ptx_form form = step->form;
    uint64_t total = ptx_read(machine, step->sources[0], ws_take_lowest(&members));

    form.opcode = step->instruction->combine;
    while (members)
        total = ws_ptx_evaluate(form, total,
                                ptx_read(machine, step->sources[0], ws_take_lowest(&members)), 0);
    return (uint32_t)total;
}

/* Votes, matches and reductions. Parts of a warp may run one together, each with its own mask. */
static bool gather(ptx_machine *machine, const ptx_step *step, uint32_t lanes)
{
    uint32_t opcode = step->form.opcode, mode = step->form.mode, value = 0, previous = 0;
    ptx_lanes result = {0}, nonzero = {0};

    for (uint64_t left = lanes; left;) {
        uint32_t lane = ws_take_lowest(&left);
        uint32_t members =
            ((uint32_t)ptx_read(machine, step->sources[PTX_MEMBERS], lane) & lanes) | 1U << lane;

        if (opcode == PTX_MATCH) {
            value = matching_lanes(machine, step->sources[0], lane) & members;
            value = mode == PTX_VOTE_ANY || value == members ? value : 0;
        } else if (members != previous) {
            value = opcode == PTX_REDUX
                        ? reduce(machine, step, members)
                        : vote(mode, ptx_true_lanes(machine, step->sources[0]) & members, members);
        }
        previous = members;
        result.narrow[lane] = value;
        nonzero.narrow[lane] = value != 0;
    }
    write_result(machine, step->dests[0], &result, lanes);
    return step->dests[1] == PTX_NONE || write_result(machine, step->dests[1], &nonzero, lanes);
}

static bool run_other(ptx_machine *machine, const ptx_step *step, uint32_t lanes)
{
    switch (step->form.opcode) {
    case PTX_ACTIVEMASK:
        return ptx_broadcast(machine, step->dests[0], lanes, lanes);
    case PTX_FRAME_ADDRESS:
        return ptx_broadcast(machine, step->dests[0],
                             machine->frame_start + ptx_read(machine, step->sources[0], 0), lanes);
    case PTX_TRAP:
        return ws_ptx_fault(machine, step, ws_lowest(lanes), "%s",
                            step->form.mode == PTX_TRAP_ASSERTION ? "an assertion failed"
                                                                  : "the kernel trapped");
    default:
        return true;
    }
}

void ws_ptx_choose_warp_handler(ptx_step *step, bool host_vectors)
{
    uint32_t opcode = step->form.opcode;

    if (opcode == PTX_SPECIAL)
        step->run = host_vectors ? special_vector : special_portable;
    else if (opcode == PTX_SHFL)
        step->run = host_vectors ? shuffle_vector : shuffle_portable;
    else
        step->run = ptx_is_collective(opcode) ? gather : run_other;
}

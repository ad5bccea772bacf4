/* Finds the memory that the lanes of an access fall in, and checks that they may use it. */
#ifndef WS_KERNEL_PTX_ADDRESS_H
#define WS_KERNEL_PTX_ADDRESS_H

#include "kernel/ptx/step.h"

/* A stretch of memory that the kernel may access. */
typedef struct {
    ptx_space space;
    uint64_t address, bytes; /* generic */
    char *host;
    const char *name;
} ptx_window;

/* The lanes of an access that fall in one window. Other lanes have the offset of the first. */
typedef struct {
    ptx_window in;
    uint32_t offsets[WS_WARP_LANES];
    uint32_t lanes;
    bool contiguous; /* all 32, each just after the one before */
    bool uniform;    /* all at one address */
} ptx_part;

WS_INLINE ptx_window ptx_window_at(const ptx_machine *machine, uint64_t address)
{
    uint64_t region = address >> WS_REGION_SHIFT, base = region << WS_REGION_SHIFT;

    if (region == PTX_SHARED_REGION)
        return (ptx_window){PTX_SHARED, base, machine->shared_bytes, machine->shared,
                            "shared memory"};
    if (region == PTX_LOCAL_REGION)
        return (ptx_window){PTX_LOCAL, base, machine->frame_end, machine->local, "local memory"};
    if (region == PTX_PARAM_REGION)
        return (ptx_window){PTX_PARAM, base, machine->program->module.parameter_bytes,
                            machine->parameters, "the parameters"};
    if (region == PTX_VARIABLES_REGION)
        return (ptx_window){PTX_GLOBAL, base, machine->program->module.variable_bytes,
                            machine->variables, "the file's variables"};

    const ws_buffer *buffer = ws_buffers_at(machine->buffers, address);
    if (!buffer || !buffer->contents)
        return (ptx_window){PTX_GLOBAL, address, 0, NULL, NULL};
    return (ptx_window){PTX_GLOBAL, buffer->address, buffer->bytes, buffer->contents, buffer->name};
}

/* What makes the value of the first source a generic address. */
WS_INLINE uint64_t ptx_address_bias(const ptx_machine *machine, const ptx_instruction *access)
{
    return (uint64_t)access->offset + (access->space == PTX_FRAME ? machine->frame_start : 0);
}

/* An address in a state space has 32 bits, and wraps there. Others have 64. */
WS_INLINE bool ptx_address_wraps(const ptx_step *step)
{
    return step->instruction->space > PTX_GLOBAL;
}

WS_INLINE uint64_t ptx_lane_address(const ptx_machine *machine, const ptx_step *step, uint32_t lane)
{
    uint64_t address =
        ptx_read(machine, step->sources[0], lane) + ptx_address_bias(machine, step->instruction);

    return ptx_address_wraps(step) ? (uint32_t)address + ptx_space_base(step->instruction->space)
                                   : address;
}

WS_INLINE bool ptx_may_access(const ptx_step *step, const ptx_window *in, uint32_t width)
{
    return in->host && in->bytes >= width &&
           (step->form.opcode == PTX_LOAD || in->space != PTX_PARAM) &&
           (step->instruction->space != PTX_GLOBAL || in->space == PTX_GLOBAL);
}

WS_INLINE bool ptx_is_valid_offset(const ptx_window *in, uint64_t offset, uint32_t width)
{
    return offset <= in->bytes - width && !(offset & (width - 1));
}

/* Sets the offsets of the part's lanes, and returns whether all are valid. */
WS_INLINE bool ptx_find_offsets(const void *bases, bool wide, bool wrapping, uint32_t start,
                                uint32_t width, ptx_part *p)
{
    enum { INVALID = 1, UNEVEN = 2, SPREAD = 4 };
    uint64_t bias = start - ptx_lane_of(bases, wide, ws_lowest(p->lanes));
    uint32_t last = (uint32_t)(p->in.bytes - width), lanes = p->lanes, found = 0;

    PTX_EACH_LANE (lane) {
        uint64_t exact = ptx_lane_of(bases, wide, lane) + bias;
        uint32_t used = ptx_lane_select(lanes, lane);
        uint32_t offset = start + (((uint32_t)exact - start) & used);
        uint32_t far = wide && !wrapping ? (uint32_t)(exact >> 32) & used : 0;

        found |= ((far | (offset & (width - 1))) != 0 || offset > last ? INVALID : 0) |
                 (offset != start + lane * width ? UNEVEN : 0) | (offset != start ? SPREAD : 0);
        p->offsets[lane] = offset;
    }
    p->contiguous = lanes == PTX_ALL_LANES && !(found & UNEVEN);
    p->uniform = !(found & SPREAD);
    return !(found & INVALID);
}

/* Those of the part's lanes that are valid in its window. */
uint32_t ws_ptx_valid_lanes(const ptx_machine *machine, const ptx_step *step, const ptx_part *p);

/* Says why the lane's address is not valid. Returns false. */
bool ws_ptx_access_fault(const ptx_machine *machine, const ptx_step *step, uint32_t lane);

/* Finds the lanes that are valid in the window of the first. False if that one is not. */
WS_INLINE bool ptx_find_part(const ptx_machine *machine, const ptx_step *step, uint32_t lanes,
                             ptx_part *p)
{
    const void *bases = ptx_vector(machine, step->sources[0]);
    uint32_t width = ptx_access_bytes(step->instruction);
    uint64_t address = ptx_lane_address(machine, step, ws_lowest(lanes));

    p->in = ptx_window_at(machine, address);
    p->lanes = lanes;
    uint64_t start = address - p->in.address;
    if (!ptx_may_access(step, &p->in, width) || !ptx_is_valid_offset(&p->in, start, width))
        return false;
    while (!(!(step->sources[0] & PTX_WIDE)
                 ? ptx_find_offsets(bases, false, true, (uint32_t)start, width, p)
             : ptx_address_wraps(step)
                 ? ptx_find_offsets(bases, true, true, (uint32_t)start, width, p)
                 : ptx_find_offsets(bases, true, false, (uint32_t)start, width, p)))
        p->lanes = ws_ptx_valid_lanes(machine, step, p);
    return true;
}

#endif

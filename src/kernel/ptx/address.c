#include "kernel/ptx/address.h"

#include <inttypes.h>

uint32_t ws_ptx_valid_lanes(const ptx_machine *machine, const ptx_step *step, const ptx_part *p)
{
    uint32_t valid = 0, width = ptx_access_bytes(step->instruction);

    PTX_EACH_LANE (lane)
        valid |= (uint32_t)ptx_is_valid_offset(
                     &p->in, ptx_lane_address(machine, step, lane) - p->in.address, width)
                 << lane;
    return valid & p->lanes;
}

bool ws_ptx_access_fault(const ptx_machine *machine, const ptx_step *step, uint32_t lane)
{
    static const char *const verbs[] = {"load", "store", "atomic"};
    const char *verb = verbs[step->form.opcode - PTX_LOAD];
    uint32_t width = ptx_access_bytes(step->instruction);
    uint64_t address = ptx_lane_address(machine, step, lane);
    ptx_window in = ptx_window_at(machine, address);
    uint64_t offset = address - in.address;
    bool is_buffer = address >> WS_REGION_SHIFT >= WS_FIRST_BUFFER_REGION;

    /* The first buffer starts its region, so an address just before it is in the one below. */
    if (!in.name && ptx_window_at(machine, address + WS_BUFFER_MAX_BYTES).name) {
        in = ptx_window_at(machine, address + WS_BUFFER_MAX_BYTES);
        offset = address - in.address;
        is_buffer = in.address >> WS_REGION_SHIFT >= WS_FIRST_BUFFER_REGION;
    }
    if (!in.name || (step->instruction->space == PTX_GLOBAL && in.space != PTX_GLOBAL))
        return ws_ptx_fault(machine, step, lane,
                            "out-of-bounds %s of %u bytes at 0x%" PRIx64 ", which is in no buffer",
                            verb, width, address);
    bool inside = offset < in.bytes && width <= in.bytes - offset;
    return ws_ptx_fault(machine, step, lane,
                        "%s %s of %u bytes at offset %" PRId64 " of %s%s%s (%" PRIu64 " bytes)",
                        !inside          ? "out-of-bounds"
                        : offset % width ? "misaligned"
                                         : "forbidden",
                        verb, width, ptx_address_wraps(step) ? (int32_t)offset : (int64_t)offset,
                        is_buffer ? "buffer '" : "", in.name, is_buffer ? "'" : "", in.bytes);
}

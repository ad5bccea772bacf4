/* Notes in an access's site the cache lines or the bank passes that it takes. */
#ifndef WS_KERNEL_PTX_FOOTPRINT_H
#define WS_KERNEL_PTX_FOOTPRINT_H

#include "kernel/coalesce.h"
#include "kernel/ptx/address.h"

WS_INLINE uint32_t ptx_list_addresses(const ptx_part *p, uint64_t base, uint32_t width,
                                      uint64_t *addresses)
{
    uint32_t count = 0;

    if (p->lanes == PTX_ALL_LANES) {
        PTX_EACH_LANE (lane)
            addresses[lane] = base + (p->offsets[lane] & -width);
        return WS_WARP_LANES;
    }
    for (uint64_t left = p->lanes; left;)
        addresses[count++] = base + (p->offsets[ws_take_lowest(&left)] & -width);
    return count;
}

uint32_t ws_ptx_phased_passes(ptx_part p, uint32_t width);

/* Moving every lane by whole words changes no conflict, and an instruction's lanes usually keep
 * their distances from one warp to the next. */
WS_INLINE uint32_t ptx_bank_passes(ptx_machine *machine, const ptx_step *step, const ptx_part *p)
{
    ptx_bank_pattern *known = &machine->patterns[step->site % PTX_BANK_PATTERNS];
    uint32_t width = step->instruction->timed_bytes, first = p->offsets[0] & -WS_MAX(width, 4);
    uint32_t differences = known->width ^ width;
    uint64_t addresses[WS_WARP_LANES];

    if (step->form.opcode == PTX_ATOMIC)
        return ws_bank_passes(addresses, ptx_list_addresses(p, 0, width, addresses), width, true);
    if (p->contiguous && width == sizeof(uint32_t))
        return 1;
    PTX_EACH_LANE (lane)
        differences |= known->from_first[lane] ^ (p->offsets[lane] - first);
    if (differences || known->lanes != p->lanes) {
        PTX_EACH_LANE (lane)
            known->from_first[lane] = p->offsets[lane] - first;
        known->width = width;
        known->lanes = p->lanes;
        known->passes = ws_ptx_phased_passes(*p, width);
    }
    return known->passes;
}

WS_INLINE uint32_t ptx_touched_lines(const ptx_part *p, uint32_t width, bool atomic, ws_word *lines)
{
    uint64_t addresses[WS_WARP_LANES];
    bool local = p->in.space == PTX_LOCAL;

    if (!local && (p->contiguous || (p->uniform && !atomic)))
        return ws_coalesce_strided(p->in.address + p->offsets[0], p->uniform ? 0 : width,
                                   WS_WARP_LANES, width, lines);
    uint32_t count = ptx_list_addresses(p, local ? 0 : p->in.address, width, addresses);
    if (local)
        return ws_coalesce_local(addresses, p->lanes, width, lines);
    return (atomic ? ws_coalesce_atomic : ws_coalesce)(addresses, count, width, lines);
}

/* Gives the step's site the lines that were just written after the machine's. */
WS_INLINE void ptx_add_lines(ptx_machine *machine, const ptx_step *step, uint32_t lines)
{
    ptx_site *site = &machine->sites[step->site];

    site->first_line = machine->line_count - site->lines;
    site->lines += lines;
    site->word.op.count = (uint8_t)site->lines;
    machine->line_count += lines;
}

/* A generic access whose lanes fall in several spaces is timed in the space of the first. */
WS_INLINE void ptx_record_access(ptx_machine *machine, const ptx_step *step, const ptx_part *p,
                                 bool is_first)
{
    ptx_site *site = &machine->sites[step->site];
    uint32_t width = step->instruction->timed_bytes, opcode = step->form.opcode;

    if (width == 0 || p->in.space == PTX_PARAM)
        return;
    if (p->in.space == PTX_SHARED && is_first) {
        site->word.op.kind = (uint8_t)(WS_OP_SHARED_LOAD + opcode - PTX_LOAD);
        site->word.op.count = (uint8_t)ptx_bank_passes(machine, step, p);
    } else if (p->in.space == PTX_GLOBAL
                   ? ws_op_has_lines(site->word.op.kind) && site->lines <= WS_WARP_LANES
                   : is_first) {
        ptx_add_lines(machine, step,
                      ptx_touched_lines(p, width, opcode == PTX_ATOMIC,
                                        machine->lines + machine->line_count));
    }
}

#endif

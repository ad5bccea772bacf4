/* Handlers for loads, stores and atomics, which move the data. */
#include "kernel/ptx/evaluate.h"
#include "kernel/ptx/footprint.h"

WS_INLINE uint64_t read_memory(const char *at, uint32_t bytes)
{
    uint64_t value = 0;

    memcpy(&value, at, bytes);
    return value;
}

WS_INLINE void gather(const char *host, const ptx_part *p, uint32_t type, bool wide, void *vector)
{
    ptx_lanes partial, *result = p->lanes == PTX_ALL_LANES ? vector : &partial;

#pragma GCC unroll 8
    PTX_EACH_LANE (lane) {
        uint64_t value = ptx_extend(type, read_memory(host + p->offsets[lane], ptx_bytes(type)));

        if (wide)
            result->wide[lane] = value;
        else
            result->narrow[lane] = (uint32_t)value;
    }
    if (result == &partial)
        ptx_commit(vector, wide, &partial, p->lanes);
}

WS_INLINE void load_element(const ptx_machine *machine, const ptx_step *step, const ptx_part *p,
                            uint32_t element, uint32_t type)
{
    const char *host = p->in.host + (size_t)element * ptx_bytes(type);
    uint32_t place = step->dests[element];

    if (p->uniform)
        ptx_broadcast(machine, place,
                      ptx_extend(type, read_memory(host + p->offsets[0], ptx_bytes(type))),
                      p->lanes);
    else if (place & PTX_WIDE)
        gather(host, p, type, true, ptx_vector(machine, place));
    else
        gather(host, p, type, false, ptx_vector(machine, place));
}

WS_INLINE void store_element(const ptx_machine *machine, const ptx_step *step, const ptx_part *p,
                             uint32_t element, uint32_t type)
{
    char *host = p->in.host + (size_t)element * ptx_bytes(type);
    uint32_t place = step->sources[element + 1];
    const void *data = ptx_vector(machine, place);

    for (uint64_t left = p->lanes; left;) {
        uint32_t lane = ws_take_lowest(&left);
        uint64_t value = ptx_lane_of(data, place & PTX_WIDE, lane);

        memcpy(host + p->offsets[lane], &value, ptx_bytes(type));
    }
}

WS_INLINE void update_element(const ptx_machine *machine, const ptx_step *step, const ptx_part *p,
                              uint32_t element, uint32_t type)
{
    char *host = p->in.host + (size_t)element * ptx_bytes(type);
    ptx_form form = step->form;

    form.opcode = step->instruction->combine;
    form.flags = form.type == PTX_F32 && p->in.space == PTX_GLOBAL ? PTX_FTZ : 0;
    /* The host would otherwise wait for each lane's word in turn. */
    PTX_EACH_LANE (lane)
        __builtin_prefetch(host + p->offsets[lane]);
    bool counts = form.opcode == PTX_ADD && !ptx_is_real(form.type);
    for (uint64_t left = p->lanes; left;) {
        uint32_t lane = ws_take_lowest(&left);
        uint64_t old = read_memory(host + p->offsets[lane], ptx_bytes(type));
        uint64_t b = ptx_read(machine, step->sources[element + 1], lane);
        uint64_t updated =
            counts ? old + b
                   : ws_ptx_evaluate(form, old, b, ptx_read(machine, step->sources[2], lane));

        memcpy(host + p->offsets[lane], &updated, ptx_bytes(type));
        if (step->dests[element] != PTX_NONE)
            ptx_write(machine, step->dests[element], lane, old);
    }
}

WS_INLINE void move_elements(ptx_machine *machine, const ptx_step *step, const ptx_part *p,
                             uint32_t opcode, uint32_t type)
{
    for (uint32_t element = 0; element < step->instruction->elements; element++) {
        if (opcode == PTX_LOAD)
            load_element(machine, step, p, element, type);
        else if (opcode == PTX_STORE)
            store_element(machine, step, p, element, type);
        else
            update_element(machine, step, p, element, type);
    }
}

/* Where memory is laid out as the register is, the whole vector is copied. */
WS_INLINE bool copy_vector(ptx_machine *machine, const ptx_step *step, const ptx_part *p,
                           uint32_t opcode)
{
    uint32_t place = opcode == PTX_LOAD ? step->dests[0] : step->sources[1];
    char *memory = p->in.host + p->offsets[0], *vector = ptx_vector(machine, place);

    if (opcode == PTX_ATOMIC || !p->contiguous || step->instruction->elements > 1 ||
        ptx_bits(step->form.type) != (place & PTX_WIDE ? 64 : 32))
        return false;
    ptx_copy_vector(opcode == PTX_LOAD ? vector : memory, opcode == PTX_LOAD ? memory : vector,
                    place & PTX_WIDE);
    return true;
}

/* Names the type as a constant, so that each gets loops of its own. */
WS_INLINE void move_part(ptx_machine *machine, const ptx_step *step, const ptx_part *p,
                         uint32_t opcode)
{
    uint32_t type = step->form.type, bits = ptx_bits(type);
    bool extends_sign = opcode == PTX_LOAD && ptx_is_signed(type);

    if (bits == 64)
        move_elements(machine, step, p, opcode, PTX_U64);
    else if (bits == 32 && extends_sign)
        move_elements(machine, step, p, opcode, PTX_S32);
    else if (bits == 32)
        move_elements(machine, step, p, opcode, PTX_U32);
    else if (bits == 16 && extends_sign)
        move_elements(machine, step, p, opcode, PTX_S16);
    else if (bits == 16)
        move_elements(machine, step, p, opcode, PTX_U16);
    else if (extends_sign)
        move_elements(machine, step, p, opcode, PTX_S8);
    else
        move_elements(machine, step, p, opcode, PTX_U8);
}

WS_INLINE bool run_access(ptx_machine *machine, const ptx_step *step, uint32_t lanes,
                          uint32_t opcode)
{
    for (uint32_t left = lanes; left;) {
        ptx_part p;

        if (!ptx_find_part(machine, step, left, &p))
            return ws_ptx_access_fault(machine, step, ws_lowest(left));
        ptx_record_access(machine, step, &p, left == lanes);
        if (p.in.space == PTX_LOCAL) {
            PTX_EACH_LANE (lane)
                p.offsets[lane] = ptx_local_offset(p.offsets[lane], lane);
            p.contiguous = p.uniform = false;
        }
        if (!copy_vector(machine, step, &p, opcode))
            move_part(machine, step, &p, opcode);
        if (opcode != PTX_LOAD)
            machine->written[p.in.address >> WS_REGION_SHIFT] = true;
        left &= ~p.lanes;
    }
    return true;
}

/* A parameter or a constant at a fixed address, which every lane reads alike. */
WS_INLINE bool load_constant(ptx_machine *machine, const ptx_step *step, uint32_t lanes)
{
    uint32_t type = step->form.type, width = ptx_access_bytes(step->instruction);
    uint64_t address = ptx_lane_address(machine, step, 0);
    ptx_window in = ptx_window_at(machine, address);
    uint64_t offset = address - in.address;

    if (!ptx_may_access(step, &in, width) || !ptx_is_valid_offset(&in, offset, width))
        return ws_ptx_access_fault(machine, step, ws_lowest(lanes));
    for (uint32_t i = 0; i < step->instruction->elements; i++, offset += ptx_bytes(type)) {
        const char *at = in.host + offset;
        uint64_t value = ptx_bits(type) == 64   ? read_memory(at, sizeof(uint64_t))
                         : ptx_bits(type) == 32 ? read_memory(at, sizeof(uint32_t))
                                                : read_memory(at, ptx_bytes(type));

        ptx_broadcast(machine, step->dests[i], ptx_extend(type, value), lanes);
    }
    return true;
}

/* An asynchronous copy that reads only as many bytes as its second source says. */
static bool load_prefix(ptx_machine *machine, const ptx_step *step, uint32_t lanes)
{
    uint32_t width = ptx_access_bytes(step->instruction), count = 0;
    uint64_t addresses[WS_WARP_LANES];

    for (uint64_t left = lanes; left;) {
        uint32_t lane = ws_take_lowest(&left), words[PTX_MAX_ELEMENTS] = {0};
        uint64_t address = ptx_lane_address(machine, step, lane);
        uint64_t bytes = WS_MIN(ptx_read(machine, step->sources[1], lane), width);
        ptx_window in = ptx_window_at(machine, address);

        if (bytes > 0) {
            if (!ptx_may_access(step, &in, (uint32_t)bytes) ||
                address - in.address > in.bytes - bytes || address & (width - 1))
                return ws_ptx_access_fault(machine, step, lane);
            memcpy(words, in.host + (address - in.address), bytes);
            addresses[count++] = address;
        }
        for (uint32_t i = 0; i < step->instruction->elements; i++)
            ptx_write(machine, step->dests[i], lane, words[i]);
    }
    ptx_add_lines(machine, step,
                  ws_coalesce(addresses, count, width, machine->lines + machine->line_count));
    return true;
}

PTX_DEFINE_HANDLERS(load, run_access(machine, step, lanes, PTX_LOAD))
PTX_DEFINE_HANDLERS(store, run_access(machine, step, lanes, PTX_STORE))
PTX_DEFINE_HANDLERS(atomic, run_access(machine, step, lanes, PTX_ATOMIC))
PTX_DEFINE_HANDLERS(constant, load_constant(machine, step, lanes))

void ws_ptx_choose_access_handler(ptx_step *step, bool host_vectors)
{
    if (ptx_loads_constant(step->instruction))
        step->run = host_vectors ? constant_vector : constant_portable;
    else if (step->form.opcode == PTX_LOAD && step->sources[1] != PTX_ZERO)
        step->run = load_prefix;
    else if (step->form.opcode == PTX_LOAD)
        step->run = host_vectors ? load_vector : load_portable;
    else if (step->form.opcode == PTX_STORE)
        step->run = host_vectors ? store_vector : store_portable;
    else
        step->run = host_vectors ? atomic_vector : atomic_portable;
}

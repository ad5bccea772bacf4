/* Handlers for loads, stores and atomics. Each checks its lanes' addresses, moves the data, and
 * notes in its site the cache lines or the bank passes that the access takes. */
#include "kernel/coalesce.h"
#include "kernel/ptx/evaluate.h"
#include "kernel/ptx/step.h"

#include <inttypes.h>

/* A stretch of memory that the kernel may access. */
typedef struct {
    ptx_space space;
    uint64_t address, bytes; /* generic */
    char *host;
    const char *name;
} window;

/* The lanes of an access that fall in one window. Other lanes have the offset of the first. */
typedef struct {
    window in;
    uint32_t offsets[WS_WARP_LANES];
    uint32_t lanes;
    bool contiguous; /* all 32, each just after the one before */
    bool uniform;    /* all at one address */
} part;

WS_INLINE window window_at(const ptx_machine *machine, uint64_t address)
{
    uint64_t region = address >> WS_REGION_SHIFT, base = region << WS_REGION_SHIFT;

    if (region == PTX_SHARED_REGION)
        return (window){PTX_SHARED, base, machine->shared_bytes, machine->shared, "shared memory"};
    if (region == PTX_LOCAL_REGION)
        return (window){PTX_LOCAL, base, machine->frame_end, machine->local, "local memory"};
    if (region == PTX_PARAM_REGION)
        return (window){PTX_PARAM, base, machine->program->module.parameter_bytes,
                        machine->parameters, "the parameters"};
    if (region == PTX_VARIABLES_REGION)
        return (window){PTX_GLOBAL, base, machine->program->module.variable_bytes,
                        machine->variables, "the file's variables"};

    const ws_buffer *buffer = ws_buffers_at(machine->buffers, address);
    if (!buffer || !buffer->contents)
        return (window){PTX_GLOBAL, address, 0, NULL, NULL};
    return (window){PTX_GLOBAL, buffer->address, buffer->bytes, buffer->contents, buffer->name};
}

/* What makes the value of the first source a generic address. */
WS_INLINE uint64_t address_bias(const ptx_machine *machine, const ptx_instruction *access)
{
    return (uint64_t)access->offset + (access->space == PTX_FRAME ? machine->frame_start : 0);
}

/* An address in a state space has 32 bits, and wraps there. Others have 64. */
WS_INLINE bool wraps(const ptx_step *step)
{
    return step->instruction->space > PTX_GLOBAL;
}

WS_INLINE uint64_t address_of(const ptx_machine *machine, const ptx_step *step, uint32_t lane)
{
    uint64_t address =
        ptx_read(machine, step->sources[0], lane) + address_bias(machine, step->instruction);

    return wraps(step) ? (uint32_t)address + ptx_space_base(step->instruction->space) : address;
}

static bool report_fault(const ptx_machine *machine, const ptx_step *step, uint32_t lane)
{
    static const char *const verbs[] = {"load", "store", "atomic"};
    const char *verb = verbs[step->form.opcode - PTX_LOAD];
    uint32_t width = ptx_access_bytes(step->instruction);
    uint64_t address = address_of(machine, step, lane);
    window in = window_at(machine, address);
    uint64_t offset = address - in.address;
    bool is_buffer = address >> WS_REGION_SHIFT >= WS_FIRST_BUFFER_REGION;

    /* The first buffer starts its region, so an address just before it is in the one below. */
    if (!in.name && window_at(machine, address + WS_BUFFER_MAX_BYTES).name) {
        in = window_at(machine, address + WS_BUFFER_MAX_BYTES);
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
                        verb, width, wraps(step) ? (int32_t)offset : (int64_t)offset,
                        is_buffer ? "buffer '" : "", in.name, is_buffer ? "'" : "", in.bytes);
}

WS_INLINE bool may_access(const ptx_step *step, const window *in, uint32_t width)
{
    return in->host && in->bytes >= width &&
           (step->form.opcode == PTX_LOAD || in->space != PTX_PARAM) &&
           (step->instruction->space != PTX_GLOBAL || in->space == PTX_GLOBAL);
}

WS_INLINE bool is_valid(const window *in, uint64_t offset, uint32_t width)
{
    return offset <= in->bytes - width && !(offset & (width - 1));
}

/* Sets the offsets of the part's lanes, and returns whether all are valid. */
WS_INLINE bool find_offsets(const void *bases, bool wide, bool wrapping, uint32_t start,
                            uint32_t width, part *p)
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

static uint32_t valid_lanes(const ptx_machine *machine, const ptx_step *step, const part *p)
{
    uint32_t valid = 0, width = ptx_access_bytes(step->instruction);

    PTX_EACH_LANE (lane)
        valid |= (uint32_t)is_valid(&p->in, address_of(machine, step, lane) - p->in.address, width)
                 << lane;
    return valid & p->lanes;
}

/* Finds the lanes that are valid in the window of the first. False if that one is not. */
WS_INLINE bool find_part(const ptx_machine *machine, const ptx_step *step, uint32_t lanes, part *p)
{
    const void *bases = ptx_vector(machine, step->sources[0]);
    uint32_t width = ptx_access_bytes(step->instruction);
    uint64_t address = address_of(machine, step, ws_lowest(lanes));

    p->in = window_at(machine, address);
    p->lanes = lanes;
    uint64_t start = address - p->in.address;
    if (!may_access(step, &p->in, width) || !is_valid(&p->in, start, width))
        return false;
    while (!(!(step->sources[0] & PTX_WIDE)
                 ? find_offsets(bases, false, true, (uint32_t)start, width, p)
             : wraps(step) ? find_offsets(bases, true, true, (uint32_t)start, width, p)
                           : find_offsets(bases, true, false, (uint32_t)start, width, p)))
        p->lanes = valid_lanes(machine, step, p);
    return true;
}

WS_INLINE uint32_t list_addresses(const part *p, uint64_t base, uint32_t width, uint64_t *addresses)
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

static bool pairs_agree(const part *p, uint32_t distance)
{
    uint32_t apart = 0;

    PTX_EACH_LANE (lane)
        apart |= ((p->offsets[lane] != p->offsets[lane ^ distance]) & p->lanes >> (lane ^ distance))
                 << lane;
    return !(apart & p->lanes);
}

/* Wide accesses go a half or a quarter of the warp at a time, or twice that if neighbouring lanes
 * ask for the same bytes. */
static uint32_t phased_passes(part p, uint32_t width)
{
    uint32_t phases = WS_MAX(width / sizeof(uint32_t), 1), lanes = p.lanes, passes = 0;
    uint64_t addresses[WS_WARP_LANES];

    if (phases > 1 && (pairs_agree(&p, 1) || pairs_agree(&p, 2)))
        phases /= 2;
    for (uint32_t first = 0; first < WS_WARP_LANES; first += WS_WARP_LANES / phases) {
        p.lanes = lanes & (uint32_t)((ws_bit(WS_WARP_LANES / phases) - 1) << first);
        passes += ws_bank_passes(addresses, list_addresses(&p, 0, width, addresses), width, false);
    }
    return passes;
}

/* Moving every lane by whole words changes no conflict, and an instruction's lanes usually keep
 * their distances from one warp to the next. */
WS_INLINE uint32_t bank_passes(ptx_machine *machine, const ptx_step *step, const part *p)
{
    ptx_bank_pattern *known = &machine->patterns[step->site % PTX_BANK_PATTERNS];
    uint32_t width = step->instruction->timed_bytes, first = p->offsets[0] & -WS_MAX(width, 4);
    uint32_t differences = known->width ^ width;
    uint64_t addresses[WS_WARP_LANES];

    if (step->form.opcode == PTX_ATOMIC)
        return ws_bank_passes(addresses, list_addresses(p, 0, width, addresses), width, true);
    if (p->contiguous && width == sizeof(uint32_t))
        return 1;
    PTX_EACH_LANE (lane)
        differences |= known->from_first[lane] ^ (p->offsets[lane] - first);
    if (differences || known->lanes != p->lanes) {
        PTX_EACH_LANE (lane)
            known->from_first[lane] = p->offsets[lane] - first;
        known->width = width;
        known->lanes = p->lanes;
        known->passes = phased_passes(*p, width);
    }
    return known->passes;
}

WS_INLINE uint32_t touched_lines(const part *p, uint32_t width, bool atomic, ws_word *lines)
{
    uint64_t addresses[WS_WARP_LANES];
    bool local = p->in.space == PTX_LOCAL;

    if (!local && (p->contiguous || (p->uniform && !atomic)))
        return ws_coalesce_strided(p->in.address + p->offsets[0], p->uniform ? 0 : width,
                                   WS_WARP_LANES, width, lines);
    uint32_t count = list_addresses(p, local ? 0 : p->in.address, width, addresses);
    if (local)
        return ws_coalesce_local(addresses, p->lanes, width, lines);
    return (atomic ? ws_coalesce_atomic : ws_coalesce)(addresses, count, width, lines);
}

/* Gives the step's site the lines that were just written after the machine's. */
WS_INLINE void add_lines(ptx_machine *machine, const ptx_step *step, uint32_t lines)
{
    ptx_site *site = &machine->sites[step->site];

    site->first_line = machine->line_count - site->lines;
    site->lines += lines;
    site->word.op.count = (uint8_t)site->lines;
    machine->line_count += lines;
}

/* A generic access whose lanes fall in several spaces is timed in the space of the first. */
WS_INLINE void record(ptx_machine *machine, const ptx_step *step, const part *p, bool is_first)
{
    ptx_site *site = &machine->sites[step->site];
    uint32_t width = step->instruction->timed_bytes, opcode = step->form.opcode;

    if (width == 0 || p->in.space == PTX_PARAM)
        return;
    if (p->in.space == PTX_SHARED && is_first) {
        site->word.op.kind = (uint8_t)(WS_OP_SHARED_LOAD + opcode - PTX_LOAD);
        site->word.op.count = (uint8_t)bank_passes(machine, step, p);
    } else if (p->in.space == PTX_GLOBAL
                   ? ws_op_has_lines(site->word.op.kind) && site->lines <= WS_WARP_LANES
                   : is_first) {
        add_lines(
            machine, step,
            touched_lines(p, width, opcode == PTX_ATOMIC, machine->lines + machine->line_count));
    }
}

WS_INLINE uint64_t read_memory(const char *at, uint32_t bytes)
{
    uint64_t value = 0;

    memcpy(&value, at, bytes);
    return value;
}

WS_INLINE void gather(const char *host, const part *p, uint32_t type, bool wide, void *vector)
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

WS_INLINE void load_element(const ptx_machine *machine, const ptx_step *step, const part *p,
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

WS_INLINE void store_element(const ptx_machine *machine, const ptx_step *step, const part *p,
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

WS_INLINE void update_element(const ptx_machine *machine, const ptx_step *step, const part *p,
                              uint32_t element, uint32_t type)
{
    char *host = p->in.host + (size_t)element * ptx_bytes(type);
    ptx_form form = step->form;

    form.opcode = step->instruction->combine;
    form.flags = form.type == PTX_F32 && p->in.space == PTX_GLOBAL ? PTX_FTZ : 0;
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

WS_INLINE void move_elements(ptx_machine *machine, const ptx_step *step, const part *p,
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
WS_INLINE bool copy_vector(ptx_machine *machine, const ptx_step *step, const part *p,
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
WS_INLINE void move_part(ptx_machine *machine, const ptx_step *step, const part *p, uint32_t opcode)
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
        part p;

        if (!find_part(machine, step, left, &p))
            return report_fault(machine, step, ws_lowest(left));
        record(machine, step, &p, left == lanes);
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
    uint64_t address = address_of(machine, step, 0);
    window in = window_at(machine, address);
    uint64_t offset = address - in.address;

    if (!may_access(step, &in, width) || !is_valid(&in, offset, width))
        return report_fault(machine, step, ws_lowest(lanes));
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
        uint64_t address = address_of(machine, step, lane);
        uint64_t bytes = WS_MIN(ptx_read(machine, step->sources[1], lane), width);
        window in = window_at(machine, address);

        if (bytes > 0) {
            if (!may_access(step, &in, (uint32_t)bytes) ||
                address - in.address > in.bytes - bytes || address & (width - 1))
                return report_fault(machine, step, lane);
            memcpy(words, in.host + (address - in.address), bytes);
            addresses[count++] = address;
        }
        for (uint32_t i = 0; i < step->instruction->elements; i++)
            ptx_write(machine, step->dests[i], lane, words[i]);
    }
    add_lines(machine, step,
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

/* Kernels made from a description: a grid, resources, an instruction mix and an access pattern. */
#include "base/random.h"
#include "config/params.h"
#include "kernel/coalesce.h"
#include "kernel/shape.h"
#include "kernel/sources.h"

#include <stdlib.h>

enum {
    BODY_LENGTH = 1000, /* instructions, after which the mix repeats */
    RUN_WORDS = 64 + WS_OP_MAX_LINES,
};

typedef enum { STREAM, RANDOM, BROADCAST } pattern;

typedef struct {
    const char *name;
    const ws_node *grid, *block;
    uint32_t registers, shared_bytes;
    uint64_t instructions;
    double mix[WS_OP_KINDS];
    uint32_t dependency_distance;
    pattern pattern;
    uint32_t width, stride;
    uint64_t footprint;
    uint32_t bank_conflicts;
    uint64_t seed;
} description;

#define MIX(name, kind, what)                                                                      \
    {                                                                                              \
        "mix." name, WS_FIELD(description, mix[kind]), WS_REAL,                                    \
            .fallback = "0", .min = "0", .max = "1e9", .doc = "Weight of " what "."                \
    }

static const ws_param params[] = {
    {"name", WS_FIELD(description, name), WS_TEXT, .fallback = "synthetic",
     .doc = "The kernel's name in the results."},
    {"grid", WS_FIELD(description, grid), WS_NODE, .doc = "CTAs: a number, or [x, y, z]."},
    {"block", WS_FIELD(description, block), WS_NODE, .optional = true,
     .doc = "Threads in a CTA: a number, or [x, y, z]; 256 if absent."},
    {"registers", WS_FIELD(description, registers), WS_COUNT, .fallback = "32", .min = "2",
     .max = "255", .doc = "Registers a thread. Instructions write them in turn."},
    {"shared_bytes", WS_FIELD(description, shared_bytes), WS_BYTES, .fallback = "0", .max = "1 GiB",
     .doc = "Shared memory a CTA."},
    {"instructions", WS_FIELD(description, instructions), WS_COUNT, .fallback = "1000", .min = "1",
     .max = "1e12", .doc = "Instructions that each warp runs."},
    MIX("int", WS_OP_INT, "integer instructions"),
    MIX("fp32", WS_OP_FP32, "FP32 instructions, which are all there is if no weight is given"),
    MIX("fp64", WS_OP_FP64, "FP64 instructions"),
    MIX("sfu", WS_OP_SFU, "special-function instructions"),
    MIX("tensor", WS_OP_TENSOR, "tensor instructions"),
    MIX("load", WS_OP_LOAD, "global loads"),
    MIX("store", WS_OP_STORE, "global stores"),
    MIX("atomic", WS_OP_ATOMIC, "global atomics"),
    MIX("shared_load", WS_OP_SHARED_LOAD, "shared-memory loads"),
    MIX("shared_store", WS_OP_SHARED_STORE, "shared-memory stores"),
    MIX("barrier", WS_OP_BARRIER, "barriers"),
    {"dependency_distance", WS_FIELD(description, dependency_distance), WS_COUNT, .fallback = "4",
     .max = "255",
     .doc = "Each instruction reads the result that was made this many results ago; 0 for none."},
    {"pattern", WS_FIELD(description, pattern), WS_CHOICE, .fallback = "stream",
     .choices = "stream|random|broadcast",
     .doc = "Global addresses: lanes and then warps in a row, each lane anywhere, or every lane of "
            "a warp at one random place."},
    {"width", WS_FIELD(description, width), WS_BYTES, .fallback = "4", .min = "1", .max = "16",
     .doc = "Bytes that a lane reads or writes."},
    {"stride", WS_FIELD(description, stride), WS_BYTES, .optional = true, .min = "1",
     .max = "1 MiB", .doc = "From one lane to the next in a stream; the width if absent."},
    {"footprint", WS_FIELD(description, footprint), WS_BYTES, .fallback = "64 MiB", .min = "128",
     .max = "1 TiB", .doc = "Global memory that the kernel ranges over; streams wrap round."},
    {"bank_conflicts", WS_FIELD(description, bank_conflicts), WS_COUNT, .fallback = "1", .min = "1",
     .max = "32", .doc = "Passes that each shared-memory access needs."},
    {"seed", WS_FIELD(description, seed), WS_COUNT, .fallback = "1",
     .doc = "Chooses the random addresses."},
};

const ws_schema ws_synthetic_schema = WS_SCHEMA("synthetic", description, params);

typedef struct {
    ws_kernel kernel;
    const ws_kernel *listed;
    description is;
    uint64_t sweep; /* how far all warps move a stream with one access each, within the footprint */
    uint8_t body[BODY_LENGTH]; /* kinds */
} synthetic_kernel;

typedef struct {
    uint64_t issued;
    uint64_t address; /* of its next access, in a stream */
    uint32_t next_register;
    ws_random random;
    ws_word words[RUN_WORDS];
} warp_state;

typedef struct {
    ws_launch launch;
    ws_arena arena;
    warp_state *warps; /* by slot, then by warp */
    uint64_t started;
} synthetic_launch;

static void close_launch(ws_launch *base)
{
    ws_arena_free(&((synthetic_launch *)base)->arena);
    free(base);
}

static ws_status open_launch(const ws_kernel *kernel, ws_buffers *buffers, uint32_t slots,
                             ws_launch **out, ws_error *err)
{
    synthetic_launch *launch = calloc(1, sizeof *launch);

    (void)buffers;
    if (!launch)
        return ws_fail_memory(err);
    launch->launch.kernel = kernel;
    launch->warps = WS_NEW(&launch->arena, warp_state, (size_t)slots * ws_kernel_warps(kernel));
    if (!launch->warps) {
        close_launch(&launch->launch);
        return ws_fail_memory(err);
    }
    *out = &launch->launch;
    return WS_OK;
}

/* Where a stream is after so many accesses of whole warps. */
static uint64_t stream_address(const description *is, uint64_t accesses)
{
    return (uint64_t)((ws_u128)accesses * is->stride * WS_WARP_LANES % is->footprint);
}

static ws_status start_cta(ws_launch *base, uint32_t slot, ws_error *err)
{
    synthetic_launch *launch = (synthetic_launch *)base;
    const description *is = &((const synthetic_kernel *)base->kernel)->is;
    uint32_t warps = ws_kernel_warps(base->kernel);

    (void)err;
    for (uint32_t i = 0; i < warps; i++) {
        warp_state *warp = &launch->warps[slot * warps + i];
        uint64_t id = launch->started * warps + i;

        warp->issued = warp->next_register = 0;
        warp->address = stream_address(is, id);
        warp->random = ws_random_stream(is->seed, id);
    }
    launch->started++;
    return WS_OK;
}

static uint64_t wrapped(const description *is, uint64_t address)
{
    return address < is->footprint ? address : address % is->footprint;
}

static uint32_t make_lines(const synthetic_kernel *synthetic, warp_state *warp, ws_op op,
                           ws_word *lines)
{
    const description *is = &synthetic->is;
    uint64_t addresses[WS_WARP_LANES];
    uint64_t row = (uint64_t)is->stride * WS_WARP_LANES, base = warp->address;

    warp->address = wrapped(is, base + synthetic->sweep);
    if (is->pattern == STREAM && op.kind != WS_OP_ATOMIC && base + row <= is->footprint)
        return ws_coalesce_strided(base, is->stride, op.lanes, is->width, lines);
    for (uint32_t lane = 0; lane < op.lanes; lane++) {
        if (is->pattern == STREAM)
            addresses[lane] = wrapped(is, base + (uint64_t)lane * is->stride);
        else if (is->pattern == BROADCAST && lane > 0)
            addresses[lane] = addresses[0];
        else
            addresses[lane] = ws_random_below(&warp->random, is->footprint / is->width) * is->width;
    }
    return (op.kind == WS_OP_ATOMIC ? ws_coalesce_atomic : ws_coalesce)(addresses, op.lanes,
                                                                        is->width, lines);
}

static ws_op make_op(const description *is, warp_state *warp, uint8_t kind, uint32_t lanes)
{
    ws_op op = {.kind = kind,
                .destination = WS_NO_REGISTER,
                .sources = {WS_NO_REGISTER, WS_NO_REGISTER, WS_NO_REGISTER, WS_NO_REGISTER},
                .lanes = lanes & 0x3f};
    uint32_t next = warp->next_register;

    if (is->dependency_distance)
        op.sources[0] = (uint8_t)(next - is->dependency_distance +
                                  (next < is->dependency_distance ? is->registers : 0));
    if (kind != WS_OP_STORE && kind != WS_OP_SHARED_STORE && kind != WS_OP_BARRIER) {
        op.destination = (uint8_t)next;
        warp->next_register = next + 1 < is->registers ? next + 1 : 0;
    }
    if (kind == WS_OP_SHARED_LOAD || kind == WS_OP_SHARED_STORE)
        op.count = (uint8_t)is->bank_conflicts;
    return op;
}

static ws_status fetch(ws_launch *base, uint32_t slot, uint32_t index, ws_op_run *run,
                       ws_error *err)
{
    const synthetic_kernel *synthetic = (const synthetic_kernel *)base->kernel;
    const description *is = &synthetic->is;
    warp_state *warp =
        &((synthetic_launch *)base)->warps[slot * ws_kernel_warps(base->kernel) + index];
    uint32_t lanes = WS_MIN(base->kernel->threads - index * WS_WARP_LANES, WS_WARP_LANES);
    ws_word *out = warp->words;

    (void)err;
    while (warp->issued < is->instructions && out + WS_OP_MAX_LINES < warp->words + RUN_WORDS) {
        ws_op op = make_op(is, warp, synthetic->body[warp->issued++ % BODY_LENGTH], lanes);
        uint32_t lines = ws_op_has_lines(op.kind) ? make_lines(synthetic, warp, op, out + 1) : 0;
        op.count = (uint8_t)(op.count + lines);
        out->op = op;
        out += 1 + lines;
    }
    *run = (ws_op_run){warp->words, out, warp->issued == is->instructions};
    return WS_OK;
}

static const ws_kernel_source synthetic_source = {
    .open = open_launch, .start_cta = start_cta, .fetch = fetch, .close = close_launch};

/* Spreads each kind evenly: the next instruction is of the kind furthest behind its weight. */
static void spread_mix(const double *weights, uint8_t *body)
{
    double credit[WS_OP_KINDS] = {0}, total = 0;

    for (uint32_t kind = 0; kind < WS_OP_KINDS; kind++)
        total += weights[kind];
    for (uint32_t i = 0; i < BODY_LENGTH; i++) {
        uint32_t best = WS_OP_FP32;
        for (uint32_t kind = 0; kind < WS_OP_KINDS; kind++)
            credit[kind] += weights[kind];
        for (uint32_t kind = 0; kind < WS_OP_KINDS; kind++)
            best = credit[kind] > credit[best] ? kind : best;
        credit[best] -= total;
        body[i] = (uint8_t)best;
    }
}

ws_status ws_synthetic_load(ws_arena *arena, const ws_node *mapping, ws_kernel_list *out,
                            ws_error *err)
{
    synthetic_kernel *synthetic = WS_NEW(arena, synthetic_kernel, 1);
    ws_shape grid, block = {.volume = 256};

    if (!synthetic)
        return ws_fail_memory(err);

    description *is = &synthetic->is;
    WS_TRY(ws_params_read(&ws_synthetic_schema, mapping, is, err));
    WS_TRY(ws_shape_read(is->grid, UINT32_MAX, &grid, err));
    if (is->block)
        WS_TRY(ws_shape_read(is->block, WS_CTA_MAX_WARPS * WS_WARP_LANES, &block, err));
    if (is->dependency_distance > is->registers)
        return ws_fail(err, WS_EINPUT, mapping->loc,
                       "synthetic: a dependency_distance of %u needs as many registers, not %u",
                       is->dependency_distance, is->registers);
    is->stride = is->stride ? is->stride : is->width;
    spread_mix(is->mix, synthetic->body);
    synthetic->kernel = (ws_kernel){.source = &synthetic_source,
                                    .name = is->name,
                                    .loc = mapping->loc,
                                    .ctas = grid.volume,
                                    .threads = (uint32_t)block.volume,
                                    .registers = is->registers,
                                    .shared_bytes = is->shared_bytes};
    synthetic->sweep = stream_address(is, grid.volume * ws_kernel_warps(&synthetic->kernel));
    synthetic->listed = &synthetic->kernel;
    *out = (ws_kernel_list){&synthetic->listed, 1};
    return WS_OK;
}

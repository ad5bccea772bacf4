/* From a launch file to a kernel. */
#include "config/params.h"
#include "kernel/ptx/launch.h"
#include "kernel/ptx/step.h"
#include "kernel/shape.h"
#include "kernel/sources.h"

#include <inttypes.h>

enum { MAX_REGISTERS = 255, REGISTERS_PER_CTA = 64 * 1024, REGISTER_GRANULE = 8 };

typedef struct {
    const char *ptx, *entry;
    const ws_node *grid, *block;
    uint32_t dynamic_shared_bytes, registers;
    const ws_node *args, *variables;
    uint64_t max_instructions;
    bool host_vectors;
} launch_keys;

static const ws_param launch_params[] = {
    {"ptx", WS_FIELD(launch_keys, ptx), .kind = WS_TEXT, .doc = "The file that nvcc -ptx wrote."},
    {"entry", WS_FIELD(launch_keys, entry), .kind = WS_TEXT, .optional = true,
     .doc = "The kernel's name, mangled or not; needed if the file has several."},
    {"grid", WS_FIELD(launch_keys, grid), .kind = WS_NODE, .doc = "CTAs: a number, or [x, y, z]."},
    {"block", WS_FIELD(launch_keys, block), .kind = WS_NODE,
     .doc = "Threads in a CTA: a number, or [x, y, z]."},
    {"dynamic_shared_bytes", WS_FIELD(launch_keys, dynamic_shared_bytes), .kind = WS_BYTES,
     .fallback = "0", .max = "16 MiB", .doc = "Shared memory beyond what the PTX declares."},
    {"registers", WS_FIELD(launch_keys, registers), .kind = WS_COUNT, .min = "1", .max = "255",
     .optional = true, .doc = "A thread's, from ptxas -v; estimated if absent."},
    {"args", WS_FIELD(launch_keys, args), .kind = WS_NODE, .optional = true,
     .doc = "An argument for each parameter, in order."},
    {"variables", WS_FIELD(launch_keys, variables), .kind = WS_NODE, .optional = true,
     .doc = "Contents for the file's __constant__ and __device__ variables."},
    {"max_instructions", WS_FIELD(launch_keys, max_instructions), .kind = WS_COUNT,
     .fallback = "10000000", .min = "1", .max = "1e15",
     .doc = "A warp that executes more is taken never to end."},
    {"host_vectors", WS_FIELD(launch_keys, host_vectors), .kind = WS_BOOL, .fallback = "true",
     .doc = "Use AVX2 where the host has it. The results are the same."},
};

const ws_schema ws_ptx_schema = WS_SCHEMA("launch", launch_keys, launch_params);

static ws_status read_shape(const ws_node *launch, const launch_keys *keys, ptx_kernel *kernel,
                            ws_error *err)
{
    const ptx_module *module = &kernel->program.module;
    const ptx_function *entry = &module->functions.items[module->entry];
    ws_shape grid, block;

    WS_TRY(ws_shape_read(keys->grid, INT64_MAX, &grid, err));
    WS_TRY(ws_shape_read(keys->block, WS_CTA_MAX_WARPS * WS_WARP_LANES, &block, err));
    if (grid.sides[0] > INT32_MAX || grid.sides[1] > UINT16_MAX || grid.sides[2] > UINT16_MAX)
        return ws_fail(err, WS_EINPUT, keys->grid->loc,
                       "grid: as in CUDA, x is at most %d, and y and z are at most 65535",
                       INT32_MAX);
    for (uint32_t axis = 0; axis < WS_AXES; axis++) {
        kernel->grid[axis] = (uint32_t)grid.sides[axis];
        kernel->block[axis] = (uint32_t)block.sides[axis];
    }

    uint64_t threads = block.volume;
    if ((module->max_threads && threads > module->max_threads) ||
        (module->required_threads && threads != module->required_threads))
        return ws_fail(err, WS_EINPUT, entry->loc,
                       "%s was compiled for %s %u threads, but %s gives it %" PRIu64, entry->name,
                       module->required_threads ? "exactly" : "at most",
                       module->required_threads ? module->required_threads : module->max_threads,
                       launch->loc.file, threads);
    kernel->kernel.ctas = grid.volume;
    kernel->kernel.threads = (uint32_t)threads;
    kernel->kernel.shared_bytes =
        module->static_shared_bytes - module->reserved_shared_bytes + keys->dynamic_shared_bytes;
    return WS_OK;
}

static bool number_threads(ws_arena *arena, ptx_kernel *kernel)
{
    uint32_t warps = ws_kernel_warps(&kernel->kernel);

    kernel->thread_ids = WS_NEW(arena, uint32_t, (size_t)warps * WS_AXES * WS_WARP_LANES);
    for (uint32_t thread = 0; kernel->thread_ids && thread < kernel->kernel.threads; thread++)
        for (uint32_t axis = 0, rest = thread; axis < WS_AXES; rest /= kernel->block[axis++])
            kernel->thread_ids[(thread / WS_WARP_LANES * WS_AXES + axis) * WS_WARP_LANES +
                               thread % WS_WARP_LANES] = rest % kernel->block[axis];
    return kernel->thread_ids;
}

/* An estimate leaves room for the CTAs that the entry asks for, as ptxas would. */
static uint32_t most_registers(const ptx_kernel *kernel)
{
    const ptx_module *module = &kernel->program.module;
    uint32_t threads =
        WS_MAX(module->max_threads, ws_kernel_warps(&kernel->kernel) * WS_WARP_LANES);
    uint32_t most = REGISTERS_PER_CTA / threads / WS_MAX(module->least_ctas, 1) / REGISTER_GRANULE *
                    REGISTER_GRANULE;

    most = WS_MAX(most, REGISTER_GRANULE);
    return WS_MIN(most, module->max_registers ? WS_MIN(module->max_registers, MAX_REGISTERS)
                                              : MAX_REGISTERS);
}

static uint32_t code_bytes(const ptx_program *program)
{
    enum { INSTRUCTION_BYTES = 16, PADDING = 256 };
    uint32_t instructions = 0;

    for (uint32_t f = 0; f < program->module.functions.count; f++)
        for (uint32_t b = 0; b < program->routines[f].count; b++)
            for (uint32_t unrolling = 0; unrolling < PTX_UNROLLINGS; unrolling++)
                instructions += program->routines[f].blocks[b].timing[unrolling].count;
    return (uint32_t)ws_round_up((uint64_t)instructions * INSTRUCTION_BYTES, PADDING);
}

static bool compile(ws_arena *arena, ptx_kernel *kernel)
{
    ptx_program *program = &kernel->program;
    ptx_module *module = &program->module;

    program->routines = WS_NEW(arena, ptx_routine, module->functions.count);
    if (!program->routines)
        return false;
    for (uint32_t f = 0; f < module->functions.count; f++)
        if (module->functions.items[f].code.count > 0 &&
            !ws_ptx_build_blocks(arena, &module->functions.items[f], &program->routines[f]))
            return false;
    return ws_ptx_lower(arena, program, most_registers(kernel), &kernel->kernel.registers) &&
           ws_ptx_prepare(arena, program) && number_threads(arena, kernel);
}

static ws_status load(ws_arena *arena, const ws_node *launch, ptx_kernel *kernel, ws_error *err)
{
    ptx_module *module = &kernel->program.module;
    launch_keys keys = {0};
    const char *path;

    WS_TRY(ws_params_read(&ws_ptx_schema, launch, &keys, err));
    ws_loc from = ws_node_find(launch, "ptx")->loc;
    WS_TRY(ws_inputs_find(kernel->inputs, keys.ptx, from, &path, err));
    WS_TRY(ws_ptx_parse(arena, kernel->inputs, path, keys.entry,
                        keys.entry ? ws_node_find(launch, "entry")->loc : from, module, err));
    kernel->kernel.name = keys.entry ? keys.entry : module->functions.items[module->entry].name;
    kernel->kernel.registers = keys.registers;
    kernel->max_instructions = keys.max_instructions;
    kernel->program.host_vectors = keys.host_vectors && ws_ptx_has_host_vectors();
    WS_TRY(read_shape(launch, &keys, kernel, err));
    WS_TRY(ws_ptx_read_arguments(arena, keys.args, keys.variables, kernel, err));
    if (!compile(arena, kernel))
        return ws_fail_memory(err);
    kernel->kernel.code_bytes = code_bytes(&kernel->program);
    if (keys.registers)
        return WS_OK;
    return ws_inputs_warn(kernel->inputs, err,
                          "%s: registers is absent, so it is estimated from liveness as %u; "
                          "ptxas -v gives the real count",
                          launch->loc.file, kernel->kernel.registers);
}

ws_status ws_ptx_load(ws_arena *arena, ws_inputs *inputs, const ws_node *launch,
                      ws_kernel_list *out, ws_error *err)
{
    ptx_kernel *kernel = WS_NEW(arena, ptx_kernel, 1);
    const ws_kernel **list = WS_NEW(arena, const ws_kernel *, 1);

    if (!kernel || !list)
        return ws_fail_memory(err);
    kernel->kernel = (ws_kernel){.source = &ws_ptx_source, .loc = launch->loc};
    kernel->inputs = inputs;
    WS_TRY(load(arena, launch, kernel, err));
    *list = &kernel->kernel;
    *out = (ws_kernel_list){list, 1};
    return WS_OK;
}

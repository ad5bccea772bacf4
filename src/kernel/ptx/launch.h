/* A kernel as a launch file describes it, and the state of one launch of it. */
#ifndef WS_KERNEL_PTX_LAUNCH_H
#define WS_KERNEL_PTX_LAUNCH_H

#include "kernel/ptx/data.h"
#include "kernel/ptx/program.h"

/* An array, and where it goes: for a buffer, the offset of its address in the parameters; for a
 * variable, its own offset among the module's. */
typedef struct {
    ptx_array array;
    uint64_t offset;
} ptx_binding;

typedef WS_VEC(ptx_binding) ptx_bindings;

typedef struct {
    ws_kernel kernel;
    ptx_program program;
    ws_inputs *inputs;
    uint32_t grid[3], block[3];
    uint32_t *thread_ids; /* for each warp, a vector for each axis */
    char *parameters;     /* but for the addresses of buffers */
    ptx_bindings buffers, variables;
    uint64_t max_instructions;
} ptx_kernel;

/* The memory of one launch, as `ws_ptx_bind` finds or makes it. */
typedef struct {
    ws_buffers *buffers;
    ws_buffer **bound; /* for each of the kernel's */
    char *parameters, *variables;
} ptx_memory;

extern const ws_kernel_source ws_ptx_source;

/* Reads `args` and `variables`, either of which may be NULL, against the kernel's module. */
ws_status ws_ptx_read_arguments(ws_arena *arena, const ws_node *args, const ws_node *variables,
                                ptx_kernel *kernel, ws_error *err);

/* `memory->buffers` is set. The rest lives in `arena`, or in the job's buffers. */
ws_status ws_ptx_bind(ws_arena *arena, const ptx_kernel *kernel, ptx_memory *memory, ws_error *err);

/* Adds `outputs` to the kernel's results: the arrays whose region was written. */
ws_status ws_ptx_report_outputs(const ptx_kernel *kernel, const ptx_memory *memory,
                                const bool written[WS_REGIONS], json_t *results, ws_error *err);

#endif

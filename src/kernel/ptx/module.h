/* A PTX file, decoded as far as one entry needs it: the entry, the functions that it can reach, and
 * the module's variables. */
#ifndef WS_KERNEL_PTX_MODULE_H
#define WS_KERNEL_PTX_MODULE_H

#include "config/inputs.h"
#include "kernel/buffers.h"
#include "kernel/ptx/instruction.h"

enum { PTX_MAX_LOCAL_BYTES = 512 * 1024 }; /* a thread, as in CUDA */

typedef struct {
    const char *name;
    ws_loc loc;
    bool used;
    ptx_spans parameters, results;
    uint32_t frame_bytes; /* a thread's local variables and call parameters */
    uint32_t labels;
    WS_VEC(uint8_t) registers; /* the ptx_type of each */
    WS_VEC(ptx_instruction) code;
} ptx_function;

/* In .global or .const space. Bytes past those of `initial` start as zero. */
typedef struct {
    const char *name;
    ptx_space space;
    uint64_t offset, bytes;
    WS_VEC(char) initial;
} ptx_variable;

typedef struct {
    const char *path;
    WS_VEC(ptx_function) functions;
    uint32_t entry;
    WS_VEC(ptx_variable) variables;
    uint64_t variable_bytes;
    uint32_t parameter_bytes;
    uint32_t static_shared_bytes;   /* dynamic shared memory starts here */
    uint32_t reserved_shared_bytes; /* of those, what the GPU sets aside in any case */
    /* From the entry's directives; 0 where it has none. */
    uint32_t max_threads, required_threads, max_registers, least_ctas;
} ptx_module;

/* Reads the file at `path`. `entry` is a kernel's name, mangled or not, or NULL for the only one;
 * `from` is where that was written. */
ws_status ws_ptx_parse(ws_arena *arena, ws_inputs *inputs, const char *path, const char *entry,
                       ws_loc from, ptx_module *module, ws_error *err);

/* Whether `mangled` is the C++ name of something called `name`, in any namespace. */
bool ws_ptx_mangles(const char *mangled, const char *name);

static inline uint64_t ptx_region_base(uint32_t region)
{
    return (uint64_t)region << WS_REGION_SHIFT;
}

/* What turns an address in a state space into a generic one. */
static inline uint64_t ptx_space_base(ptx_space space)
{
    static const uint8_t regions[PTX_FRAME + 1] = {
        [PTX_SHARED] = PTX_SHARED_REGION,   [PTX_LOCAL] = PTX_LOCAL_REGION,
        [PTX_FRAME] = PTX_LOCAL_REGION,     [PTX_PARAM] = PTX_PARAM_REGION,
        [PTX_CONST] = PTX_VARIABLES_REGION,
    };

    return ptx_region_base(regions[space]);
}

#endif

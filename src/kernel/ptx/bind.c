/* Finds a launch's arrays among the job's buffers, and makes and fills those that are new. */
#include "kernel/ptx/launch.h"

#include <inttypes.h>
#include <string.h>

static uint64_t elements(const ptx_array *array, const ws_buffer *buffer)
{
    return array->count ? array->count : buffer->bytes / ptx_bytes(array->type);
}

static ws_status bind_buffer(const ptx_kernel *kernel, ws_buffers *buffers, const ptx_array *array,
                             ws_buffer **out, ws_error *err)
{
    uint64_t bytes = array->count * ptx_bytes(array->type);
    ws_buffer *buffer = ws_buffers_find(buffers, array->name, array->fill == PTX_KEEP ? 0 : bytes);

    if (!buffer && bytes == 0)
        return ws_fail(err, WS_EINPUT, array->loc,
                       "buffer '%s' needs a count, since the job has no buffer of that name yet",
                       array->name);
    if (!buffer)
        WS_TRY(ws_buffers_add(buffers, array->name, bytes, array->loc, &buffer, err));
    if (bytes > buffer->bytes || buffer->bytes > WS_BUFFER_MAX_BYTES)
        return ws_fail(err, WS_EINPUT, array->loc,
                       "the job's buffer '%s' has %" PRIu64 " bytes, %s", array->name,
                       buffer->bytes,
                       bytes > buffer->bytes ? "which is too few for this count"
                                             : "and a kernel's may have at most 4 GiB");
    *out = buffer;
    if (!buffer->contents) {
        WS_TRY(ws_buffers_back(buffers, buffer, err));
        ws_ptx_fill(array, elements(array, buffer), buffer->contents);
        buffer->origin = array->origin;
    }
    if (array->fill == PTX_KEEP || buffer->origin == array->origin)
        return WS_OK;
    return ws_inputs_warn(kernel->inputs, err,
                          "%s:%u: the job already has a buffer '%s', which keeps its contents; "
                          "rename this one for its init to apply",
                          array->loc.file, array->loc.line, array->name);
}

/* A module's variables last through the job too, in a buffer named after its file. What a launch
 * file gives them is written at every launch, as a host's copy would be. */
static ws_status bind_variables(const ptx_kernel *kernel, ptx_memory *memory, ws_error *err)
{
    const ptx_module *module = &kernel->program.module;
    ws_buffer *buffer = ws_buffers_find(memory->buffers, module->path, module->variable_bytes);

    if (!buffer) {
        WS_TRY(ws_buffers_add(memory->buffers, module->path, module->variable_bytes,
                              kernel->kernel.loc, &buffer, err));
        WS_TRY(ws_buffers_back(memory->buffers, buffer, err));
        for (uint32_t i = 0; i < module->variables.count; i++) {
            const ptx_variable *variable = &module->variables.items[i];

            if (variable->initial.count > 0)
                memcpy(buffer->contents + variable->offset, variable->initial.items,
                       variable->initial.count);
        }
    }
    memory->variables = buffer->contents;
    for (uint32_t i = 0; i < kernel->variables.count; i++) {
        const ptx_array *array = &kernel->variables.items[i].array;
        char *contents = memory->variables + kernel->variables.items[i].offset;

        if (array->fill == PTX_ZEROS)
            memset(contents, 0, array->count * ptx_bytes(array->type));
        ws_ptx_fill(array, array->count, contents);
    }
    return WS_OK;
}

ws_status ws_ptx_bind(ws_arena *arena, const ptx_kernel *kernel, ptx_memory *memory, ws_error *err)
{
    const ptx_module *module = &kernel->program.module;

    memory->bound = WS_NEW(arena, ws_buffer *, kernel->buffers.count);
    memory->parameters = WS_NEW(arena, char, module->parameter_bytes);
    if (!memory->bound || !memory->parameters)
        return ws_fail_memory(err);
    memcpy(memory->parameters, kernel->parameters, module->parameter_bytes);
    for (uint32_t i = 0; i < kernel->buffers.count; i++) {
        const ptx_binding *binding = &kernel->buffers.items[i];

        WS_TRY(bind_buffer(kernel, memory->buffers, &binding->array, &memory->bound[i], err));
        memcpy(memory->parameters + binding->offset, &memory->bound[i]->address, sizeof(uint64_t));
    }
    return module->variable_bytes > 0 ? bind_variables(kernel, memory, err) : WS_OK;
}

ws_status ws_ptx_report_outputs(const ptx_kernel *kernel, const ptx_memory *memory,
                                const bool written[WS_REGIONS], json_t *results, ws_error *err)
{
    json_t *outputs = json_object();

    if (json_object_set_new(results, "outputs", outputs) != 0)
        return ws_fail_memory(err);
    for (uint32_t i = 0; i < kernel->buffers.count; i++) {
        const ptx_array *array = &kernel->buffers.items[i].array;
        const ws_buffer *buffer = memory->bound[i];

        if (written[buffer->address >> WS_REGION_SHIFT])
            WS_TRY(
                ws_ptx_summarise(array, elements(array, buffer), buffer->contents, outputs, err));
    }
    for (uint32_t i = 0; i < kernel->variables.count && written[PTX_VARIABLES_REGION]; i++) {
        const ptx_binding *binding = &kernel->variables.items[i];

        WS_TRY(ws_ptx_summarise(&binding->array, binding->array.count,
                                memory->variables + binding->offset, outputs, err));
    }
    return WS_OK;
}

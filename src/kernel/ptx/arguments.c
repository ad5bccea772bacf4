/* Reads a launch file's arguments, and checks them against the entry's parameters. */
#include "kernel/ptx/launch.h"

#include "base/choices.h"
#include "base/suggest.h"
#include "config/params.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    const char *name;
    uint32_t type;
    uint64_t count;
    const ws_node *init;
} array_keys;

#define ARRAY_KEYS(key, text)                                                                      \
    {key, WS_FIELD(array_keys, name), .kind = WS_TEXT, .doc = (text)},                             \
        {"type", WS_FIELD(array_keys, type), .kind = WS_CHOICE, .choices = PTX_DATA_TYPES,         \
         .doc = "The type of its elements."},                                                      \
        {"count",          WS_FIELD(array_keys, count),                                            \
         .kind = WS_COUNT, .min = "1",                                                             \
         .optional = true, .doc = "Its elements; without it, as many as exist."},                  \
    {                                                                                              \
        "init", WS_FIELD(array_keys, init), .kind = WS_NODE, .optional = true,                     \
                                            .doc = "Its contents when it is first used."           \
    }

static const ws_param buffer_params[] = {ARRAY_KEYS("buffer", "The buffer's name in the job.")};
static const ws_param variable_params[] = {ARRAY_KEYS("name", "A __constant__ or __device__ one.")};
static const ws_schema buffer_schema = WS_SCHEMA("args", array_keys, buffer_params);
static const ws_schema variable_schema = WS_SCHEMA("variables", array_keys, variable_params);

/* Lays one argument out in the bytes of its parameter. Nothing is written past their end. */
typedef struct {
    ws_arena *arena;
    ptx_kernel *kernel;
    uint64_t at, end;
    ptx_type last_type; /* PTX_TYPES after a buffer */
    ws_error *err;
} layout;

static ws_status read_array(const layout *l, const ws_schema *schema, const ws_node *item,
                            ptx_array *array, const ws_node **init)
{
    array_keys keys = {0};

    WS_TRY(ws_params_read(schema, item, &keys, l->err));
    *array = (ptx_array){.name = keys.name,
                         .loc = item->loc,
                         .type = ws_ptx_data_type(keys.type),
                         .count = keys.count};
    *init = keys.init;
    return WS_OK;
}

/* PTX_TYPES if the item is not `{TYPE: value}`. */
static ptx_type scalar_type(const ws_node *item)
{
    uint32_t choice;

    if (item->type != WS_MAPPING || item->count != 1 ||
        !ws_choice_find(PTX_DATA_TYPES, item->first->key, &choice))
        return PTX_TYPES;
    return ws_ptx_data_type(choice);
}

static const ws_node *members_of(const ws_node *item)
{
    const ws_node *members = item->count == 1 ? ws_node_find(item, "struct") : NULL;

    return members && members->type == WS_SEQUENCE ? members : NULL;
}

static uint64_t alignment_of(const ws_node *item)
{
    ptx_type type = scalar_type(item);
    uint64_t alignment = 1;

    if (!members_of(item))
        return type == PTX_TYPES ? sizeof(uint64_t) : ptx_bytes(type);
    WS_EACH_CHILD (member, members_of(item)) {
        uint64_t own = alignment_of(member);
        alignment = WS_MAX(alignment, own);
    }
    return alignment;
}

static ws_status lay_buffer(layout *l, const ws_node *item)
{
    ptx_binding binding = {.offset = l->at};
    const ws_node *init;

    WS_TRY(read_array(l, &buffer_schema, item, &binding.array, &init));
    WS_TRY(ws_ptx_read_fill(l->arena, l->kernel->inputs, init, &binding.array, l->err));
    l->at += sizeof(uint64_t);
    return WS_VEC_PUSH(l->arena, &l->kernel->buffers, binding) ? WS_OK : ws_fail_memory(l->err);
}

/* As a C compiler lays out a struct: each member, and the end, at its alignment. */
static ws_status lay(layout *l, const ws_node *item)
{
    uint64_t alignment = alignment_of(item), bits;
    ptx_type type = scalar_type(item);

    l->at = ws_round_up(l->at, alignment);
    l->last_type = type;
    if (members_of(item)) {
        WS_EACH_CHILD (member, members_of(item))
            WS_TRY(lay(l, member));
        l->at = ws_round_up(l->at, alignment);
        return WS_OK;
    }
    if (item->type == WS_MAPPING && ws_node_find(item, "buffer"))
        return lay_buffer(l, item);
    if (type == PTX_TYPES)
        return ws_fail(l->err, WS_EINPUT, item->loc,
                       "args: expected {buffer: NAME, ...}, {struct: [...]} or {TYPE: value}, with "
                       "TYPE one of " PTX_DATA_TYPES);
    WS_TRY(ws_ptx_read_scalar(item->first, type, &bits, l->err));
    if (l->at + ptx_bytes(type) <= l->end)
        memcpy(l->kernel->parameters + l->at, &bits, ptx_bytes(type));
    l->at += ptx_bytes(type);
    return WS_OK;
}

static ws_status read_argument(layout *l, const ws_node *item, uint32_t index)
{
    const ptx_module *module = &l->kernel->program.module;
    ptx_span parameter = module->functions.items[module->entry].parameters.items[index];
    ws_loc loc = {module->path, parameter.line, parameter.column};

    l->at = parameter.offset;
    l->end = parameter.offset + parameter.bytes;
    WS_TRY(lay(l, item));
    bool given_real = l->last_type != PTX_TYPES && ptx_is_real(l->last_type);
    if (l->at != l->end)
        return ws_fail(l->err, WS_EINPUT, loc,
                       "parameter %u takes %u bytes, but its argument (%s:%u) has %" PRIu64,
                       index + 1, parameter.bytes, item->loc.file, item->loc.line,
                       l->at - parameter.offset);
    if (parameter.holds != PTX_ANYTHING && given_real != (parameter.holds == PTX_A_REAL))
        return ws_fail(l->err, WS_EINPUT, loc,
                       "parameter %u is %s, but its argument (%s:%u) is not", index + 1,
                       given_real ? "an integer or a pointer" : "a real number", item->loc.file,
                       item->loc.line);
    return WS_OK;
}

static const ptx_variable *find_variable(const ptx_module *module, const ptx_array *array,
                                         ws_error *err)
{
    ws_suggestion nearest = {.typed = array->name};

    for (uint32_t i = 0; i < module->variables.count; i++) {
        const ptx_variable *variable = &module->variables.items[i];

        if (strcmp(variable->name, array->name) == 0 || ws_ptx_mangles(variable->name, array->name))
            return variable;
        ws_suggestion_offer(&nearest, variable->name, strlen(variable->name));
    }
    ws_error_set(err, WS_EINPUT, array->loc, "%s has no variable '%s'", module->path, array->name);
    ws_suggestion_append(&nearest, err);
    return NULL;
}

static ws_status read_variable(const layout *l, const ws_node *item)
{
    ptx_binding binding;
    ptx_array *array = &binding.array;
    const ws_node *init;

    WS_TRY(read_array(l, &variable_schema, item, array, &init));
    const ptx_variable *variable = find_variable(&l->kernel->program.module, array, l->err);
    if (!variable)
        return WS_EINPUT;
    WS_TRY(ws_ptx_read_fill(l->arena, l->kernel->inputs, init, array, l->err));
    uint64_t room = variable->bytes / ptx_bytes(array->type);
    if (array->count > room)
        return ws_fail(l->err, WS_EINPUT, item->loc, "'%s' has room for only %" PRIu64 " elements",
                       array->name, room);
    array->count = array->count ? array->count : room;
    binding.offset = variable->offset;
    return WS_VEC_PUSH(l->arena, &l->kernel->variables, binding) ? WS_OK : ws_fail_memory(l->err);
}

static ws_status expect_list(const ws_node *node, ws_error *err)
{
    if (node && node->type != WS_SEQUENCE && node->type != WS_NULL)
        return ws_fail(err, WS_EINPUT, node->loc, "%s: expected a list", node->key);
    return WS_OK;
}

ws_status ws_ptx_read_arguments(ws_arena *arena, const ws_node *args, const ws_node *variables,
                                ptx_kernel *kernel, ws_error *err)
{
    const ptx_module *module = &kernel->program.module;
    const ptx_function *entry = &module->functions.items[module->entry];
    layout l = {.arena = arena, .kernel = kernel, .err = err};
    uint32_t given = args ? args->count : 0, index = 0;

    WS_TRY(expect_list(args, err));
    WS_TRY(expect_list(variables, err));
    if (given != entry->parameters.count)
        return ws_fail(err, WS_EINPUT, entry->loc,
                       "%s has %u parameters, but %s gives %u arguments", entry->name,
                       entry->parameters.count, kernel->kernel.loc.file, given);
    kernel->parameters = WS_NEW(arena, char, module->parameter_bytes);
    if (!kernel->parameters)
        return ws_fail_memory(err);
    for (const ws_node *item = args ? args->first : NULL; item; item = item->next)
        WS_TRY(read_argument(&l, item, index++));
    for (const ws_node *item = variables ? variables->first : NULL; item; item = item->next)
        WS_TRY(read_variable(&l, item));
    return WS_OK;
}

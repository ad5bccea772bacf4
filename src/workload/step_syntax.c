#include "workload/step_syntax.h"

#include "base/suggest.h"
#include "config/keys.h"

#include <string.h>

#define FIELD(field) WS_FIELD(ws_step_fields, field)
#define OPTIONAL(field, its_kind, ...)                                                             \
    {                                                                                              \
#field, FIELD(field), .kind = its_kind, .optional = true, __VA_ARGS__                      \
    }
#define MEMORY(field, text) OPTIONAL(field, WS_CHOICE, .choices = WS_MEMORY_NAMES, .doc = (text))
#define OFFSET(field, text)                                                                        \
    {                                                                                              \
#field, FIELD(field), .kind = WS_BYTES, .fallback = "0", .max = "1 TiB", .doc = (text)     \
    }
#define SIZE(text) OPTIONAL(size, WS_BYTES, .max = "1 TiB", .doc = (text))

#define COMMON_KEYS                                                                                \
    OPTIONAL(name, WS_TEXT, .doc = "Names the step for `after` and --set."),                       \
        OPTIONAL(after, WS_NODE, .doc = "The steps to wait for; by default, the one above."),      \
        OPTIONAL(nodes, WS_NODE, .doc = "Those of the job's nodes that take the step.")

#define DATA_KEYS                                                                                  \
    MEMORY(from, "Where the data is read; by default gpu in a job with kernels, else host."),      \
        MEMORY(into, "Where it is written, with the same default."),                               \
        OFFSET(offset, "Of the data within `buffer`.")

#define COLLECTIVE_KEYS                                                                            \
    COMMON_KEYS, DATA_KEYS, SIZE("What each node contributes."),                                   \
        OPTIONAL(buffer, WS_NODE, .doc = "The job's buffer in which the result lands.")

#define ROOT_KEY OPTIONAL(root, WS_NODE, .doc = "The root's node id; by default the first node.")

#define REDUCTION_KEYS                                                                             \
    {"op",                                                                                         \
     FIELD(op),                                                                                    \
     .kind = WS_CHOICE,                                                                            \
     .choices = WS_REDUCE_OPS,                                                                     \
     .fallback = "sum",                                                                            \
     .doc = "How values are combined."},                                                           \
    {                                                                                              \
        "type", FIELD(type), .kind = WS_CHOICE, .choices = WS_VALUE_TYPES, .fallback = "f32",      \
                             .doc = "The type of the values."                                      \
    }

static const ws_param kernel_keys[] = {
    COMMON_KEYS,
    OPTIONAL(launch, WS_TEXT, .doc = "A PTX launch file."),
    OPTIONAL(with, WS_NODE, .doc = "Values to lay over the launch file's, by dotted path."),
    OPTIONAL(trace, WS_TEXT, .doc = "An Accel-Sim kernel list, its folder, or one trace."),
    OPTIONAL(synthetic, WS_NODE, .doc = "A kernel described by its instruction mix."),
};

static const ws_param compute_keys[] = {
    COMMON_KEYS,
    {"time", FIELD(time), .kind = WS_TIME, .max = "86400 s", .doc = "How long the host works."},
    {"cpu", FIELD(cpu), .kind = WS_COUNT, .fallback = "0", .max = "1023",
     .doc = "The job's host thread; each runs one step at a time."},
};

static const ws_param copy_keys[] = {
    COMMON_KEYS,
    DATA_KEYS,
    SIZE("Bytes to copy; by default the rest of `buffer`."),
    OPTIONAL(buffer, WS_NODE, .doc = "The job's buffer at the GPU's end."),
};

static const ws_param registration_keys[] = {
    COMMON_KEYS,
    {"buffer", FIELD(buffer), .kind = WS_NODE, .doc = "One of the job's buffers."},
};

static const ws_param transfer_keys[] = {
    COMMON_KEYS,
    DATA_KEYS,
    {"to", FIELD(to), .kind = WS_NODE, .doc = "The peer: a direction such as +x, or a node id."},
    SIZE("Of each message; by default the rest of `buffer`."),
    {"count", FIELD(count), .kind = WS_COUNT, .fallback = "1", .min = "1",
     .doc = "Messages sent back to back."},
    OPTIONAL(buffer, WS_NODE, .doc = "The job's buffer at the peer's end."),
    OPTIONAL(local, WS_NODE, .doc = "The job's buffer at this end."),
    OFFSET(local_offset, "Of the data within `local`."),
};

static const ws_param multicast_keys[] = {COLLECTIVE_KEYS, ROOT_KEY};
static const ws_param reduce_keys[] = {COLLECTIVE_KEYS, ROOT_KEY, REDUCTION_KEYS};
static const ws_param reduction_keys[] = {COLLECTIVE_KEYS, REDUCTION_KEYS};
static const ws_param exchange_keys[] = {COLLECTIVE_KEYS};
static const ws_param barrier_keys[] = {COMMON_KEYS};

typedef struct {
    ws_schema schema;
    ws_step_kind kind;
    ws_collective_kind collective;
} step_type;

#define STEP(name, keys, ...)                                                                      \
    {                                                                                              \
        .schema = WS_SCHEMA(name, ws_step_fields, keys), .kind = __VA_ARGS__                       \
    }

static const step_type step_types[] = {
    STEP("kernel", kernel_keys, WS_STEP_KERNEL),
    STEP("compute", compute_keys, WS_STEP_COMPUTE),
    STEP("copy", copy_keys, WS_STEP_COPY),
    STEP("register", registration_keys, WS_STEP_REGISTER),
    STEP("deregister", registration_keys, WS_STEP_DEREGISTER),
    STEP("put", transfer_keys, WS_STEP_PUT),
    STEP("get", transfer_keys, WS_STEP_GET),
    STEP("multicast", multicast_keys, WS_STEP_COLLECTIVE, WS_MULTICAST),
    STEP("reduce", reduce_keys, WS_STEP_COLLECTIVE, WS_REDUCE),
    STEP("allreduce", reduction_keys, WS_STEP_COLLECTIVE, WS_ALLREDUCE),
    STEP("allgather", exchange_keys, WS_STEP_COLLECTIVE, WS_ALLGATHER),
    STEP("reduce_scatter", reduction_keys, WS_STEP_COLLECTIVE, WS_REDUCE_SCATTER),
    STEP("alltoall", exchange_keys, WS_STEP_COLLECTIVE, WS_ALLTOALL),
    STEP("barrier", barrier_keys, WS_STEP_COLLECTIVE, WS_BARRIER),
};

const ws_schema *ws_step_schema(size_t index)
{
    return index < WS_LENGTH(step_types) ? &step_types[index].schema : NULL;
}

static const step_type *type_named(const char *name)
{
    for (size_t i = 0; i < WS_LENGTH(step_types); i++) {
        if (strcmp(step_types[i].schema.section, name) == 0)
            return &step_types[i];
    }
    return NULL;
}

static void describe_unknown_kind(const ws_node *key, ws_error *err)
{
    ws_suggestion nearest = {.typed = key->key};

    ws_error_set(err, WS_EINPUT, key->key_loc, "'%s' is not a kind of step", key->key);
    if (ws_key_explain(key, err))
        return;
    for (size_t i = 0; i < WS_LENGTH(step_types); i++)
        ws_suggestion_offer(&nearest, step_types[i].schema.section,
                            strlen(step_types[i].schema.section));
    ws_suggestion_append(&nearest, err);
}

/* Turns a scalar into a mapping that holds `child` under `key`. */
static ws_status wrap(ws_node *scalar, const char *key, ws_node *child, ws_error *err)
{
    if (!child)
        return ws_fail_memory(err);
    child->key = key;
    scalar->type = WS_MAPPING;
    scalar->text = NULL;
    ws_node_append(scalar, child);
    return WS_OK;
}

static ws_status find_body(const ws_node *item, ws_node **body, ws_error *err)
{
    *body = NULL;
    if (item->type != WS_MAPPING || !item->first)
        return ws_fail(err, WS_EINPUT, item->loc, "expected a step, such as put: {to: +x, ...}");
    for (ws_node *child = item->first; child; child = child->next) {
        if (type_named(child->key) && *body)
            return ws_fail(err, WS_EINPUT, child->key_loc,
                           "'%s' and '%s' are two steps; start each with '- '", (*body)->key,
                           child->key);
        if (type_named(child->key))
            *body = child;
    }
    if (*body)
        return WS_OK;
    describe_unknown_kind(item->first, err);
    return WS_EINPUT;
}

ws_status ws_step_normalize(ws_arena *arena, ws_node *item, ws_error *err)
{
    ws_node *body;

    if (item->type == WS_SCALAR)
        WS_TRY(wrap(item, item->text, ws_node_new(arena, WS_MAPPING, item->loc), err));
    WS_TRY(find_body(item, &body, err));
    if (body->type == WS_SCALAR && type_named(body->key)->kind == WS_STEP_COMPUTE)
        WS_TRY(wrap(body, "time", ws_node_copy(arena, body), err));
    if (body->type != WS_MAPPING && body->type != WS_NULL)
        return ws_fail(err, WS_EINPUT, body->loc, "%s: expected its keys, in a mapping", body->key);
    body->type = WS_MAPPING;

    ws_node beside = {.type = WS_MAPPING};
    for (ws_node *child = item->first, *next; child; child = next) {
        next = child->next;
        if (child != body)
            ws_node_append(&beside, child);
    }
    item->first = item->last = NULL;
    item->count = 0;
    ws_node_append(item, body);
    ws_node_merge(body, &beside);
    return WS_OK;
}

ws_status ws_step_fields_read(const ws_node *item, ws_step_fields *out, ws_error *err)
{
    const step_type *type = type_named(item->first->key);

    *out = (ws_step_fields){.kind = type->kind,
                            .collective = type->collective,
                            .body = item->first,
                            .size = WS_NOT_GIVEN,
                            .from = WS_MEMORIES,
                            .into = WS_MEMORIES};
    return ws_params_read(&type->schema, item->first, out, err);
}

#include "workload/chakra_rank.h"

#include "base/map.h"
#include "base/reader.h"
#include "workload/chakra_node.h"

#include <inttypes.h>

enum { MESSAGE_BYTES_MAX = 64 << 20, NAME_BYTES_KEPT = 60, PS_PER_US = 1000000 };

/* A trace's host thread and its GPU stream each run one operator at a time. */
enum { HOST_CPU, GPU_STREAM };

enum { COMM_GATHER = 3, COMM_SCATTER = 4 };

/* Above any comm_tag, which has 32 bits. */
#define ROOTED_TAG (UINT64_C(1) << 40)

/* The steps that one node became, which run in order. */
typedef struct {
    uint64_t id;
    uint32_t first, last;
} span;

typedef struct {
    uint64_t on; /* an id, which may come later in the file or never */
    uint32_t node;
    bool control;
} dependency;

typedef struct {
    const ws_loader *loader;
    ws_job *job;
    uint32_t rank;
    const char *path;
    ws_error *err;
    ws_reader *reader;
    uint64_t messages;
    bool memory_ran_out;

    ws_step_graph_builder builder;
    WS_VEC(uint8_t) message;
    WS_VEC(span) nodes;
    ws_map node_of_id;
    WS_VEC(dependency) dependencies;
} parser;

#define fail(p, ...) ws_fail((p)->err, WS_EINPUT, ((ws_loc){.file = (p)->path}), __VA_ARGS__)

static ws_status fail_malformed(const parser *p, const char *how)
{
    return fail(p, "message %" PRIu64 " is %s; this is not a whole Chakra trace", p->messages, how);
}

/* Each message follows its length. `message->at` is NULL at the end of the file. */
static ws_status next_message(parser *p, ws_wire *message)
{
    uint8_t prefix[WS_VARINT_BYTES_MAX];
    size_t count = 0;
    size_t got;
    uint64_t length;

    *message = (ws_wire){0};
    p->messages++;
    do {
        WS_TRY(ws_reader_bytes(p->reader, &prefix[count], 1, &got, p->err));
        if (!got)
            return count ? fail_malformed(p, "cut short") : WS_OK;
    } while (prefix[count++] >= 0x80 && count < sizeof prefix);

    if (!ws_wire_varint(&(ws_wire){prefix, prefix + count}, &length) || length > MESSAGE_BYTES_MAX)
        return fail_malformed(p, "longer than 64 MiB");
    if (!WS_VEC_RESERVE(&p->builder.scratch, &p->message, length + 1))
        return ws_fail_memory(p->err);
    WS_TRY(ws_reader_bytes(p->reader, p->message.items, length, &got, p->err));
    if (got < length)
        return fail_malformed(p, "cut short");
    *message = (ws_wire){p->message.items, p->message.items + length};
    return WS_OK;
}

static ws_status add_message(parser *p, const ws_chakra_node *node, ws_step step)
{
    bool sends = node->type == WS_CHAKRA_SEND;
    ws_chakra_attribute peer = sends ? WS_CHAKRA_DESTINATION : WS_CHAKRA_SOURCE;

    if (!node->has[peer] || !node->has[WS_CHAKRA_SIZE])
        return fail(p, "'%s' needs the attributes comm_size and %s", step.name,
                    sends ? "comm_dst" : "comm_src");
    if (node->value[peer] >= p->job->rank_count)
        return fail(
            p,
            "'%s' names rank %" PRId64
            ", but there are files for ranks 0 to %u only; give the folder that holds every rank's",
            step.name, (int64_t)node->value[peer], p->job->rank_count - 1);
    step.kind = sends ? WS_STEP_SEND : WS_STEP_RECV;
    step.peer = (uint32_t)node->value[peer];
    step.tag = (uint32_t)node->value[WS_CHAKRA_TAG];
    return ws_step_graph_add_step(&p->builder, step, p->err);
}

/* The switches have no gather or scatter, whose every byte crosses the root's links anyway. */
static ws_status add_rooted_messages(parser *p, bool to_root, ws_step step)
{
    uint32_t count = p->rank == 0 ? p->job->rank_count - 1 : 1;

    step.kind = to_root == (p->rank == 0) ? WS_STEP_RECV : WS_STEP_SEND;
    step.tag = ROOTED_TAG;
    if (!to_root)
        step.amount = ws_ceil_div(step.amount, p->job->rank_count);
    for (uint32_t i = 0; i < count; i++) {
        step.peer = p->rank == 0 ? i + 1 : 0;
        WS_TRY(ws_step_graph_add_step(&p->builder, step, p->err));
    }
    return WS_OK;
}

static ws_status add_collective(parser *p, const ws_chakra_node *node, ws_step step)
{
    static const ws_collective_kind kinds[] = {
        [0] = WS_ALLREDUCE, [1] = WS_REDUCE,         [2] = WS_ALLGATHER,      [5] = WS_MULTICAST,
        [6] = WS_ALLTOALL,  [7] = WS_REDUCE_SCATTER, [8] = WS_REDUCE_SCATTER, [9] = WS_BARRIER};
    uint64_t type = node->value[WS_CHAKRA_COMM_TYPE];

    if (type >= WS_LENGTH(kinds))
        return fail(p, "'%s' has the unknown comm_type %" PRId64, step.name, (int64_t)type);
    if (type == COMM_GATHER || type == COMM_SCATTER)
        return add_rooted_messages(p, type == COMM_GATHER, step);

    /* A trace names no root, operator or element type. */
    ws_collective plan = {.name = step.name,
                          .loc = {.file = p->path},
                          .kind = kinds[type],
                          .members = p->job->nodes,
                          .member_count = p->job->rank_count,
                          .root = p->job->nodes[0],
                          .bytes = kinds[type] == WS_BARRIER ? 0 : step.amount};
    if (plan.kind == WS_ALLREDUCE || plan.kind == WS_REDUCE || plan.kind == WS_REDUCE_SCATTER)
        plan.bytes = ws_round_up(plan.bytes, sizeof(float));
    step.kind = WS_STEP_COLLECTIVE;
    WS_TRY(ws_job_use_collective(p->loader, p->job, &(ws_job_collective){.plan = plan},
                                 &step.detail, p->err));
    return ws_step_graph_add_step(&p->builder, step, p->err);
}

static ws_status add_steps(parser *p, const ws_chakra_node *node, const char *name)
{
    ws_step step = {.cpu = WS_NO_CPU, .amount = node->value[WS_CHAKRA_SIZE], .name = name};
    bool on_cpu = node->value[WS_CHAKRA_ON_CPU];

    if (step.amount > WS_STEP_BYTES_MAX || node->microseconds > WS_STEP_TIME_MAX / PS_PER_US)
        return fail(p, "'%s' is negative, larger than 1 TiB or longer than a day", name);
    if (node->type == WS_CHAKRA_SEND || node->type == WS_CHAKRA_RECV)
        return add_message(p, node, step);

    /* PyTorch also marks as collectives the host's calls that start them, which have no size. */
    bool moves_data = node->type == WS_CHAKRA_COLLECTIVE &&
                      (node->has[WS_CHAKRA_SIZE] || (node->has[WS_CHAKRA_COMM_TYPE] && !on_cpu));
    if (moves_data && p->job->rank_count > 1)
        return add_collective(p, node, step);

    step.kind = WS_STEP_COMPUTE;
    step.cpu = on_cpu ? HOST_CPU : GPU_STREAM;
    step.amount = moves_data ? 0 : node->microseconds * PS_PER_US;
    return ws_step_graph_add_step(&p->builder, step, p->err);
}

static bool add_dependency(void *context, uint64_t field, uint64_t id)
{
    parser *p = context;
    dependency found = {id, p->nodes.count, field == WS_CHAKRA_CONTROL_DEPS};

    p->memory_ran_out = !WS_VEC_PUSH(&p->builder.scratch, &p->dependencies, found);
    return !p->memory_ran_out;
}

static void count_operation(ws_job *job, uint64_t type)
{
    static const char *const names[WS_OPERATION_TYPES] = {"compute", "send", "recv", "collective",
                                                          "other"};
    bool known = type >= WS_CHAKRA_COMPUTE && type <= WS_CHAKRA_COLLECTIVE;

    for (size_t i = 0; i < WS_OPERATION_TYPES - (size_t)known; i++)
        job->operations[i].name = names[i];
    job->operations[known ? type - WS_CHAKRA_COMPUTE : WS_OPERATION_TYPES - 1].count++;
}

static ws_status add_node(parser *p, ws_wire message)
{
    ws_arena *scratch = &p->builder.scratch;
    ws_chakra_node node;

    if (!ws_chakra_decode(message, &node) || !ws_chakra_each_dependency(message, add_dependency, p))
        return p->memory_ran_out ? ws_fail_memory(p->err) : fail_malformed(p, "malformed");
    if (ws_map_get(&p->node_of_id, node.id) != WS_ABSENT)
        return fail(p, "two nodes have the id %" PRIu64, node.id);

    span steps = {.id = node.id, .first = p->builder.steps.count};
    const char *name = ws_arena_printf(p->loader->arena, "%.*s#%" PRIu64,
                                       (int)WS_MIN(node.name.end - node.name.at, NAME_BYTES_KEPT),
                                       (const char *)node.name.at, node.id);
    if (!name)
        return ws_fail_memory(p->err);
    WS_TRY(add_steps(p, &node, name));
    steps.last = p->builder.steps.count - 1;
    count_operation(p->job, node.type);
    if (!ws_map_put(scratch, &p->node_of_id, node.id, p->nodes.count) ||
        !WS_VEC_PUSH(scratch, &p->nodes, steps))
        return ws_fail_memory(p->err);
    return WS_OK;
}

static ws_status build(parser *p, bool control, ws_step_graph *graph)
{
    for (uint32_t i = 0; i < p->nodes.count; i++) {
        for (uint32_t step = p->nodes.items[i].first; step < p->nodes.items[i].last; step++)
            WS_TRY(
                ws_step_graph_add_edge(&p->builder, (ws_step_edge){step, step + 1, false}, p->err));
    }
    for (uint32_t i = 0; i < p->dependencies.count; i++) {
        const dependency *need = &p->dependencies.items[i];
        uint32_t on = ws_map_get(&p->node_of_id, need->on);
        const span *waiter = &p->nodes.items[need->node];
        if (on == WS_ABSENT && !need->control)
            return fail(p, "node %" PRIu64 " needs the data of node %" PRIu64 ", which is absent",
                        waiter->id, need->on);
        if (on == WS_ABSENT || (need->control && !control))
            continue;

        /* Chakra's sends are buffered: its ring all-reduces post every send before its receive. */
        uint32_t awaited = p->nodes.items[on].last;
        ws_step_edge edge = {awaited, waiter->first,
                             p->builder.steps.items[awaited].kind == WS_STEP_SEND};
        WS_TRY(ws_step_graph_add_edge(&p->builder, edge, p->err));
    }
    return ws_step_graph_build(&p->builder, p->loader->arena, graph, p->err);
}

static bool names_absent_nodes(const parser *p)
{
    for (uint32_t i = 0; i < p->dependencies.count; i++) {
        if (ws_map_get(&p->node_of_id, p->dependencies.items[i].on) == WS_ABSENT)
            return true;
    }
    return false;
}

/* PyTorch's converter leaves control dependencies that are no order of execution: some name absent
 * nodes, and the rest form cycles. In any other trace a cycle is an error. */
static ws_status link_nodes(parser *p, ws_step_graph *graph)
{
    uint32_t step_count = p->builder.steps.count;
    ws_status status = build(p, true, graph);

    if (status != WS_EINPUT || !graph->steps || !names_absent_nodes(p))
        return status;
    p->builder.steps.count = step_count;
    WS_TRY(build(p, false, graph));
    return ws_inputs_warn(p->loader->inputs, p->err,
                          "%s: its control dependencies name absent nodes and form cycles, so only "
                          "its data dependencies order it",
                          p->path);
}

static ws_status read_file(parser *p, ws_step_graph *graph)
{
    ws_wire message;
    ws_chakra_node metadata;

    WS_TRY(next_message(p, &message));
    if (!message.at || !ws_chakra_decode(message, &metadata))
        return fail_malformed(p, message.at ? "malformed" : "absent");
    for (;;) {
        WS_TRY(next_message(p, &message));
        if (!message.at)
            break;
        WS_TRY(add_node(p, message));
    }
    WS_TRY(ws_inputs_record(p->loader->inputs, p->path, ws_reader_checksum(p->reader), p->err));
    return link_nodes(p, graph);
}

ws_status ws_chakra_read_rank(const ws_loader *loader, const char *path, ws_loc from, ws_job *job,
                              uint32_t rank, ws_step_graph *graph, ws_error *err)
{
    parser p = {.loader = loader,
                .job = job,
                .rank = rank,
                .path = path,
                .err = err,
                .builder = {.file = path}};

    WS_TRY(ws_reader_open(path, from, &p.reader, err));
    ws_status status = read_file(&p, graph);
    ws_reader_close(p.reader);
    ws_arena_free(&p.builder.scratch);
    return status;
}

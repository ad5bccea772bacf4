#include "workload/job_reader.h"

#include "workload/chakra.h"
#include "workload/goal.h"
#include "workload/node_set.h"
#include "workload/step_syntax.h"
#include "workload/steps.h"

typedef struct {
    const char *name, *goal, *chakra;
    const ws_node *nodes, *buffers, *steps;
    uint64_t arrival;
    uint32_t repeat, in;
    double qos;
} job_fields;

static const ws_param job_params[] = {
    {"name", WS_FIELD(job_fields, name), .kind = WS_TEXT, .optional = true,
     .doc = "Names the job in results and for --set; by default its file's name."},
    {"nodes", WS_FIELD(job_fields, nodes), .kind = WS_NODE, .optional = true,
     .doc = "all, a list of ids, or a box {from: [x, y, z], to: [x, y, z]}."},
    {"repeat", WS_FIELD(job_fields, repeat), .kind = WS_COUNT, .fallback = "1", .min = "1",
     .max = "10000000", .doc = "Iterations; a node starts the next once it has ended the last."},
    {"arrival", WS_FIELD(job_fields, arrival), .kind = WS_TIME, .fallback = "0 ns",
     .max = "86400 s", .doc = "When the job starts."},
    {"qos", WS_FIELD(job_fields, qos), .kind = WS_REAL, .fallback = "0", .min = "0", .max = "1",
     .doc = "The share of its speed alone that the job must keep; 0 for no target."},
    {"buffers", WS_FIELD(job_fields, buffers), .kind = WS_NODE, .optional = true,
     .doc = "Named buffers, one of each on every node, that steps may share."},
    {"steps", WS_FIELD(job_fields, steps), .kind = WS_NODE, .optional = true,
     .doc = "What each node does."},
    {"goal", WS_FIELD(job_fields, goal), .kind = WS_TEXT, .optional = true,
     .doc = "A GOAL file, in place of steps."},
    {"chakra", WS_FIELD(job_fields, chakra), .kind = WS_TEXT, .optional = true,
     .doc = "A folder of Chakra files, or one file, in place of steps."},
    {"in", WS_FIELD(job_fields, in), .kind = WS_CHOICE, .choices = WS_MEMORY_NAMES,
     .optional = true, .doc = "Where a trace's messages lie: host for GOAL, gpu for Chakra."},
};

const ws_schema ws_job_schema = WS_SCHEMA("job", job_fields, job_params);

typedef struct {
    uint64_t size;
    uint32_t in;
    bool registered;
} buffer_fields;

static const ws_param buffer_params[] = {
    {"size", WS_FIELD(buffer_fields, size), .kind = WS_BYTES, .min = "1", .max = "1 TiB",
     .doc = "Bytes on each node."},
    {"in", WS_FIELD(buffer_fields, in), .kind = WS_CHOICE, .choices = WS_MEMORY_NAMES,
     .fallback = "gpu", .doc = "The memory that holds it."},
    {"registered", WS_FIELD(buffer_fields, registered), .kind = WS_BOOL, .fallback = "true",
     .doc = "Whether the NIC knows it from the start, if no step registers or deregisters it."},
};

const ws_schema ws_job_buffer_schema = WS_SCHEMA("buffer", buffer_fields, buffer_params);

static ws_status read_buffers(const ws_loader *loader, const ws_node *buffers, ws_job *job,
                              ws_error *err)
{
    if (buffers->type != WS_MAPPING && buffers->type != WS_NULL)
        return ws_fail(err, WS_EINPUT, buffers->loc,
                       "buffers: expected a mapping, such as {edge: {size: 1 MiB, in: gpu}}");
    WS_EACH_CHILD (item, buffers) {
        buffer_fields fields;
        WS_TRY(ws_params_read(&ws_job_buffer_schema, item, &fields, err));
        ws_job_buffer buffer = {.name = item->key,
                                .loc = item->key_loc,
                                .in = fields.in,
                                .place = {.bytes = fields.size, .exposed = true},
                                .registered = fields.registered};
        WS_TRY(ws_job_add_buffer(loader, job, buffer, err));
    }
    return WS_OK;
}

/* A trace has no addresses, so all its messages use one buffer to leave and one to land. */
static ws_status add_mailboxes(const ws_loader *loader, ws_job *job, ws_memory_kind in,
                               ws_error *err)
{
    uint64_t longest = 0;

    for (uint32_t rank = 0; rank < job->rank_count; rank++) {
        const ws_step_graph *graph = &job->graphs[rank];
        for (uint32_t i = 0; i < graph->step_count; i++) {
            const ws_step *step = &graph->steps[i];
            WS_TRY(ws_platform_check(loader->platform, step->kind, step->name,
                                     ws_step_loc(graph, step), err));
            if (step->kind == WS_STEP_SEND)
                longest = WS_MAX(longest, step->amount);
        }
    }
    for (uint32_t i = 0; i < job->collectives.count; i++)
        longest = WS_MAX(longest, ws_collective_result_bytes(&job->collectives.items[i].plan));
    WS_TRY(ws_job_add_region(loader, job, in, longest, false, job->loc, &job->outbox, err));
    WS_TRY(ws_job_add_region(loader, job, in, longest, true, job->loc, &job->inbox, err));
    for (uint32_t i = 0; i < job->collectives.count; i++) {
        job->collectives.items[i].from = job->outbox;
        job->collectives.items[i].into = job->inbox;
    }
    return WS_OK;
}

static ws_status read_trace(const ws_loader *loader, const job_fields *fields, ws_job *job,
                            ws_error *err)
{
    const ws_node *name = ws_node_find(job->source, fields->goal ? "goal" : "chakra");
    ws_memory_kind usual = fields->goal ? WS_IN_HOST : WS_IN_GPU;
    const char *path;

    WS_TRY(ws_inputs_find(loader->inputs, name->text, name->loc, &path, err));
    WS_TRY((fields->goal ? ws_goal_read : ws_chakra_read)(loader, path, name->loc, job, err));

    uint64_t operations = 0;
    for (size_t i = 0; i < WS_OPERATION_TYPES; i++)
        operations += job->operations[i].count;
    if (!operations)
        WS_TRY(ws_inputs_warn(loader->inputs, err, "%s: the trace holds no operations", path));
    return add_mailboxes(loader, job, fields->in == WS_MEMORIES ? usual : fields->in, err);
}

/* The results count a job's bytes in 63 bits. */
static ws_status check_total_bytes(const ws_job *job, ws_error *err)
{
    double bytes = 0;

    for (uint32_t rank = 0; rank < (job->is_trace ? job->rank_count : 1); rank++) {
        const ws_step_graph *graph = &job->graphs[rank];
        for (uint32_t i = 0; i < graph->step_count; i++) {
            const ws_step *step = &graph->steps[i];
            bool counted = step->kind == WS_STEP_PUT || step->kind == WS_STEP_GET;
            if (counted || step->kind == WS_STEP_SEND || step->kind == WS_STEP_COLLECTIVE)
                bytes +=
                    (double)step->amount * (counted ? job->transfers.items[step->detail].count : 1);
        }
    }
    if (bytes * job->repeat * (job->is_trace ? 1 : job->rank_count) < 0x1p63)
        return WS_OK;
    return ws_fail(err, WS_EINPUT, job->loc,
                   "job '%s' sends 8 EiB or more, over all its nodes and repeats", job->name);
}

ws_status ws_job_read(const ws_loader *loader, const ws_node *item, ws_job *job, ws_error *err)
{
    job_fields fields = {.in = WS_MEMORIES};

    WS_TRY(ws_params_read(&ws_job_schema, item, &fields, err));
    *job = (ws_job){.name = fields.name,
                    .loc = item->loc,
                    .source = item,
                    .repeat = fields.repeat,
                    .qos = fields.qos,
                    .arrival = fields.arrival};
    if ((fields.steps != NULL) + (fields.goal != NULL) + (fields.chakra != NULL) != 1)
        return ws_fail(err, WS_EINPUT, item->loc,
                       "job '%s' needs exactly one of steps, goal and chakra", job->name);
    if (fields.steps && fields.in != WS_MEMORIES)
        return ws_fail(err, WS_EINPUT, ws_node_find(item, "in")->key_loc,
                       "`in` is for goal and chakra; a step says `from` and `into`");
    WS_TRY(ws_node_set_read(loader, fields.nodes, &job->nodes, &job->rank_count, err));
    if (fields.buffers)
        WS_TRY(read_buffers(loader, fields.buffers, job, err));
    WS_TRY(fields.steps ? ws_steps_read(loader, fields.steps, job, err)
                        : read_trace(loader, &fields, job, err));
    return check_total_bytes(job, err);
}

#include "workload/steps.h"

#include "base/names.h"
#include "base/suggest.h"
#include "workload/node_set.h"
#include "workload/step_reader.h"

#include <string.h>

static ws_status read_takers(ws_step_reader *r, ws_step *step)
{
    const ws_node *value = r->fields.nodes;
    uint32_t *ids;

    r->takers = r->job->nodes;
    r->taker_count = r->job->rank_count;
    if (!value || (value->text && strcmp(value->text, "all") == 0))
        return WS_OK;

    bool *takes = WS_NEW(r->loader->arena, bool, r->loader->platform->node_count);
    if (!takes)
        return ws_fail_memory(r->err);
    WS_TRY(ws_node_set_read(r->loader, value, &ids, &r->taker_count, r->err));
    for (uint32_t i = 0; i < r->taker_count; i++) {
        if (!r->is_member[ids[i]])
            return ws_fail(r->err, WS_EINPUT, value->loc, "nodes: node %u is not one of the job's",
                           ids[i]);
        takes[ids[i]] = true;
    }
    r->takers = ids;
    step->nodes = takes;
    return WS_OK;
}

static ws_status read_details(ws_step_reader *r, ws_step *step)
{
    switch (step->kind) {
    case WS_STEP_KERNEL:
        return ws_kernel_step_read(r, step);
    case WS_STEP_COPY:
        return ws_copy_step_read(r, step);
    case WS_STEP_REGISTER:
    case WS_STEP_DEREGISTER:
        return ws_registration_step_read(r, step);
    case WS_STEP_PUT:
    case WS_STEP_GET:
        return ws_transfer_step_read(r, step);
    case WS_STEP_COLLECTIVE:
        return ws_collective_step_read(r, step);
    default:
        step->amount = r->fields.time;
        step->cpu = r->fields.cpu;
        return WS_OK;
    }
}

static ws_status read_step(ws_step_reader *r, const ws_node *item, ws_step_graph_builder *builder,
                           ws_names *names)
{
    WS_TRY(ws_step_fields_read(item, &r->fields, r->err));

    const char *name = r->fields.name;
    ws_loc loc = item->first->key_loc;
    ws_step step = {.kind = r->fields.kind,
                    .cpu = WS_NO_CPU,
                    .name = name ? name : item->first->key,
                    .line = loc.line,
                    .column = loc.column};
    if (name && ws_names_get(names, name) != WS_NO_NAME)
        return ws_fail(r->err, WS_EINPUT, loc, "the job already has a step named '%s'", name);
    if (name && !ws_names_add(names, &builder->scratch, name, builder->steps.count))
        return ws_fail_memory(r->err);
    WS_TRY(ws_platform_check(r->loader->platform, step.kind, step.name, loc, r->err));
    WS_TRY(read_takers(r, &step));
    WS_TRY(read_details(r, &step));
    return ws_step_graph_add_step(builder, step, r->err);
}

static ws_status wait_for(const ws_node *name, uint32_t waiter, ws_step_graph_builder *builder,
                          const ws_names *names, const ws_node *steps, ws_error *err)
{
    if (!name->text)
        return ws_fail(err, WS_EINPUT, name->loc, "after: expected the names of steps");

    uint32_t awaited = ws_names_get(names, name->text);
    if (awaited != WS_NO_NAME)
        return ws_step_graph_add_edge(builder, (ws_step_edge){awaited, waiter, false}, err);

    ws_suggestion nearest = {.typed = name->text};
    WS_EACH_CHILD (item, steps) {
        const ws_node *known = ws_node_find(item->first, "name");
        if (known)
            ws_suggestion_offer(&nearest, known->text, strlen(known->text));
    }
    ws_error_set(err, WS_EINPUT, name->loc, "after: no step has the name '%s'", name->text);
    ws_suggestion_append(&nearest, err);
    return WS_EINPUT;
}

static ws_status link_steps(const ws_node *steps, ws_step_graph_builder *builder,
                            const ws_names *names, ws_error *err)
{
    uint32_t index = 0;

    for (const ws_node *item = steps->first; item; item = item->next, index++) {
        const ws_node *after = ws_node_find(item->first, "after");
        if (after && after->type == WS_SEQUENCE) {
            WS_EACH_CHILD (name, after)
                WS_TRY(wait_for(name, index, builder, names, steps, err));
        } else if (after) {
            WS_TRY(wait_for(after, index, builder, names, steps, err));
        } else if (index > 0) {
            WS_TRY(ws_step_graph_add_edge(builder, (ws_step_edge){index - 1, index, false}, err));
        }
    }
    return WS_OK;
}

static ws_status read_graph(ws_step_reader *r, const ws_node *steps, ws_step_graph_builder *builder)
{
    uint32_t node_count = r->loader->platform->node_count;
    ws_step_graph *graph = WS_NEW(r->loader->arena, ws_step_graph, 1);
    ws_names names = {0};

    r->is_member = WS_NEW(&builder->scratch, bool, node_count);
    r->is_guest = WS_NEW(&builder->scratch, bool, node_count);
    r->registration_seen = WS_NEW(&builder->scratch, bool, r->job->buffers.count);
    if (!graph || !r->is_member || !r->is_guest || !r->registration_seen)
        return ws_fail_memory(r->err);
    for (uint32_t rank = 0; rank < r->job->rank_count; rank++)
        r->is_member[r->job->nodes[rank]] = true;
    for (uint32_t i = 0; i < r->job->buffers.count; i++)
        if (!ws_names_add(&r->buffer_names, &builder->scratch, r->job->buffers.items[i].name, i))
            return ws_fail_memory(r->err);
    WS_EACH_CHILD (item, steps) {
        if (ws_node_find(item, "kernel"))
            r->default_memory = WS_IN_GPU;
    }

    WS_EACH_CHILD (item, steps)
        WS_TRY(read_step(r, item, builder, &names));
    WS_TRY(link_steps(steps, builder, &names, r->err));
    r->job->graphs = graph;
    return ws_step_graph_build(builder, r->loader->arena, graph, r->err);
}

ws_status ws_steps_read(const ws_loader *loader, const ws_node *steps, ws_job *job, ws_error *err)
{
    ws_step_reader reader = {
        .loader = loader, .job = job, .err = err, .default_memory = WS_IN_HOST};
    ws_step_graph_builder builder = {.file = steps->loc.file};

    if (steps->type != WS_SEQUENCE || !steps->count)
        return ws_fail(err, WS_EINPUT, steps->loc, "steps: expected a list of at least one step");
    ws_status status = read_graph(&reader, steps, &builder);
    ws_arena_free(&builder.scratch);
    return status;
}

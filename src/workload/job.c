#include "workload/job.h"

#include <inttypes.h>
#include <string.h>

enum { COLLECTIVES_MAX = 10000 };

uint32_t ws_transfer_peer(const ws_platform *platform, const ws_transfer *transfer, uint32_t node)
{
    if (transfer->direction == WS_NO_DIRECTION)
        return transfer->peer;
    return ws_fabric_neighbor(platform->fabric, node, transfer->direction);
}

static ws_status check_mapping(const ws_loader *loader, const ws_mapping_view *view,
                               const uint32_t *chosen, ws_loc loc, ws_error *err)
{
    const ws_platform *platform = loader->platform;
    bool *unused = WS_NEW(loader->arena, bool, platform->node_count);

    if (!unused)
        return ws_fail_memory(err);
    for (uint32_t i = 0; i < view->node_count; i++)
        unused[view->nodes[i]] = true;
    for (uint32_t rank = 0; rank < view->rank_count; rank++) {
        if (chosen[rank] >= platform->node_count || !unused[chosen[rank]])
            return ws_fail(err, WS_EINPUT, loc,
                           "the mapping policy '%s' put rank %u on node %u, but each rank needs "
                           "one of the job's nodes to itself",
                           platform->mapping->policy.name, rank, chosen[rank]);
        unused[chosen[rank]] = false;
    }
    return WS_OK;
}

ws_status ws_job_make_ranks(const ws_loader *loader, ws_job *job, uint64_t count, ws_loc loc,
                            ws_step_graph **graphs, ws_error *err)
{
    const ws_platform *platform = loader->platform;

    if (count == 0)
        return ws_fail(err, WS_EINPUT, loc, "a trace needs at least one rank");
    if (count > job->rank_count)
        return ws_fail(err, WS_EINPUT, loc, "%" PRIu64 " ranks need as many nodes, but %s has %u%s",
                       count, job->rank_count == platform->node_count ? "the machine" : "the job",
                       job->rank_count,
                       job->rank_count == platform->node_count ? "; enlarge fabric.shape" : "");

    ws_mapping_view view = {job->nodes, job->rank_count, (uint32_t)count, {0}, loader->seed};
    uint32_t *chosen = WS_NEW(loader->arena, uint32_t, view.node_count);
    *graphs = WS_NEW(loader->arena, ws_step_graph, count);
    if (!chosen || !*graphs)
        return ws_fail_memory(err);
    memcpy(view.radix, platform->radix, sizeof view.radix);
    memcpy(chosen, view.nodes, view.node_count * sizeof *chosen);
    platform->mapping->arrange(platform->mapping_params, &view, chosen);
    WS_TRY(check_mapping(loader, &view, chosen, loc, err));

    job->nodes = chosen;
    job->rank_count = view.rank_count;
    job->graphs = *graphs;
    job->is_trace = true;
    return WS_OK;
}

ws_status ws_job_add_buffer(const ws_loader *loader, ws_job *job, ws_job_buffer buffer,
                            ws_error *err)
{
    bool exposed = buffer.place.exposed;

    if (loader->platform->nic)
        WS_TRY(ws_nic_place(loader->platform->nic, &job->layout, buffer.in, buffer.place.bytes,
                            buffer.loc, &buffer.place, err));
    buffer.place.exposed = exposed;
    return WS_VEC_PUSH(loader->arena, &job->buffers, buffer) ? WS_OK : ws_fail_memory(err);
}

ws_status ws_job_add_region(const ws_loader *loader, ws_job *job, ws_memory_kind in, uint64_t bytes,
                            bool exposed, ws_loc loc, ws_nic_region *out, ws_error *err)
{
    ws_job_buffer buffer = {
        .loc = loc, .in = in, .place = {.bytes = bytes, .exposed = exposed}, .registered = true};

    *out = (ws_nic_region){0};
    if (bytes == 0)
        return WS_OK;
    WS_TRY(ws_job_add_buffer(loader, job, buffer, err));
    out->buffer = job->buffers.items[job->buffers.count - 1].place.address;
    return WS_OK;
}

static bool same_collective(const ws_job_collective *one, const ws_job_collective *other)
{
    const ws_collective *a = &one->plan;
    const ws_collective *b = &other->plan;

    return a->bytes == b->bytes && a->kind == b->kind && a->root == b->root && a->op == b->op &&
           a->type == b->type && one->from_memory == other->from_memory &&
           one->into_memory == other->into_memory && !one->named_buffer && !other->named_buffer &&
           a->member_count == b->member_count &&
           (a->members == b->members ||
            memcmp(a->members, b->members, a->member_count * sizeof *a->members) == 0);
}

ws_status ws_job_use_collective(const ws_loader *loader, ws_job *job,
                                const ws_job_collective *collective, uint32_t *index, ws_error *err)
{
    for (*index = 0; *index < job->collectives.count; ++*index) {
        if (same_collective(&job->collectives.items[*index], collective))
            break;
    }
    if (*index == COLLECTIVES_MAX)
        return ws_fail(err, WS_EINPUT, collective->plan.loc,
                       "a job can have at most %d different collectives", COLLECTIVES_MAX);
    if (*index == job->collectives.count &&
        !WS_VEC_PUSH(loader->arena, &job->collectives, *collective))
        return ws_fail_memory(err);
    job->collectives.items[*index].uses++;
    return WS_OK;
}

uint64_t ws_collective_result_bytes(const ws_collective *collective)
{
    return collective->bytes * (collective->kind == WS_ALLGATHER ? collective->member_count : 1);
}

ws_status ws_platform_check(const ws_platform *platform, ws_step_kind kind, const char *name,
                            ws_loc loc, ws_error *err)
{
    const char *absent;

    switch (kind) {
    case WS_STEP_COMPUTE:
        return WS_OK;
    case WS_STEP_KERNEL:
        absent = platform->gpu ? NULL : "gpu";
        break;
    case WS_STEP_COPY:
    case WS_STEP_REGISTER:
    case WS_STEP_DEREGISTER:
        absent = platform->nic ? NULL : "nic";
        break;
    default:
        absent = platform->fabric ? NULL : "fabric";
    }
    if (!absent)
        return WS_OK;
    return ws_fail(err, WS_EINPUT, loc, "step '%s' needs a %s, but the machine has no '%s' section",
                   name, absent, absent);
}

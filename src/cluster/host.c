#include "cluster/host.h"

#include "cluster/dispatch.h"
#include "cluster/runner.h"
#include "cluster/tenant.h"

static void handle(ws_component *component, uint32_t kind, uint64_t argument)
{
    ws_host *host = (ws_host *)component;

    if (kind == WS_JOB_ARRIVES)
        ws_runner_arrive(host->runners[argument]);
    else
        ws_runner_end_step(host->runners[argument >> 32], (uint32_t)argument);
}

static void complete(ws_component *component, const ws_nic_completion *completion)
{
    ws_runner_complete(((ws_host *)component)->runners[completion->job], completion);
}

static void describe_wait(const ws_component *component, ws_error *err)
{
    const ws_host *host = (const ws_host *)component;

    for (uint32_t job = 0; job < host->cluster->plan.job_count; job++) {
        if (host->runners[job] && !host->runners[job]->finished)
            ws_runner_describe_wait(host->runners[job], err);
    }
}

static uint32_t count_launches(const ws_runner *runner)
{
    const ws_job *job = runner->run->job;
    uint32_t count = 0;

    for (uint32_t i = 0; i < runner->graph->step_count; i++) {
        const ws_step *step = &runner->graph->steps[i];
        if (step->kind == WS_STEP_KERNEL && ws_job_takes(job, step, runner->rank))
            count += job->kernel_steps.items[step->detail].list.count;
    }
    return count;
}

static bool uses_gpu_memory(const ws_job *job)
{
    for (uint32_t i = 0; i < job->buffers.count; i++) {
        if (job->buffers.items[i].in == WS_IN_GPU)
            return true;
    }
    return false;
}

/* A GPU that no kernel and no DMA would touch is not built. */
static ws_status add_gpu(ws_host *host, ws_error *err)
{
    const ws_cluster *cluster = host->cluster;
    ws_partition *partition = host->component.partition;
    ws_arena *arena = ws_partition_arena(partition);
    ws_gpu_job *tenants = WS_NEW(arena, ws_gpu_job, host->runner_count);
    uint32_t *jobs = WS_NEW(arena, uint32_t, host->runner_count);
    uint32_t count = 0;
    bool takes_dma = false;

    if (!tenants || !jobs)
        return ws_fail_memory(err);
    for (uint32_t job = 0; job < cluster->plan.job_count; job++) {
        ws_runner *runner = host->runners[job];
        if (!runner)
            continue;
        takes_dma |= cluster->plan.machine->platform.nic && uses_gpu_memory(runner->run->job);
        runner->launches = count_launches(runner);
        runner->gpu_job = runner->launches ? count : WS_ABSENT;
        if (runner->gpu_job == WS_ABSENT)
            continue;
        jobs[count] = job;
        tenants[count++] = ws_tenant_of(&cluster->plan, job);
        if (!cluster->timings)
            WS_TRY(ws_tenant_buffers(runner->run->job, arena, &runner->buffers, err));
    }
    if (cluster->timings && count)
        return ws_replay_create(cluster->timings, partition, host->node, jobs, count, &host->replay,
                                err);
    if (!cluster->timings && cluster->gpu && (count || takes_dma))
        return ws_gpu_create(cluster->gpu, partition, host->node, tenants, count, &host->gpu, err);
    return WS_OK;
}

static ws_status add_nic(ws_host *host, ws_error *err)
{
    const ws_cluster *cluster = host->cluster;
    ws_nic_setup setup = {.node = host->node,
                          .job_count = cluster->plan.job_count,
                          .seed = cluster->plan.seed,
                          .counts = host->block->nic,
                          .host = &host->component,
                          .complete = complete};

    if (host->gpu)
        setup.memory[WS_IN_GPU] = ws_gpu_memory_port(host->gpu);
    WS_TRY(ws_nic_create(cluster->plan.machine->platform.nic, host->component.partition, &setup,
                         &host->nic, err));
    if (cluster->fabric) {
        ws_endpoint endpoint = ws_nic_endpoint(host->nic);
        ws_nic_attach(host->nic, ws_fabric_attach(cluster->fabric, host->node, &endpoint));
    }
    for (uint32_t job = 0; job < cluster->plan.job_count; job++) {
        const ws_job *owner = &cluster->plan.jobs[job];
        for (uint32_t i = 0; host->runners[job] && i < owner->buffers.count; i++) {
            if (owner->buffers.items[i].registered)
                WS_TRY(ws_nic_preregister(host->nic, job, owner->buffers.items[i].place, err));
        }
    }
    return WS_OK;
}

static ws_status add_direct(ws_host *host, ws_error *err)
{
    const ws_cluster *cluster = host->cluster;
    ws_direct_setup setup = {.config = &cluster->plan.machine->cluster,
                             .fabric = cluster->fabric,
                             .node = host->node,
                             .message_ps = host->block->direct_message_ps,
                             .host = &host->component,
                             .complete = complete};

    WS_TRY(ws_direct_create(&setup, &host->direct, err));
    for (uint32_t job = 0; job < cluster->plan.job_count; job++) {
        if (host->runners[job])
            WS_TRY(ws_direct_join(host->direct,
                                  &(ws_nic_member){.job = job, .collective = WS_UNICAST}, err));
    }
    return WS_OK;
}

static ws_status start_host(ws_host *host, ws_error *err)
{
    static const ws_component_type type = {.handle = handle, .describe_wait = describe_wait};
    const ws_cluster *cluster = host->cluster;
    ws_partition *partition = ws_engine_partition(cluster->engine, cluster->block_of[host->node]);

    WS_TRY(ws_component_init(&host->component, &type, partition, WS_RANK_HOST, host->node, err));
    for (uint32_t job = 0; job < cluster->plan.job_count; job++) {
        if (host->runners[job])
            WS_TRY(ws_runner_init(host->runners[job], err));
    }
    WS_TRY(add_gpu(host, err));
    for (uint32_t job = 0; job < cluster->plan.job_count; job++) {
        if (host->runners[job] && cluster->jobs[job].arrival)
            ws_dispatch_presence(host->runners[job], false);
    }
    if (cluster->plan.machine->platform.nic)
        return add_nic(host, err);
    return cluster->fabric ? add_direct(host, err) : WS_OK;
}

static ws_status place_runner(ws_cluster *cluster, uint32_t job, uint32_t rank, ws_error *err)
{
    uint32_t node = cluster->plan.jobs[job].nodes[rank];
    uint32_t block = cluster->block_of[node];
    ws_arena *arena = ws_partition_arena(ws_engine_partition(cluster->engine, block));
    ws_runner *runner = &cluster->jobs[job].runners[rank];
    ws_host *host = cluster->hosts[node];

    if (!host) {
        host = cluster->hosts[node] = WS_NEW(arena, ws_host, 1);
        if (!host || !(host->runners = WS_NEW(arena, ws_runner *, cluster->plan.job_count)))
            return ws_fail_memory(err);
        host->cluster = cluster;
        host->block = cluster->blocks[block];
        host->node = node;
    }
    host->runners[job] = runner;
    host->runner_count++;
    *runner = (ws_runner){.host = host, .run = &cluster->jobs[job], .job = job, .rank = rank};
    return WS_OK;
}

static ws_status join_collective(const ws_cluster *cluster, uint32_t job, uint32_t index,
                                 ws_error *err)
{
    const ws_job_collective *collective = &cluster->plan.jobs[job].collectives.items[index];
    uint32_t id = cluster->jobs[job].collectives[index].id;

    for (uint32_t i = 0; i < collective->plan.member_count; i++) {
        const ws_host *host = cluster->hosts[collective->plan.members[i]];
        ws_collective_role role = ws_fabric_role(cluster->fabric, id, i);
        ws_nic_member member = {.job = job,
                                .collective = id,
                                .sends = role.sends,
                                .receives = role.receives,
                                .from = collective->from,
                                .into = collective->into,
                                .send_bytes = role.send_bytes,
                                .receive_bytes = role.receive_bytes};
        host->runners[job]->memberships[index].role = role;
        WS_TRY(host->nic ? ws_nic_join(host->nic, &member, err)
                         : ws_direct_join(host->direct, &member, err));
    }
    return WS_OK;
}

ws_status ws_hosts_create(ws_cluster *cluster, ws_error *err)
{
    const ws_cluster_plan *plan = &cluster->plan;

    for (uint32_t job = 0; job < plan->job_count; job++) {
        uint32_t count = plan->jobs[job].rank_count + plan->jobs[job].guest_count;
        cluster->jobs[job].runners = WS_NEW(cluster->arena, ws_runner, count);
        if (!cluster->jobs[job].runners)
            return ws_fail_memory(err);
        for (uint32_t rank = 0; rank < count; rank++)
            WS_TRY(place_runner(cluster, job, rank, err));
    }
    for (uint32_t node = 0; node < plan->machine->platform.node_count; node++) {
        if (cluster->hosts[node])
            WS_TRY(start_host(cluster->hosts[node], err));
    }
    for (uint32_t job = 0; job < plan->job_count; job++) {
        for (uint32_t i = 0; i < plan->jobs[job].collectives.count; i++)
            WS_TRY(join_collective(cluster, job, i, err));
    }
    return WS_OK;
}

ws_status ws_host_finish(const ws_host *host, ws_error *err)
{
    if (host->gpu)
        WS_TRY(ws_gpu_finish(host->gpu, host->cluster->sharing, err));
    return host->nic && !host->cluster->stopped_at ? ws_nic_finish(host->nic, err) : WS_OK;
}

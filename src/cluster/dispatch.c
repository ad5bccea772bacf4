#include "cluster/dispatch.h"

#include "cluster/runner.h"

static void count_messages(ws_runner *runner, uint32_t count, uint64_t bytes)
{
    if (ws_runner_is_counted(runner)) {
        runner->tally->messages += count;
        runner->tally->bytes += count * bytes;
    }
}

static bool launch_kernels(ws_runner *runner, const ws_step *step, uint32_t index)
{
    const ws_kernel_step *kernels = &runner->run->job->kernel_steps.items[step->detail];
    ws_host *host = runner->host;
    ws_gpu_work work = {.job = runner->gpu_job,
                        .kernels = kernels->list,
                        .buffers = runner->buffers,
                        .started = &runner->kernel_began[step->detail],
                        .done = ws_runner_notice(runner, index)};

    if (!kernels->list.count)
        return false;
    if (runner->tally->kernels && ws_runner_is_counted(runner))
        work.counts = runner->tally->kernels + kernels->first;
    if (runner->run->kernels && runner->iteration == 0 && host->node == kernels->node)
        work.results = runner->run->kernels + kernels->first;
    if (host->replay)
        ws_replay_submit(host->replay, &work, step->detail, runner->iteration > 0);
    else
        ws_gpu_submit(host->gpu, &work);
    return true;
}

static bool transfer(ws_runner *runner, const ws_step *step, uint64_t cookie)
{
    const ws_transfer *details = &runner->run->job->transfers.items[step->detail];
    ws_host *host = runner->host;
    ws_nic_transfer request = {
        .job = runner->job,
        .peer = ws_transfer_peer(&host->cluster->plan.machine->platform, details, host->node),
        .local = details->local,
        .remote = details->remote,
        .bytes = step->amount,
        .count = details->count,
        .cookie = cookie};

    if (request.peer == WS_FABRIC_NO_NODE)
        return false;
    count_messages(runner, request.count, request.bytes);
    if (host->nic)
        (step->kind == WS_STEP_PUT ? ws_nic_put : ws_nic_get)(host->nic, &request);
    else
        (step->kind == WS_STEP_PUT ? ws_direct_put : ws_direct_get)(host->direct, &request);
    return true;
}

static void exchange(ws_runner *runner, const ws_step *step, uint64_t cookie)
{
    const ws_job *job = runner->run->job;
    bool sends = step->kind == WS_STEP_SEND;
    uint32_t peer = step->peer == WS_ANY_PEER ? WS_ANY_PEER : job->nodes[step->peer];
    ws_nic_message message = {.envelope = {runner->job, peer, step->tag},
                              .local = sends ? job->outbox : job->inbox,
                              .bytes = step->amount,
                              .cookie = cookie};

    count_messages(runner, sends, step->amount);
    if (runner->host->nic)
        (sends ? ws_nic_send : ws_nic_receive)(runner->host->nic, &message);
    else
        (sends ? ws_direct_send : ws_direct_receive)(runner->host->direct, &message);
}

static void raise_to(_Atomic ws_time *latest, ws_time time)
{
    ws_time seen = atomic_load(latest);

    while (seen < time && !atomic_compare_exchange_weak(latest, &seen, time))
        continue;
}

static bool join_collective(ws_runner *runner, const ws_step *step, uint64_t cookie,
                            uint64_t *round)
{
    const ws_planned_collective *planned = &runner->run->collectives[step->detail];
    ws_membership *member = &runner->memberships[step->detail];
    ws_host *host = runner->host;

    if (!member->role.sends && !member->role.receives)
        return false;
    *round = member->rounds++;
    if (member->role.sends && *round < planned->rounds)
        raise_to(&planned->joined[*round], ws_now(&host->component));
    count_messages(runner, member->role.sends, member->role.send_bytes);
    if (host->nic)
        ws_nic_collective(host->nic, planned->id, cookie);
    else
        ws_direct_collective(host->direct, planned->id, cookie);
    return true;
}

static void use_memory(ws_runner *runner, const ws_step *step, uint64_t cookie)
{
    const ws_job *job = runner->run->job;
    const ws_transfer *details = &job->transfers.items[step->detail];
    ws_nic_copy_request copy = {runner->job, details->into,
                                details->local.buffer + details->local.offset, step->amount,
                                cookie};

    if (step->kind == WS_STEP_COPY)
        ws_nic_copy(runner->host->nic, &copy);
    else
        (step->kind == WS_STEP_REGISTER ? ws_nic_register : ws_nic_deregister)(
            runner->host->nic, runner->job, job->buffers.items[details->buffer].place, cookie);
}

bool ws_dispatch(ws_runner *runner, uint32_t index, uint64_t *round)
{
    const ws_step *step = &runner->graph->steps[index];
    uint64_t cookie = ws_runner_cookie(runner, index);

    switch (step->kind) {
    case WS_STEP_COMPUTE:
        if (step->amount)
            ws_notify(ws_runner_notice(runner, index),
                      ws_now(&runner->host->component) + step->amount);
        return step->amount > 0;
    case WS_STEP_KERNEL:
        return launch_kernels(runner, step, index);
    case WS_STEP_PUT:
    case WS_STEP_GET:
        return transfer(runner, step, cookie);
    case WS_STEP_SEND:
    case WS_STEP_RECV:
        exchange(runner, step, cookie);
        return true;
    case WS_STEP_COLLECTIVE:
        return join_collective(runner, step, cookie, round);
    default:
        use_memory(runner, step, cookie);
        return true;
    }
}

ws_time ws_dispatch_last_join(const ws_runner *runner, uint32_t index, uint64_t round)
{
    const ws_step *step = &runner->graph->steps[index];

    if (step->kind != WS_STEP_COLLECTIVE || !runner->memberships[step->detail].role.receives)
        return 0;

    const ws_planned_collective *planned = &runner->run->collectives[step->detail];
    return round < planned->rounds ? atomic_load(&planned->joined[round]) : 0;
}

void ws_dispatch_presence(ws_runner *runner, bool present)
{
    if (runner->gpu_job == WS_ABSENT)
        return;
    if (runner->host->replay)
        ws_replay_presence(runner->host->replay, runner->gpu_job, present);
    else
        (present ? ws_gpu_admit : ws_gpu_retire)(runner->host->gpu, runner->gpu_job);
}

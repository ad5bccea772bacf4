#include "cluster/cluster.h"

#include "base/json.h"
#include "cluster/blocks.h"
#include "cluster/host.h"
#include "cluster/tenant.h"
#include "workload/unmatched.h"

#include <math.h>

static bool make_tally(const ws_cluster_plan *plan, const ws_job *job, ws_arena *arena,
                       ws_job_tally *tally)
{
    tally->iteration_ps = WS_NEW(arena, ws_histogram, 1);
    if (!tally->iteration_ps || plan->alone)
        return tally->iteration_ps != NULL;
    tally->kernels = ws_tenant_counts(arena, job->kernel_count);
    return tally->kernels != NULL;
}

/* In the partition's own arena, so that no two threads write to one cache line. */
static ws_block *make_block(const ws_cluster_plan *plan, ws_arena *arena)
{
    ws_block *block = WS_NEW(arena, ws_block, 1);

    if (!block || !(block->jobs = WS_NEW(arena, ws_job_tally, plan->job_count)))
        return NULL;
    for (uint32_t job = 0; job < plan->job_count; job++) {
        if (!make_tally(plan, &plan->jobs[job], arena, &block->jobs[job]))
            return NULL;
    }
    if (plan->machine->platform.nic)
        block->nic = ws_nic_counts_new(arena, plan->job_count);
    else
        block->direct_message_ps = WS_NEW(arena, ws_histogram, plan->job_count);
    return block->nic || block->direct_message_ps ? block : NULL;
}

static ws_status make_engine(ws_cluster *cluster, ws_error *err)
{
    const ws_platform *platform = &cluster->plan.machine->platform;
    ws_time lookahead = platform->fabric ? ws_fabric_lookahead(platform->fabric) : 0;

    cluster->block_count = ws_blocks_assign(&cluster->plan, cluster->block_of);
    cluster->blocks = WS_NEW(cluster->arena, ws_block *, cluster->block_count);
    if (!cluster->blocks)
        return ws_fail_memory(err);
    WS_TRY(ws_engine_create(cluster->arena, cluster->block_count,
                            lookahead ? lookahead : WS_USUAL_WINDOW, &cluster->engine, err));
    for (uint32_t i = 0; i < cluster->block_count; i++) {
        ws_partition *partition = ws_engine_partition(cluster->engine, i);
        ws_partition_record(partition, cluster->plan.recorder);
        cluster->blocks[i] = make_block(&cluster->plan, ws_partition_arena(partition));
        if (!cluster->blocks[i])
            return ws_fail_memory(err);
    }
    if (!platform->fabric)
        return WS_OK;

    ws_fabric_layout layout = {cluster->engine, cluster->block_count, cluster->block_of,
                               cluster->plan.seed};
    return ws_fabric_create(cluster->arena, platform->fabric, &layout, &cluster->fabric, err);
}

static ws_status plan_collectives(ws_cluster *cluster, ws_job_run *run, ws_error *err)
{
    const ws_job *job = run->job;

    run->collectives = WS_NEW(cluster->arena, ws_planned_collective, job->collectives.count);
    if (!run->collectives)
        return ws_fail_memory(err);
    for (uint32_t i = 0; i < job->collectives.count; i++) {
        const ws_job_collective *collective = &job->collectives.items[i];
        ws_planned_collective *planned = &run->collectives[i];
        planned->rounds = collective->uses / (job->is_trace ? job->rank_count : 1) * job->repeat;
        planned->joined = WS_NEW(cluster->arena, _Atomic ws_time, planned->rounds);
        if (!planned->joined)
            return ws_fail_memory(err);
        WS_TRY(ws_fabric_plan(cluster->fabric, &collective->plan, &planned->id, err));
    }
    return WS_OK;
}

static ws_status make_kernel_entries(ws_arena *arena, ws_job_run *run, ws_error *err)
{
    run->kernels = WS_NEW(arena, json_t *, run->job->kernel_count);
    if (!run->kernels)
        return ws_fail_memory(err);
    for (uint32_t i = 0; i < run->job->kernel_count; i++) {
        if (!(run->kernels[i] = ws_json_keep(arena, json_object())))
            return ws_fail_memory(err);
    }
    return WS_OK;
}

/* Relaunched jobs can starve another for ever, as under strict priority. So they stop once every
 * job could have run a hundred times over, one after another. */
static ws_time relaunch_deadline(const ws_cluster_plan *plan)
{
    enum { TURNS = 100 };
    const ws_gpu_config *gpu = plan->machine->platform.gpu;
    ws_u128 deadline = 0;

    if (!plan->baselines || !gpu || !ws_gpu_config_steady(gpu))
        return 0;
    for (uint32_t job = 0; job < plan->job_count; job++)
        deadline += plan->jobs[job].arrival +
                    (ws_u128)TURNS * ws_breakdown_total(&plan->baselines[job].path);
    return (ws_time)WS_MIN(deadline, WS_TIME_MAX);
}

ws_status ws_cluster_create(ws_arena *arena, const ws_cluster_plan *plan, ws_cluster **out,
                            ws_error *err)
{
    const ws_machine *machine = plan->machine;
    ws_cluster *cluster = WS_NEW(arena, ws_cluster, 1);

    if (!cluster)
        return ws_fail_memory(err);
    *cluster = (ws_cluster){.plan = *plan,
                            .arena = arena,
                            .gpu = plan->alone ? machine->gpu_alone : machine->platform.gpu,
                            .relaunch_until = relaunch_deadline(plan),
                            .block_of = WS_NEW(arena, uint32_t, machine->platform.node_count),
                            .hosts = WS_NEW(arena, ws_host *, machine->platform.node_count),
                            .jobs = WS_NEW(arena, ws_job_run, plan->job_count),
                            .sharing = ws_sharing_counts_new(arena)};
    if (!cluster->block_of || !cluster->hosts || !cluster->jobs || !cluster->sharing)
        return ws_fail_memory(err);
    *out = cluster;
    WS_TRY(make_engine(cluster, err));
    if (plan->study)
        return ws_fabric_load_study(cluster->fabric, plan->study, err);
    if (cluster->gpu && machine->cluster.reuse_kernels)
        WS_TRY(ws_timings_create(arena, &cluster->plan, cluster->gpu, cluster->sharing,
                                 &cluster->timings, err));
    for (uint32_t job = 0; job < plan->job_count; job++) {
        ws_job_run *run = &cluster->jobs[job];
        run->job = &plan->jobs[job];
        run->arrival = plan->alone ? 0 : run->job->arrival;
        if (run->job->kernel_count && !ws_sharing_counts_list(cluster->sharing, run->job->name))
            return ws_fail_memory(err);
        WS_TRY(plan_collectives(cluster, run, err));
        if (!plan->alone)
            WS_TRY(make_kernel_entries(arena, run, err));
    }
    return WS_OK;
}

const ws_fabric *ws_cluster_fabric(const ws_cluster *cluster)
{
    return cluster->fabric;
}

static bool all_jobs_finished(const ws_cluster *cluster)
{
    for (uint32_t i = 0; i < cluster->block_count; i++) {
        if (cluster->blocks[i]->unfinished)
            return false;
    }
    return true;
}

static bool finished(void *context)
{
    const ws_cluster *cluster = context;

    return cluster->plan.study ? ws_fabric_is_drained(cluster->fabric) : all_jobs_finished(cluster);
}

double ws_cluster_share_done(const ws_cluster *cluster)
{
    /* Roughly what a simulated launch costs the host, beside any other step. */
    enum { STEPS_A_LAUNCH = 100 };
    double done = 0;
    double total = 0;

    for (const ws_job_run *run = cluster->jobs; run < cluster->jobs + cluster->plan.job_count;
         run++) {
        for (uint32_t rank = 0; rank < run->job->rank_count; rank++) {
            const ws_runner *runner = &run->runners[rank];
            bool simulated = runner->host->gpu && runner->gpu_job != WS_ABSENT;
            double steps = (double)run->job->repeat * runner->graph->step_count;
            double launches = simulated ? (double)run->job->repeat * runner->launches : 0;
            total += steps + STEPS_A_LAUNCH * launches;
            done += fmin((double)runner->steps_done, steps);
            if (simulated)
                done += STEPS_A_LAUNCH *
                        fmin(ws_gpu_launches_done(runner->host->gpu, runner->gpu_job), launches);
        }
    }
    return total > 0 ? done / total : -1;
}

static ws_status after_window(void *context, ws_time end, bool *stop, ws_error *err)
{
    ws_cluster *cluster = context;
    ws_watcher watcher = cluster->watcher;

    if (cluster->plan.study)
        ws_fabric_after_window(cluster->fabric, end);
    if (cluster->relaunch_until && all_jobs_finished(cluster)) {
        cluster->stopped_at = end;
        *stop = true;
    }
    if (watcher.watch && !watcher.watch(watcher.context, cluster, end))
        return ws_fail(err, WS_ECANCELLED, WS_NOWHERE, "the run was cancelled");
    return WS_OK;
}

/* Puts the message that has no partner, if there is one, before the list of who waits. */
static ws_status explain_deadlock(const ws_cluster *cluster, ws_error *err)
{
    ws_error cause;

    for (uint32_t job = 0; job < cluster->plan.job_count; job++) {
        if (ws_job_check_matches(&cluster->plan.jobs[job], &cause) == WS_EDEADLOCK) {
            ws_error_append(&cause, "\n%s", err->message);
            *err = cause;
            break;
        }
    }
    return WS_EDEADLOCK;
}

static void merge_block(const ws_cluster *cluster, ws_block *into, const ws_block *from)
{
    if (into->nic)
        ws_nic_counts_merge(into->nic, from->nic);
    for (uint32_t job = 0; job < cluster->plan.job_count; job++) {
        ws_job_tally *tally = &into->jobs[job];
        tally->messages += from->jobs[job].messages;
        tally->bytes += from->jobs[job].bytes;
        ws_histogram_merge(tally->iteration_ps, from->jobs[job].iteration_ps);
        if (!into->nic)
            ws_histogram_merge(&into->direct_message_ps[job], &from->direct_message_ps[job]);
        for (uint32_t i = 0; tally->kernels && i < cluster->plan.jobs[job].kernel_count; i++)
            ws_kernel_counts_merge(tally->kernels[i], from->jobs[job].kernels[i]);
    }
}

/* Leaves the whole run's counts in the first block. */
static ws_status settle(ws_cluster *cluster, ws_error *err)
{
    for (uint32_t job = 0; job < cluster->plan.job_count; job++) {
        if (!ws_job_is_balanced(&cluster->plan.jobs[job]))
            WS_TRY(ws_job_check_matches(&cluster->plan.jobs[job], err));
    }
    for (uint32_t node = 0; node < cluster->plan.machine->platform.node_count; node++) {
        if (cluster->hosts[node])
            WS_TRY(ws_host_finish(cluster->hosts[node], err));
    }
    for (uint32_t i = 1; i < cluster->block_count; i++)
        merge_block(cluster, cluster->blocks[0], cluster->blocks[i]);
    if (cluster->blocks[0]->nic && !cluster->stopped_at)
        WS_TRY(ws_nic_counts_check(cluster->blocks[0]->nic, err));
    return cluster->fabric ? ws_fabric_finish(cluster->fabric, err) : WS_OK;
}

ws_status ws_cluster_run(ws_cluster *cluster, ws_watcher watcher, ws_error *err)
{
    ws_supervisor supervisor = {cluster, after_window, finished};

    cluster->watcher = watcher;
    WS_TRY(ws_hosts_create(cluster, err));
    ws_status status = ws_engine_run(cluster->engine, &supervisor, err);
    if (status == WS_EDEADLOCK)
        return explain_deadlock(cluster, err);
    return status == WS_OK ? settle(cluster, err) : status;
}

ws_baseline ws_cluster_outcome(const ws_cluster *cluster, uint32_t job)
{
    const ws_job_run *run = &cluster->jobs[job];
    ws_baseline outcome = {0};

    for (uint32_t rank = 0; rank < run->job->rank_count + run->job->guest_count; rank++) {
        const ws_runner *runner = &run->runners[rank];
        uint64_t instructions = 0;
        ws_time busy = 0;
        if (ws_breakdown_total(&runner->path) > ws_breakdown_total(&outcome.path))
            outcome.path = runner->path;
        if (runner->host->gpu && runner->gpu_job != WS_ABSENT)
            ws_gpu_job_usage(runner->host->gpu, runner->gpu_job, &instructions, &busy);
        if (busy > outcome.gpu_busy) {
            outcome.gpu_instructions = instructions;
            outcome.gpu_busy = busy;
        }
    }
    if (cluster->timings)
        ws_timings_usage(cluster->timings, job, &outcome.gpu_instructions, &outcome.gpu_busy);
    return outcome;
}

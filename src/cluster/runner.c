#include "cluster/runner.h"

#include "cluster/dispatch.h"
#include "workload/unmatched.h"

enum { STEPS_DESCRIBED = 3 };

static ws_time now(const ws_runner *runner)
{
    return ws_now(&runner->host->component);
}

static ws_arena *arena_of(const ws_runner *runner)
{
    return ws_partition_arena(runner->host->component.partition);
}

/* Valid until another step becomes ready. */
static ws_activity *activity_of(const ws_runner *runner, uint32_t step)
{
    return ws_pool_at(&runner->activities, runner->activity_of[step]);
}

ws_status ws_runner_init(ws_runner *runner, ws_error *err)
{
    const ws_job *job = runner->run->job;
    const ws_step_graph *graph = ws_job_graph(job, runner->rank);
    ws_arena *arena = arena_of(runner);

    runner->graph = graph;
    runner->activities.size = sizeof(ws_activity);
    runner->tally = &runner->host->block->jobs[runner->job];
    runner->waits = WS_NEW(arena, uint32_t, graph->step_count);
    runner->activity_of = WS_NEW(arena, uint32_t, graph->step_count);
    runner->cpus = WS_NEW(arena, ws_cpu, graph->cpu_count);
    runner->kernel_began = WS_NEW(arena, ws_time, job->kernel_steps.count);
    runner->memberships = WS_NEW(arena, ws_membership, job->collectives.count);
    if (!runner->waits || !runner->activity_of || !runner->cpus || !runner->kernel_began ||
        !runner->memberships)
        return ws_fail_memory(err);
    runner->host->block->unfinished++;
    ws_post(&runner->host->component, runner->run->arrival, WS_JOB_ARRIVES, runner->job);
    return WS_OK;
}

static void make_ready(ws_runner *runner, uint32_t step, const ws_breakdown *path)
{
    ws_arena *arena = arena_of(runner);
    uint32_t slot =
        ws_pool_take(&runner->activities, arena, ws_component_error(&runner->host->component));

    if (!slot ||
        !ws_check_memory(&runner->host->component, WS_RING_PUSH(arena, &runner->ready, step)))
        return;
    runner->activity_of[step] = slot;
    *activity_of(runner, step) = (ws_activity){.since = now(runner), .path = *path};
}

static void release_waiters(ws_runner *runner, const ws_step *step, bool at_start,
                            const ws_breakdown *path)
{
    for (uint32_t i = 0; i < step->edge_count; i++) {
        const ws_step_edge *edge = &runner->graph->edges[step->first_edge + i];
        if (edge->at_start == at_start && --runner->waits[edge->to] == 0)
            make_ready(runner, edge->to, path);
    }
}

static void begin_iteration(ws_runner *runner, const ws_breakdown *path)
{
    const ws_step_graph *graph = runner->graph;

    runner->iteration_began = now(runner);
    runner->steps_left = graph->step_count;
    for (uint32_t step = 0; step < graph->step_count; step++) {
        runner->waits[step] = graph->steps[step].waits;
        if (!runner->waits[step])
            make_ready(runner, step, path);
    }
}

static void finish_job(ws_runner *runner, const ws_breakdown *path)
{
    runner->finished = true;
    runner->path = *path;
    runner->host->block->unfinished--;
}

static void end_iteration(ws_runner *runner, const ws_breakdown *path)
{
    const ws_job *job = runner->run->job;
    ws_time taken = now(runner) - runner->iteration_began;

    if (ws_runner_is_counted(runner) && runner->rank < job->rank_count)
        ws_histogram_add(runner->tally->iteration_ps, taken);
    if (++runner->iteration == job->repeat)
        finish_job(runner, path);
    /* Relaunching what takes no time would never let time move. */
    if (!runner->finished || (now(runner) < runner->host->cluster->relaunch_until && taken > 0))
        begin_iteration(runner, path);
    else
        ws_dispatch_presence(runner, false);
}

/* The activity's path reaches up to now. */
static void finish_step(ws_runner *runner, uint32_t index)
{
    const ws_step *step = &runner->graph->steps[index];
    ws_recorder *recorder = ws_recorder_of(&runner->host->component);
    ws_activity done = *activity_of(runner, index);

    if (recorder && done.since < now(runner))
        recorder->span(recorder, (ws_place){runner->host->node, runner->run->job->name, "steps"},
                       step->name, done.since, now(runner));
    ws_pool_give(&runner->activities, runner->activity_of[index]);
    runner->activity_of[index] = 0;
    runner->steps_done++;
    release_waiters(runner, step, false, &done.path);
    if (--runner->steps_left == 0)
        end_iteration(runner, &done.path);
}

/* How many peers' calls the step has yet to see arrive. */
static uint32_t count_awaited(ws_runner *runner, uint32_t index)
{
    const ws_step *step = &runner->graph->steps[index];

    if (step->kind != WS_STEP_PUT && step->kind != WS_STEP_GET)
        return 0;

    uint32_t incoming =
        runner->run->job->transfers.items[step->detail].incoming[runner->host->node];
    uint32_t early = ws_map_get(&runner->early, ws_runner_cookie(runner, index));
    if (early == WS_ABSENT)
        return incoming;
    ws_map_remove(&runner->early, ws_runner_cookie(runner, index));
    return incoming - early;
}

static void start_step(ws_runner *runner, uint32_t index)
{
    const ws_step *step = &runner->graph->steps[index];
    ws_activity *activity = activity_of(runner, index);
    bool begun = ws_job_takes(runner->run->job, step, runner->rank) &&
                 ws_dispatch(runner, index, &activity->round);

    activity->path.compute += now(runner) - activity->since; /* its cpu was busy until now */
    activity->since = now(runner);
    activity->outstanding = begun + count_awaited(runner, index);
    if (begun && step->kind == WS_STEP_COMPUTE)
        runner->cpus[step->cpu].busy = true;

    ws_activity started = *activity;
    release_waiters(runner, step, true, &started.path);
    if (!started.outstanding)
        finish_step(runner, index);
}

static void start_ready_steps(ws_runner *runner)
{
    while (runner->ready.count) {
        uint32_t index = WS_RING_FRONT(&runner->ready);
        const ws_step *step = &runner->graph->steps[index];

        WS_RING_POP(&runner->ready);
        if (step->cpu != WS_NO_CPU && runner->cpus[step->cpu].busy &&
            ws_job_takes(runner->run->job, step, runner->rank))
            ws_check_memory(
                &runner->host->component,
                WS_RING_PUSH(arena_of(runner), &runner->cpus[step->cpu].waiting, index));
        else
            start_step(runner, index);
    }
}

void ws_runner_arrive(ws_runner *runner)
{
    if (runner->run->arrival)
        ws_dispatch_presence(runner, true);
    if (runner->graph->step_count)
        begin_iteration(runner, &(ws_breakdown){0});
    else
        finish_job(runner, &(ws_breakdown){0});
    start_ready_steps(runner);
}

static void free_cpu(ws_runner *runner, ws_cpu *cpu)
{
    for (cpu->busy = false; !cpu->busy && cpu->waiting.count;) {
        uint32_t next = WS_RING_FRONT(&cpu->waiting);
        WS_RING_POP(&cpu->waiting);
        start_step(runner, next);
    }
}

void ws_runner_end_step(ws_runner *runner, uint32_t step)
{
    const ws_step *ended = &runner->graph->steps[step];
    ws_activity *activity = activity_of(runner, step);

    if (ended->kind == WS_STEP_KERNEL) {
        ws_time began = runner->kernel_began[ended->detail];
        activity->path.gpu_wait += began - activity->since;
        activity->path.kernel += now(runner) - began;
    } else {
        activity->path.compute += now(runner) - activity->since;
    }
    finish_step(runner, step);
    if (ended->kind == WS_STEP_COMPUTE)
        free_cpu(runner, &runner->cpus[ended->cpu]);
    start_ready_steps(runner);
}

static void note_early(ws_runner *runner, uint64_t cookie)
{
    uint32_t before = ws_map_get(&runner->early, cookie);

    ws_check_memory(&runner->host->component, ws_map_put(arena_of(runner), &runner->early, cookie,
                                                         before == WS_ABSENT ? 1 : before + 1));
}

void ws_runner_complete(ws_runner *runner, const ws_nic_completion *completion)
{
    uint32_t index = (uint32_t)completion->cookie;

    if (completion->event == WS_NIC_SERVED && runner->rank < runner->run->job->rank_count)
        return;
    if (completion->cookie != ws_runner_cookie(runner, index) || !runner->activity_of[index]) {
        note_early(runner, completion->cookie);
        return;
    }

    ws_activity *activity = activity_of(runner, index);
    if (--activity->outstanding)
        return;
    ws_breakdown_add_path(&activity->path, &completion->path, activity->since,
                          ws_dispatch_last_join(runner, index, activity->round));
    finish_step(runner, index);
    start_ready_steps(runner);
}

void ws_runner_describe_wait(const ws_runner *runner, ws_error *err)
{
    uint32_t described = 0;

    for (uint32_t i = 0; i < runner->graph->step_count && described < STEPS_DESCRIBED; i++) {
        const ws_step *step = &runner->graph->steps[i];
        if (!runner->activity_of[i])
            continue;
        described++;
        ws_error_append(err, "\n  job '%s', rank %u on node %u, waits for its ",
                        runner->run->job->name, runner->rank, runner->host->node);
        if (step->kind == WS_STEP_SEND || step->kind == WS_STEP_RECV)
            ws_message_describe(step, err);
        else
            ws_error_append(err, "%s '%s'",
                            step->kind == WS_STEP_COLLECTIVE ? "collective" : "step", step->name);
        if (step->line)
            ws_error_append(err, " (line %u)", step->line);
    }
}

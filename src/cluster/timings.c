#include "cluster/timings.h"

#include "cluster/tenant.h"

#include <pthread.h>
#include <string.h>

enum { LAUNCH = 1, LAUNCH_ENDED };

typedef struct {
    ws_mix_member *members;
    uint32_t count;
    ws_step_timing *timings;
} mix;

struct ws_timings {
    pthread_mutex_t lock;
    ws_arena arena;
    const ws_cluster_plan *plan;
    const ws_gpu_config *gpu;
    ws_sharing_counts *sharing;
    ws_baseline *usage; /* by job */
    WS_VEC(mix) mixes;
};

typedef struct {
    ws_gpu_work work;
    ws_time submitted, started;
    uint32_t ended; /* launches */
} stream;

/* Relaunches each member until all have ended twice, so that none is timed in a thinner mix. */
typedef struct {
    ws_component component;
    ws_gpu *gpu;
    const mix *mix;
    stream *streams;
    uint32_t untimed;
} trial;

static ws_launch_timing *timing_of(const trial *self, uint64_t member)
{
    ws_step_timing *timing = &self->mix->timings[member];
    uint32_t ended = self->streams[member].ended;

    return ended == 0 ? &timing->cold : ended == 1 ? &timing->warm : NULL;
}

static void handle(ws_component *component, uint32_t kind, uint64_t member)
{
    trial *self = (trial *)component;
    stream *one = &self->streams[member];
    ws_launch_timing *timing = timing_of(self, member);

    if (kind == LAUNCH_ENDED && timing) {
        timing->duration = WS_MAX(ws_now(component) - one->submitted, 1);
        timing->wait = one->started - one->submitted;
        self->untimed -= ++one->ended == 2;
        timing = timing_of(self, member);
    }
    if (!self->untimed)
        return;
    one->work.counts = timing ? timing->counts : NULL;
    one->submitted = ws_now(component);
    ws_gpu_submit(self->gpu, &one->work);
}

static bool all_timed(void *context)
{
    return ((trial *)context)->untimed == 0;
}

static ws_status stop_when_timed(void *context, ws_time end, bool *stop, ws_error *err)
{
    (void)end;
    (void)err;
    *stop = all_timed(context);
    return WS_OK;
}

static bool starts_job(const mix *of, uint32_t member)
{
    return member == 0 || of->members[member].job != of->members[member - 1].job;
}

static ws_status prepare(ws_timings *timings, trial *self, ws_gpu_job *tenants, ws_error *err)
{
    ws_partition *partition = self->component.partition;
    ws_buffers *buffers = NULL;
    uint32_t count = 0;

    for (uint32_t i = 0; i < self->mix->count; i++) {
        ws_mix_member member = self->mix->members[i];
        const ws_job *job = &timings->plan->jobs[member.job];
        if (starts_job(self->mix, i)) {
            tenants[count++] = ws_tenant_of(timings->plan, member.job);
            WS_TRY(ws_tenant_buffers(job, ws_partition_arena(partition), &buffers, err));
        }
        if (member.kernel_step == WS_IDLE)
            continue;

        ws_kernel_list kernels = job->kernel_steps.items[member.kernel_step].list;
        ws_step_timing *timing = &self->mix->timings[i];
        if (!(timing->cold.counts = ws_tenant_counts(&timings->arena, kernels.count)) ||
            !(timing->warm.counts = ws_tenant_counts(&timings->arena, kernels.count)))
            return ws_fail_memory(err);
        self->streams[i].work = (ws_gpu_work){.job = count - 1,
                                              .kernels = kernels,
                                              .buffers = buffers,
                                              .started = &self->streams[i].started,
                                              .done = {&self->component, LAUNCH_ENDED, i}};
        self->untimed++;
        ws_post(&self->component, 0, LAUNCH, i);
    }
    return ws_gpu_create(timings->gpu, partition, 0, tenants, count, &self->gpu, err);
}

static void add_usage(ws_timings *timings, const trial *self)
{
    for (uint32_t i = 0, tenant = 0; i < self->mix->count; i++) {
        ws_baseline *usage = &timings->usage[self->mix->members[i].job];
        uint64_t instructions;
        ws_time busy;
        if (!starts_job(self->mix, i))
            continue;
        ws_gpu_job_usage(self->gpu, tenant++, &instructions, &busy);
        usage->gpu_instructions += instructions;
        usage->gpu_busy += busy;
    }
}

static ws_status simulate(ws_timings *timings, const mix *one, ws_arena *scratch, ws_error *err)
{
    static const ws_component_type type = {.handle = handle};
    trial *self = WS_NEW(scratch, trial, 1);
    ws_gpu_job *tenants = WS_NEW(scratch, ws_gpu_job, one->count);
    ws_engine *engine;

    if (!self || !tenants || !(self->streams = WS_NEW(scratch, stream, one->count)))
        return ws_fail_memory(err);
    self->mix = one;
    WS_TRY(ws_engine_create(scratch, 1, WS_USUAL_WINDOW, &engine, err));
    WS_TRY(ws_component_init(&self->component, &type, ws_engine_partition(engine, 0), WS_RANK_HOST,
                             0, err));
    WS_TRY(prepare(timings, self, tenants, err));
    WS_TRY(ws_engine_run(engine, &(ws_supervisor){self, stop_when_timed, all_timed}, err));
    add_usage(timings, self);
    return ws_gpu_finish(self->gpu, timings->sharing, err);
}

static ws_status find_or_simulate(ws_timings *timings, const ws_mix_member *members, uint32_t count,
                                  const ws_step_timing **out, ws_error *err)
{
    for (uint32_t i = 0; i < timings->mixes.count; i++) {
        const mix *known = &timings->mixes.items[i];
        *out = known->timings;
        if (known->count == count && memcmp(known->members, members, count * sizeof *members) == 0)
            return WS_OK;
    }

    mix fresh = {WS_NEW(&timings->arena, ws_mix_member, count), count,
                 WS_NEW(&timings->arena, ws_step_timing, count)};
    if (!fresh.members || !fresh.timings)
        return ws_fail_memory(err);
    memcpy(fresh.members, members, count * sizeof *members);

    ws_arena scratch = {0};
    ws_status status = simulate(timings, &fresh, &scratch, err);
    ws_arena_free(&scratch);
    WS_TRY(status);
    *out = fresh.timings;
    return WS_VEC_PUSH(&timings->arena, &timings->mixes, fresh) ? WS_OK : ws_fail_memory(err);
}

ws_status ws_timings_find(ws_timings *timings, const ws_mix_member *members, uint32_t count,
                          const ws_step_timing **out, ws_error *err)
{
    pthread_mutex_lock(&timings->lock);
    ws_status status = find_or_simulate(timings, members, count, out, err);
    pthread_mutex_unlock(&timings->lock);
    return status;
}

static void release(void *object)
{
    ws_timings *timings = object;

    ws_arena_free(&timings->arena);
    pthread_mutex_destroy(&timings->lock);
}

ws_status ws_timings_create(ws_arena *arena, const ws_cluster_plan *plan, const ws_gpu_config *gpu,
                            ws_sharing_counts *sharing, ws_timings **out, ws_error *err)
{
    ws_timings *timings = WS_NEW(arena, ws_timings, 1);

    if (!timings || !(timings->usage = WS_NEW(arena, ws_baseline, plan->job_count)) ||
        pthread_mutex_init(&timings->lock, NULL) || !ws_arena_defer(arena, release, timings))
        return ws_fail_memory(err);
    timings->plan = plan;
    timings->gpu = gpu;
    timings->sharing = sharing;
    *out = timings;
    return WS_OK;
}

uint32_t ws_timings_same_step(const ws_timings *timings, uint32_t job, uint32_t kernel_step)
{
    const ws_kernel_step *steps = timings->plan->jobs[job].kernel_steps.items;
    uint32_t first = 0;

    while (steps[first].list.kernels != steps[kernel_step].list.kernels)
        first++;
    return first;
}

uint32_t ws_timings_count(const ws_timings *timings)
{
    return timings->mixes.count;
}

void ws_timings_usage(const ws_timings *timings, uint32_t job, uint64_t *instructions,
                      ws_time *busy)
{
    *instructions = timings->usage[job].gpu_instructions;
    *busy = timings->usage[job].gpu_busy;
}

#include "cluster/reuse.h"

typedef struct {
    ws_gpu_work work;
    uint32_t kernel_step;
    bool warm;
    const ws_launch_timing *pace; /* NULL until its first mix is known */
    ws_time submitted, ends;
} running;

struct ws_replay {
    ws_component component;
    ws_timings *timings;
    const uint32_t *jobs;
    uint32_t job_count;
    bool *retired;
    WS_VEC(running) steps; /* sorted by job and step */
    WS_VEC(ws_mix_member) mix;
};

static ws_time scale(ws_time value, ws_time numerator, ws_time denominator)
{
    return (ws_time)((ws_u128)value * numerator / denominator);
}

static void finish(const running *step)
{
    const ws_launch_timing *pace = step->pace;

    *step->work.started =
        step->submitted + scale(step->ends - step->submitted, pace->wait, pace->duration);
    for (uint32_t i = 0; step->work.counts && i < step->work.kernels.count; i++)
        ws_kernel_counts_merge(step->work.counts[i], pace->counts[i]);
    ws_notify(step->work.done, step->ends);
}

/* Returns whether any step ended. */
static bool finish_due(ws_replay *self)
{
    uint32_t before = self->steps.count;

    self->steps.count = 0;
    for (uint32_t i = 0; i < before; i++) {
        const running *step = &self->steps.items[i];
        if (step->pace && step->ends <= ws_now(&self->component))
            finish(step);
        else
            self->steps.items[self->steps.count++] = *step;
    }
    return self->steps.count < before;
}

static bool list_mix(ws_replay *self)
{
    const running *steps = self->steps.items;

    self->mix.count = 0;
    if (!WS_VEC_RESERVE(ws_partition_arena(self->component.partition), &self->mix,
                        self->job_count + self->steps.count))
        return false;
    for (uint32_t job = 0, next = 0; job < self->job_count; job++) {
        uint32_t first = next;
        for (; next < self->steps.count && steps[next].work.job == job; next++)
            self->mix.items[self->mix.count++] =
                (ws_mix_member){self->jobs[job], steps[next].kernel_step};
        if (next == first && !self->retired[job])
            self->mix.items[self->mix.count++] = (ws_mix_member){self->jobs[job], WS_IDLE};
    }
    return true;
}

static ws_status set_paces(ws_replay *self, ws_error *err)
{
    ws_time now = ws_now(&self->component);
    running *step = self->steps.items;
    const ws_step_timing *timings;

    if (!list_mix(self))
        return ws_fail_memory(err);
    WS_TRY(ws_timings_find(self->timings, self->mix.items, self->mix.count, &timings, err));
    for (uint32_t i = 0; i < self->mix.count; i++) {
        if (self->mix.items[i].kernel_step == WS_IDLE)
            continue;
        const ws_launch_timing *pace = step->warm ? &timings[i].warm : &timings[i].cold;
        step->ends =
            now + (step->pace ? scale(step->ends - now, pace->duration, step->pace->duration)
                              : pace->duration);
        step->pace = pace;
        ws_wake_at(&self->component, step->ends);
        step++;
    }
    return WS_OK;
}

/* The host answers an ending first, so a mix that lasts no time is never simulated. */
static void handle(ws_component *component, uint32_t kind, uint64_t argument)
{
    ws_replay *self = (ws_replay *)component;
    ws_error err;

    (void)kind;
    (void)argument;
    if (finish_due(self))
        ws_wake_at(component, ws_now(component));
    else if (self->steps.count && set_paces(self, &err) != WS_OK)
        *ws_component_error(component) = err;
}

ws_status ws_replay_create(ws_timings *timings, ws_partition *partition, uint32_t node,
                           const uint32_t *jobs, uint32_t job_count, ws_replay **out, ws_error *err)
{
    static const ws_component_type type = {.handle = handle};
    ws_arena *arena = ws_partition_arena(partition);
    ws_replay *self = WS_NEW(arena, ws_replay, 1);

    if (!self || !(self->retired = WS_NEW(arena, bool, job_count)))
        return ws_fail_memory(err);
    self->timings = timings;
    self->jobs = jobs;
    self->job_count = job_count;
    *out = self;
    return ws_component_init(&self->component, &type, partition, WS_RANK_GPU, node, err);
}

static bool comes_before(const running *a, const running *b)
{
    return a->work.job != b->work.job ? a->work.job < b->work.job : a->kernel_step < b->kernel_step;
}

void ws_replay_submit(ws_replay *replay, const ws_gpu_work *work, uint32_t kernel_step,
                      bool repeated)
{
    uint32_t same = ws_timings_same_step(replay->timings, replay->jobs[work->job], kernel_step);
    running step = {.work = *work,
                    .kernel_step = same,
                    .warm = repeated || same != kernel_step,
                    .submitted = ws_now(&replay->component)};

    if (!ws_check_memory(
            &replay->component,
            WS_VEC_RESERVE(ws_partition_arena(replay->component.partition), &replay->steps, 1)))
        return;

    uint32_t at = replay->steps.count++;
    for (; at > 0 && comes_before(&step, &replay->steps.items[at - 1]); at--)
        replay->steps.items[at] = replay->steps.items[at - 1];
    replay->steps.items[at] = step;
    ws_wake_at(&replay->component, step.submitted);
}

void ws_replay_presence(ws_replay *replay, uint32_t job, bool present)
{
    replay->retired[job] = !present;
    ws_wake_at(&replay->component, ws_now(&replay->component));
}

/* Kernel launches: from a job's submission, stream by stream, to the notice that all have ended. */
#include "engine/recorder.h"
#include "gpu/device.h"

/* For each job. NVIDIA's programming guide allows a device this many resident grids. */
enum { SUBMISSIONS_AT_ONCE = 128 };

struct ws_submission {
    ws_gpu_work work;
    uint32_t left;
};

ws_status ws_gpu_check_kernel(const ws_gpu_config *config, const ws_kernel *kernel, ws_error *err)
{
    ws_resources need = ws_cta_need(&config->sm, kernel);
    ws_resources room = ws_sm_room(&config->sm, need);

    if (ws_occupancy(&config->sm, kernel) > 0)
        return WS_OK;
    ws_error_set(err, WS_EINPUT, kernel->loc, "kernel '%.80s' does not fit on an SM: a CTA needs ",
                 kernel->name);
    if (need.warps > room.warps)
        ws_error_append(err, "%u warps, and an SM has %u", need.warps, room.warps);
    else if (need.registers > room.registers)
        ws_error_append(err, "%u registers, and an SM can give it %u", need.registers,
                        room.registers);
    else
        ws_error_append(err, "%u bytes of shared memory, and an SM has %u", need.shared_bytes,
                        room.shared_bytes);
    return WS_EINPUT;
}

void ws_launches_show(ws_gpu *gpu, uint32_t job)
{
    ws_job_view *view = &gpu->job_views[job];
    ws_gpu_launch *next = NULL;

    view->running = false;
    for (ws_gpu_launch *launch = gpu->launches; launch && !next; launch = launch->next)
        if (launch->base.job == job) {
            view->running = true;
            next = launch->ctas_left ? launch : NULL;
        }
    view->waiting = next && next->ready;
    view->ctas_left = next ? next->ctas_left : 0;
    gpu->jobs[job].placing = view->waiting ? next : NULL;
    gpu->offer_all = true;
    if (!next)
        return;
    view->launch = next->base.serial;
    view->need = next->base.need;
    view->room = ws_sm_room(&gpu->config->sm, view->need);
    view->occupancy = ws_occupancy(&gpu->config->sm, next->base.kernel);
}

static void charge_idle(ws_gpu *gpu, ws_kernel_counts *counts, uint32_t job, uint64_t cycle)
{
    for (uint32_t sm = 0; sm < gpu->view.sm_count; sm++)
        if (job == WS_NO_JOB || gpu->plan.owners[sm] == WS_NO_JOB || gpu->plan.owners[sm] == job)
            ws_sm_charge_idle(&gpu->sms[sm], counts, cycle);
}

static void launch_kernel(ws_gpu *gpu, ws_submission *submission, uint32_t index, uint64_t cycle)
{
    const ws_kernel *kernel = submission->work.kernels.kernels[index];
    uint32_t job = submission->work.job;
    ws_gpu_launch *launch, **last = &gpu->launches;

    if (ws_gpu_check_kernel(gpu->config, kernel, gpu->err) != WS_OK ||
        !(launch = ws_spares_take(&gpu->spare_launches, gpu->arena, sizeof *launch, gpu->err)))
        return;
    *launch =
        (ws_gpu_launch){.base = {.kernel = kernel,
                                 .job = job,
                                 .serial = ++gpu->launch_count,
                                 .need = ws_cta_need(&gpu->config->sm, kernel)},
                        .submission = submission,
                        .index = index,
                        .launched = cycle,
                        .timer = cycle + gpu->config->sm.launch_latency,
                        .ctas_left = kernel->ctas,
                        .free_slots = {launch->free_slots.items, 0, launch->free_slots.capacity}};
    if (!gpu->launches) {
        gpu->busy_since = cycle;
        charge_idle(gpu, NULL, WS_NO_JOB, cycle);
    }
    if (!gpu->job_views[job].running)
        ws_gpu_change(gpu, job, WS_USE_BUSY, 1, cycle);
    while (*last)
        last = &(*last)->next;
    *last = launch;
    ws_launches_show(gpu, job);
}

static bool stream_is_busy(const ws_gpu *gpu, const ws_submission *submission, uint64_t stream)
{
    for (const ws_gpu_launch *launch = gpu->launches; launch; launch = launch->next)
        if (launch->submission == submission && launch->base.kernel->stream == stream)
            return true;
    return false;
}

static void begin_submission(ws_gpu *gpu, const ws_gpu_work *work, uint64_t cycle)
{
    ws_submission *submission =
        ws_spares_take(&gpu->spare_submissions, gpu->arena, sizeof *submission, gpu->err);

    if (!submission)
        return;
    *submission = (ws_submission){*work, .left = work->kernels.count};
    gpu->jobs[work->job].submissions++;
    gpu->issued_since_steering = true;
    for (uint32_t i = 0; i < work->kernels.count && !ws_gpu_failed(gpu); i++)
        if (!stream_is_busy(gpu, submission, work->kernels.kernels[i]->stream))
            launch_kernel(gpu, submission, i, cycle);
}

void ws_gpu_submit(ws_gpu *gpu, const ws_gpu_work *work)
{
    ws_gpu_job_state *job = &gpu->jobs[work->job];

    WS_ASSERT(work->kernels.count > 0);
    if (work->started)
        *work->started = WS_NEVER;
    if (job->submissions < SUBMISSIONS_AT_ONCE)
        begin_submission(gpu, work, ws_gpu_accept(gpu));
    else
        ws_check_memory(&gpu->component, WS_RING_PUSH(gpu->arena, &job->backlog, *work));
}

static void end_submission(ws_gpu *gpu, ws_submission *submission, uint64_t cycle)
{
    ws_gpu_job_state *job = &gpu->jobs[submission->work.job];

    ws_notify(submission->work.done, ws_clock_time(gpu->config->clock, cycle));
    ws_spares_give(&gpu->spare_submissions, submission);
    job->submissions--;
    if (!job->backlog.count)
        return;
    begin_submission(gpu, &WS_RING_FRONT(&job->backlog), cycle);
    WS_RING_POP(&job->backlog);
}

static void set_active(ws_gpu *gpu, uint32_t job, bool active)
{
    gpu->job_views[job].active = active;
    gpu->view.jobs_changed = true;
    gpu->next_steering = 0;
    if (gpu->launches)
        ws_gpu_accept(gpu);
}

void ws_gpu_retire(ws_gpu *gpu, uint32_t job)
{
    set_active(gpu, job, false);
}

void ws_gpu_admit(ws_gpu *gpu, uint32_t job)
{
    set_active(gpu, job, true);
}

double ws_gpu_launches_done(const ws_gpu *gpu, uint32_t job)
{
    double done = (double)gpu->jobs[job].ended.launches;

    for (const ws_gpu_launch *launch = gpu->launches; launch; launch = launch->next)
        if (launch->base.job == job)
            done += 1 - ws_ratio(launch->ctas_left + launch->resident, launch->base.kernel->ctas);
    return done;
}

/* The source is opened only now, so that launches that wait hold no files or memory. */
static bool open_source(ws_gpu *gpu, ws_gpu_launch *launch)
{
    const ws_kernel *kernel = launch->base.kernel;
    const ws_gpu_work *work = &launch->submission->work;
    ws_resources capacity = gpu->view.capacity;
    uint64_t most = WS_MIN(capacity.ctas, capacity.warps / launch->base.need.warps);

    if (work->started && *work->started == WS_NEVER)
        *work->started = ws_clock_time(gpu->config->clock, gpu->view.cycle - launch->delay);
    return kernel->source->open(kernel, work->buffers,
                                (uint32_t)WS_MIN(kernel->ctas, most * gpu->view.sm_count),
                                &launch->base.source, gpu->err) == WS_OK;
}

bool ws_launch_next_cta(ws_gpu *gpu, ws_gpu_launch *launch, uint32_t *slot)
{
    if (!launch->base.source && !open_source(gpu, launch))
        return false;
    *slot = launch->free_slots.count ? launch->free_slots.items[--launch->free_slots.count]
                                     : launch->slots_used++;
    launch->resident++;
    gpu->job_views[launch->base.job].ctas_left = --launch->ctas_left;
    if (!launch->ctas_left)
        ws_launches_show(gpu, launch->base.job);
    return launch->base.kernel->source->start_cta(launch->base.source, *slot, gpu->err) == WS_OK;
}

void ws_launches_check_ends(ws_gpu *gpu)
{
    for (ws_gpu_launch *launch = gpu->launches; launch; launch = launch->next)
        if (!launch->ctas_left && !launch->resident && !launch->base.account.in_flight)
            launch->timer = WS_MAX(launch->last_cta_end, launch->base.account.last_reply);
}

uint64_t ws_launches_next(const ws_gpu *gpu)
{
    uint64_t next = WS_NO_CYCLE;

    for (const ws_gpu_launch *launch = gpu->launches; launch; launch = launch->next)
        next = WS_MIN(next, launch->timer);
    return next;
}

static void account_for(ws_gpu *gpu, ws_gpu_launch *launch, uint64_t cycle)
{
    const ws_gpu_work *work = &launch->submission->work;
    ws_recorder *recorder = ws_recorder_of(&gpu->component);
    ws_kernel_counts *counts = &launch->base.account.counts;
    uint32_t job = launch->base.job;

    counts->launches = 1;
    counts->cycles = cycle - launch->launched;
    charge_idle(gpu, counts, gpu->launches ? job : WS_NO_JOB, cycle);
    if (!gpu->launches)
        gpu->busy_cycles += cycle - gpu->busy_since;
    ws_kernel_counts_merge(&gpu->jobs[job].ended, counts);
    if (work->counts)
        ws_kernel_counts_merge(work->counts[launch->index], counts);
    if (recorder)
        recorder->span(recorder, (ws_place){gpu->node, gpu->jobs[job].is.name, "kernels"},
                       launch->base.kernel->name,
                       ws_clock_time(gpu->config->clock, launch->launched),
                       ws_clock_time(gpu->config->clock, cycle));
}

/* The launch is already off the list. */
static void end_launch(ws_gpu *gpu, ws_gpu_launch *launch, uint64_t cycle)
{
    ws_submission *submission = launch->submission;
    const ws_gpu_work *work = &submission->work;
    const ws_kernel *kernel = launch->base.kernel;
    uint32_t next = launch->index + 1;

    if (kernel->source->finish)
        kernel->source->finish(launch->base.source,
                               work->results ? work->results[launch->index] : NULL, gpu->err);
    kernel->source->close(launch->base.source);
    account_for(gpu, launch, cycle);
    ws_spares_give(&gpu->spare_launches, launch);
    ws_launches_show(gpu, work->job);
    if (!gpu->job_views[work->job].running)
        ws_gpu_change(gpu, work->job, WS_USE_BUSY, -1, cycle);

    while (next < work->kernels.count && work->kernels.kernels[next]->stream != kernel->stream)
        next++;
    if (next < work->kernels.count)
        launch_kernel(gpu, submission, next, cycle);
    if (--submission->left == 0)
        end_submission(gpu, submission, cycle);
}

void ws_launches_ring(ws_gpu *gpu, uint64_t cycle)
{
    for (ws_gpu_launch **link = &gpu->launches, *launch; (launch = *link) && !ws_gpu_failed(gpu);) {
        if (launch->timer > cycle) {
            link = &launch->next;
        } else if (launch->ready) {
            *link = launch->next;
            end_launch(gpu, launch, cycle);
        } else if (!launch->fetched && gpu->config->sm.launch_bytes) {
            launch->fetched = true;
            launch->timer = WS_NO_CYCLE;
            ws_dma_fetch_launch(gpu, launch, cycle);
        } else {
            launch->delay = cycle - launch->launched;
            launch->ready = true;
            launch->timer = WS_NO_CYCLE;
            ws_launches_show(gpu, launch->base.job);
        }
    }
}

void ws_launches_abandon(void *gpu)
{
    for (ws_gpu_launch *launch = ((ws_gpu *)gpu)->launches; launch; launch = launch->next)
        if (launch->base.source)
            launch->base.kernel->source->close(launch->base.source);
}

/* Keeps each job with a target a little ahead of it, measured against its rate alone. A job that
 * falls behind first stops lending and has the others' loans recalled and their memory throttled,
 * then takes their SMs. One that is well ahead gives these back. */
#include "gpu/sharing/policies/counters.h"
#include "gpu/sharing/policies/policies.h"

#include <math.h>

typedef struct {
    double margin;
} params;

static const ws_param table[] = {
    {"margin", WS_FIELD(params, margin), WS_REAL, .fallback = "0.1", .min = "0", .max = "1",
     .doc = "How far above its target a job is kept, against a slow tail that is yet to come."},
};

static const ws_schema schema = WS_SCHEMA("gpu.sharing.qos.defend", params, table);

/* Each level halves what the others may have in flight or, on shared SMs, may issue. */
enum { HARDEST_THROTTLE = 5 };

/* If the others cost a job less than this share of its time, throttling them would not help. */
#define NOTABLE_HARM 0.01

/* Of its SMs, in one move. */
#define MOST_GROWTH 1.2

typedef struct {
    uint32_t throttle;
    uint64_t settled;                          /* the cycle from which the last move of SMs shows */
    ws_job_counters cornered[WS_GPU_MAX_JOBS]; /* in the epochs in which nothing was left to take */
} state;

static bool is_guarded(const ws_job_view *job)
{
    return job->active && job->qos > 0 && job->alone_ipc > 0;
}

static double speed(const ws_job_view *job, const ws_job_counters *counters)
{
    return ws_share(counters->instructions, counters->busy_cycles) / job->alone_ipc;
}

/* The job without a target that has the most SMs, if it can spare one. */
static uint32_t richest_other(const ws_gpu_view *gpu, uint32_t least_sms)
{
    uint32_t richest = WS_NO_JOB;

    for (uint32_t job = 0; job < gpu->job_count; job++)
        if (gpu->jobs[job].active && !is_guarded(&gpu->jobs[job]) &&
            ws_sms_owned(gpu, job) >= least_sms) {
            richest = job;
            least_sms = ws_sms_owned(gpu, job) + 1;
        }
    return richest;
}

static bool may_move_sms(const ws_gpu_view *gpu)
{
    return gpu->plan->owners[0] != WS_NO_JOB && gpu->split->count == 0;
}

/* Returns whether there was any to take. */
static bool take_sms(const ws_gpu_view *gpu, uint32_t job, double wanted, ws_gpu_plan *plan)
{
    bool took = false;

    for (uint32_t from; may_move_sms(gpu) && ws_sms_owned(gpu, job) < wanted &&
                        (from = richest_other(gpu, 2)) != WS_NO_JOB;
         took = true)
        ws_move_sm(gpu, from, job, plan);
    return took;
}

static void note_cornered(state *s, const ws_gpu_view *gpu, uint32_t job, ws_gpu_plan *plan)
{
    s->cornered[job].instructions += gpu->jobs[job].latest.instructions;
    s->cornered[job].busy_cycles += gpu->jobs[job].latest.busy_cycles;
    plan->jobs[job].qos_infeasible = speed(&gpu->jobs[job], &s->cornered[job]) < gpu->jobs[job].qos;
}

/* The job's part of all recent DRAM traffic. */
static double dram_share(const ws_gpu_view *gpu, uint32_t job)
{
    uint64_t all = 0;

    for (uint32_t other = 0; other < gpu->job_count; other++)
        all += gpu->jobs[other].recent.dram_sectors;
    return ws_share(gpu->jobs[job].recent.dram_sectors, all);
}

/* The share of its time that the job waits behind other jobs' requests. */
static double harm(const ws_gpu_view *gpu, uint32_t job)
{
    const ws_job_counters *recent = &gpu->jobs[job].recent;

    return ws_share(recent->memory_stalls, ws_live_cycles(recent)) * ws_queueing(recent) *
           (1 - dram_share(gpu, job));
}

/* Throttling the others would then only keep it waiting for longer. */
static bool is_queued(const ws_gpu_view *gpu, uint32_t job)
{
    return gpu->plan->jobs_queue && (gpu->jobs[job].waiting || !gpu->jobs[job].resident);
}

/* Returns by how much the job wants the throttle changed. */
static int defend(ws_policy_data self, const ws_gpu_view *gpu, uint32_t job, ws_gpu_plan *plan)
{
    state *s = self.state;
    const ws_job_view *of = &gpu->jobs[job];
    const ws_job_counters *recent = &gpu->jobs[job].recent;
    double aim = of->qos * (1 + ((const params *)self.params)->margin);
    double overall = speed(of, &of->counters), lately = speed(of, recent);
    double sms = ws_sms_owned(gpu, job);
    bool settled = gpu->cycle >= s->settled && of->waiting;
    bool throttling_helps = !is_queued(gpu, job) && (sms == 0 || harm(gpu, job) > NOTABLE_HARM);

    if (overall >= of->qos)
        plan->jobs[job].qos_infeasible = false;
    if (overall < aim) {
        if (settled && lately < aim &&
            take_sms(gpu, job, WS_MIN(sms * aim / lately, sms * MOST_GROWTH), plan))
            s->settled = UINT64_MAX;
        else if (overall < of->qos && (!may_move_sms(gpu) || richest_other(gpu, 2) == WS_NO_JOB) &&
                 (!throttling_helps || s->throttle == HARDEST_THROTTLE))
            note_cornered(s, gpu, job, plan);
        /* The throttle acts at once, so it needs only a third of the margin. */
        return throttling_helps && WS_MIN(overall, lately) < (2 * of->qos + aim) / 3 ? 1 : -1;
    }

    uint32_t to = richest_other(gpu, 0);
    double spare = floor(sms * (1 - aim / WS_MIN(lately, overall)));
    for (uint32_t i = 0; settled && may_move_sms(gpu) && to != WS_NO_JOB && i < spare; i++) {
        ws_move_sm(gpu, job, to, plan);
        s->settled = UINT64_MAX;
    }
    return lately > aim ? -1 : 0;
}

static void apply_throttle(const state *s, const ws_gpu_view *gpu, bool relaxed, ws_gpu_plan *plan)
{
    for (uint32_t job = 0; job < gpu->job_count; job++) {
        ws_job_plan *its = &plan->jobs[job];
        if (is_guarded(&gpu->jobs[job])) {
            its->lends = relaxed;
            continue;
        }
        its->memory_credits = s->throttle ? gpu->memory_credits >> s->throttle : WS_UNLIMITED;
        if (plan->owners[0] == WS_NO_JOB)
            its->issue_quota =
                s->throttle ? gpu->epoch * gpu->schedulers >> s->throttle : WS_UNLIMITED;
        if (!relaxed)
            its->extra_ctas = 0;
    }
}

static void steer(ws_policy_data self, const ws_gpu_view *gpu, ws_gpu_plan *plan)
{
    enum { SETTLING_EPOCHS = 3 };
    state *s = self.state;
    bool any = false, any_queued = false;
    int change = -1;

    if (s->settled == UINT64_MAX && !ws_sms_draining(gpu))
        s->settled = gpu->cycle + (uint64_t)SETTLING_EPOCHS * gpu->epoch;
    for (uint32_t job = 0; job < gpu->job_count; job++) {
        const ws_job_view *of = &gpu->jobs[job];
        if (!is_guarded(of))
            continue;
        any = true;
        any_queued |= is_queued(gpu, job);
        if (gpu->jobs_changed) {
            /* Speed seldom falls faster than the SMs do, so this is enough on a quiet memory. */
            take_sms(gpu, job,
                     of->qos * (1 + ((const params *)self.params)->margin) * gpu->sm_count, plan);
            s->throttle = HARDEST_THROTTLE / 2;
            s->settled = UINT64_MAX;
        }

        int wish = gpu->jobs_changed ? 0 : of->running ? defend(self, gpu, job, plan) : -1;
        change = WS_MAX(change, wish);
    }
    if (!any && !s->throttle)
        return;
    s->throttle = any && !any_queued
                      ? (uint32_t)WS_MAX(WS_MIN((int)s->throttle + change, HARDEST_THROTTLE), 0)
                      : 0;
    apply_throttle(s, gpu, change < 0, plan);
}

const ws_qos_policy ws_qos_defend = {
    {WS_QOS_POLICY, "defend",
     .doc = "Recall loans, throttle the others and take their SMs, as needed.", .schema = &schema},
    sizeof(state),
    steer,
};

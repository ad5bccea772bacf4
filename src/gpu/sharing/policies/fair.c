/* Lending, plus three levers that even out the jobs' estimated slowdowns, cheapest first:
 *
 *   a job that is ahead, and heavy on DRAM, loses memory credits while the laggard queues;
 *   an SM moves from the leader to the laggard if that raises the slower of the two;
 *   an issue quota holds back a job that stays well ahead.
 *
 * The runs alone are not used. */
#include "gpu/sharing/policies/policies.h"
#include "gpu/sharing/policies/slowdown.h"

#include <math.h>

typedef struct {
    double queueing, tolerance, quota_tolerance;
} params;

static const ws_param table[] = {
    {"queueing", WS_FIELD(params, queueing), WS_REAL, .fallback = "0.2", .min = "0", .max = "1",
     .doc = "The share of the laggard's memory latency spent queueing that is let be."},
    {"tolerance", WS_FIELD(params, tolerance), WS_REAL, .fallback = "0.03", .min = "0", .max = "10",
     .doc = "The lead in estimated speed beyond which credits and SMs move."},
    {"quota_tolerance", WS_FIELD(params, quota_tolerance), WS_REAL, .fallback = "0.1", .min = "0",
     .max = "10",
     .doc = "The lead beyond which a job gets an issue quota, which costs throughput."},
};

static const ws_schema schema = WS_SCHEMA("gpu.sharing.fair", params, table);

enum { LEAST_CREDITS = 16, SETTLING_EPOCHS = 2, FORESEEN_EPOCHS = 4 };

/* Factors, an epoch. */
#define CREDITS_CUT 0.7
#define CREDITS_RISE 1.15

typedef struct {
    ws_trend trends[WS_GPU_MAX_JOBS];
    ws_speed speeds[WS_GPU_MAX_JOBS];
    double
        outlook[WS_GPU_MAX_JOBS]; /* its speed so far, if the last epochs go on a little longer */
    double credits[WS_GPU_MAX_JOBS];
    uint32_t unsettled; /* epochs until the last move of an SM shows in the counters */
} state;

/* What this steering goes by. */
typedef struct {
    const params *p;
    state *s;
    const ws_gpu_view *gpu;
    uint32_t leader, laggard;
} standings;

static double lead(const standings *now, uint32_t job)
{
    double last = now->s->outlook[now->laggard];

    return last > 0 ? now->s->outlook[job] / last - 1 : 0;
}

static void steer_credits(const standings *now, ws_gpu_plan *plan)
{
    const ws_gpu_view *gpu = now->gpu;
    state *s = now->s;
    const ws_job_counters *behind = &s->trends[now->laggard].recent;
    bool suffers = ws_queueing(&s->trends[now->laggard].epoch) > now->p->queueing &&
                   ws_share(behind->memory_stalls + behind->throttled_stalls,
                            ws_live_cycles(behind)) > now->p->queueing;
    for (uint32_t job = 0; job < gpu->job_count; job++) {
        bool is_heavy = ws_dram_share(s->trends, gpu, job) * gpu->job_count > 0.5;
        bool is_ahead = lead(now, job) > now->p->tolerance;
        double step = !is_ahead || !is_heavy || !suffers                       ? CREDITS_RISE
                      : s->speeds[job].lately > s->speeds[now->laggard].lately ? CREDITS_CUT
                                                                               : 1;

        s->credits[job] =
            fmax(fmin(s->credits[job] * step, gpu->memory_credits / 2.0), LEAST_CREDITS);
        plan->jobs[job].memory_credits = (uint32_t)s->credits[job];
    }
}

static void steer_sms(const standings *now, ws_gpu_plan *plan)
{
    const ws_gpu_view *gpu = now->gpu;
    const ws_speed *ahead = &now->s->speeds[now->leader], *behind = &now->s->speeds[now->laggard];
    double has = ws_sms_owned(gpu, now->leader), lacks = ws_sms_owned(gpu, now->laggard);
    uint32_t step = WS_MAX(gpu->sm_count / 16, 1);

    if (now->s->unsettled) {
        now->s->unsettled -= !ws_sms_draining(gpu);
        return;
    }

    /* A job that memory holds back has SMs to spare, and no use for more. */
    double keeps = fmax(fmin(ahead->lately, 0.9 * ahead->per_sm * (has - step)),
                        ahead->lately * (has - step) / has);
    bool is_sm_bound = behind->lately > 0.7 * behind->per_sm * lacks;
    if (lead(now, now->leader) <= now->p->tolerance || has <= step || !is_sm_bound ||
        !gpu->jobs[now->laggard].waiting || keeps < behind->lately)
        return;
    while (step-- > 0)
        ws_move_sm(gpu, now->leader, now->laggard, plan);
    now->s->unsettled = SETTLING_EPOCHS;
}

static void steer_quotas(const standings *now, ws_gpu_plan *plan)
{
    const ws_gpu_view *gpu = now->gpu;
    const state *s = now->s;

    for (uint32_t job = 0; job < gpu->job_count; job++) {
        const ws_job_counters *recent = &s->trends[job].recent;
        double rate = ws_share(recent->instructions, recent->sm_cycles) * gpu->epoch;
        /* Kernels come in waves, so a lead that an epoch or two could make is only noise. */
        double noise = ws_share(gpu->epoch, gpu->jobs[job].counters.busy_cycles) * 2;
        double allowed = s->speeds[now->laggard].lately * (1 + now->p->quota_tolerance);

        plan->jobs[job].issue_quota = WS_UNLIMITED;
        if (lead(now, job) > now->p->quota_tolerance + noise && rate > 0 &&
            s->speeds[job].lately > 0 && !s->unsettled)
            plan->jobs[job].issue_quota =
                (uint32_t)(rate * fmin(fmax(allowed / s->speeds[job].lately, 0.7), 2));
    }
}

static void restart(state *s, const ws_gpu_view *gpu, ws_gpu_plan *plan)
{
    s->unsettled = SETTLING_EPOCHS;
    for (uint32_t job = 0; job < gpu->job_count; job++) {
        s->credits[job] = gpu->memory_credits / 4.0;
        plan->jobs[job].memory_credits = plan->jobs[job].issue_quota = WS_UNLIMITED;
    }
}

static void steer(ws_policy_data self, const ws_gpu_view *gpu, ws_gpu_plan *plan)
{
    state *s = self.state;
    standings now = {self.params, s, gpu, WS_NO_JOB, WS_NO_JOB};
    uint32_t running = 0;
    bool has_target = false;

    ws_divide_sms(self, gpu, plan);
    ws_trends_update(s->trends, gpu);
    for (uint32_t job = 0; job < gpu->job_count; job++) {
        ws_speed *speed = &s->speeds[job];
        double ahead = (double)FORESEEN_EPOCHS * gpu->epoch;

        ws_speed_update(speed, gpu, job, &s->trends[job]);
        s->outlook[job] = (speed->alone_cycles + speed->lately * ahead) /
                          ((double)gpu->jobs[job].counters.busy_cycles + ahead);
        has_target |= gpu->jobs[job].active && gpu->jobs[job].qos > 0;
        if (!gpu->jobs[job].running)
            continue;
        if (running++ == 0)
            now.leader = now.laggard = job;
        now.leader = s->outlook[job] > s->outlook[now.leader] ? job : now.leader;
        now.laggard = s->outlook[job] < s->outlook[now.laggard] ? job : now.laggard;
    }
    if (gpu->jobs_changed || (running < 2 && !has_target))
        restart(s, gpu, plan);
    /* A target comes before fairness, and is left to the QoS policy. */
    if (running < 2 || has_target)
        return;
    steer_credits(&now, plan);
    steer_sms(&now, plan);
    steer_quotas(&now, plan);
}

const ws_sharing_policy ws_sharing_fair = {
    .base = {{WS_SHARING_POLICY, "fair",
              .doc = "As nura, and SMs and memory follow estimated slowdowns.", .schema = &schema},
             sizeof(state),
             steer},
    .lends = true,
    .place = ws_place_owner,
};

/* Lending, plus three levers that even out the jobs' estimated slowdowns, cheapest first:
 *
 *   a job that is ahead, and heavy on memory, loses memory credits while the laggard queues;
 *   an SM moves to the laggard from the job that can best afford it;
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

enum { LEAST_CREDITS = 16, SETTLING_EPOCHS = 2, FORESEEN_EPOCHS = 4, STEPS_OF_SMS = 16 };

/* Kernels come in waves, so a lead that this many epochs could make is only noise. */
enum { NOISY_EPOCHS = 2 };

/* Factors, an epoch. */
#define CUT 0.7
#define CREDITS_RISE 1.15
#define QUOTA_RISE 2.0

/* Shares of an SM's credits. */
#define FIRST_CREDITS 0.25
#define MOST_CREDITS 0.5

#define HEAVY 0.5 /* of the mean job's use of L2 or DRAM */

/* Shares of the speed that a job's SMs give it while memory keeps up. */
#define ATTAINABLE 0.9
#define SM_BOUND 0.7

/* A job that is ahead by a tenth can afford to be the slower by this many tenths, for a while. */
#define LEAD_SPENT 2.0

typedef struct {
    ws_speed speeds[WS_GPU_MAX_JOBS];
    double outlook[WS_GPU_MAX_JOBS]; /* its speed so far, with the epochs foreseen */
    double credits[WS_GPU_MAX_JOBS];
    uint32_t unsettled; /* epochs until the last move of an SM shows in the counters */
} state;

/* What this steering goes by. */
typedef struct {
    const params *p;
    state *s;
    const ws_gpu_view *gpu;
    uint32_t laggard, running;
} standings;

static double lead(const standings *now, uint32_t job)
{
    double last = now->s->outlook[now->laggard];

    return last > 0 ? now->s->outlook[job] / last - 1 : 0;
}

static double mean_on_memory(const standings *now)
{
    double sum = 0;

    for (uint32_t job = 0; job < now->gpu->job_count; job++)
        sum += now->gpu->jobs[job].running ? now->s->speeds[job].recent.on_memory : 0;
    return sum / now->running;
}

static void steer_credits(const standings *now, ws_gpu_plan *plan)
{
    const ws_gpu_view *gpu = now->gpu;
    const ws_job_view *behind = &gpu->jobs[now->laggard];
    state *s = now->s;
    double most = gpu->memory_credits * MOST_CREDITS;
    bool suffers = ws_queueing(&behind->latest) > now->p->queueing &&
                   ws_share(behind->recent.memory_stalls + behind->recent.throttled_stalls,
                            ws_live_cycles(&behind->recent)) > now->p->queueing;
    /* Cutting each in turn would empty DRAM's queues, and with them its choice of rows. */
    bool is_starved = s->credits[now->laggard] < most && behind->latest.throttled_stalls > 0;

    for (uint32_t job = 0; job < gpu->job_count; job++) {
        bool is_heavy = s->speeds[job].recent.on_memory > HEAVY * mean_on_memory(now);
        bool is_ahead = lead(now, job) > now->p->tolerance;
        bool gains = s->speeds[job].lately > s->speeds[now->laggard].lately;
        double step = job == now->laggard ? 1 / CUT : CREDITS_RISE;

        if (is_ahead && is_heavy && suffers)
            step = gains && !is_starved ? CUT : 1;
        s->credits[job] = fmax(fmin(s->credits[job] * step, most), LEAST_CREDITS);
        plan->jobs[job].memory_credits = (uint32_t)s->credits[job];
    }
}

/* The job's speed with so many SMs fewer. One that memory holds back has SMs to spare. */
static double speed_without(const standings *now, uint32_t job, uint32_t sms)
{
    const ws_speed *speed = &now->s->speeds[job];
    double has = ws_sms_owned(now->gpu, job), keeps = has - sms;

    return keeps > 0 ? fmax(fmin(speed->lately, ATTAINABLE * speed->per_sm * keeps),
                            speed->lately * keeps / has)
                     : 0;
}

static void steer_sms(const standings *now, ws_gpu_plan *plan)
{
    const ws_gpu_view *gpu = now->gpu;
    const ws_speed *behind = &now->s->speeds[now->laggard];
    uint32_t step = WS_MAX(gpu->sm_count / STEPS_OF_SMS, 1), giver = WS_NO_JOB;
    double best = behind->lately;

    if (now->s->unsettled) {
        now->s->unsettled -= !ws_sms_draining(gpu);
        return;
    }
    if (!gpu->jobs[now->laggard].waiting ||
        behind->lately <= SM_BOUND * behind->per_sm * ws_sms_owned(gpu, now->laggard))
        return;
    for (uint32_t job = 0; job < gpu->job_count; job++) {
        double affords = speed_without(now, job, step) * (1 + LEAD_SPENT * lead(now, job));
        if (gpu->jobs[job].running && lead(now, job) > now->p->tolerance && affords > best) {
            best = affords;
            giver = job;
        }
    }
    if (giver == WS_NO_JOB)
        return;
    while (step-- > 0)
        ws_move_sm(gpu, giver, now->laggard, plan);
    now->s->unsettled = SETTLING_EPOCHS;
}

static void steer_quotas(const standings *now, ws_gpu_plan *plan)
{
    const ws_gpu_view *gpu = now->gpu;
    const state *s = now->s;

    for (uint32_t job = 0; job < gpu->job_count; job++) {
        const ws_job_counters *recent = &gpu->jobs[job].recent;
        double rate = ws_share(recent->instructions, recent->sm_cycles) * gpu->epoch;
        double noise = ws_share(gpu->epoch, gpu->jobs[job].counters.busy_cycles) * NOISY_EPOCHS;
        double allowed = s->speeds[now->laggard].lately * (1 + now->p->quota_tolerance);

        plan->jobs[job].issue_quota = WS_UNLIMITED;
        if (lead(now, job) > now->p->quota_tolerance + noise && rate > 0 &&
            s->speeds[job].lately > 0 && !s->unsettled)
            plan->jobs[job].issue_quota =
                (uint32_t)(rate * fmin(fmax(allowed / s->speeds[job].lately, CUT), QUOTA_RISE));
    }
}

static void restart(state *s, const ws_gpu_view *gpu, ws_gpu_plan *plan)
{
    s->unsettled = SETTLING_EPOCHS;
    for (uint32_t job = 0; job < gpu->job_count; job++) {
        s->credits[job] = gpu->memory_credits * FIRST_CREDITS;
        plan->jobs[job].memory_credits = plan->jobs[job].issue_quota = WS_UNLIMITED;
    }
}

static void steer(ws_policy_data self, const ws_gpu_view *gpu, ws_gpu_plan *plan)
{
    state *s = self.state;
    standings now = {self.params, s, gpu, .laggard = WS_NO_JOB};
    bool has_target = false;

    ws_divide_sms(self, gpu, plan);
    for (uint32_t job = 0; job < gpu->job_count; job++) {
        ws_speed *speed = &s->speeds[job];
        double ahead = (double)FORESEEN_EPOCHS * gpu->epoch;

        ws_speed_update(speed, gpu, job);
        s->outlook[job] = (speed->alone_cycles + speed->lately * ahead) /
                          ((double)gpu->jobs[job].counters.busy_cycles + ahead);
        has_target |= gpu->jobs[job].active && gpu->jobs[job].qos > 0;
        if (gpu->jobs[job].running &&
            (now.running++ == 0 || s->outlook[job] < s->outlook[now.laggard]))
            now.laggard = job;
    }
    if (gpu->jobs_changed || (now.running < 2 && !has_target))
        restart(s, gpu, plan);
    /* A target comes before fairness, and is left to the QoS policy. */
    if (now.running < 2 || has_target)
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

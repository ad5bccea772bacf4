/* Lending, plus three levers that even out the jobs' estimated slowdowns, cheapest first:
 *
 *   memory credits keep DRAM busy but its queues short, at the leader's expense;
 *   an SM moves from the leader to the laggard if that raises the slower of the two;
 *   an issue quota holds back a leader that is still ahead.
 *
 * The runs alone are not used. */
#include "gpu/sharing/policies/policies.h"
#include "gpu/sharing/policies/slowdown.h"

#include <math.h>

typedef struct {
    double dram_efficiency, queueing, tolerance;
} params;

static const ws_param table[] = {
    {"dram_efficiency", WS_FIELD(params, dram_efficiency), WS_REAL, .fallback = "0.78",
     .min = "0.1", .max = "1",
     .doc = "The share of DRAM's peak that a job is taken to reach alone."},
    {"queueing", WS_FIELD(params, queueing), WS_REAL, .fallback = "0.35", .min = "0", .max = "1",
     .doc = "The share of memory latency spent queueing above which credits are cut."},
    {"tolerance", WS_FIELD(params, tolerance), WS_REAL, .fallback = "0.04", .min = "0", .max = "1",
     .doc = "The lead in estimated speed that is let be."},
};

static const ws_schema schema = WS_SCHEMA("gpu.sharing.fair", params, table);

enum { LEAST_CREDITS = 8, SETTLING_EPOCHS = 2 };

typedef struct {
    ws_trend trends[WS_GPU_MAX_JOBS];
    ws_speed speeds[WS_GPU_MAX_JOBS];
    double credits[WS_GPU_MAX_JOBS];
    double pace[WS_GPU_MAX_JOBS]; /* its quota over what it would issue without one */
    uint32_t unsettled;           /* epochs until the last move of an SM shows in the counters */
} state;

/* How far the job is ahead of the laggard, now and if the last epochs go on for a little. */
static double lead(const state *s, uint32_t job, uint32_t laggard)
{
    const ws_speed *a = &s->speeds[job], *b = &s->speeds[laggard];
    double behind = 3 * b->overall + b->lately;

    return behind > 0 ? (3 * a->overall + a->lately) / behind - 1 : 0;
}

static void steer_credits(const params *p, state *s, const ws_gpu_view *gpu, uint32_t laggard,
                          ws_gpu_plan *plan)
{
    uint64_t queued = 0, waited = 0, sectors = 0;

    for (uint32_t job = 0; job < gpu->job_count; job++) {
        queued += s->trends[job].epoch.queue_cycles;
        waited += s->trends[job].epoch.reply_cycles;
        sectors += s->trends[job].epoch.dram_sectors;
    }
    for (uint32_t job = 0; job < gpu->job_count; job++) {
        bool is_heavy = ws_share(s->trends[job].epoch.dram_sectors, sectors) * gpu->job_count > 0.5;
        /* The further a job is ahead, the less queueing it is allowed to cause. */
        double allowed = job == laggard ? (1 + p->queueing) / 2
                                        : p->queueing * (1 - fmin(2 * lead(s, job, laggard), 0.75));
        double step = is_heavy && ws_share(queued, waited) > allowed ? 0.75 : 1.15;

        s->credits[job] =
            fmax(fmin(s->credits[job] * step, gpu->memory_credits / 2.0), LEAST_CREDITS);
        plan->jobs[job].memory_credits = (uint32_t)s->credits[job];
    }
}

static void steer_sms(state *s, const ws_gpu_view *gpu, uint32_t leader, uint32_t laggard,
                      ws_gpu_plan *plan)
{
    const ws_speed *ahead = &s->speeds[leader], *behind = &s->speeds[laggard];
    double has = ws_sms_owned(gpu, leader), lacks = ws_sms_owned(gpu, laggard);
    uint32_t step = WS_MAX(gpu->sm_count / 16, 1);

    if (s->unsettled) {
        s->unsettled -= !ws_sms_draining(gpu);
        return;
    }

    /* A job that memory or its quota holds back has SMs to spare, and no use for more. */
    double keeps = fmax(fmin(ahead->lately / s->pace[leader], ahead->per_sm * (has - step)),
                        ahead->lately / s->pace[leader] * (has - step) / has);
    bool is_sm_bound = behind->lately > 0.7 * behind->per_sm * lacks;
    if (has <= step || !is_sm_bound || !gpu->jobs[laggard].waiting || keeps < behind->lately * 1.02)
        return;
    while (step-- > 0)
        ws_move_sm(gpu, leader, laggard, plan);
    s->unsettled = SETTLING_EPOCHS;
}

static void steer_quotas(const params *p, state *s, const ws_gpu_view *gpu, uint32_t laggard,
                         ws_gpu_plan *plan)
{
    for (uint32_t job = 0; job < gpu->job_count; job++) {
        const ws_job_counters *recent = &s->trends[job].recent;
        double excess = lead(s, job, laggard) - p->tolerance;
        double rate = ws_share(recent->instructions, recent->sm_cycles) * gpu->epoch;

        if (!gpu->jobs[job].running || excess <= 0 || s->speeds[job].lately <= 0 || rate <= 0) {
            plan->jobs[job].issue_quota = WS_UNLIMITED;
            s->pace[job] = 1;
            continue;
        }

        double wanted = s->speeds[laggard].lately * (1 + p->tolerance) * fmax(1 - 2 * excess, 0.6) /
                        s->speeds[job].lately;
        plan->jobs[job].issue_quota = (uint32_t)(rate * fmin(fmax(wanted, 0.5), 2));
        s->pace[job] = fmax(1 - ws_share(recent->throttled_stalls,
                                         recent->throttled_stalls + ws_live_cycles(recent)),
                            0.1);
    }
}

static void restart(state *s, const ws_gpu_view *gpu, ws_gpu_plan *plan)
{
    uint32_t active = 0;

    for (uint32_t job = 0; job < gpu->job_count; job++)
        active += gpu->jobs[job].active;
    s->unsettled = SETTLING_EPOCHS;
    for (uint32_t job = 0; job < gpu->job_count; job++) {
        s->credits[job] = gpu->memory_credits / 4.0;
        s->pace[job] = 1;
        plan->jobs[job].memory_credits = active > 1 ? (uint32_t)s->credits[job] : WS_UNLIMITED;
        plan->jobs[job].issue_quota = WS_UNLIMITED;
    }
}

static void steer(ws_policy_data self, const ws_gpu_view *gpu, ws_gpu_plan *plan)
{
    const params *p = self.params;
    state *s = self.state;
    uint32_t leader = WS_NO_JOB, laggard = WS_NO_JOB, running = 0;
    bool has_target = false;

    ws_divide_sms(self, gpu, plan);
    ws_trends_update(s->trends, gpu);
    for (uint32_t job = 0; job < gpu->job_count; job++) {
        ws_speed_update(&s->speeds[job], gpu, job, &s->trends[job], p->dram_efficiency);
        has_target |= gpu->jobs[job].active && gpu->jobs[job].qos > 0;
        if (!gpu->jobs[job].running)
            continue;
        running++;
        leader = leader == WS_NO_JOB || lead(s, job, leader) > 0 ? job : leader;
        laggard = laggard == WS_NO_JOB || lead(s, job, laggard) < 0 ? job : laggard;
    }
    /* A target comes before fairness, and is left to the QoS policy. */
    if (gpu->jobs_changed || (running < 2 && !has_target))
        restart(s, gpu, plan);
    if (gpu->jobs_changed || running < 2 || has_target)
        return;
    steer_credits(p, s, gpu, laggard, plan);
    if (lead(s, leader, laggard) > p->tolerance / 2)
        steer_sms(s, gpu, leader, laggard, plan);
    steer_quotas(p, s, gpu, laggard, plan);
}

const ws_sharing_policy ws_sharing_fair = {
    .base = {{WS_SHARING_POLICY, "fair",
              .doc = "As nura, and SMs and memory follow estimated slowdowns.", .schema = &schema},
             sizeof(state),
             steer},
    .lends = true,
    .place = ws_place_owner,
};

/* How jobs share a GPU. Three kinds of policy read one view and write one plan:
 *
 *   sharing (`gpu.sharing.policy`)          divides the SMs and places CTAs;
 *   lending (`gpu.sharing.lending.policy`)  decides how much each job borrows, and from which SM;
 *   QoS     (`gpu.sharing.qos.policy`)      defends the jobs that have a target.
 *
 * They steer in that order, once an epoch and whenever the set of jobs changes, so a later one can
 * overrule an earlier one. The simulator checks the plan before it acts on it. */
#ifndef WEFTSIM_POLICY_SHARING_H
#define WEFTSIM_POLICY_SHARING_H

#include "weftsim/policy.h"

#define WS_SHARING_POLICY "sharing"
#define WS_LENDING_POLICY "lending"
#define WS_QOS_POLICY "qos"

enum { WS_GPU_MAX_JOBS = 32 };

#define WS_NO_JOB UINT32_MAX
#define WS_NO_SM UINT32_MAX
#define WS_UNLIMITED UINT32_MAX

typedef struct {
    uint32_t ctas, warps, registers, shared_bytes;
} ws_resources;

/* What hardware could count for a job. Each runs from the start, and only grows. */
typedef struct {
    uint64_t busy_cycles;  /* in which it had a kernel launched */
    uint64_t sm_cycles;    /* SMs that held its CTAs, summed over time */
    uint64_t cta_cycles;   /* resident CTAs, summed over time */
    uint64_t extra_cycles; /* the same, of those that borrow */
    uint64_t instructions;
    /* Scheduler cycles; `latency_stalls` are those for arithmetic results and barriers. */
    uint64_t memory_stalls, latency_stalls, pipe_stalls, remote_stalls, throttled_stalls;
    uint64_t l1_accesses, l1_misses;
    /* For its own lines, whoever evicts them: sectors moved, those of them read, rows opened, and
     * the sectors that could have moved while the bus turned round. */
    uint64_t dram_sectors, dram_reads, dram_rows, dram_turn_sectors;
    uint64_t l2_cycles; /* for which it held L2, as the mean over the slices */
    /* Reads in one L2 slice, their misses, and the misses of a copy of its tags that only this job
     * uses. `fragile_hits` are the copy's hits that all the SMs' lines together would crowd out. */
    uint64_t sampled_reads, sampled_misses, shadow_misses, fragile_hits;
    uint64_t replies, reply_cycles; /* loads that left an SM, and their latency */
    uint64_t queue_cycles;          /* of that latency, spent waiting at L2 and DRAM */
} ws_job_counters;

typedef struct {
    bool active;  /* it may still launch kernels */
    bool running; /* it has a kernel launched */
    bool waiting; /* that kernel has a CTA to place */
    /* Of the kernel whose CTA is next or, if none is, of the last that was. */
    uint64_t launch;    /* its place in the order of all launches on this GPU */
    uint64_t ctas_left; /* to place */
    ws_resources need;  /* of one CTA */
    ws_resources room;  /* an SM's capacity as such CTAs can use it */
    uint32_t occupancy; /* CTAs that fit an empty SM */
    uint32_t resident;  /* its CTAs, on all SMs */
    double qos;         /* the share of its speed alone that it must keep; 0 for none */
    double alone_ipc;   /* from its run alone, as a profile would give it; 0 if there was none */
    ws_job_counters counters; /* as of the last steering */
    ws_job_counters latest;   /* what they grew by since the steering before */
    ws_job_counters recent;   /* the sum of such steps, each weighing three quarters of the next */
} ws_job_view;

typedef struct {
    ws_resources used;  /* by its own CTAs */
    ws_resources lent;  /* to other SMs; each loan's holder takes a CTA slot */
    uint32_t borrowers; /* its CTAs that live partly on loans */
    uint8_t ctas[WS_GPU_MAX_JOBS];
} ws_sm_view;

typedef struct {
    uint32_t extra_ctas;     /* that each of its SMs may take on loans */
    bool lends;              /* its SMs may lend what they leave unused */
    uint32_t issue_quota;    /* instructions in an epoch on each SM, or WS_UNLIMITED */
    uint32_t memory_credits; /* sectors in flight from each of its SMs, or WS_UNLIMITED */
    bool qos_infeasible;     /* for the report: no plan would meet its target */
} ws_job_plan;

typedef struct {
    uint32_t *owners; /* for each SM: the job whose CTAs it takes, or WS_NO_JOB for any */
    ws_job_plan *jobs;
    bool quotas_renew; /* an SM on which every job has spent its quota starts them afresh */
    bool jobs_queue;   /* a job that waits for room gets it only as the others' CTAs end */
} ws_gpu_plan;

typedef struct {
    uint64_t cycle;
    uint32_t epoch;          /* cycles */
    bool jobs_changed;       /* this steering is the first, or a job has ended */
    uint32_t schedulers;     /* in an SM */
    double dram_peak;        /* sectors a cycle */
    uint32_t memory_credits; /* the most sectors that an SM can have in flight */
    ws_resources capacity;   /* of an SM */
    uint32_t sm_count, job_count;
    const ws_list *split;   /* `gpu.sharing.split`: a weight for each job, or none */
    uint32_t lending_limit; /* the most that `extra_ctas` may be */
    const ws_sm_view *sms;
    const ws_job_view *jobs;
    const ws_gpu_plan *plan; /* in force */
} ws_gpu_view;

/* A policy's parameters, and its own `state_bytes` for each GPU, which start zeroed. */
typedef struct {
    const void *params;
    void *state;
} ws_policy_data;

/* The start of all three kinds. */
typedef struct {
    ws_policy policy;
    size_t state_bytes;
    /* Optional. Changes the plan, which keeps what the last steering left in it. */
    void (*steer)(ws_policy_data self, const ws_gpu_view *gpu, ws_gpu_plan *plan);
} ws_steering_policy;

typedef struct {
    ws_steering_policy base;
    bool lends; /* the lending policy runs */
    /* Asked whenever an SM may have room. Returns a waiting job whose CTA fits it, or WS_NO_JOB. */
    uint32_t (*place)(ws_policy_data self, const ws_gpu_view *gpu, uint32_t sm);
} ws_sharing_policy;

typedef struct {
    ws_steering_policy base;
    /* Returns an SM for which ws_can_lend holds, or WS_NO_SM. */
    uint32_t (*choose_lender)(ws_policy_data self, const ws_gpu_view *gpu, uint32_t borrower,
                              ws_resources loan);
} ws_lending_policy;

typedef ws_steering_policy ws_qos_policy;

static inline ws_resources ws_resources_sum(ws_resources a, ws_resources b)
{
    return (ws_resources){a.ctas + b.ctas, a.warps + b.warps, a.registers + b.registers,
                          a.shared_bytes + b.shared_bytes};
}

static inline ws_resources ws_resources_times(ws_resources a, uint32_t count)
{
    return (ws_resources){a.ctas * count, a.warps * count, a.registers * count,
                          a.shared_bytes * count};
}

static inline bool ws_resources_within(ws_resources a, ws_resources limit)
{
    return a.ctas <= limit.ctas && a.warps <= limit.warps && a.registers <= limit.registers &&
           a.shared_bytes <= limit.shared_bytes;
}

/* Whether the job has a CTA to place, and the SM has room for it without a loan. */
static inline bool ws_cta_fits(const ws_gpu_view *gpu, uint32_t sm, uint32_t job)
{
    const ws_sm_view *on = &gpu->sms[sm];
    const ws_job_view *of = &gpu->jobs[job];

    return of->waiting &&
           ws_resources_within(ws_resources_sum(ws_resources_sum(on->used, on->lent), of->need),
                               of->room);
}

/* Whether the SM belongs to another job than the borrower's, and would still hold all of its own
 * CTAs after the loan. */
static inline bool ws_can_lend(const ws_gpu_view *gpu, uint32_t sm, uint32_t borrower,
                               ws_resources loan)
{
    uint32_t owner = gpu->plan->owners[sm];

    if (owner == WS_NO_JOB || owner == gpu->plan->owners[borrower] || !gpu->plan->jobs[owner].lends)
        return false;

    const ws_job_view *job = &gpu->jobs[owner];
    ws_resources lent = ws_resources_sum(gpu->sms[sm].lent, loan);
    return gpu->sms[sm].ctas[owner] == gpu->sms[sm].used.ctas &&
           ws_resources_within(ws_resources_sum(lent, gpu->sms[sm].used), gpu->capacity) &&
           ws_resources_within(
               ws_resources_sum(lent, ws_resources_times(job->need, job->occupancy)), job->room);
}

#endif

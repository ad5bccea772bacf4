/* Keeps a loan only while it pays. More CTAs help a job that waits on memory's latency, so such a
 * job gets one more on each SM every epoch. They do not help one that waits in memory's queues, or
 * on waits shorter than a remote access. A job loses one whenever the wait is gone, or the loans
 * cost what they gain, in remote stalls or in L1 hits. */
#include "gpu/sharing/policies/counters.h"
#include "gpu/sharing/policies/policies.h"

typedef struct {
    double waiting, remote_stalls, l1_hits;
} params;

static const ws_param table[] = {
    {"waiting", WS_FIELD(params, waiting), WS_REAL, .fallback = "0.35", .min = "0", .max = "1",
     .doc = "A job borrows while memory latency, queueing aside, stalls it for this share of the "
            "time."},
    {"remote_stalls", WS_FIELD(params, remote_stalls), WS_REAL, .fallback = "0.3", .min = "0",
     .max = "1", .doc = "It gives back once they wait for lenders for this share."},
    {"l1_hits", WS_FIELD(params, l1_hits), WS_REAL, .fallback = "0.2", .min = "0", .max = "1",
     .doc = "A job with a higher L1 hit rate neither borrows nor lends shared memory."},
};

static const ws_schema schema = WS_SCHEMA("gpu.sharing.lending.paying", params, table);

/* A loan that works shortens the wait itself, so it is kept down to this share of that wait. */
#define KEEPING_MARGIN 0.5

static bool needs_l1(ws_policy_data self, const ws_gpu_view *gpu, uint32_t job)
{
    const ws_job_counters *recent = &gpu->jobs[job].recent;

    return ws_share(recent->l1_accesses - WS_MIN(recent->l1_misses, recent->l1_accesses),
                    recent->l1_accesses) > ((const params *)self.params)->l1_hits;
}

/* Whether the job waits for at least `margin` times the share that it takes to borrow. */
static bool pays(ws_policy_data self, const ws_gpu_view *gpu, uint32_t job, double margin)
{
    const params *limit = self.params;
    const ws_job_counters *recent = &gpu->jobs[job].recent;
    double queued = (double)recent->memory_stalls * ws_queueing(recent);
    double unqueued = (double)ws_live_cycles(recent) - queued;

    return (double)recent->memory_stalls - queued > margin * limit->waiting * unqueued &&
           (double)recent->remote_stalls < limit->remote_stalls * unqueued &&
           !needs_l1(self, gpu, job);
}

static void steer(ws_policy_data self, const ws_gpu_view *gpu, ws_gpu_plan *plan)
{
    for (uint32_t job = 0; job < gpu->job_count; job++) {
        uint32_t *extra = &plan->jobs[job].extra_ctas, held = 0;

        for (uint32_t sm = 0; sm < gpu->sm_count; sm++)
            held = WS_MAX(held, plan->owners[sm] == job ? gpu->sms[sm].borrowers : 0);
        if (!gpu->jobs[job].waiting) /* a kernel's start and tail say little about it */
            continue;
        if (pays(self, gpu, job, 1))
            *extra = WS_MIN(WS_MIN(*extra, held) + 1, gpu->lending_limit);
        else if (*extra > 0 && !pays(self, gpu, job, KEEPING_MARGIN))
            --*extra;
    }
}

static uint32_t choose_lender(ws_policy_data self, const ws_gpu_view *gpu, uint32_t borrower,
                              ws_resources loan)
{
    uint64_t spared = 0;

    for (uint32_t job = 0; loan.shared_bytes && job < gpu->job_count; job++)
        spared |= needs_l1(self, gpu, job) ? ws_bit(job) : 0;
    return ws_least_burdened(gpu, borrower, loan, spared);
}

const ws_lending_policy ws_lending_paying = {
    .base = {{WS_LENDING_POLICY, "paying", .doc = "Keep a loan only while it pays.",
              .schema = &schema},
             .steer = steer},
    .choose_lender = choose_lender,
};

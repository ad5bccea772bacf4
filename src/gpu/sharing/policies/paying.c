/* Keeps a loan only while it pays. More CTAs help a job whose schedulers sit waiting on latency, so
 * such a job gets one more on each SM every epoch. It loses one whenever that stops being so, or
 * the loans cost what they gain: in remote stalls, in DRAM queueing, or in anyone's L1 hits. */
#include "gpu/sharing/policies/policies.h"
#include "gpu/sharing/policies/trend.h"

typedef struct {
    double waiting, remote_stalls, queueing, l1_hits;
} params;

static const ws_param table[] = {
    {"waiting", WS_FIELD(params, waiting), WS_REAL, .fallback = "0.5", .min = "0", .max = "1",
     .doc =
         "A job borrows while its schedulers wait on latency for at least this share of the time."},
    {"remote_stalls", WS_FIELD(params, remote_stalls), WS_REAL, .fallback = "0.3", .min = "0",
     .max = "1", .doc = "It gives back once they wait for lenders for this share."},
    {"queueing", WS_FIELD(params, queueing), WS_REAL, .fallback = "0.5", .min = "0", .max = "1",
     .doc = "Above this share of its latency spent queueing, only a light user of DRAM borrows."},
    {"l1_hits", WS_FIELD(params, l1_hits), WS_REAL, .fallback = "0.2", .min = "0", .max = "1",
     .doc = "A job with a higher L1 hit rate neither borrows nor lends shared memory."},
};

static const ws_schema schema = WS_SCHEMA("gpu.sharing.lending.paying", params, table);

typedef struct {
    ws_trend trends[WS_GPU_MAX_JOBS];
} state;

static bool needs_l1(ws_policy_data self, uint32_t job)
{
    const ws_job_counters *recent = &((const state *)self.state)->trends[job].recent;

    return ws_share(recent->l1_accesses - WS_MIN(recent->l1_misses, recent->l1_accesses),
                    recent->l1_accesses) > ((const params *)self.params)->l1_hits;
}

/* Where DRAM is the bottleneck, a job gains only what the others lose. That still raises the sum of
 * their progress if it takes much less than its share of the bandwidth. */
static bool is_light_on_dram(const state *s, const ws_gpu_view *gpu, uint32_t job)
{
    return ws_dram_share(s->trends, gpu, job) <
           ws_share(ws_sms_owned(gpu, job), gpu->sm_count) / 2;
}

static bool pays(ws_policy_data self, const ws_gpu_view *gpu, uint32_t job)
{
    const params *limit = self.params;
    const state *s = self.state;
    const ws_job_counters *recent = &s->trends[job].recent;
    uint64_t live = ws_live_cycles(recent);

    return ws_share(recent->memory_stalls + recent->latency_stalls + recent->remote_stalls, live) >=
               limit->waiting &&
           ws_share(recent->remote_stalls, live) < limit->remote_stalls && !needs_l1(self, job) &&
           (ws_queueing(recent) < limit->queueing || is_light_on_dram(s, gpu, job));
}

static void steer(ws_policy_data self, const ws_gpu_view *gpu, ws_gpu_plan *plan)
{
    ws_trends_update(((state *)self.state)->trends, gpu);
    for (uint32_t job = 0; job < gpu->job_count; job++) {
        uint32_t *extra = &plan->jobs[job].extra_ctas, held = 0;

        for (uint32_t sm = 0; sm < gpu->sm_count; sm++)
            held = WS_MAX(held, plan->owners[sm] == job ? gpu->sms[sm].borrowers : 0);
        if (!gpu->jobs[job].waiting) /* a kernel's start and tail say little about it */
            continue;
        if (pays(self, gpu, job))
            *extra = WS_MIN(WS_MIN(*extra, held) + 1, gpu->lending_limit);
        else if (*extra > 0)
            --*extra;
    }
}

static uint32_t choose_lender(ws_policy_data self, const ws_gpu_view *gpu, uint32_t borrower,
                              ws_resources loan)
{
    uint64_t spared = 0;

    for (uint32_t job = 0; loan.shared_bytes && job < gpu->job_count; job++)
        spared |= needs_l1(self, job) ? ws_bit(job) : 0;
    return ws_least_burdened(gpu, borrower, loan, spared);
}

const ws_lending_policy ws_lending_paying = {
    .base = {{WS_LENDING_POLICY, "paying", .doc = "Keep a loan only while it pays.",
              .schema = &schema},
             sizeof(state),
             steer},
    .choose_lender = choose_lender,
};

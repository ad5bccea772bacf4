/* Simultaneous multikernel (Wang et al., HPCA 2016): jobs share every SM. Its resources go by
 * dominant-resource fairness, and its issue slots by quotas that follow each job's rate alone. */
#include "gpu/sharing/policies/counters.h"
#include "gpu/sharing/policies/policies.h"

#include <string.h>

typedef struct {
    bool quotas;
} params;

static const ws_param table[] = {
    {"quotas", WS_FIELD(params, quotas), WS_BOOL, .fallback = "true",
     .doc = "Share issue slots by quota, as well as storage."},
};

static const ws_schema schema = WS_SCHEMA("gpu.sharing.smk", params, table);

/* Allotments depend only on the jobs' needs, and on the job at which ties start. */
typedef struct {
    ws_resources needs[WS_GPU_MAX_JOBS]; /* zero for a job that is not active */
    uint64_t known;                      /* a bit for each start */
    uint8_t allotted[WS_GPU_MAX_JOBS][WS_GPU_MAX_JOBS];
} state;

static double dominant_share(const ws_gpu_view *gpu, uint32_t job, uint32_t ctas)
{
    ws_resources need = gpu->jobs[job].need, all = gpu->capacity;

    return ctas * WS_MAX(WS_MAX(ws_share(need.ctas, all.ctas), ws_share(need.warps, all.warps)),
                         WS_MAX(ws_share(need.registers, all.registers),
                                ws_share(need.shared_bytes, all.shared_bytes)));
}

/* Fills an empty SM in thought: the next CTA is always of the job with the least dominant share.
 * Ties start at another job on each SM, so jobs too large to share one take SMs in turn. */
static void allot(const ws_gpu_view *gpu, uint32_t start, uint8_t *ctas)
{
    for (ws_resources used = {0};;) {
        uint32_t next = WS_NO_JOB;
        for (uint32_t turn = 0; turn < gpu->job_count; turn++) {
            uint32_t job = (start + turn) % gpu->job_count;
            const ws_job_view *of = &gpu->jobs[job];
            if (of->active && of->need.ctas &&
                ws_resources_within(ws_resources_sum(used, of->need), of->room) &&
                (next == WS_NO_JOB ||
                 dominant_share(gpu, job, ctas[job]) < dominant_share(gpu, next, ctas[next])))
                next = job;
        }
        if (next == WS_NO_JOB)
            return;
        ctas[next]++;
        used = ws_resources_sum(used, gpu->jobs[next].need);
    }
}

static const uint8_t *allotment(state *s, const ws_gpu_view *gpu, uint32_t sm)
{
    uint32_t start = sm % gpu->job_count;

    for (uint32_t job = 0; job < gpu->job_count; job++) {
        ws_resources need = gpu->jobs[job].active ? gpu->jobs[job].need : (ws_resources){0};
        if (memcmp(&need, &s->needs[job], sizeof need) != 0)
            s->known = 0;
        s->needs[job] = need;
    }
    if (!(s->known & ws_bit(start))) {
        memset(s->allotted[start], 0, sizeof s->allotted[start]);
        allot(gpu, start, s->allotted[start]);
        s->known |= ws_bit(start);
    }
    return s->allotted[start];
}

static uint32_t place(ws_policy_data self, const ws_gpu_view *gpu, uint32_t sm)
{
    const uint8_t *allotted = allotment(self.state, gpu, sm);
    const uint8_t *held = gpu->sms[sm].ctas;
    uint32_t next = WS_NO_JOB;

    for (uint32_t job = 0; job < gpu->job_count; job++)
        if (held[job] < allotted[job] && ws_cta_fits(gpu, sm, job) &&
            (next == WS_NO_JOB ||
             dominant_share(gpu, job, held[job]) < dominant_share(gpu, next, held[next])))
            next = job;
    return next;
}

/* A job claims its rate alone, scaled by the share of its CTAs alone that it holds now. */
static double claim(const ws_gpu_view *gpu, uint32_t job)
{
    const ws_job_view *of = &gpu->jobs[job];

    return of->resident ? of->alone_ipc * of->resident / of->occupancy : 0;
}

static void steer(ws_policy_data self, const ws_gpu_view *gpu, ws_gpu_plan *plan)
{
    double claims = 0;

    if (!((const params *)self.params)->quotas)
        return;
    plan->quotas_renew = true;
    for (uint32_t job = 0; job < gpu->job_count; job++)
        claims += claim(gpu, job);
    for (uint32_t job = 0; job < gpu->job_count; job++)
        plan->jobs[job].issue_quota =
            claim(gpu, job) > 0
                ? (uint32_t)(claim(gpu, job) / claims * gpu->epoch * gpu->schedulers)
                : WS_UNLIMITED;
}

const ws_sharing_policy ws_sharing_smk = {
    .base = {{WS_SHARING_POLICY, "smk",
              .doc = "Jobs share every SM, by dominant-resource fairness.", .schema = &schema},
             sizeof(state),
             steer},
    .place = place,
};

/* Spatial multitasking (Adriaens et al., HPCA 2012): each job has SMs of its own. When a job ends,
 * the others divide its SMs. */
#include "gpu/sharing/policies/policies.h"

uint32_t ws_sms_owned(const ws_gpu_view *gpu, uint32_t job)
{
    uint32_t count = 0;

    for (uint32_t sm = 0; sm < gpu->sm_count; sm++)
        count += gpu->plan->owners[sm] == job;
    return count;
}

void ws_assign_sms(const ws_gpu_view *gpu, const uint32_t *counts, ws_gpu_plan *plan)
{
    uint32_t given[WS_GPU_MAX_JOBS] = {0};

    /* A job keeps the SMs on which its CTAs run before those that it has yet to take over. */
    for (uint32_t job = 0; job < gpu->job_count; job++)
        given[job] = ws_sms_owned(gpu, job);
    for (int even_if_running = 0; even_if_running < 2; even_if_running++)
        for (uint32_t sm = gpu->sm_count; sm-- > 0;) {
            uint32_t owner = plan->owners[sm];
            if (owner != WS_NO_JOB && given[owner] > counts[owner] &&
                (even_if_running || !gpu->sms[sm].ctas[owner])) {
                plan->owners[sm] = WS_NO_JOB;
                given[owner]--;
            }
        }
    for (uint32_t job = 0, sm = 0; job < gpu->job_count; job++)
        for (; sm < gpu->sm_count && given[job] < counts[job]; sm++)
            if (plan->owners[sm] == WS_NO_JOB) {
                plan->owners[sm] = job;
                given[job]++;
            }
}

void ws_move_sm(const ws_gpu_view *gpu, uint32_t from, uint32_t to, ws_gpu_plan *plan)
{
    uint32_t counts[WS_GPU_MAX_JOBS] = {0};

    for (uint32_t job = 0; job < gpu->job_count; job++)
        counts[job] = ws_sms_owned(gpu, job) + (job == to) - (job == from);
    ws_assign_sms(gpu, counts, plan);
}

bool ws_sms_draining(const ws_gpu_view *gpu)
{
    for (uint32_t sm = 0; sm < gpu->sm_count; sm++) {
        uint32_t owner = gpu->plan->owners[sm];
        if (owner != WS_NO_JOB && gpu->sms[sm].ctas[owner] != gpu->sms[sm].used.ctas)
            return true;
    }
    return false;
}

static uint64_t weight(const ws_gpu_view *gpu, uint32_t job)
{
    return job < gpu->split->count ? gpu->split->items[job] : 1;
}

void ws_divide_sms(ws_policy_data self, const ws_gpu_view *gpu, ws_gpu_plan *plan)
{
    uint32_t counts[WS_GPU_MAX_JOBS] = {0};

    (void)self;
    if (!gpu->jobs_changed)
        return;
    /* Each SM goes to the job with the fewest for its weight, so every job gets at least one, and
     * weights that add up to the SMs are met exactly. */
    for (uint32_t sm = 0; sm < gpu->sm_count; sm++) {
        uint32_t poorest = WS_NO_JOB;
        for (uint32_t job = 0; job < gpu->job_count; job++)
            if (gpu->jobs[job].active &&
                (poorest == WS_NO_JOB ||
                 counts[job] * weight(gpu, poorest) < counts[poorest] * weight(gpu, job)))
                poorest = job;
        if (poorest == WS_NO_JOB)
            return;
        counts[poorest]++;
    }
    ws_assign_sms(gpu, counts, plan);
}

uint32_t ws_place_owner(ws_policy_data self, const ws_gpu_view *gpu, uint32_t sm)
{
    uint32_t owner = gpu->plan->owners[sm];

    (void)self;
    if (owner == WS_NO_JOB || gpu->sms[sm].ctas[owner] != gpu->sms[sm].used.ctas)
        return WS_NO_JOB;
    return ws_cta_fits(gpu, sm, owner) ? owner : WS_NO_JOB;
}

const ws_sharing_policy ws_sharing_spatial = {
    .base = {{WS_SHARING_POLICY, "spatial", .doc = "Each job has SMs of its own."},
             .steer = ws_divide_sms},
    .place = ws_place_owner,
};

/* The state of one GPU, shared by its parts: the window loop (gpu.c), launches (launch.c), DMA
 * (dma.c), and in sharing/ the placement of CTAs, the ledger of loans and the steering. */
#ifndef WS_GPU_DEVICE_H
#define WS_GPU_DEVICE_H

#include "base/spares.h"
#include "gpu/config.h"
#include "gpu/sharing/usage.h"
#include "gpu/sm/sm.h"
#include "gpu/tournament.h"

typedef struct ws_submission ws_submission;

typedef struct ws_gpu_launch {
    ws_sm_launch base;
    struct ws_gpu_launch *next; /* in launch order */
    ws_submission *submission;
    uint32_t index; /* in its list of kernels */
    uint64_t launched;
    uint64_t delay; /* from then until it was ready */
    uint64_t timer; /* when it becomes ready or, once it is, when it ends; or WS_NO_CYCLE */
    bool fetched, ready;
    uint64_t ctas_left, last_cta_end;
    uint32_t resident;
    uint32_t slots_used;
    WS_VEC(uint32_t) free_slots;
} ws_gpu_launch;

typedef struct {
    ws_gpu_job is;
    ws_gpu_launch *placing; /* the launch whose CTA is next, or NULL */
    ws_kernel_counts ended; /* summed over its launches that have */
    ws_usage usage;
    uint32_t submissions;         /* under way */
    WS_RING(ws_gpu_work) backlog; /* waiting for one of those to end */
} ws_gpu_job_state;

struct ws_gpu {
    ws_component component;
    const ws_gpu_config *config;
    ws_arena *arena;
    ws_error *err;
    uint32_t node;
    uint64_t now; /* the first cycle that has not been simulated */

    ws_sm *sms;
    WS_VEC(uint32_t) in_use; /* in order: SMs that have had a CTA since the GPU was last idle */
    ws_tournament cta_ends;  /* of the SMs */
    ws_gpu_job_state *jobs;
    ws_gpu_launch *launches;
    ws_spares spare_launches, spare_submissions;
    uint64_t launch_count;
    uint64_t busy_since, busy_cycles; /* with any kernel launched */

    ws_gpu_view view;
    ws_sm_view *sm_views;
    ws_job_view *job_views;
    ws_gpu_plan plan;
    ws_policy_data policies[WS_STEERERS];
    uint64_t next_steering;
    bool issued_since_steering;
    bool offer_all; /* something changed that may let any SM take a CTA */
    uint32_t next_offer;
    uint64_t next_cta_tick;
    uint64_t *reusable_from; /* for each SM: when the last loan that it made has been copied out */
    uint64_t window_end;
    WS_VEC(uint32_t) stirred; /* SMs that must run again in this window */

    ws_account dma;
    ws_spares spare_transfers;
    ws_memory memory;
};

static inline bool ws_gpu_failed(const ws_gpu *gpu)
{
    return gpu->err->status != WS_OK;
}

/* The cycle at which the GPU can take an input that arrives at ws_now; wakes it for then. */
uint64_t ws_gpu_accept(ws_gpu *gpu);

/* Gives each launch that has nothing left to do the time of its end. */
void ws_launches_check_ends(ws_gpu *gpu);

/* The earliest timer of any launch. */
uint64_t ws_launches_next(const ws_gpu *gpu);

/* Acts on the timers that ring at `cycle`. */
void ws_launches_ring(ws_gpu *gpu, uint64_t cycle);

/* Brings the job's view up to date with its launches. */
void ws_launches_show(ws_gpu *gpu, uint32_t job);

/* Takes a slot and starts the launch's next CTA in its source; false if the run failed. */
bool ws_launch_next_cta(ws_gpu *gpu, ws_gpu_launch *launch, uint32_t *slot);

/* Closes the launches that a stopped run leaves. */
void ws_launches_abandon(void *gpu);

/* Offers SMs to the sharing policy, in turns, until it places no more. */
void ws_place_everywhere(ws_gpu *gpu, uint64_t cycle);

/* Retires the SM's CTA that ends at `cycle`, and offers the room. */
void ws_replace_cta(ws_gpu *gpu, uint32_t sm, uint64_t cycle);

/* Finds a lender for what the job's next CTA lacks on the SM. `loan->size.ctas` is 0 if none. */
ws_loan ws_loan_find(ws_gpu *gpu, uint32_t sm, uint32_t job);

/* Enter a loan in the ledger, and strike it out. */
void ws_loan_open(ws_gpu *gpu, uint32_t sm, uint32_t job, ws_loan loan, uint64_t cycle);
void ws_loan_close(ws_gpu *gpu, uint32_t sm, uint32_t job, ws_loan loan, uint64_t cycle);

/* Moves home the SM's loans that are recalled or no longer useful, as far as it has room. */
void ws_loans_recall(ws_gpu *gpu, uint32_t sm, uint64_t cycle);

/* Has the policies steer, checks their plan and applies it. */
void ws_steer(ws_gpu *gpu, uint64_t cycle);

/* Changes one of the job's levels, and tells the recorder. */
void ws_gpu_change(ws_gpu *gpu, uint32_t job, ws_usage_kind kind, int64_t by, uint64_t cycle);

/* The counts of all of the job's launches, ended or not. */
ws_kernel_counts ws_gpu_job_counts(const ws_gpu *gpu, uint32_t job);

/* Checks conservation when the run has ended. */
ws_status ws_gpu_audit(const ws_gpu *gpu, ws_error *err);

/* Fails the run, blaming a policy. */
void ws_gpu_blame(ws_gpu *gpu, uint32_t steerer, const char *rule);

/* Completes the DMA transfers whose replies have come. */
void ws_dma_take_replies(ws_gpu *gpu);

/* Reads a launch's code and constants, and sets its timer when they have come. */
void ws_dma_fetch_launch(ws_gpu *gpu, ws_gpu_launch *launch, uint64_t cycle);

/* What a CTA takes of its own SM. */
static inline ws_resources ws_local_part(ws_resources need, ws_loan loan)
{
    need.registers -= WS_MIN(need.registers, loan.size.registers);
    need.shared_bytes -= WS_MIN(need.shared_bytes, loan.size.shared_bytes);
    return need;
}

static inline ws_resources ws_resources_less(ws_resources a, ws_resources b)
{
    return (ws_resources){a.ctas - b.ctas, a.warps - b.warps, a.registers - b.registers,
                          a.shared_bytes - b.shared_bytes};
}

static inline void ws_gpu_carve(ws_gpu *gpu, uint32_t sm)
{
    ws_sm_carve(&gpu->sms[sm],
                gpu->sm_views[sm].used.shared_bytes + gpu->sm_views[sm].lent.shared_bytes);
}

#endif

/* The built-in sharing, lending and QoS policies, and what several of them have in common. */
#ifndef WS_GPU_SHARING_POLICIES_H
#define WS_GPU_SHARING_POLICIES_H

#include "base/bits.h"
#include "weftsim/policy/sharing.h"

extern const ws_sharing_policy ws_sharing_serial, ws_sharing_leftover, ws_sharing_spatial,
    ws_sharing_smk, ws_sharing_nura, ws_sharing_fair;
extern const ws_lending_policy ws_lending_paying, ws_lending_always;
extern const ws_qos_policy ws_qos_defend, ws_qos_none;

/* Spatial multitasking's two halves: dividing the SMs by `gpu.sharing.split` whenever the jobs
 * change, and giving an SM its owner's CTAs once any other job's have drained. */
void ws_divide_sms(ws_policy_data self, const ws_gpu_view *gpu, ws_gpu_plan *plan);
uint32_t ws_place_owner(ws_policy_data self, const ws_gpu_view *gpu, uint32_t sm);

/* The SMs that the plan gives the job. */
uint32_t ws_sms_owned(const ws_gpu_view *gpu, uint32_t job);

/* Gives each job its count of SMs, moving as few as possible. The counts add up to all of them. */
void ws_assign_sms(const ws_gpu_view *gpu, const uint32_t *counts, ws_gpu_plan *plan);

/* Hands one of a job's SMs to another. */
void ws_move_sm(const ws_gpu_view *gpu, uint32_t from, uint32_t to, ws_gpu_plan *plan);

/* Whether an SM that changed hands still runs its former owner's CTAs. */
bool ws_sms_draining(const ws_gpu_view *gpu);

/* Of the SMs that can make the loan, the one that holds the fewest. `spared` has a bit for each job
 * that is not to lend. */
uint32_t ws_least_burdened(const ws_gpu_view *gpu, uint32_t borrower, ws_resources loan,
                           uint64_t spared);

#endif

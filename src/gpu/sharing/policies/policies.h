/* The built-in sharing, lending and QoS policies, and what several of them have in common. */
#ifndef WS_GPU_SHARING_POLICIES_H
#define WS_GPU_SHARING_POLICIES_H

#include "base/bits.h"
#include "weftsim/policy/sharing.h"

extern const ws_sharing_policy ws_sharing_serial, ws_sharing_leftover, ws_sharing_spatial,
    ws_sharing_smk, ws_sharing_nura;
extern const ws_lending_policy ws_lending_always;
extern const ws_qos_policy ws_qos_none;

/* Spatial multitasking's two halves: dividing the SMs by `gpu.sharing.split` whenever the jobs
 * change, and giving an SM its owner's CTAs once any other job's have drained. */
void ws_divide_sms(ws_policy_data self, const ws_gpu_view *gpu, ws_gpu_plan *plan);
uint32_t ws_place_owner(ws_policy_data self, const ws_gpu_view *gpu, uint32_t sm);

/* The SMs that the plan gives the job. */
uint32_t ws_sms_owned(const ws_gpu_view *gpu, uint32_t job);

/* Gives each job its count of SMs, moving as few as possible. The counts add up to all of them. */
void ws_assign_sms(const ws_gpu_view *gpu, const uint32_t *counts, ws_gpu_plan *plan);

/* Of the SMs that can make the loan, the one that holds the fewest. */
uint32_t ws_least_burdened(ws_policy_data self, const ws_gpu_view *gpu, uint32_t borrower,
                           ws_resources loan);

#endif

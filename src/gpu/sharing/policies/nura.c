/* NURA (Darabi et al., POMACS 2022): spatial multitasking in which an SM lends the registers and
 * shared memory that its job leaves unused. The lending policy decides the loans. */
#include "gpu/sharing/policies/policies.h"

const ws_sharing_policy ws_sharing_nura = {
    .base = {{WS_SHARING_POLICY, "nura", .doc = "As spatial, and SMs lend what they leave unused."},
             .steer = ws_divide_sms},
    .lends = true,
    .place = ws_place_owner,
};

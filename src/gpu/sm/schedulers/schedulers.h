/* The built-in warp schedulers. */
#ifndef WS_GPU_SM_SCHEDULERS_H
#define WS_GPU_SM_SCHEDULERS_H

#include "base/bits.h"
#include "weftsim/policy/warp_scheduler.h"

extern const ws_warp_scheduler ws_scheduler_lrr, ws_scheduler_gto, ws_scheduler_two_level;

#endif

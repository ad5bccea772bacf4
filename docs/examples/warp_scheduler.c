/* A warp scheduler that always issues the youngest ready warp. Choose it with
 * --set gpu.scheduler=youngest. */
#include <weftsim/plugin.h>
#include <weftsim/policy/warp_scheduler.h>

static uint32_t pick(ws_warp_view *view, uint64_t ready)
{
    uint32_t youngest = (uint32_t)__builtin_ctzll(ready);

    for (uint32_t warp = youngest + 1; warp < 64; warp++)
        if (ready >> warp & 1 && view->older[warp] >> youngest & 1)
            youngest = warp;
    return youngest;
}

static const ws_warp_scheduler youngest = {
    .policy = {WS_WARP_SCHEDULER_POLICY, "youngest", "The ready warp launched last.", NULL},
    .pick = pick,
};

WS_PLUGIN(&youngest);

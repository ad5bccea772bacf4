/* Occupancy, by the allocation rules that NVIDIA documents for its occupancy calculator. */
#include "gpu/sm/params.h"

ws_resources ws_sm_capacity(const ws_sm_config *config)
{
    return (ws_resources){config->max_ctas, config->max_threads / WS_WARP_LANES, config->registers,
                          config->shared_size};
}

ws_resources ws_cta_need(const ws_sm_config *config, const ws_kernel *kernel)
{
    uint32_t warps = ws_kernel_warps(kernel);
    uint64_t per_warp = ws_round_up(kernel->registers * WS_WARP_LANES, config->register_granule);
    uint64_t shared = ws_round_up((uint64_t)kernel->shared_bytes + config->shared_reserved,
                                  config->shared_granule);

    return (ws_resources){1, warps, (uint32_t)WS_MIN(warps * per_warp, INT32_MAX),
                          (uint32_t)WS_MIN(shared, INT32_MAX)};
}

ws_resources ws_sm_room(const ws_sm_config *config, ws_resources need)
{
    ws_resources room = ws_sm_capacity(config);
    uint32_t per_warp = need.registers / need.warps;

    if (per_warp)
        room.registers =
            room.registers / config->schedulers / per_warp * per_warp * config->schedulers;
    return room;
}

static uint32_t times(uint32_t room, uint32_t need)
{
    return need ? room / need : UINT32_MAX;
}

uint32_t ws_occupancy(const ws_sm_config *config, const ws_kernel *kernel)
{
    ws_resources need = ws_cta_need(config, kernel);
    ws_resources room = ws_sm_room(config, need);

    return WS_MIN(
        WS_MIN(room.ctas, times(room.warps, need.warps)),
        WS_MIN(times(room.registers, need.registers), times(room.shared_bytes, need.shared_bytes)));
}

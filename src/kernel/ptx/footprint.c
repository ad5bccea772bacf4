#include "kernel/ptx/footprint.h"

static bool pairs_agree(const ptx_part *p, uint32_t distance)
{
    uint32_t apart = 0;

    PTX_EACH_LANE (lane)
        apart |= ((p->offsets[lane] != p->offsets[lane ^ distance]) & p->lanes >> (lane ^ distance))
                 << lane;
    return !(apart & p->lanes);
}

/* Wide accesses go a half or a quarter of the warp at a time, or twice that if neighbouring lanes
 * ask for the same bytes. */
uint32_t ws_ptx_phased_passes(ptx_part p, uint32_t width)
{
    uint32_t phases = WS_MAX(width / sizeof(uint32_t), 1), lanes = p.lanes, passes = 0;
    uint64_t addresses[WS_WARP_LANES];

    if (phases > 1 && (pairs_agree(&p, 1) || pairs_agree(&p, 2)))
        phases /= 2;
    for (uint32_t first = 0; first < WS_WARP_LANES; first += WS_WARP_LANES / phases) {
        p.lanes = lanes & (uint32_t)((ws_bit(WS_WARP_LANES / phases) - 1) << first);
        passes +=
            ws_bank_passes(addresses, ptx_list_addresses(&p, 0, width, addresses), width, false);
    }
    return passes;
}

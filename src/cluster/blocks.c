#include "cluster/blocks.h"

#include "base/cores.h"

/* Threads meet twice a window. A GPU does far more work than that in one; a switch and its
 * endpoint so much less that a thread needs this many of them. */
enum { NODES_A_THREAD = 512 };

static bool simulates_kernels(const ws_cluster_plan *plan)
{
    for (uint32_t job = 0; job < plan->job_count; job++) {
        if (plan->jobs[job].kernel_count)
            return !plan->machine->cluster.reuse_kernels;
    }
    return false;
}

/* Sets the entry of each node that has work to 1, and returns how many do. */
static uint32_t mark_busy(const ws_cluster_plan *plan, uint32_t *busy)
{
    uint32_t count = 0;

    for (uint32_t job = 0; job < plan->job_count; job++) {
        for (uint32_t rank = 0; rank < plan->jobs[job].rank_count; rank++)
            busy[plan->jobs[job].nodes[rank]] = 1;
    }
    for (uint32_t node = 0; node < plan->machine->platform.node_count; node++) {
        busy[node] |= plan->job_count == 0;
        count += busy[node];
    }
    return count;
}

static uint32_t count_blocks(const ws_cluster_plan *plan, uint32_t busy)
{
    const ws_fabric_config *fabric = plan->machine->platform.fabric;

    if (!fabric || ws_fabric_lookahead(fabric) == 0)
        return 1;
    if (plan->threads)
        return WS_MIN(plan->threads, busy);

    uint32_t worthwhile = simulates_kernels(plan) ? busy : busy / NODES_A_THREAD;
    return worthwhile > 1 ? WS_MIN(worthwhile, ws_core_count()) : 1;
}

uint32_t ws_blocks_assign(const ws_cluster_plan *plan, uint32_t *block_of)
{
    uint32_t busy = mark_busy(plan, block_of);
    uint32_t blocks = count_blocks(plan, busy);
    uint64_t before = 0;

    /* Runs of node ids are slabs of the torus, so few links cross between blocks. */
    for (uint32_t node = 0; node < plan->machine->platform.node_count; node++) {
        uint32_t is_busy = block_of[node];
        block_of[node] = (uint32_t)WS_MIN(before * blocks / WS_MAX(busy, 1), blocks - 1);
        before += is_busy;
    }
    return blocks;
}

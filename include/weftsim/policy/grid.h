/* The torus or mesh, as routing and tree policies see it. */
#ifndef WEFTSIM_POLICY_GRID_H
#define WEFTSIM_POLICY_GRID_H

#include <stdbool.h>
#include <stdint.h>

/* Port 2d faces the neighbour up dimension d, and port 2d + 1 the one down it. So a flit that
 * leaves by port p arrives at port p ^ 1. */
enum { WS_DIMENSIONS = 3, WS_LINK_PORTS = 6, WS_TERMINAL_PORT = 6, WS_PORTS = 7 };

#define WS_NO_LINK UINT32_MAX

typedef struct {
    int32_t at[WS_DIMENSIONS];
    uint32_t neighbor[WS_LINK_PORTS]; /* WS_NO_LINK where there is no link, or it has failed */
} ws_grid_node;

typedef struct {
    int32_t radix[WS_DIMENSIONS]; /* 1 for a dimension that is not used */
    bool wraps;                   /* a torus */
    uint32_t node_count;
    const ws_grid_node *nodes;
} ws_grid;

/* The signed steps from one node to another along a dimension, the shorter way. Half-way round a
 * ring counts as up. */
static inline int32_t ws_grid_offset(const ws_grid *grid, uint32_t from, uint32_t to,
                                     uint32_t dimension)
{
    int32_t radix = grid->radix[dimension];
    int32_t offset = grid->nodes[to].at[dimension] - grid->nodes[from].at[dimension];

    if (grid->wraps) {
        offset += offset < 0 ? radix : 0;
        offset -= 2 * offset > radix ? radix : 0;
    }
    return offset;
}

/* The links on a shortest path, if none has failed. */
static inline uint32_t ws_grid_hops(const ws_grid *grid, uint32_t from, uint32_t to)
{
    int32_t hops = 0;

    for (uint32_t dimension = 0; dimension < WS_DIMENSIONS; dimension++) {
        int32_t offset = ws_grid_offset(grid, from, to, dimension);

        hops += offset < 0 ? -offset : offset;
    }
    return (uint32_t)hops;
}

#endif

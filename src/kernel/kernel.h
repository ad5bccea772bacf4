/* Kernels, whatever their source. A ws_kernel never changes once loaded, so nodes, threads and
 * baselines share it; each launch has a cursor of its own. */
#ifndef WS_KERNEL_KERNEL_H
#define WS_KERNEL_KERNEL_H

#include "config/inputs.h"
#include "kernel/op.h"

enum { WS_CTA_MAX_WARPS = 32 };

typedef struct ws_kernel ws_kernel;

/* A job's named buffers on one node, which last from one kernel to the next (kernel/buffers.h). */
typedef struct ws_buffers ws_buffers;

/* The first member of a source's own state for one launch. */
typedef struct {
    const ws_kernel *kernel;
} ws_launch;

/* A run of whole instructions, each followed by its line words. */
typedef struct {
    const ws_word *next, *end;
    bool last; /* the warp ends with this run, which may then be empty */
} ws_op_run;

typedef struct {
    /* Up to `slots` CTAs will be resident at once. `buffers` may be NULL: then the launch makes its
     * own. */
    ws_status (*open)(const ws_kernel *kernel, ws_buffers *buffers, uint32_t slots, ws_launch **out,
                      ws_error *err);
    /* Starts the grid's next CTA in a slot that is new or whose every warp has ended. Slots are
     * reused, so state made on a slot's first use keeps memory in step with the resident CTAs. */
    ws_status (*start_cta)(ws_launch *launch, uint32_t slot, ws_error *err);
    /* Gives a warp's next run, which lasts until that warp's next. The SM asks only once it has
     * issued the whole previous run and, if that ended in a barrier, the barrier has opened. */
    ws_status (*fetch)(ws_launch *launch, uint32_t slot, uint32_t warp, ws_op_run *run,
                       ws_error *err);
    /* Optional. Called once every CTA has ended. Adds what the launch computed to `results`, the
     * kernel's JSON object, unless that is NULL. */
    ws_status (*finish)(ws_launch *launch, json_t *results, ws_error *err);
    /* Also called on a launch that was abandoned. */
    void (*close)(ws_launch *launch);
} ws_kernel_source;

/* The first member of a source's own struct. */
struct ws_kernel {
    const ws_kernel_source *source;
    const char *name;
    ws_loc loc; /* to blame if it cannot run */
    uint64_t ctas;
    uint32_t threads;      /* in a CTA: 1 to 1,024 */
    uint32_t registers;    /* a thread */
    uint32_t shared_bytes; /* a CTA, static and dynamic */
    uint32_t code_bytes;   /* 0 if unknown */
    uint64_t stream;       /* kernels of one stream run in order; streams overlap */
};

/* What one `kernel` step runs. */
typedef struct {
    const ws_kernel *const *kernels;
    uint32_t count;
} ws_kernel_list;

static inline uint32_t ws_kernel_warps(const ws_kernel *kernel)
{
    return (kernel->threads + WS_WARP_LANES - 1) / WS_WARP_LANES;
}

#endif

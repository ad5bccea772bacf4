/* A streaming multiprocessor.
 *
 * The scoreboard holds ready times, so a fixed-latency instruction needs no event: a warp whose
 * next instruction must wait is dropped into a timing wheel of bit masks, and schedulers pick from
 * the mask of ready warps. Cycles in which no warp is ready are skipped. */
#ifndef WS_GPU_SM_SM_H
#define WS_GPU_SM_SM_H

#include "base/vec.h"
#include "gpu/memory/memory.h"
#include "gpu/sm/params.h"

#define WS_NO_CYCLE UINT64_MAX

enum {
    WS_SM_WHEEL = 1024,
    WS_LSU = WS_SM_MAX_SCHEDULERS * WS_PIPE_LSU, /* its index among an SM's pipes */
    WS_SM_PIPES,
};

/* Inside an SM, time is 32 bits of cycles since its `epoch`. A stamp is such a time and the reason
 * for waiting until it, so that one maximum finds both. A register that awaits replies holds
 * WS_PENDING, and their count in place of the time. */
typedef int32_t ws_local_time;
typedef uint32_t ws_stamp;

enum { WS_REASON_BITS = 3 };
#define WS_PENDING (UINT32_C(1) << 31)

/* What an SM knows of a launch. */
typedef struct {
    ws_account account;
    ws_launch *source;
    const ws_kernel *kernel;
    uint32_t job;
    uint64_t serial; /* tells launches apart */
    ws_resources need;
} ws_sm_launch;

/* The part of a CTA that lives on another SM. */
typedef struct {
    ws_resources size; /* `ctas` is 1 for the holder, or 0 if there is no loan */
    uint32_t lender, lender_job;
} ws_loan;

typedef struct {
    ws_sm_launch *launch;
    uint32_t slot; /* the source's */
    ws_loan loan;
    uint64_t warps;
    uint64_t issuing;  /* warps with instructions left */
    uint64_t draining; /* warps that have none, but await replies */
    uint64_t started, ends;
    uint32_t open_barriers;
    struct {
        uint64_t waiting;
        uint8_t arrived, expected;
    } barriers[WS_BARRIERS];
} ws_cta;

typedef struct {
    ws_warp_view view;
    uint64_t warps;
    ws_local_time collectors[WS_MAX_COLLECTORS]; /* when each is free, in order */
    int64_t accounted;          /* the first cycle that no kernel has been charged for */
    uint8_t pipes[WS_OP_KINDS]; /* for each kind of instruction, an index among the SM's */
} ws_scheduler;

typedef struct {
    ws_stamp scoreboard[256]; /* first, so that WS_NO_REGISTER's lies beside what follows */
    ws_op op;                 /* the next to issue */
    const ws_word *next, *end;
    ws_sm_launch *launch;
    ws_scheduler *scheduler;
    ws_stamp ready;
    ws_stamp floor;     /* no issue before this, whatever the operands */
    ws_local_time done; /* when its last known result arrives */
    ws_local_time stores_done;
    uint32_t last_sources;
    uint32_t loads, stores; /* requests in flight */
    uint32_t pipe;
    uint8_t job, cta, index;
    bool last_run;
    bool held, held_for_stores;
    bool borrows_registers;
    /* Only for warps on loans. */
    uint8_t first_remote_register;
    uint8_t scouted;            /* instructions after `op` whose operands were fetched */
    uint32_t remote_share;      /* of its shared memory, out of 2^16 */
    uint32_t remote_share_owed; /* spreads that share over its accesses */
    const ws_word *scout;
} ws_warp;

typedef struct {
    uint64_t cycle;
    uint32_t sectors;
} ws_credit;

typedef struct ws_operand_cache ws_operand_cache;

typedef struct {
    /* Absolute cycles. */
    uint64_t wake;    /* the next in which a warp may issue */
    uint64_t cta_end; /* the earliest known end of a CTA */
    uint64_t now;     /* the first in which it has not issued */
    uint64_t window_end;
    uint64_t epoch;

    const ws_sm_config *config;
    ws_memory *memory;
    ws_port *port;
    ws_error *err;
    uint32_t id;

    uint64_t resident, ready, enabled;
    uint64_t blocked;  /* warps whose next instruction awaits a reply */
    uint64_t off_chip; /* those, and empty slots */
    uint64_t busy_slots[WS_SM_WHEEL / 64];
    ws_scheduler schedulers[WS_SM_MAX_SCHEDULERS];
    ws_local_time pipe_free[WS_SM_PIPES]; /* when it can start more work */
    ws_local_time pipe_open[WS_SM_PIPES]; /* when more may be issued to it */
    uint64_t wants[WS_SM_PIPES];
    ws_local_time barrier_free;
    uint32_t first_scheduler;
    int64_t quota_left[WS_GPU_MAX_JOBS];
    uint64_t job_warps[WS_GPU_MAX_JOBS];
    const ws_gpu_plan *plan;
    uint32_t job_count;

    ws_cache l1;
    uint64_t l1_launch;               /* the last to start on an empty SM */
    uint32_t in_flight, credit_limit; /* sectors */
    const ws_cache_line
        *crowded; /* a miss with all its merges taken, whose fill is not yet known */
    ws_local_time replay_free, starved_until;
    ws_stall starved_by;        /* memory, or a throttle if that is what limits the credits */
    WS_RING(ws_credit) credits; /* on their way back */
    ws_operand_cache *operands; /* made on the first loan of registers */

    uint64_t busy_ctas, ended_ctas;
    ws_cta *ctas;
    ws_warp *warps;
    uint64_t older[WS_SM_MAX_WARPS];
    uint64_t wheel[WS_SM_WHEEL];
} ws_sm;

/* A failure while it runs is written to the memory's error. */
bool ws_sm_init(ws_sm *sm, const ws_sm_config *config, uint32_t id, ws_memory *memory,
                const ws_gpu_plan *plan, uint32_t job_count);

/* Takes the replies that came since the last window, and what borrowers took of its banks. */
void ws_sm_begin_window(ws_sm *sm, uint64_t start, uint64_t end);

/* Issues until the window ends, or a CTA does. */
void ws_sm_run(ws_sm *sm);

/* Makes a CTA resident at cycle `now`, to issue from `start`. */
void ws_sm_start_cta(ws_sm *sm, ws_sm_launch *launch, uint32_t slot, ws_loan loan, uint64_t now,
                     uint64_t start);

/* Removes the CTA that ends at `cta_end`. What it returns lasts until the next start. */
const ws_cta *ws_sm_retire_cta(ws_sm *sm);

/* The CTA's loan is local from now on; its warps wait until `resume` for the contents. */
void ws_sm_bring_home(ws_sm *sm, ws_cta *cta, uint64_t now, uint64_t resume);

/* Gives shared memory the least carve-out that holds `bytes`, and L1 the rest. */
void ws_sm_carve(ws_sm *sm, uint32_t bytes);

/* Starts an epoch under the plan's quotas and memory credits. */
void ws_sm_apply_plan(ws_sm *sm, uint64_t now);

/* Charges the idle time of each scheduler that has no warp, up to `cycle`; to nobody if NULL. */
void ws_sm_charge_idle(ws_sm *sm, ws_kernel_counts *counts, uint64_t cycle);

#endif

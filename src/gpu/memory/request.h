/* The one kind of message that moves between SMs, L2 slices and DRAM: a line and a sector mask. */
#ifndef WS_GPU_MEMORY_REQUEST_H
#define WS_GPU_MEMORY_REQUEST_H

#include "base/arena.h"
#include "gpu/counts.h"
#include "kernel/op.h"

/* Ports and DRAM keep time in fractions of a core cycle, so that any rate or clock fits. */
enum { WS_TICK_BITS = 10, WS_TICKS = 1 << WS_TICK_BITS };

/* Jobs share no data, so each has its own space of line numbers; DMA has the lowest. */
enum { WS_JOB_LINE_BITS = 44, WS_DMA_SPACE = 0 };

static inline uint32_t ws_job_space(uint32_t job)
{
    return job + 1;
}

static inline uint64_t ws_job_first_line(uint32_t job)
{
    return (uint64_t)ws_job_space(job) << WS_JOB_LINE_BITS;
}

typedef enum {
    WS_REQUEST_READ,
    WS_REQUEST_WRITE,
    WS_REQUEST_ATOMIC,
    WS_REQUEST_COPY,            /* one L2 partition reads a line that lives in another */
    WS_REQUEST_UNCACHED,        /* a DRAM read for the request `owner`, which found no way in L2 */
    WS_REQUEST_REMOTE_REGISTER, /* to storage on loan from the SM `target` */
    WS_REQUEST_REMOTE_SHARED,
} ws_request_kind;

/* What happens to it at `cycle`. */
typedef enum {
    WS_STEP_CROSS_OUT,  /* it is first in its SM's queue at an input-queued crossbar */
    WS_STEP_CROSS_BACK, /* the same, in its slice's */
    WS_STEP_REACH_SLICE,
    WS_STEP_LEAVE_GROUP, /* a write reaches the link that its SM shares */
    WS_STEP_REACH_LENDER,
    WS_STEP_FILL,       /* its data reaches the L2 line that waits for it */
    WS_STEP_WAKE_SLICE, /* these three carry no data: they are alarms for `target` */
    WS_STEP_WAKE_CHANNEL,
    WS_STEP_BATCH_DUE,
} ws_request_step;

typedef struct ws_request {
    struct ws_request *next;
    uint64_t line; /* in DRAM, the row; for remote accesses, the bytes moved */
    uint64_t cycle;
    void *owner; /* the cache line that it fills, or the DMA transfer that it is part of */
    ws_account *account;
    uint32_t sent;   /* the low bits of the cycle at which it left the SM */
    uint32_t queued; /* cycles spent waiting behind others */
    union {
        uint16_t port;  /* of the SM, or of the DMA engine, that gets the reply */
        uint16_t slice; /* that a DRAM access or a copy is made for */
    };
    uint16_t target; /* slice, channel or lender */
    uint16_t set;    /* of its line in a slice */
    uint8_t kind, step;
    uint8_t sectors;
    uint8_t missing; /* sectors that it still waits for; of a write, those that it covers whole */
    /* Turns that it takes at an atomic unit or at a lender's banks; of a write, the bytes in each
     * sector that it does not cover. */
    uint8_t passes;
    union {
        int8_t print; /* of its line, in that set */
        uint8_t bank; /* in DRAM */
    };
    uint8_t warp, destination, extra_dest; /* whom the reply wakes */
    uint8_t space;                         /* in DRAM: of its line */
} ws_request;

/* A first-in, first-out list. Zeroed means empty. */
typedef struct {
    ws_request *first, *last;
} ws_request_queue;

static inline void ws_queue_push(ws_request_queue *queue, ws_request *request)
{
    request->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = request;
    queue->last = request;
}

static inline ws_request *ws_queue_pop(ws_request_queue *queue)
{
    ws_request *request = queue->first;

    queue->first = request->next;
    return request;
}

typedef struct {
    ws_arena *arena;
    ws_error *err;
    ws_request *free;
    uint32_t spare, total;
} ws_request_pool;

bool ws_requests_grow(ws_request_pool *pool);

/* Makes sure of enough requests for one instruction or one event. If memory ran out, fails the run
 * and returns false. */
static inline bool ws_requests_reserve(ws_request_pool *pool)
{
    return WS_LIKELY(pool->spare >= 2 * WS_OP_MAX_LINES) || ws_requests_grow(pool);
}

static inline ws_request *ws_request_take(ws_request_pool *pool)
{
    ws_request *request = pool->free;

    pool->free = request->next;
    pool->spare--;
    __builtin_prefetch(pool->free);
    return request;
}

static inline void ws_request_give(ws_request_pool *pool, ws_request *request)
{
    request->next = pool->free;
    pool->free = request;
    pool->spare++;
}

/* A popcount for four bits that is quick on any processor. */
static inline uint32_t ws_sector_count(uint32_t sectors)
{
    return (UINT64_C(0x4332322132212110) >> (4 * sectors)) & 7;
}

#endif

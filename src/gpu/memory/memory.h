/* Everything beyond the SMs: the crossbar, L2, DRAM, and the network between SMs.
 *
 * It runs a window after the SMs have run the same window. Each path's fixed latency is added on
 * the way back, so a reply is known a whole window before it is due, and no SM has to wait for
 * another. */
#ifndef WS_GPU_MEMORY_MEMORY_H
#define WS_GPU_MEMORY_MEMORY_H

#include "base/vec.h"
#include "gpu/memory/cache.h"
#include "gpu/memory/params.h"

enum { WS_MEMORY_WHEEL = 2048, WS_SAMPLED_SLICE = 0 };

/* Packets that wait behind the one that is crossing. */
typedef struct {
    ws_request_queue queue;
    uint64_t free; /* cycle */
    bool busy;     /* the wheel holds its first packet */
} ws_crossbar_input;

/* One SM's connections. Times are ticks. */
typedef struct {
    WS_VEC(ws_request *) inbox; /* replies, each with its arrival cycle */
    ws_crossbar_input outgoing;
    uint64_t request_free, reply_free;
    uint64_t remote_free[2]; /* by direction: reading from a lender, writing to one */
    uint64_t lender_free[2];
    uint32_t stolen_shared, stolen_register; /* bank cycles that borrowers took */
    uint32_t partition;
    uint64_t *group_free; /* NULL if it shares no link */
} ws_port;

typedef struct {
    ws_cache cache;
    uint32_t *dirty_ways; /* a mask for each set */
    ws_request_queue queue;
    uint32_t waiting; /* requests in that */
    uint64_t free;    /* tick */
    uint32_t at_dram; /* sectors */
    bool alarm_set;
    bool crowded; /* its first request waits for a fill, to find a merge free */
    ws_crossbar_input replies;
    uint64_t arrival_free; /* tick */
} ws_slice;

/* What L2 and DRAM count for one space of lines, for the sharing policies. */
typedef struct {
    uint64_t sectors, reads, rows, turn_ticks; /* in DRAM */
    uint64_t slice_ticks;                      /* in all of L2 */
    uint64_t sampled_reads, sampled_misses, shadow_misses,
        fragile_hits;   /* requests, in one slice */
    ws_cache shadow;    /* only for jobs that share the GPU */
    uint32_t safe_ways; /* of the shadow: the job's part of them, by its part of the SMs */
} ws_monitor;

typedef struct ws_dram ws_dram;

typedef struct {
    const ws_memory_config *config;
    ws_request_pool pool;
    ws_port *ports; /* one for each SM, then the DMA engine's */
    uint32_t dma_port;
    ws_slice *slices;
    ws_monitor *monitors; /* by space */
    bool has_shadows;
    ws_dram *dram;
    ws_divisor slice_count, partition_slices;
    uint32_t interleave_bits;                                       /* of line numbers */
    uint32_t request_ticks, reply_ticks, group_ticks, atomic_ticks; /* for one sector */
    /* By mask of sectors. */
    uint32_t slice_ticks[1 << WS_LINE_SECTORS];
    uint8_t fetched_with[1 << WS_LINE_SECTORS];
    uint64_t now;
    uint32_t events;
    ws_request *wheel[WS_MEMORY_WHEEL];
} ws_memory;

/* A failure while it runs is written to `err`. */
bool ws_memory_init(ws_memory *memory, const ws_memory_config *config, uint32_t sms, uint32_t jobs,
                    ws_arena *arena, ws_error *err);

/* Handles the events of the cycles from `start` up to `end`. */
void ws_memory_run(ws_memory *memory, uint64_t start, uint64_t end);

/* Sends a read, write or atomic from its port, not before `cycle`. Returns when it has left. */
uint64_t ws_memory_send(ws_memory *memory, ws_request *request, uint64_t cycle);

/* Sends an access to a lender. Only a read, which has a destination, is answered. */
void ws_memory_send_remote(ws_memory *memory, ws_request *request, uint64_t cycle);

/* Books the ports for moving a loan's contents home, and returns the cycle when that ends. */
uint64_t ws_memory_move_home(ws_memory *memory, uint32_t borrower, uint32_t lender, uint64_t bytes,
                             uint64_t cycle);

/* The rest is for the parts of the memory system. */

static inline void ws_memory_post(ws_memory *memory, ws_request *request, ws_request_step step,
                                  uint64_t cycle)
{
    ws_request **slot = &memory->wheel[cycle % WS_MEMORY_WHEEL];

    request->step = (uint8_t)step;
    request->cycle = cycle;
    request->next = *slot;
    *slot = request;
    memory->events++;
}

static inline void ws_memory_alarm(ws_memory *memory, ws_request_step step, uint32_t target,
                                   uint64_t cycle)
{
    ws_request *alarm = ws_request_take(&memory->pool);

    alarm->target = (uint16_t)target;
    ws_memory_post(memory, alarm, step, cycle);
}

/* The slice that owns a line; `*index` is the line's number within it. */
static inline uint32_t ws_memory_home(const ws_memory *memory, uint64_t line, uint64_t *index)
{
    uint32_t bits = memory->interleave_bits;
    uint32_t slice = ws_spread(line >> bits, memory->slice_count, index);

    *index = *index << bits | (line & (ws_bit(bits) - 1));
    return slice;
}

/* Where a request's line belongs in the slice that it goes to. */
static inline ws_cache_place ws_memory_place(const ws_memory *memory, const ws_request *request)
{
    return ws_cache_at(&memory->slices[request->target].cache, request->set, request->print);
}

static inline uint32_t ws_memory_partition(const ws_memory *memory, uint32_t slice)
{
    return (uint32_t)ws_divide(slice, memory->partition_slices);
}

/* Sends the answer to a request back over the crossbar. */
void ws_memory_reply(ws_memory *memory, ws_request *request);

void ws_leave_group(ws_memory *memory, ws_request *request);
void ws_crossbar_out(ws_memory *memory, ws_request *request);
void ws_crossbar_back(ws_memory *memory, ws_request *request);
void ws_reach_lender(ws_memory *memory, ws_request *request);

void ws_l2_arrive(ws_memory *memory, ws_request *request);
void ws_l2_wake(ws_memory *memory, uint32_t slice);
void ws_l2_fill(ws_memory *memory, ws_request *fetch);

bool ws_monitors_init(ws_memory *memory, uint32_t jobs);
void ws_shadow_observe(ws_memory *memory, const ws_request *request, uint32_t missed);

ws_dram *ws_dram_create(const ws_memory_config *config, ws_arena *arena);

/* Queues a read or a write. It comes back as a WS_STEP_FILL. */
void ws_dram_access(ws_memory *memory, ws_request *request);
void ws_dram_wake(ws_memory *memory, uint32_t index);
void ws_dram_batch_due(ws_memory *memory, uint32_t index);

/* Sectors that the DRAM can move in a core cycle. */
double ws_dram_peak(const ws_memory_config *config);

#endif

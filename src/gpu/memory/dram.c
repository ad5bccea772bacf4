/* DRAM channels with open-row banks and FR-FCFS scheduling (Rixner et al., ISCA 2000).
 *
 * Each bank readies one request at a time: the oldest for its open row, or else the oldest, whose
 * row it opens while other banks use the bus. The bus takes whichever can start first, so it stays
 * in one direction for as long as that pays. Times are ticks. */
#include "base/vec.h"
#include "gpu/memory/memory.h"

#include <math.h>

/* A batch of writes that does not fill goes all the same after a while. */
enum { MAX_BANK_GROUPS = 16, LONGEST_BATCH_CYCLES = 2000 };

#define NO_ROW UINT64_MAX
#define NO_ALARM UINT64_MAX

/* With what the scheduler needs, so that only a transfer visits the request itself. */
typedef struct {
    uint64_t row;
    ws_request *request;
    uint32_t arrival; /* the low bits of a cycle */
    bool writes;
} entry;

typedef struct {
    WS_RING(entry) queue; /* the readied request first */
    uint64_t row;
    uint64_t closable; /* when it may be closed */
    uint64_t refresh;  /* when its next begins */
} bank;

/* What a bank offers the bus. The scheduler reads those of all banks, so they lie together. */
typedef struct {
    uint64_t ready; /* when the row can be used */
    uint32_t arrival;
    uint8_t group;
    bool writes;
    bool opened; /* the row, for this request */
} offer;

typedef struct {
    uint64_t busy_banks;
    uint64_t bus_free[2]; /* for a read, for a write */
    uint64_t open_free;
    uint64_t alarm; /* cycle */
    bank *banks;
    offer *offers;
    uint32_t queued; /* sectors in the banks' queues */
    ws_request_queue overflow;
    ws_request_queue batch; /* writes that are held back */
    uint32_t batched;       /* sectors */
    bool writes;            /* the direction of the last transfer */
    uint64_t group_free[MAX_BANK_GROUPS];
} channel;

struct ws_dram {
    channel *channels;
    ws_divisor channel_count, bank_count, row_spread, row_chunks;
    uint64_t burst, same_group, cl, rcd, rp, ras, rrd, refresh, refresh_interval;
    uint64_t turnaround[2], to_precharge[2]; /* after a read, after a write */
};

double ws_dram_peak(const ws_memory_config *config)
{
    const ws_dram_config *dram = &config->dram;

    return dram->channels * dram->bytes_per_cycle / WS_SECTOR_BYTES * (double)dram->clock_hz /
           (double)config->core_hz;
}

static uint64_t ticks(const ws_memory_config *config, double dram_cycles)
{
    return (uint64_t)llround(dram_cycles * WS_TICKS * (double)config->core_hz /
                             (double)config->dram.clock_hz);
}

static uint64_t first_refresh(const ws_dram *dram, uint64_t bank_number)
{
    return dram->refresh
               ? (uint64_t)((ws_u128)(bank_number * WS_GOLDEN_GAMMA) * dram->refresh_interval >> 64)
               : UINT64_MAX;
}

ws_dram *ws_dram_create(const ws_memory_config *config, ws_arena *arena)
{
    const ws_dram_config *is = &config->dram;
    ws_dram *dram = WS_NEW(arena, ws_dram, 1);
    channel *channels = WS_NEW(arena, channel, is->channels);
    bank *banks = WS_NEW(arena, bank, (size_t)is->channels * is->banks);
    offer *offers = WS_NEW(arena, offer, (size_t)is->channels * is->banks);
    double burst = WS_SECTOR_BYTES / is->bytes_per_cycle;

    if (!dram || !channels || !banks || !offers)
        return NULL;
    *dram = (ws_dram){
        .channels = channels,
        .channel_count = ws_divisor_of(is->channels),
        .bank_count = ws_divisor_of(is->banks),
        .row_spread = ws_divisor_of(is->row_spread),
        .row_chunks = ws_divisor_of(is->row_bytes / config->l2.interleave),
        .burst = ticks(config, burst),
        .same_group = ticks(config, fmax(burst, is->same_group)),
        .cl = ticks(config, is->cl),
        .rcd = ticks(config, is->rcd),
        .rp = ticks(config, is->rp),
        .ras = ticks(config, is->ras),
        .rrd = ticks(config, is->rrd),
        .refresh = ticks(config, is->refresh),
        .refresh_interval = ticks(config, is->refresh_interval),
        .turnaround = {ticks(config, is->read_to_write), ticks(config, is->write_to_read)},
        .to_precharge = {ticks(config, is->read_to_precharge),
                         ticks(config, is->write_to_precharge)},
    };
    for (uint32_t c = 0; c < is->channels; c++) {
        channels[c] = (channel){
            .alarm = NO_ALARM, .banks = banks + c * is->banks, .offers = offers + c * is->banks};
        for (uint32_t b = 0; b < is->banks; b++) {
            channels[c].banks[b] =
                (bank){.row = NO_ROW, .refresh = first_refresh(dram, c * is->banks + b)};
            channels[c].offers[b].group = (uint8_t)(b % is->bank_groups);
        }
    }
    return dram;
}

static void move_row_hit_first(bank *b)
{
    uint32_t at = 0;

    while (at < b->queue.count && WS_RING_AT(&b->queue, at).row != b->row)
        at++;
    if (at == b->queue.count)
        return;

    entry hit = WS_RING_AT(&b->queue, at);
    for (; at > 0; at--)
        WS_RING_AT(&b->queue, at) = WS_RING_AT(&b->queue, at - 1);
    WS_RING_FRONT(&b->queue) = hit;
}

/* Closes the row, and returns when the latest refresh to have begun is over. */
static uint64_t refresh(const ws_dram *dram, bank *b, uint64_t now)
{
    uint64_t began = now - (now - b->refresh) % dram->refresh_interval;

    b->row = NO_ROW;
    b->refresh = began + dram->refresh_interval;
    return WS_MAX(now, began + dram->refresh);
}

static void ready_next(const ws_dram *dram, channel *c, uint32_t index, uint64_t now)
{
    bank *b = &c->banks[index];
    offer *o = &c->offers[index];
    uint64_t idle = now >= b->refresh ? refresh(dram, b, now) : now;

    move_row_hit_first(b);

    const entry *next = &WS_RING_FRONT(&b->queue);
    __builtin_prefetch(next->request);
    o->writes = next->writes;
    o->arrival = next->arrival;
    o->opened = next->row != b->row;
    if (!o->opened)
        return;

    uint64_t closed = b->row == NO_ROW ? idle : WS_MAX(now, b->closable) + dram->rp;
    uint64_t opened = WS_MAX(closed, c->open_free);
    c->open_free = WS_MAX(c->open_free, now) + dram->rrd;
    b->row = next->row;
    o->ready = opened + dram->rcd;
    b->closable = opened + dram->ras;
}

static void admit(ws_memory *memory, channel *c, ws_request *request)
{
    entry last = {request->line, request, (uint32_t)request->cycle,
                  request->kind == WS_REQUEST_WRITE};

    if (!WS_RING_PUSH(memory->pool.arena, &c->banks[request->bank].queue, last)) {
        (void)ws_fail_memory(memory->pool.err);
        return;
    }
    c->queued += ws_sector_count(request->sectors);
    if (c->busy_banks & ws_bit(request->bank))
        return;
    c->busy_banks |= ws_bit(request->bank);
    ready_next(memory->dram, c, request->bank, memory->now << WS_TICK_BITS);
}

static void count_transfer(ws_memory *memory, channel *c, const offer *o, const ws_request *request)
{
    ws_monitor *monitor = &memory->monitors[request->space];
    uint32_t sectors = ws_sector_count(request->sectors);

    monitor->sectors += sectors;
    monitor->reads += o->writes ? 0 : sectors;
    monitor->rows += o->opened;
    monitor->turn_ticks += c->writes != o->writes ? memory->dram->turnaround[c->writes] : 0;
    c->writes = o->writes;
}

static void transfer(ws_memory *memory, channel *c, uint32_t index, uint64_t start)
{
    const ws_dram *dram = memory->dram;
    bank *b = &c->banks[index];
    const offer *o = &c->offers[index];
    ws_request *request = WS_RING_FRONT(&b->queue).request;
    uint32_t sectors = ws_sector_count(request->sectors);
    uint64_t end = start + sectors * dram->same_group;
    uint64_t bus_end = start + sectors * dram->burst;

    WS_RING_POP(&b->queue);
    count_transfer(memory, c, o, request);
    c->queued -= sectors;
    c->group_free[o->group] = end;
    c->bus_free[o->writes] = bus_end;
    c->bus_free[!o->writes] =
        WS_MAX(c->bus_free[!o->writes], bus_end + dram->turnaround[o->writes]);
    b->closable = WS_MAX(b->closable, end + dram->to_precharge[o->writes]);
    request->queued = (uint32_t)(memory->now - request->cycle);
    ws_memory_post(memory, request, WS_STEP_FILL,
                   ((end + dram->cl) >> WS_TICK_BITS) + memory->config->dram.latency + 1);
    while (c->overflow.first && c->queued < memory->config->dram.queue)
        admit(memory, c, ws_queue_pop(&c->overflow));
    if (b->queue.count)
        ready_next(dram, c, index, start);
    else
        c->busy_banks &= ~ws_bit(index);
}

/* The bank whose request can start first, the oldest among equals, and when. */
static uint32_t first_ready(const ws_memory *memory, const channel *c, uint64_t *when)
{
    enum { AGE_BITS = 16, BANK_BITS = 6, MAX_AGE = (1 << AGE_BITS) - 1 };
    uint64_t now = memory->now << WS_TICK_BITS;
    uint64_t best = UINT64_MAX; /* the wait, then youth, then the bank */

    for (uint64_t banks = c->busy_banks; banks;) {
        uint32_t at = ws_take_lowest(&banks);
        const offer *o = &c->offers[at];
        uint64_t start =
            WS_MAX(WS_MAX(o->ready, now), WS_MAX(c->group_free[o->group], c->bus_free[o->writes]));
        uint64_t youth = MAX_AGE - WS_MIN((uint32_t)memory->now - o->arrival, MAX_AGE);
        best = WS_MIN(best, ((start - now) << AGE_BITS | youth) << BANK_BITS | at);
    }

    *when = now + (best >> (AGE_BITS + BANK_BITS));
    return (uint32_t)(best % ws_bit(BANK_BITS));
}

static void schedule(ws_memory *memory, uint32_t index)
{
    channel *c = &memory->dram->channels[index];

    while (c->busy_banks) {
        uint64_t start = WS_MIN(c->bus_free[0], c->bus_free[1]);
        uint32_t chosen = start >> WS_TICK_BITS > memory->now ? 0 : first_ready(memory, c, &start);
        uint64_t cycle = start >> WS_TICK_BITS;
        if (cycle > memory->now) {
            if (cycle < c->alarm)
                ws_memory_alarm(memory, WS_STEP_WAKE_CHANNEL, index, c->alarm = cycle);
            return;
        }
        transfer(memory, c, chosen, start);
    }
}

/* Returns whether a bank that was idle now has work. */
static bool enter(ws_memory *memory, channel *c, ws_request *request)
{
    bool was_busy = c->busy_banks & ws_bit(request->bank);

    if (c->queued >= memory->config->dram.queue) {
        ws_queue_push(&c->overflow, request);
        return false;
    }
    admit(memory, c, request);
    return !was_busy;
}

static void release_batch(ws_memory *memory, uint32_t index)
{
    channel *c = &memory->dram->channels[index];

    while (c->batch.first)
        enter(memory, c, ws_queue_pop(&c->batch));
    c->batched = 0;
    schedule(memory, index);
}

void ws_dram_batch_due(ws_memory *memory, uint32_t index)
{
    const ws_request *first = memory->dram->channels[index].batch.first;

    if (first && first->cycle + LONGEST_BATCH_CYCLES == memory->now)
        release_batch(memory, index);
}

void ws_dram_access(ws_memory *memory, ws_request *request)
{
    const ws_dram *dram = memory->dram;
    uint64_t chunk, row;
    uint32_t index =
        ws_spread(request->line >> memory->interleave_bits, dram->channel_count, &chunk);
    uint64_t turn = ws_divide(chunk, dram->row_spread);
    uint64_t row_number = ws_divide(turn, dram->row_chunks) * dram->row_spread.count +
                          (chunk - turn * dram->row_spread.count);
    channel *c = &dram->channels[index];

    request->bank = (uint8_t)ws_spread(row_number, dram->bank_count, &row);
    request->space = (uint8_t)(request->line >> WS_JOB_LINE_BITS);
    request->line = row;
    request->cycle = memory->now;
    if (request->kind != WS_REQUEST_WRITE || !memory->config->dram.write_batch) {
        if (enter(memory, c, request))
            schedule(memory, index);
        return;
    }
    if (!c->batch.first)
        ws_memory_alarm(memory, WS_STEP_BATCH_DUE, index, memory->now + LONGEST_BATCH_CYCLES);
    ws_queue_push(&c->batch, request);
    c->batched += ws_sector_count(request->sectors);
    if (c->batched >= memory->config->dram.write_batch)
        release_batch(memory, index);
}

void ws_dram_wake(ws_memory *memory, uint32_t index)
{
    channel *c = &memory->dram->channels[index];

    if (c->alarm != memory->now) /* an earlier alarm replaced this one */
        return;
    c->alarm = NO_ALARM;
    schedule(memory, index);
}

/* The L2 slices: sectored, write-back, each serving its queue in order. */
#include "gpu/memory/memory.h"

static void answer(ws_memory *memory, ws_request *request)
{
    if (request->kind == WS_REQUEST_COPY)
        ws_memory_post(memory, request, WS_STEP_FILL,
                       memory->now + memory->config->l2.partition_latency / 2);
    else
        ws_memory_reply(memory, request);
}

static ws_request *on_behalf(ws_memory *memory, const ws_request *cause, ws_request_kind kind,
                             uint64_t line, uint32_t sectors)
{
    ws_request *request = ws_request_take(&memory->pool);

    *request = (ws_request){.line = line,
                            .account = cause->account,
                            .slice = cause->target,
                            .set = cause->set,
                            .print = cause->print,
                            .kind = (uint8_t)kind,
                            .sectors = (uint8_t)sectors};
    return request;
}

static void to_dram(ws_memory *memory, ws_request *request)
{
    ws_kernel_counts *counts = &request->account->counts;
    uint32_t sectors = ws_sector_count(request->sectors);

    memory->slices[request->slice].at_dram += sectors;
    *(request->kind == WS_REQUEST_WRITE ? &counts->dram_writes : &counts->dram_reads) += sectors;
    ws_dram_access(memory, request);
}

static uint32_t home_of(const ws_memory *memory, const ws_request *request)
{
    uint64_t index;

    return ws_memory_home(memory, request->line, &index);
}

static void fetch(ws_memory *memory, const ws_request *cause, ws_cache_line *line, uint32_t sectors)
{
    uint32_t home = home_of(memory, cause);
    bool is_home = home == cause->target;

    if (is_home)
        sectors = memory->fetched_with[sectors] & ~(uint32_t)(line->valid | line->pending);

    ws_request *request =
        on_behalf(memory, cause, is_home ? WS_REQUEST_READ : WS_REQUEST_COPY, cause->line, sectors);

    line->pending |= (uint8_t)sectors;
    request->owner = line;
    request->target = (uint16_t)home;
    if (is_home)
        to_dram(memory, request);
    else
        ws_memory_post(memory, request, WS_STEP_REACH_SLICE,
                       memory->now + memory->config->l2.partition_latency / 2);
}

static void write_back(ws_memory *memory, const ws_request *cause, ws_cache_line *line)
{
    uint32_t partial = line->dirty & ~(uint32_t)line->valid;

    to_dram(memory, on_behalf(memory, cause, WS_REQUEST_WRITE, line->line, line->dirty));
    if (partial && memory->config->l2.write_policy == WS_FETCH_ON_EVICT) {
        to_dram(memory, on_behalf(memory, cause, WS_REQUEST_READ, line->line, partial));
        line->valid |= (uint8_t)partial;
    }
    line->dirty = 0;
}

static uint32_t *dirty_ways(const ws_slice *slice, ws_cache_place place)
{
    return &slice->dirty_ways[place.set - slice->cache.sets];
}

static ws_cache_line *find_or_allocate(ws_memory *memory, const ws_slice *slice,
                                       const ws_request *request, ws_cache_place place)
{
    ws_cache_line *line = ws_cache_find(place, request->line);
    ws_cache_line evicted;

    if (line)
        return line;
    line = ws_cache_allocate(&slice->cache, place, request->line, &evicted);
    if (line && evicted.dirty) {
        *dirty_ways(slice, place) &= ~(1U << (line - place.lines));
        write_back(memory, request, &evicted);
    }
    return line;
}

/* A set with too many dirty lines cleans the least recent of them. */
static void soil(ws_memory *memory, const ws_slice *slice, const ws_request *request,
                 ws_cache_place place, ws_cache_line *line)
{
    uint32_t *ways = dirty_ways(slice, place), oldest = (uint32_t)(line - place.lines);

    *ways |= 1U << oldest;
    if (ws_popcount(*ways) <= memory->config->l2.dirty_ways)
        return;
    for (uint64_t left = *ways; left;) {
        uint32_t way = ws_take_lowest(&left);
        oldest = place.set->ages.ways[way] > place.set->ages.ways[oldest] ? way : oldest;
    }
    *ways &= ~(1U << oldest);
    write_back(memory, request, &place.lines[oldest]);
}

static uint32_t service_ticks(const ws_memory *memory, const ws_request *request)
{
    uint32_t sectors = ws_sector_count(request->sectors);
    uint32_t ticks = memory->slice_ticks[request->sectors];

    if (request->kind != WS_REQUEST_ATOMIC)
        return ticks;
    return WS_MAX(ticks, WS_MAX(sectors, request->passes) * memory->atomic_ticks);
}

/* Returns the sectors that the write has to fetch. Parts of a sector are taken not to overlap. */
static uint32_t write_to(const ws_memory *memory, ws_cache_line *line, const ws_request *request)
{
    ws_l2_write_policy policy = memory->config->l2.write_policy;

    line->valid |= request->missing;

    uint32_t partial = request->sectors & ~(uint32_t)line->valid;
    for (uint64_t left = policy == WS_FETCH_ON_EVICT ? partial : 0; left;) {
        uint32_t sector = ws_take_lowest(&left);
        line->written[sector] += request->passes;
        line->valid |= (uint8_t)((line->written[sector] >= WS_SECTOR_BYTES) << sector);
    }
    return policy == WS_FETCH_ON_WRITE ? partial & ~(uint32_t)line->pending : 0;
}

static bool is_crowded(const ws_memory *memory, const ws_cache_line *line, uint32_t sectors)
{
    uint32_t limit = memory->config->l2.merges, waiting = 0;

    for (const ws_request *waiter = line->waiters; limit && waiter; waiter = waiter->next)
        waiting += (waiter->missing & sectors) != 0;
    return limit && waiting >= limit;
}

/* Every way of the set awaits a fill. Waiting for one could deadlock two partitions that copy from
 * each other, so the request goes on uncached. */
static void bypass(ws_memory *memory, ws_request *request)
{
    uint32_t home = home_of(memory, request);

    if (home != request->target) {
        request->target = (uint16_t)home;
        ws_memory_post(memory, request, WS_STEP_REACH_SLICE,
                       memory->now + memory->config->l2.partition_latency / 2);
        return;
    }
    request->account->counts.l2_accesses += ws_sector_count(request->sectors);
    request->account->counts.l2_misses += ws_sector_count(request->sectors);
    if (request->kind == WS_REQUEST_WRITE || request->kind == WS_REQUEST_ATOMIC)
        to_dram(memory,
                on_behalf(memory, request, WS_REQUEST_WRITE, request->line, request->sectors));
    if (request->kind == WS_REQUEST_WRITE) {
        answer(memory, request);
        return;
    }

    ws_request *read =
        on_behalf(memory, request, WS_REQUEST_UNCACHED, request->line, request->sectors);
    read->owner = request;
    to_dram(memory, read);
}

/* Each of the next requests needs one more thing from the host's memory than the one behind it. */
WS_INLINE void look_ahead(const ws_slice *slice)
{
    const ws_request *next = slice->queue.first, *second = next ? next->next : NULL;

    if (next)
        ws_cache_expect(&slice->cache, ws_cache_at(&slice->cache, next->set, next->print));
    if (second) {
        __builtin_prefetch(&slice->cache.sets[second->set]);
        __builtin_prefetch(second->next);
    }
}

/* Serves the first request in the slice's queue, unless it has to stay there. */
static void serve(ws_memory *memory, ws_slice *slice)
{
    ws_request *request = slice->queue.first;
    uint32_t sectors = request->sectors, ticks = service_ticks(memory, request);
    ws_cache_place place = ws_memory_place(memory, request);
    ws_cache_line *line = find_or_allocate(memory, slice, request, place);

    /* Only a line's home stalls for it, so two partitions never wait for each other. */
    if (line && line->waiters && request->kind != WS_REQUEST_WRITE &&
        is_crowded(memory, line, sectors) && home_of(memory, request) == request->target) {
        slice->crowded = true;
        return;
    }
    ws_queue_pop(&slice->queue);
    slice->waiting--;
    look_ahead(slice);
    slice->free = WS_MAX(slice->free, memory->now << WS_TICK_BITS) + ticks;
    memory->monitors[request->line >> WS_JOB_LINE_BITS].slice_ticks += ticks;
    request->queued += (uint32_t)(memory->now - request->cycle);
    if (WS_UNLIKELY(!line)) {
        bypass(memory, request);
        return;
    }

    uint32_t absent = sectors & ~(uint32_t)line->valid;
    uint32_t unasked = absent & ~(uint32_t)line->pending;
    request->account->counts.l2_accesses += ws_sector_count(sectors);
    request->account->counts.l2_misses += ws_sector_count(unasked);
    if (memory->has_shadows && request->target == WS_SAMPLED_SLICE)
        ws_shadow_observe(memory, request, unasked);
    if (request->kind == WS_REQUEST_WRITE || request->kind == WS_REQUEST_ATOMIC) {
        if (!line->dirty)
            soil(memory, slice, request, place, line);
        line->dirty |= (uint8_t)sectors;
    }
    if (request->kind == WS_REQUEST_WRITE) {
        unasked = write_to(memory, line, request);
        absent = 0;
    }
    if (unasked)
        fetch(memory, request, line, unasked);
    if (absent)
        ws_cache_await(line, request, absent);
    else
        answer(memory, request);
}

/* Serves what this cycle has room for. A slice that is out of MSHRs or merges waits for the next
 * fill. */
static void drain(ws_memory *memory, uint32_t index)
{
    ws_slice *slice = &memory->slices[index];

    while (slice->queue.first && !slice->alarm_set && !slice->crowded &&
           slice->at_dram < memory->config->l2.mshrs && ws_requests_reserve(&memory->pool)) {
        if (slice->free >> WS_TICK_BITS > memory->now) {
            slice->alarm_set = true;
            ws_memory_alarm(memory, WS_STEP_WAKE_SLICE, index, slice->free >> WS_TICK_BITS);
        } else {
            serve(memory, slice);
        }
    }
}

void ws_l2_arrive(ws_memory *memory, ws_request *request)
{
    ws_queue_push(&memory->slices[request->target].queue, request);
    memory->slices[request->target].waiting++;
    drain(memory, request->target);
}

void ws_l2_wake(ws_memory *memory, uint32_t slice)
{
    memory->slices[slice].alarm_set = false;
    drain(memory, slice);
}

void ws_l2_fill(ws_memory *memory, ws_request *fetched)
{
    uint32_t slice = fetched->slice;

    if (fetched->kind != WS_REQUEST_COPY)
        memory->slices[slice].at_dram -= ws_sector_count(fetched->sectors);
    if (fetched->kind == WS_REQUEST_UNCACHED)
        answer(memory, fetched->owner);
    else if (fetched->owner)
        for (ws_request *served = ws_cache_fill(fetched->owner, fetched->sectors), *next; served;
             served = next) {
            next = served->next;
            served->queued += fetched->queued;
            answer(memory, served);
        }
    ws_request_give(&memory->pool, fetched);
    memory->slices[slice].crowded = false;
    drain(memory, slice);
}

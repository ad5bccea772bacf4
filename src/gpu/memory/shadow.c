/* Shadow tags, as in utility-based cache partitioning (Qureshi and Patt, MICRO 2006). Each job has
 * a private copy of one slice's tags, which shows what it would miss if it had L2 to itself. They
 * feed counters only, and change no timing. */
#include "gpu/memory/memory.h"

#define MANY_PORTS UINT32_MAX

bool ws_monitors_init(ws_memory *memory, uint32_t jobs)
{
    const ws_cache *sampled = &memory->slices[WS_SAMPLED_SLICE].cache;

    if (!(memory->monitors = WS_NEW(memory->pool.arena, ws_monitor, ws_job_space(jobs))))
        return false;
    memory->has_shadows = jobs > 1;
    for (uint32_t job = 0; memory->has_shadows && job < jobs; job++)
        if (!ws_cache_init(&memory->monitors[ws_job_space(job)].shadow, memory->pool.arena,
                           sampled->set_count.count, sampled->ways))
            return false;
    return true;
}

/* A line that one SM keeps to itself competes with those of every other SM. With all the SMs at
 * work, it would be gone once it is older than the job's part of the ways. */
static bool is_fragile(const ws_monitor *monitor, ws_cache_place place, const ws_request *request)
{
    for (uint64_t ways = ws_ways_equal(&place.set->prints, place.print); ways;) {
        uint32_t way = ws_take_lowest(&ways);
        if (place.lines[way].line == request->line)
            return place.lines[way].only_port == request->port &&
                   (uint32_t)place.set->ages.ways[way] >= monitor->safe_ways;
    }
    return false;
}

void ws_shadow_observe(ws_memory *memory, const ws_request *request, uint32_t missed)
{
    uint64_t space = request->line >> WS_JOB_LINE_BITS;

    if (space == WS_DMA_SPACE)
        return;

    ws_monitor *monitor = &memory->monitors[space];
    ws_cache_place place = ws_cache_at(&monitor->shadow, request->set, request->print);
    bool fragile = is_fragile(monitor, place, request);
    ws_cache_line evicted, *line = ws_cache_find(place, request->line);
    if (!line) {
        line = ws_cache_allocate(&monitor->shadow, place, request->line, &evicted);
        line->only_port = request->port;
    } else if (line->only_port != request->port) {
        line->only_port = MANY_PORTS;
    }
    if (request->kind == WS_REQUEST_WRITE) {
        line->valid |= request->sectors;
        return;
    }

    uint32_t absent = request->sectors & ~(uint32_t)line->valid;
    line->valid |= memory->fetched_with[absent];
    monitor->sampled_reads++;
    monitor->sampled_misses += missed != 0;
    monitor->shadow_misses += absent != 0;
    monitor->fragile_hits += !absent && fragile;
}

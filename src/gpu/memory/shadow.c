/* Shadow tags, as in utility-based cache partitioning (Qureshi and Patt, MICRO 2006). Each job has
 * a private copy of one slice's tags, which shows what it would miss if it had L2 to itself. They
 * feed counters only, and change no timing. */
#include "gpu/memory/memory.h"

bool ws_shadow_init(ws_memory *memory, uint32_t jobs)
{
    const ws_cache *sampled = &memory->slices[WS_SAMPLED_SLICE].cache;

    if (!(memory->shadows = WS_NEW(memory->pool.arena, ws_cache, jobs)))
        return false;
    for (uint32_t job = 0; job < jobs; job++)
        if (!ws_cache_init(&memory->shadows[job], memory->pool.arena, sampled->set_count.count,
                           sampled->ways))
            return false;
    return true;
}

void ws_shadow_observe(ws_memory *memory, const ws_request *request, uint32_t missed)
{
    uint64_t range = request->line >> WS_JOB_LINE_BITS;

    if (range == 0) /* DMA's */
        return;

    const ws_cache *shadow = &memory->shadows[range - 1];
    ws_cache_place place = ws_cache_at(shadow, request->set, request->print);
    ws_cache_line evicted, *line = ws_cache_find(place, request->line);
    line = line ? line : ws_cache_allocate(shadow, place, request->line, &evicted);

    ws_kernel_counts *counts = &request->account->counts;
    uint32_t absent = request->sectors & ~(uint32_t)line->valid;
    bool is_write = request->kind == WS_REQUEST_WRITE;
    line->valid |= is_write ? request->sectors : memory->fetched_with[absent];
    counts->sampled_reads += !is_write;
    counts->sampled_misses += !is_write && missed;
    counts->shadow_misses += !is_write && absent;
}

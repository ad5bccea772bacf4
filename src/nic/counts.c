#include "nic/counts.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    ws_histogram *translation_ns, *message_ns;
    uint64_t packets, protection_errors, tlb_hits, tlb_misses[WS_MISS_KINDS], max_receive_bytes;
    double tlb_hit_rate, processor_load, mean_processor_load, translation_share, pcie_load;
    double task_share[WS_TASKS];
} results;

#define FIELD(field) WS_STAT_FIELD(results, field)

static const ws_stat stats[] = {
    {"translation_ns", FIELD(translation_ns), "ns",
     "Time to translate one page of a packet: look-up, search and walk, without queueing."},
    {"message_ns", FIELD(message_ns), "ns",
     "From posting a put, get or send to its completion where it lands."},
    {"packets", FIELD(packets), "packets", "Sent, those without payload too."},
    {"protection_errors", FIELD(protection_errors), "messages",
     "Refused for reaching outside a registered buffer, and deregistrations of no buffer."},
    {"tlb_hit_rate", FIELD(tlb_hit_rate), "fraction",
     "Translations that the TLB answered; 0 without it."},
    {"tlb_hits", FIELD(tlb_hits), "look-ups", "Look-ups that hit."},
    {"tlb_misses.compulsory", FIELD(tlb_misses[WS_MISS_COMPULSORY]), "look-ups",
     "The page had not been in the TLB since it was registered."},
    {"tlb_misses.capacity", FIELD(tlb_misses[WS_MISS_CAPACITY]), "look-ups",
     "The page was evicted or flushed, and the split into sets is not to blame."},
    {"tlb_misses.conflict", FIELD(tlb_misses[WS_MISS_CONFLICT]), "look-ups",
     "One LRU set of the same size would have hit."},
    {"processor_load", FIELD(processor_load), "fraction",
     "Share of the run for which the busiest soft processor worked."},
    {"mean_processor_load", FIELD(mean_processor_load), "fraction", "The mean over all NICs."},
    {"translation_share", FIELD(translation_share), "fraction",
     "Search and walk, of all the processors' work."},
    {"task_share.search", FIELD(task_share[WS_TASK_SEARCH]), "fraction",
     "Buffer searches, of all the processors' work."},
    {"task_share.walk", FIELD(task_share[WS_TASK_WALK]), "fraction", "Walks and TLB fills."},
    {"task_share.dma_setup", FIELD(task_share[WS_TASK_DMA_SETUP]), "fraction", "DMA set-up."},
    {"task_share.completion", FIELD(task_share[WS_TASK_COMPLETION]), "fraction", "Completions."},
    {"task_share.gpu_read", FIELD(task_share[WS_TASK_GPU_READ]), "fraction", "GPU-source reads."},
    {"task_share.request", FIELD(task_share[WS_TASK_REQUEST]), "fraction",
     "Get requests and rendezvous."},
    {"task_share.registration", FIELD(task_share[WS_TASK_REGISTRATION]), "fraction",
     "Registration and deregistration."},
    {"pcie_load", FIELD(pcie_load), "fraction",
     "Share of the run for which the busiest direction of any NIC's PCIe link was in use."},
    {"max_receive_bytes", FIELD(max_receive_bytes), "bytes", "Most payload in one receive buffer."},
};

const ws_stat_table ws_nic_stats = WS_STAT_TABLE("nic", stats);

ws_nic_counts *ws_nic_counts_new(ws_arena *arena, uint32_t job_count)
{
    ws_nic_counts *counts = WS_NEW(arena, ws_nic_counts, 1);
    ws_nic_job_counts *jobs = WS_NEW(arena, ws_nic_job_counts, WS_MAX(job_count, 1));
    ws_histogram *histograms = WS_NEW(arena, ws_histogram, (size_t)job_count + 1);

    if (!counts || !jobs || !histograms)
        return NULL;
    for (uint32_t job = 0; job < job_count; job++)
        jobs[job].message_ps = &histograms[job];
    *counts = (ws_nic_counts){
        .job_count = job_count, .jobs = jobs, .translation_ps = &histograms[job_count]};
    return counts;
}

void ws_nic_counts_merge(ws_nic_counts *into, const ws_nic_counts *from)
{
    for (uint32_t job = 0; job < from->job_count; job++) {
        into->jobs[job].protection_errors += from->jobs[job].protection_errors;
        ws_histogram_merge(into->jobs[job].message_ps, from->jobs[job].message_ps);
    }
    ws_histogram_merge(into->translation_ps, from->translation_ps);
    into->nics += from->nics;
    into->packets += from->packets;
    into->tlb_hits += from->tlb_hits;
    for (int kind = 0; kind < WS_MISS_KINDS; kind++)
        into->tlb_misses[kind] += from->tlb_misses[kind];
    for (int task = 0; task < WS_TASKS; task++)
        into->task_time[task] += from->task_time[task];
    into->processor_busy = WS_MAX(into->processor_busy, from->processor_busy);
    into->pcie_busy = WS_MAX(into->pcie_busy, from->pcie_busy);
    into->booked_until = WS_MAX(into->booked_until, from->booked_until);
    into->receive_buffer_bytes = WS_MAX(into->receive_buffer_bytes, from->receive_buffer_bytes);
    into->unicast_sent += from->unicast_sent;
    into->unicast_delivered += from->unicast_delivered;
    into->unicast_refused += from->unicast_refused;
}

const ws_nic_job_counts *ws_nic_counts_job(const ws_nic_counts *counts, uint32_t job)
{
    return &counts->jobs[job];
}

ws_status ws_nic_counts_check(const ws_nic_counts *counts, ws_error *err)
{
    if (counts->unicast_sent == counts->unicast_delivered + counts->unicast_refused)
        return WS_OK;
    return ws_fail(err, WS_EINTERNAL, WS_NOWHERE,
                   "the NICs sent %" PRIu64 " bytes, but delivered %" PRIu64
                   " and refused %" PRIu64,
                   counts->unicast_sent, counts->unicast_delivered, counts->unicast_refused);
}

static results summarise(const ws_nic_counts *counts, ws_time duration)
{
    results out = {
        .translation_ns = counts->translation_ps,
        .packets = counts->packets,
        .tlb_hits = counts->tlb_hits,
        .tlb_hit_rate = ws_ratio(counts->tlb_hits, counts->translation_ps->count),
        .processor_load = ws_ratio(counts->processor_busy, duration),
        .pcie_load = ws_ratio(counts->pcie_busy, duration),
        .max_receive_bytes = counts->receive_buffer_bytes,
    };
    ws_u128 busy = 0;

    for (int kind = 0; kind < WS_MISS_KINDS; kind++)
        out.tlb_misses[kind] = counts->tlb_misses[kind];
    for (int task = 0; task < WS_TASKS; task++)
        busy += counts->task_time[task];
    for (int task = 0; task < WS_TASKS; task++)
        out.task_share[task] = (double)counts->task_time[task] / (double)busy;
    out.translation_share =
        (double)(counts->task_time[WS_TASK_SEARCH] + counts->task_time[WS_TASK_WALK]) /
        (double)busy;
    out.mean_processor_load =
        duration ? (double)busy / (double)duration / (double)counts->nics : NAN;
    return out;
}

ws_status ws_nic_report(const ws_nic_counts *counts, ws_time duration, json_t *object,
                        ws_error *err)
{
    ws_arena scratch = {0};
    results out = summarise(counts, WS_MAX(duration, counts->booked_until));

    out.message_ns = WS_NEW(&scratch, ws_histogram, 1);
    if (!out.message_ns)
        return ws_fail_memory(err);
    for (uint32_t job = 0; job < counts->job_count; job++) {
        ws_histogram_merge(out.message_ns, counts->jobs[job].message_ps);
        out.protection_errors += counts->jobs[job].protection_errors;
    }

    ws_status status = ws_stats_export(&ws_nic_stats, &out, object, err);
    ws_arena_free(&scratch);
    return status;
}

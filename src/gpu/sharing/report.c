/* Sums what was shared over the GPUs, and puts it in the results. */
#include "base/json.h"
#include "gpu/device.h"

/* One job, summed over its GPUs. */
typedef struct {
    const char *name;
    double areas[WS_USE_KINDS];
    uint64_t peak_borrowed_registers, peak_borrowed_shared;
    uint64_t loans, recalled, register_bytes, shared_bytes;
    uint64_t remote_accesses, remote_stalls;
    bool qos_infeasible;
    /* Worked out for the report. */
    double means[WS_USE_KINDS], occupancy_won;
} job_totals;

struct ws_sharing_counts {
    ws_arena *arena;
    WS_VEC(job_totals) jobs;
    uint64_t busy_cycles;
};

ws_sharing_counts *ws_sharing_counts_new(ws_arena *arena)
{
    ws_sharing_counts *counts = WS_NEW(arena, ws_sharing_counts, 1);

    if (counts)
        counts->arena = arena;
    return counts;
}

static job_totals *totals_of(ws_sharing_counts *sharing, const char *name)
{
    for (uint32_t i = 0; i < sharing->jobs.count; i++)
        if (strcmp(sharing->jobs.items[i].name, name) == 0)
            return &sharing->jobs.items[i];
    return WS_VEC_PUSH(sharing->arena, &sharing->jobs, (job_totals){.name = name})
               ? &sharing->jobs.items[sharing->jobs.count - 1]
               : NULL;
}

bool ws_sharing_counts_list(ws_sharing_counts *sharing, const char *name)
{
    return totals_of(sharing, name) != NULL;
}

ws_status ws_gpu_finish(const ws_gpu *gpu, ws_sharing_counts *sharing, ws_error *err)
{
    WS_TRY(ws_gpu_audit(gpu, err));
    sharing->busy_cycles +=
        gpu->busy_cycles +
        (gpu->launches ? WS_MAX(gpu->now, gpu->busy_since) - gpu->busy_since : 0);
    for (uint32_t job = 0; job < gpu->view.job_count; job++) {
        const ws_usage *usage = &gpu->jobs[job].usage;
        ws_kernel_counts counts = ws_gpu_job_counts(gpu, job);
        job_totals *totals = totals_of(sharing, gpu->jobs[job].is.name);
        if (!totals)
            return ws_fail_memory(err);
        for (ws_usage_kind kind = 0; kind < WS_USE_KINDS; kind++)
            totals->areas[kind] += (double)ws_usage_area(usage, kind, gpu->now);
        totals->peak_borrowed_registers =
            WS_MAX(totals->peak_borrowed_registers, usage->levels[WS_USE_REGISTERS_BORROWED].peak);
        totals->peak_borrowed_shared =
            WS_MAX(totals->peak_borrowed_shared, usage->levels[WS_USE_SHARED_BORROWED].peak);
        totals->qos_infeasible |= gpu->plan.jobs[job].qos_infeasible;
        totals->loans += usage->loans;
        totals->recalled += usage->recalled;
        totals->register_bytes += usage->register_bytes_borrowed;
        totals->shared_bytes += usage->shared_bytes_borrowed;
        totals->remote_accesses += counts.remote_accesses;
        totals->remote_stalls += counts.stalls[WS_STALL_REMOTE];
    }
    return WS_OK;
}

#define MEAN(name, kind, unit, what)                                                               \
    {                                                                                              \
        name, WS_STAT_FIELD(job_totals, means[kind]), unit, what                                   \
    }

static const ws_stat job_stats[] = {
    {"name", WS_STAT_FIELD(job_totals, name), "", "The job."},
    MEAN("sms", WS_USE_SMS, "", "SMs that held its CTAs; like each mean, per GPU while it ran."),
    {"occupancy_won", WS_STAT_FIELD(job_totals, occupancy_won), "",
     "Its CTAs on loans over its others."},
    {"loans", WS_STAT_FIELD(job_totals, loans), "", "Loans that it took."},
    {"loans_recalled", WS_STAT_FIELD(job_totals, recalled), "",
     "Those that were moved home early."},
    MEAN("registers_borrowed_bytes.mean", WS_USE_REGISTERS_BORROWED, "bytes", "Held on lenders."),
    {"registers_borrowed_bytes.max", WS_STAT_FIELD(job_totals, peak_borrowed_registers), "bytes",
     "The most at once on one GPU."},
    MEAN("shared_borrowed_bytes.mean", WS_USE_SHARED_BORROWED, "bytes", "Held on lenders."),
    {"shared_borrowed_bytes.max", WS_STAT_FIELD(job_totals, peak_borrowed_shared), "bytes",
     "The most at once on one GPU."},
    MEAN("registers_lent_bytes.mean", WS_USE_REGISTERS_LENT, "bytes", "Held for borrowers."),
    MEAN("shared_lent_bytes.mean", WS_USE_SHARED_LENT, "bytes", "Held for borrowers."),
    {"remote_accesses", WS_STAT_FIELD(job_totals, remote_accesses), "", "Messages to lenders."},
    {"remote_stall_cycles", WS_STAT_FIELD(job_totals, remote_stalls), "scheduler cycles",
     "Spent waiting for them."},
    {"qos_infeasible", WS_STAT_FIELD(job_totals, qos_infeasible), "",
     "It fell short of its `qos` even with all that the QoS policy could take from the others."},
};

const ws_stat_table ws_sharing_job_stats = WS_STAT_TABLE("sharing.jobs[]", job_stats);

typedef struct {
    uint64_t loans, register_bytes, shared_bytes, remote_accesses, added_bytes;
    double warps, registers, shared, added_share;
} overall;

static const ws_stat overall_stats[] = {
    {"loans", WS_STAT_FIELD(overall, loans), "", "CTAs that ran on a loan."},
    {"registers_lent_bytes", WS_STAT_FIELD(overall, register_bytes), "bytes", "Summed over loans."},
    {"shared_lent_bytes", WS_STAT_FIELD(overall, shared_bytes), "bytes", "Summed over loans."},
    {"remote_accesses", WS_STAT_FIELD(overall, remote_accesses), "", "Messages to lenders."},
    {"utilisation.threads", WS_STAT_FIELD(overall, warps), "",
     "Thread slots in use, while the GPU had a kernel."},
    {"utilisation.registers", WS_STAT_FIELD(overall, registers), "", "Registers in use or lent."},
    {"utilisation.shared", WS_STAT_FIELD(overall, shared), "", "Shared memory in use or lent."},
    {"lending_storage_estimate.bytes_per_sm", WS_STAT_FIELD(overall, added_bytes), "bytes",
     "An estimate of what lending adds: the operand cache, its tags and the ledger."},
    {"lending_storage_estimate.share", WS_STAT_FIELD(overall, added_share), "",
     "That over the on-chip memory: registers, L1 with shared memory, and L2."},
};

const ws_stat_table ws_sharing_stats = WS_STAT_TABLE("sharing", overall_stats);

static void estimate_storage(const ws_gpu_config *config, overall *all)
{
    /* A tag holds a warp, a register and three flags; a ledger entry an SM, two bases and two
     * sizes. Each CTA slot has an entry as a borrower or as a holder. */
    enum { TAG_BYTES = 3, LEDGER_BYTES = 8 };
    const ws_sm_config *sm = &config->sm;
    uint64_t on_chip =
        sm->sms * (sm->registers * sizeof(uint32_t) + sm->l1.size) + config->memory.l2.size;

    all->added_bytes = config->memory.remote.cache_entries * (WS_LINE_BYTES + TAG_BYTES) +
                       sm->max_ctas * LEDGER_BYTES;
    all->added_share = ws_ratio(all->added_bytes * sm->sms, on_chip);
}

ws_status ws_sharing_report(const ws_gpu_config *config, const ws_sharing_counts *counts,
                            json_t *object, ws_error *err)
{
    ws_resources capacity = ws_sm_capacity(&config->sm);
    double sm_cycles = (double)counts->busy_cycles * config->sm.sms;
    overall all = {0};
    json_t *jobs = json_array();

    WS_TRY(ws_json_put(object, "jobs", jobs, err));
    for (uint32_t i = 0; i < counts->jobs.count; i++) {
        job_totals job = counts->jobs.items[i];
        json_t *entry = json_object();
        if (json_array_append_new(jobs, entry))
            return ws_fail_memory(err);
        for (ws_usage_kind kind = 0; kind < WS_USE_KINDS; kind++)
            job.means[kind] = job.areas[kind] / job.areas[WS_USE_BUSY];
        job.occupancy_won =
            job.areas[WS_USE_EXTRA_CTAS] / (job.areas[WS_USE_CTAS] - job.areas[WS_USE_EXTRA_CTAS]);
        WS_TRY(ws_stats_export(&ws_sharing_job_stats, &job, entry, err));
        all.loans += job.loans;
        all.register_bytes += job.register_bytes;
        all.shared_bytes += job.shared_bytes;
        all.remote_accesses += job.remote_accesses;
        all.warps += job.areas[WS_USE_WARPS] / sm_cycles / capacity.warps;
        all.registers +=
            job.areas[WS_USE_REGISTER_BYTES] / sizeof(uint32_t) / sm_cycles / capacity.registers;
        all.shared += job.areas[WS_USE_SHARED_BYTES] / sm_cycles / capacity.shared_bytes;
    }
    estimate_storage(config, &all);
    return ws_stats_export(&ws_sharing_stats, &all, object, err);
}

#include "gpu/rig.h"

#include "base/json.h"
#include "config/yaml.h"
#include "kernel/sources.h"
#include "policy/registry.h"

enum { MAX_JOBS = 8, SUBMIT = 1, DONE };

typedef struct {
    ws_component component;
    ws_gpu *gpu;
    ws_gpu_work work[MAX_JOBS];
    ws_time ended[MAX_JOBS];
    uint32_t left;
} host;

static void handle(ws_component *self, uint32_t kind, uint64_t job)
{
    host *h = (host *)self;

    if (kind == SUBMIT) {
        ws_gpu_submit(h->gpu, &h->work[job]);
        return;
    }
    h->ended[job] = ws_now(self);
    h->left--;
    ws_gpu_retire(h->gpu, (uint32_t)job);
}

static bool finished(void *context)
{
    return ((host *)context)->left == 0;
}

ws_status rig_config(fixture *f, const gpu_rig *rig, const ws_gpu_config **config)
{
    ws_registry registry = {.arena = &f->arena};
    ws_node *root = parse_yaml(f, "gpu: {}");

    WS_TRY(ws_registry_add_model(&registry, &ws_gpu_model, &f->err));
    if (rig->policy)
        WS_TRY(ws_registry_add_policy(&registry, rig->policy, &f->err));
    if (rig->preset)
        WS_TRY(ws_yaml_load(&f->arena, f->inputs, rig->preset, WS_NOWHERE, &root, &f->err));
    if (rig->machine)
        WS_TRY(ws_yaml_set(&f->arena, root, "gpu", rig->machine, &f->err));

    ws_catalog catalog = ws_registry_catalog(&registry);
    ws_config machine = {.arena = &f->arena, .root = root, .catalog = &catalog};
    WS_TRY(ws_config_check(&machine, &f->err));
    return ws_gpu_config_read(&machine, config, &f->err);
}

static ws_status report(fixture *f, const ws_gpu_config *config, const host *h, uint32_t count,
                        json_t **results)
{
    ws_sharing_counts *sharing = ws_sharing_counts_new(&f->arena);

    *results = ws_json_keep(&f->arena, json_pack("{s:[], s:{}}", "jobs", "sharing"));
    for (const ws_gpu_work *work = h->work; work < h->work + count; work++) {
        json_t *kernels = json_array();
        json_array_append_new(json_at(*results, "jobs"),
                              json_pack("{s:o, s:f}", "kernels", kernels, "time_ns",
                                        (double)h->ended[work->job] / WS_PS_PER_NS));
        for (uint32_t i = 0; i < work->kernels.count; i++) {
            json_array_append_new(kernels, json_object());
            WS_TRY(ws_kernel_report(config, work->kernels.kernels[i], work->counts[i],
                                    json_array_get(kernels, i), &f->err));
        }
    }
    WS_TRY(ws_gpu_finish(h->gpu, sharing, &f->err));
    return ws_sharing_report(config, sharing, json_at(*results, "sharing"), &f->err);
}

static ws_status run_in(fixture *f, ws_arena *arena, const gpu_rig *rig, json_t **results)
{
    static const ws_component_type host_type = {.handle = handle};
    const ws_gpu_config *config;
    ws_gpu_job jobs[MAX_JOBS] = {0};
    ws_engine *engine;
    host h = {0};

    WS_TRY(rig_config(f, rig, &config));
    WS_TRY(ws_engine_create(arena, 1, WS_TIME_MAX, &engine, &f->err));
    ws_partition *partition = ws_engine_partition(engine, 0);
    WS_TRY(ws_component_init(&h.component, &host_type, partition, WS_RANK_HOST, 0, &f->err));
    for (uint32_t job = 0; job < MAX_JOBS && rig->jobs[job].count; job++, h.left++) {
        ws_kernel_counts **counts = WS_NEW(arena, ws_kernel_counts *, rig->jobs[job].count);
        for (uint32_t i = 0; i < rig->jobs[job].count; i++)
            counts[i] = ws_kernel_counts_new(arena);
        jobs[job].name = ws_arena_printf(arena, "job%u", job);
        h.work[job] = (ws_gpu_work){.job = job,
                                    .kernels = rig->jobs[job],
                                    .counts = counts,
                                    .done = {&h.component, DONE, job}};
        ws_post(&h.component, rig->start, SUBMIT, job);
    }

    uint32_t count = h.left;
    WS_TRY(ws_gpu_create(config, partition, 0, jobs, count, &h.gpu, &f->err));
    WS_TRY(ws_engine_run(engine, &(ws_supervisor){&h, .finished = finished}, &f->err));
    return report(f, config, &h, count, results);
}

ws_status rig_run(fixture *f, const gpu_rig *rig, json_t **results)
{
    ws_arena arena = {0};
    ws_status status = run_in(f, &arena, rig, results);

    ws_arena_free(&arena);
    return status;
}

ws_kernel_list synthetic_kernel(fixture *f, const char *yaml)
{
    ws_kernel_list list = {0};

    assert_ok(f, ws_synthetic_load(&f->arena, parse_yaml(f, yaml), &list, &f->err));
    return list;
}

ws_kernel_list traced_kernels(fixture *f, const char *path)
{
    ws_kernel_list list = {0};

    assert_ok(f, ws_trace_load(&f->arena, f->inputs, path, WS_NOWHERE, &list, &f->err));
    return list;
}

json_t *run_alone(fixture *f, const char *machine, ws_kernel_list kernels)
{
    json_t *results = NULL;

    assert_ok(f, rig_run(f, &(gpu_rig){machine, .jobs = {kernels}}, &results));
    return json_at(results, "jobs.0.kernels.0");
}

double sum_over_kernels(json_t *results, const char *path)
{
    json_t *kernels = json_at(results, "jobs.0.kernels");
    double sum = 0;

    for (size_t i = 0; i < json_array_size(kernels); i++)
        sum += number_at(json_array_get(kernels, i), path);
    return sum;
}

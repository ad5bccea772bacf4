/* Keeps each job's usage. */
#include "engine/recorder.h"
#include "gpu/device.h"

void ws_gpu_change(ws_gpu *gpu, uint32_t job, ws_usage_kind kind, int64_t by, uint64_t cycle)
{
    static const char *const recorded[WS_USE_KINDS] = {
        [WS_USE_SMS] = WS_LEVEL_SMS,
        [WS_USE_REGISTERS_BORROWED] = WS_LEVEL_REGISTERS_BORROWED,
        [WS_USE_SHARED_BORROWED] = WS_LEVEL_SHARED_BORROWED};
    ws_usage *usage = &gpu->jobs[job].usage;
    ws_recorder *recorder = recorded[kind] && by ? ws_recorder_of(&gpu->component) : NULL;

    usage->levels[kind].area = ws_usage_area(usage, kind, cycle);
    usage->levels[kind].since = WS_MAX(usage->levels[kind].since, cycle);
    usage->levels[kind].now += (uint64_t)by;
    usage->levels[kind].peak = WS_MAX(usage->levels[kind].peak, usage->levels[kind].now);
    if (recorder)
        recorder->level(recorder, (ws_place){gpu->node, gpu->jobs[job].is.name, recorded[kind]},
                        ws_clock_time(gpu->config->clock, cycle), usage->levels[kind].now);
}

void ws_gpu_job_usage(const ws_gpu *gpu, uint32_t job, uint64_t *instructions, ws_time *busy)
{
    *instructions = gpu->jobs[job].ended.warp_instructions;
    *busy = ws_clock_time(gpu->config->clock,
                          (uint64_t)ws_usage_area(&gpu->jobs[job].usage, WS_USE_BUSY, gpu->now));
}

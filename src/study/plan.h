/* A sweep file, read: the points that it asks for. A claim's experiment has the same form. */
#ifndef WS_STUDY_PLAN_H
#define WS_STUDY_PLAN_H

#include "report/table.h"
#include "study/axes.h"
#include "study/study.h"

typedef struct {
    const ws_node *machine, *workloads; /* NULL where an axis gives them */
    ws_settings settings;
    ws_axes axes;
    WS_VEC(uint64_t) seeds;
    ws_texts metrics;
    ws_loc metrics_loc;
    const ws_node *slurm; /* a mapping, or NULL */
} ws_plan;

typedef WS_VEC(ws_request) ws_requests;

/* Also loads the plug-ins that it names. */
ws_status ws_plan_read(ws_study *study, const ws_node *mapping, ws_plan *plan, ws_error *err);

/* Each point of the axes is run with each seed, and the seed changes fastest. */
static inline uint32_t ws_plan_runs(const ws_plan *plan)
{
    return plan->axes.points * plan->seeds.count;
}

/* Adds a request for each run. Settings apply in this order: the plan's, the axes, `last`. */
ws_status ws_plan_expand(const ws_study *study, const ws_plan *plan, const ws_settings *last,
                         ws_requests *requests, ws_error *err);

/* Appends to the message which run it is about. */
void ws_plan_name_run(const ws_plan *plan, uint32_t run, ws_error *err);

#endif

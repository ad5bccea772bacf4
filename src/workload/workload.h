/* Workload files of every kind become one YAML tree, which --set may change, and then jobs. */
#ifndef WS_WORKLOAD_WORKLOAD_H
#define WS_WORKLOAD_WORKLOAD_H

#include "workload/job.h"

enum { WS_JOBS_MAX = 1024 };

/* Adds a file's jobs, or its network study, to `root`, a mapping. A trace or a launch file becomes
 * a job of one step. A job whose name an earlier file took gets a number: `sgemm-2`. */
ws_status ws_workload_add_file(ws_arena *arena, ws_inputs *inputs, const char *name, ws_loc from,
                               ws_node *root, ws_error *err);

/* Whether a path given to --set leads into the workload, not the machine. */
bool ws_workload_owns(const char *path);

/* `*count` is 0 for a network study, which the fabric reads. */
ws_status ws_workload_read(const ws_loader *loader, ws_node *root, ws_job **jobs, uint32_t *count,
                           ws_error *err);

#endif

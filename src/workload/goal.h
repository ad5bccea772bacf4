/* Reads GOAL text, the schedule language of LogGOPSim, ATLAHS and htsim. */
#ifndef WS_WORKLOAD_GOAL_H
#define WS_WORKLOAD_GOAL_H

#include "workload/job.h"

/* Fills the job's ranks, graphs and counts of operations. */
ws_status ws_goal_read(const ws_loader *loader, const char *path, ws_loc from, ws_job *job,
                       ws_error *err);

#endif

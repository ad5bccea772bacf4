/* Turns one rank's Chakra file into its graph. */
#ifndef WS_WORKLOAD_CHAKRA_RANK_H
#define WS_WORKLOAD_CHAKRA_RANK_H

#include "workload/job.h"

ws_status ws_chakra_read_rank(const ws_loader *loader, const char *path, ws_loc from, ws_job *job,
                              uint32_t rank, ws_step_graph *graph, ws_error *err);

#endif

/* Reads Chakra execution traces: a folder with a file PREFIX.RANK.et for each rank, or one file. */
#ifndef WS_WORKLOAD_CHAKRA_H
#define WS_WORKLOAD_CHAKRA_H

#include "workload/job.h"

/* Fills the job's ranks, graphs, collectives and counts of operations. */
ws_status ws_chakra_read(const ws_loader *loader, const char *path, ws_loc from, ws_job *job,
                         ws_error *err);

#endif

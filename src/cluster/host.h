/* Builds the nodes: a host for each that runs a job, with the GPU and endpoint that it needs. */
#ifndef WS_CLUSTER_HOST_H
#define WS_CLUSTER_HOST_H

#include "cluster/state.h"

ws_status ws_hosts_create(ws_cluster *cluster, ws_error *err);

/* After the run: checks the node's parts, and adds its GPU's counts to the cluster's. */
ws_status ws_host_finish(const ws_host *host, ws_error *err);

#endif

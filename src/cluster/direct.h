/* The endpoint of a node that has no NIC: the host cuts messages into packets and sends them
 * straight into the fabric, at no cost of its own. It takes the NIC's requests and gives the NIC's
 * completions, so jobs run the same way on both. */
#ifndef WS_CLUSTER_DIRECT_H
#define WS_CLUSTER_DIRECT_H

#include "cluster/machine.h"

typedef struct ws_direct ws_direct;

typedef struct {
    const ws_cluster_config *config;
    ws_fabric *fabric;
    uint32_t node;
    ws_histogram *message_ps; /* the partition's, one for each job */
    ws_component *host;
    void (*complete)(ws_component *host, const ws_nic_completion *completion);
} ws_direct_setup;

/* Attaches itself to the fabric, and lives in the host's partition. */
ws_status ws_direct_create(const ws_direct_setup *setup, ws_direct **out, ws_error *err);

/* As their namesakes in nic/nic.h, but each job on the node also joins WS_UNICAST. */
ws_status ws_direct_join(ws_direct *direct, const ws_nic_member *member, ws_error *err);
void ws_direct_put(ws_direct *direct, const ws_nic_transfer *put);
void ws_direct_get(ws_direct *direct, const ws_nic_transfer *get);
void ws_direct_send(ws_direct *direct, const ws_nic_message *send);
void ws_direct_receive(ws_direct *direct, const ws_nic_message *receive);
void ws_direct_collective(ws_direct *direct, uint32_t collective, uint64_t cookie);

#endif

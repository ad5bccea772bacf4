/* Reads which nodes a job or a step runs on. */
#ifndef WS_WORKLOAD_NODE_SET_H
#define WS_WORKLOAD_NODE_SET_H

#include "workload/job.h"

/* `value` is `all` or NULL, a list of ids, or a box `{from: [x, y, z], to: [x, y, z]}`. The ids are
 * distinct, and their array has room for all the machine's nodes. */
ws_status ws_node_set_read(const ws_loader *loader, const ws_node *value, uint32_t **ids,
                           uint32_t *count, ws_error *err);

ws_status ws_node_id_read(const ws_platform *platform, const ws_node *value, const char *name,
                          uint32_t *id, ws_error *err);

#endif

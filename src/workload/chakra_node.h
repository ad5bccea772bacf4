/* Decodes one Node message of a Chakra execution trace (MLCommons, et_def.proto). */
#ifndef WS_WORKLOAD_CHAKRA_NODE_H
#define WS_WORKLOAD_CHAKRA_NODE_H

#include "workload/protobuf.h"

enum {
    WS_CHAKRA_CONTROL_DEPS = 4,
    WS_CHAKRA_DATA_DEPS = 5,
};

/* Types of node. */
enum {
    WS_CHAKRA_COMPUTE = 4,
    WS_CHAKRA_SEND,
    WS_CHAKRA_RECV,
    WS_CHAKRA_COLLECTIVE,
};

typedef enum {
    WS_CHAKRA_SIZE,
    WS_CHAKRA_SOURCE,
    WS_CHAKRA_DESTINATION,
    WS_CHAKRA_TAG,
    WS_CHAKRA_ON_CPU,
    WS_CHAKRA_COMM_TYPE,
    WS_CHAKRA_ATTRIBUTES,
} ws_chakra_attribute;

typedef struct {
    uint64_t id, type, microseconds;
    ws_wire name;
    bool has[WS_CHAKRA_ATTRIBUTES];
    uint64_t value[WS_CHAKRA_ATTRIBUTES]; /* negative ones in two's complement */
} ws_chakra_node;

/* These return false if the message is malformed. */
bool ws_chakra_decode(ws_wire message, ws_chakra_node *node);

/* Calls `found` with the field (control or data) and the id of each dependency. */
bool ws_chakra_each_dependency(ws_wire message,
                               bool (*found)(void *context, uint64_t field, uint64_t id),
                               void *context);

#endif

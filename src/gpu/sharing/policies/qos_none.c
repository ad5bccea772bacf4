/* Targets are reported, and nothing defends them. */
#include "gpu/sharing/policies/policies.h"

const ws_qos_policy ws_qos_none = {
    .policy = {WS_QOS_POLICY, "none", .doc = "Report targets, but do not defend them."},
};

#include "kernel/shape.h"

#include "config/params.h"

#include <inttypes.h>

ws_status ws_shape_read(const ws_node *node, uint64_t most, ws_shape *shape, ws_error *err)
{
    bool listed = node->type == WS_SEQUENCE;
    const ws_node *side = listed ? node->first : node;

    if (!side || (listed && node->count > WS_AXES))
        return ws_fail(err, WS_EINPUT, node->loc, "%s: expected x, [x, y] or [x, y, z]", node->key);
    *shape = (ws_shape){{1, 1, 1}, 1};
    for (uint64_t *length = shape->sides; side; side = listed ? side->next : NULL, length++) {
        WS_TRY(ws_node_quantity(side, node->key, WS_COUNT, length, err));
        if (*length == 0 || *length > most / shape->volume)
            return ws_fail(err, WS_EINPUT, side->loc, "%s must come to between 1 and %" PRIu64,
                           node->key, most);
        shape->volume *= *length;
    }
    return WS_OK;
}

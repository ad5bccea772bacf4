#include "workload/node_set.h"

#include <string.h>

typedef struct {
    ws_list from, to;
} box;

static const ws_param box_params[] = {
    {"from", WS_FIELD(box, from), .kind = WS_COUNT, .doc = "The box's lowest corner."},
    {"to", WS_FIELD(box, to), .kind = WS_COUNT, .doc = "Its highest corner, which is inside it."},
};

static const ws_schema box_schema = WS_SCHEMA("nodes", box, box_params);

ws_status ws_node_id_read(const ws_platform *platform, const ws_node *value, const char *name,
                          uint32_t *id, ws_error *err)
{
    uint64_t number;

    WS_TRY(ws_node_quantity(value, name, WS_COUNT, &number, err));
    if (number >= platform->node_count)
        return ws_fail(err, WS_EINPUT, value->loc,
                       "%s: there is no node %s; the machine's are 0 to %u", name, value->text,
                       platform->node_count - 1);
    *id = (uint32_t)number;
    return WS_OK;
}

static ws_status read_list(const ws_loader *loader, const ws_node *list, uint32_t *ids,
                           uint32_t *count, ws_error *err)
{
    bool *listed = WS_NEW(loader->arena, bool, loader->platform->node_count);

    if (!listed)
        return ws_fail_memory(err);
    WS_EACH_CHILD (item, list) {
        uint32_t id;
        WS_TRY(ws_node_id_read(loader->platform, item, "nodes", &id, err));
        if (listed[id])
            return ws_fail(err, WS_EINPUT, item->loc, "nodes: node %u is listed twice", id);
        listed[id] = true;
        ids[(*count)++] = id;
    }
    return *count ? WS_OK : ws_fail(err, WS_EINPUT, list->loc, "nodes: the list is empty");
}

static ws_status read_box(const ws_platform *platform, const ws_node *mapping, uint32_t *ids,
                          uint32_t *count, ws_error *err)
{
    const uint32_t *radix = platform->radix;
    box corners = {0};
    const uint64_t *from = corners.from.items;
    const uint64_t *to = corners.to.items;

    WS_TRY(ws_params_read(&box_schema, mapping, &corners, err));
    if (corners.from.count != corners.to.count || corners.to.count > 3)
        return ws_fail(err, WS_EINPUT, mapping->loc,
                       "nodes: both corners need the same one to three coordinates");
    for (uint32_t d = 0; d < 3; d++) {
        if (from[d] > to[d] || to[d] >= radix[d])
            return ws_fail(err, WS_EINPUT, mapping->loc,
                           "nodes: along %c the box must have from <= to <= %u", "xyz"[d],
                           radix[d] - 1);
    }
    for (uint64_t z = from[2]; z <= to[2]; z++) {
        for (uint64_t y = from[1]; y <= to[1]; y++) {
            for (uint64_t x = from[0]; x <= to[0]; x++)
                ids[(*count)++] = (uint32_t)(x + radix[0] * (y + radix[1] * z));
        }
    }
    return WS_OK;
}

ws_status ws_node_set_read(const ws_loader *loader, const ws_node *value, uint32_t **ids,
                           uint32_t *count, ws_error *err)
{
    *ids = WS_NEW(loader->arena, uint32_t, loader->platform->node_count);
    *count = 0;
    if (!*ids)
        return ws_fail_memory(err);
    if (value && value->type == WS_SEQUENCE)
        return read_list(loader, value, *ids, count, err);
    if (value && value->type == WS_MAPPING)
        return read_box(loader->platform, value, *ids, count, err);
    if (value && (!value->text || strcmp(value->text, "all") != 0))
        return ws_fail(err, WS_EINPUT, value->loc,
                       "nodes: expected all, a list of ids such as [0, 1], or a box such as "
                       "{from: [0, 0, 0], to: [1, 1, 0]}");
    for (; *count < loader->platform->node_count; ++*count)
        (*ids)[*count] = *count;
    return WS_OK;
}

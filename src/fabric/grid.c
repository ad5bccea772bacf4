/* Derives the wiring from the shape. */
#include "fabric/config.h"

const char *ws_port_name(uint32_t port)
{
    static const char *const names[WS_PORTS] = {"+x", "-x", "+y", "-y", "+z", "-z", "terminal"};

    return names[port];
}

uint32_t ws_fabric_nodes(const ws_fabric_config *config)
{
    return config->grid.node_count;
}

void ws_fabric_shape(const ws_fabric_config *config, uint32_t radix[3])
{
    for (uint32_t d = 0; d < WS_DIMENSIONS; d++)
        radix[d] = (uint32_t)config->grid.radix[d];
}

uint32_t ws_grid_node_at(const ws_grid *grid, const int32_t at[WS_DIMENSIONS])
{
    int32_t node = 0;

    for (uint32_t d = WS_DIMENSIONS; d-- > 0;) {
        int32_t radix = grid->radix[d];

        if (!grid->wraps && (at[d] < 0 || at[d] >= radix))
            return WS_FABRIC_NO_NODE;
        node = node * radix + (at[d] % radix + radix) % radix;
    }
    return (uint32_t)node;
}

uint32_t ws_fabric_neighbor(const ws_fabric_config *config, uint32_t node, uint32_t direction)
{
    ws_grid_node place = config->grid.nodes[node];

    place.at[direction / 2] += direction % 2 ? -1 : 1;
    return ws_grid_node_at(&config->grid, place.at);
}

static ws_status read_shape(const ws_config *source, ws_fabric_config *config, ws_error *err)
{
    const ws_list *shape = &config->shape;
    ws_loc loc = ws_config_loc(source, "fabric.shape");
    uint64_t nodes = 1;

    if (shape->count < 1 || shape->count > WS_DIMENSIONS)
        return ws_fail(err, WS_EINPUT, loc, "fabric.shape: has %u radices, but takes one to three",
                       shape->count);
    for (uint32_t d = 0; d < WS_DIMENSIONS; d++) {
        config->grid.radix[d] = d < shape->count ? (int32_t)shape->items[d] : 1;
        nodes *= (uint64_t)config->grid.radix[d];
    }
    if (nodes > WS_FABRIC_NODES_MAX)
        return ws_fail(err, WS_EINPUT, loc, "fabric.shape: makes %llu nodes, but the limit is %d",
                       (unsigned long long)nodes, WS_FABRIC_NODES_MAX);
    config->grid.node_count = (uint32_t)nodes;
    config->grid.wraps = config->topology != WS_MESH;
    return WS_OK;
}

typedef struct {
    uint32_t node, direction;
} link_name;

static const ws_param link_params[] = {
    {"node", WS_FIELD(link_name, node), .kind = WS_COUNT, .doc = "The node at one end."},
    {"direction", WS_FIELD(link_name, direction), .kind = WS_CHOICE,
     .choices = WS_FABRIC_DIRECTIONS, .doc = "Which of its links."},
};

static ws_status cut_link(const ws_fabric_config *config, ws_grid_node *nodes, const ws_node *item,
                          ws_error *err)
{
    static const ws_schema schema = WS_SCHEMA("fabric.failed_links", link_name, link_params);
    link_name link = {0};

    WS_TRY(ws_params_read(&schema, item, &link, err));
    if (link.node >= config->grid.node_count)
        return ws_fail(err, WS_EINPUT, item->loc,
                       "fabric.failed_links: there is no node %u among %u", link.node,
                       config->grid.node_count);

    uint32_t other = ws_fabric_neighbor(config, link.node, link.direction);

    if (other == WS_FABRIC_NO_NODE || other == link.node)
        return ws_fail(err, WS_EINPUT, item->loc, "fabric.failed_links: node %u has no %s link",
                       link.node, ws_port_name(link.direction));
    nodes[link.node].neighbor[link.direction] = WS_NO_LINK;
    nodes[other].neighbor[link.direction ^ 1] = WS_NO_LINK;
    return WS_OK;
}

static ws_status cut_failed_links(const ws_fabric_config *config, ws_grid_node *nodes,
                                  ws_error *err)
{
    const ws_node *list = config->failed_links;

    if (!list || list->type == WS_NULL)
        return WS_OK;
    if (list->type != WS_SEQUENCE)
        return ws_fail(err, WS_EINPUT, list->loc,
                       "fabric.failed_links: expected a list, such as [{node: 0, direction: +x}]");
    WS_EACH_CHILD (item, list)
        WS_TRY(cut_link(config, nodes, item, err));
    return WS_OK;
}

ws_status ws_grid_build(const ws_config *source, ws_fabric_config *config, ws_error *err)
{
    ws_grid *grid = &config->grid;

    WS_TRY(read_shape(source, config, err));

    ws_grid_node *nodes = WS_NEW(source->arena, ws_grid_node, grid->node_count);

    if (!nodes)
        return ws_fail_memory(err);
    grid->nodes = nodes;
    for (uint32_t node = 0; node < grid->node_count; node++) {
        int32_t rest = (int32_t)node;

        for (uint32_t d = 0; d < WS_DIMENSIONS; d++) {
            nodes[node].at[d] = rest % grid->radix[d];
            rest /= grid->radix[d];
        }
        for (uint32_t port = 0; port < WS_LINK_PORTS; port++) {
            uint32_t other = ws_fabric_neighbor(config, node, port);

            nodes[node].neighbor[port] =
                other == node || other == WS_FABRIC_NO_NODE ? WS_NO_LINK : other;
        }
    }
    return cut_failed_links(config, nodes, err);
}

/* A mapping policy that spreads a trace's ranks evenly over the nodes. Choose it with
 * --set cluster.mapping=spread. */
#include <weftsim/plugin.h>
#include <weftsim/policy/mapping.h>

static void arrange(const void *params, const ws_mapping_view *view, uint32_t *nodes)
{
    uint32_t stride = view->node_count / view->rank_count;

    (void)params;
    for (uint32_t rank = 0; rank < view->rank_count; rank++) {
        uint32_t displaced = nodes[rank];

        nodes[rank] = nodes[rank * stride];
        nodes[rank * stride] = displaced;
    }
}

static const ws_mapping_policy spread = {
    .policy = {WS_MAPPING_POLICY, "spread", "Ranks at equal strides through the nodes.", NULL},
    .arrange = arrange,
};

WS_PLUGIN(&spread);

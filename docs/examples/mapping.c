/* A mapping policy that takes nodes from both ends of the job's list in turn, so that neighbouring
 * ranks are apart. Choose it with --set cluster.mapping=both_ends. */
#include <weftsim/plugin.h>
#include <weftsim/policy/mapping.h>

static void arrange(const void *params, const ws_mapping_view *view, uint32_t *nodes)
{
    (void)params;
    for (uint32_t i = 0; i < view->node_count; i++)
        nodes[i] = view->nodes[i % 2 ? view->node_count - 1 - i / 2 : i / 2];
}

static const ws_mapping_policy both_ends = {
    .policy = {WS_MAPPING_POLICY, "both_ends", "Even ranks from the front, odd from the back.",
               NULL},
    .arrange = arrange,
};

WS_PLUGIN(&both_ends);

/* What `weftsim schedule` shows. */
#include "base/json.h"
#include "fabric/schedule/compile.h"
#include "fabric/schedule/tables.h"
#include "fabric/schedule/verify.h"
#include "fabric/state.h"

static ws_status check_has_tables(const ws_fabric *fabric, ws_error *err)
{
    const ws_fabric_config *config = fabric->config;

    if (config->topology == WS_IDEAL)
        return ws_fail(err, WS_EINPUT, config->collectives_loc,
                       "there is nothing to schedule: the ideal topology has no switches");
    if (config->collectives != WS_STATIC)
        return ws_fail(
            err, WS_EINPUT, config->collectives_loc,
            "there is nothing to schedule: only `fabric.collectives: static` uses tables");
    if (!fabric->graph.plans.count)
        return ws_fail(
            err, WS_EINPUT, WS_NOWHERE,
            "there is nothing to schedule: the workload has no collective step or batch");
    return WS_OK;
}

static json_t *describe_plan(const ws_plan *plan, uint64_t bound)
{
    return json_pack("{s:o, s:I, s:I, s:I, s:I}", "name", ws_json_text(plan->demand.name), "cycles",
                     (json_int_t)plan->cycles, "lower_bound_cycles", (json_int_t)bound, "trees",
                     (json_int_t)(plan->trees.end - plan->trees.first), "period_cycles",
                     (json_int_t)plan->period);
}

static ws_status describe_tables(const ws_graph *graph, json_t *object, ws_error *err)
{
    static const char *const names[] = WS_TABLE_NAMES;
    uint32_t most = 0, capacity = 0;
    json_t *tables = json_object();

    WS_TRY(ws_json_put(object, "tables", tables, err));
    for (ws_table_kind kind = 0; kind < WS_TABLES; kind++) {
        uint32_t entries = ws_tables_fullest(graph, kind),
                 room = graph->config->table_entries[kind];

        if (entries > most || !kind) {
            most = entries;
            capacity = room;
        }
        WS_TRY(ws_json_put(tables, names[kind],
                           json_pack("{s:I, s:I}", "max_entries", (json_int_t)entries, "capacity",
                                     (json_int_t)room),
                           err));
    }
    WS_TRY(ws_json_put(object, "max_table_entries", json_integer(most), err));
    return ws_json_put(object, "table_capacity", json_integer(capacity), err);
}

ws_status ws_fabric_schedule(const ws_fabric *fabric, json_t *object, ws_error *err)
{
    const ws_graph *graph = &fabric->graph;
    uint64_t longest = 0, highest_bound = 0;

    WS_TRY(check_has_tables(fabric, err));
    WS_TRY(ws_verify_capacity(graph, err)); /* each plan was verified as it was made */

    json_t *list = json_array();

    WS_TRY(ws_json_put(object, "collectives", list, err));
    for (uint32_t i = 0; i < graph->plans.count; i++) {
        const ws_plan *plan = &graph->plans.items[i];
        uint64_t bound;

        WS_TRY(ws_lower_bound(fabric->config, plan, &bound, err));
        if (json_array_append_new(list, describe_plan(plan, bound)))
            return ws_fail_memory(err);
        longest = WS_MAX(longest, plan->cycles);
        highest_bound = WS_MAX(highest_bound, bound);
    }
    WS_TRY(ws_json_put(object, "cycles", json_integer((json_int_t)longest), err));
    WS_TRY(ws_json_put(object, "lower_bound_cycles", json_integer((json_int_t)highest_bound), err));
    WS_TRY(ws_json_put(object, "verified", json_true(), err));
    return describe_tables(graph, object, err);
}

ws_status ws_fabric_export_tables(const ws_fabric *fabric, const char *folder, ws_error *err)
{
    WS_TRY(check_has_tables(fabric, err));
    return ws_tables_export(&fabric->graph, folder, err);
}

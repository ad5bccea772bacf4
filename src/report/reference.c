#include "report/reference.h"

#include "base/suggest.h"
#include "kernel/sources.h"
#include "workload/job_reader.h"
#include "workload/step_syntax.h"

#include <string.h>

enum { NAME_BYTES = 256, NAME_COLUMN = 44 };

typedef struct {
    const ws_registry *registry;
    FILE *to;
    ws_suggestion nearest; /* to the prefix */
    uint32_t listed;
} listing;

static const char *const kind_names[] = {
    [WS_COUNT] = "count",         [WS_BYTES] = "bytes",     [WS_TIME] = "time",
    [WS_CYCLES] = "cycles",       [WS_RATE] = "rate",       [WS_REAL] = "real",
    [WS_FREQUENCY] = "frequency", [WS_BOOL] = "true|false", [WS_CHOICE] = "choice",
    [WS_TEXT] = "text",           [WS_POLICY] = "policy",   [WS_NODE] = "YAML",
};

/* Starts the entry's line, if it is one that was asked for. */
static bool begin_entry(listing *l, const char *outer, const char *section, const char *name)
{
    char full[NAME_BYTES];
    const char *prefix = l->nearest.typed;

    snprintf(full, sizeof full, "%s%s%s%s", outer, section, *section ? "." : "", name);
    if (strncmp(full, prefix, strlen(prefix)) != 0) {
        for (const char *dot = strchr(full, '.'); dot; dot = strchr(dot + 1, '.'))
            ws_suggestion_offer(&l->nearest, full, (size_t)(dot - full));
        ws_suggestion_offer(&l->nearest, full, strlen(full));
        return false;
    }
    l->listed++;
    fprintf(l->to, "%-*s ", NAME_COLUMN, full);
    return true;
}

static void write_policies(const listing *l, const char *kind)
{
    for (uint32_t i = 0; i < l->registry->policies.count; i++) {
        const ws_policy *policy = l->registry->policies.items[i];
        if (strcmp(policy->kind, kind) == 0)
            fprintf(l->to, "      %-16s %s\n", policy->name, policy->doc ? policy->doc : "");
    }
}

static void write_param(const listing *l, const ws_param *param)
{
    fprintf(l->to, "%s%s", param->storage == WS_AS_LIST ? "list of " : "",
            param->choices ? param->choices : kind_names[param->kind]);
    if (param->fallback)
        fprintf(l->to, ", default %s", param->fallback);
    else if (!param->optional)
        fputs(", required", l->to);
    if (param->max)
        fprintf(l->to, ", %s to %s", param->min ? param->min : "0", param->max);
    else if (param->min)
        fprintf(l->to, ", at least %s", param->min);
    fprintf(l->to, "\n    %s\n", param->doc ? param->doc : "");
    if (param->kind == WS_POLICY)
        write_policies(l, param->policy_kind);
}

static void write_schema(listing *l, const char *outer, const char *section,
                         const ws_schema *schema)
{
    for (size_t i = 0; i < schema->count; i++) {
        if (begin_entry(l, outer, section, schema->params[i].name))
            write_param(l, &schema->params[i]);
    }
}

static void write_machine(listing *l)
{
    const ws_registry *registry = l->registry;

    for (uint32_t i = 0; i < registry->schemas.count; i++)
        write_schema(l, "", registry->schemas.items[i]->section, registry->schemas.items[i]);
    for (uint32_t i = 0; i < registry->policies.count; i++) {
        const ws_schema *schema = registry->policies.items[i]->schema;
        bool listed = false; /* policies may share a table */
        for (uint32_t before = 0; before < i; before++)
            listed |= registry->policies.items[before]->schema == schema;
        if (schema && !listed)
            write_schema(l, "", schema->section, schema);
    }
}

static void write_workload(listing *l)
{
    write_schema(l, "", "jobs[]", &ws_job_schema);
    write_schema(l, "", "jobs[].buffers.NAME", &ws_job_buffer_schema);
    for (size_t i = 0; ws_step_schema(i); i++)
        write_schema(l, "jobs[].steps[].", ws_step_schema(i)->section, ws_step_schema(i));
    write_schema(l, "", "jobs[].steps[].kernel.synthetic", &ws_synthetic_schema);
    write_schema(l, "", "jobs[].steps[].kernel.with", &ws_ptx_schema);
    write_schema(l, "", ws_traffic_schema.section, &ws_traffic_schema);
    write_schema(l, "", ws_batch_schema.section, &ws_batch_schema);
}

static void write_results(listing *l)
{
    for (uint32_t i = 0; i < l->registry->stats.count; i++) {
        const ws_stat_table *table = l->registry->stats.items[i];
        for (const ws_stat *stat = table->stats; stat < table->stats + table->count; stat++) {
            if (begin_entry(l, "results.", table->path, stat->name))
                fprintf(l->to, "%s%s\n    %s\n",
                        stat->type == WS_STAT_DISTRIBUTION ? "distribution " : "",
                        stat->unit ? stat->unit : "", stat->doc);
        }
    }
}

ws_status ws_reference_write(const ws_registry *registry, const char *prefix, FILE *to,
                             ws_error *err)
{
    listing l = {.registry = registry, .to = to, .nearest = {.typed = prefix}};

    write_machine(&l);
    write_workload(&l);
    if (*prefix)
        write_results(&l);
    if (l.listed)
        return WS_OK;
    ws_error_set(err, WS_EINPUT, WS_NOWHERE, "no parameter or result starts with '%s'", prefix);
    ws_suggestion_append(&l.nearest, err);
    return WS_EINPUT;
}

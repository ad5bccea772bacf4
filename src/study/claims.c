#include "study/claims.h"

#include "base/names.h"
#include "config/yaml.h"
#include "report/measure.h"

#include <math.h>
#include <string.h>

/* The largest sweep, and its baseline. */
enum { MOST_RUNS = 2 * WS_POINTS_MAX };

typedef struct {
    const ws_node *claims, *experiments;
} claims_file;

static const ws_param file_params[] = {
    {"claims", WS_FIELD(claims_file, claims), .kind = WS_NODE},
    /* Only a place for anchors. */
    {"experiments", WS_FIELD(claims_file, experiments), .kind = WS_NODE, .optional = true},
};

typedef struct {
    const char *id, *source, *metric, *note;
    uint32_t kind;
    ws_claim_reduction reduce;
    const ws_node *experiment, *set, *over, *against, *published, *pinned;
} claim_fields;

#define FIELD(name) WS_FIELD(claim_fields, name)

static const ws_param claim_params[] = {
    {"id", FIELD(id), .kind = WS_TEXT},
    {"source", FIELD(source), .kind = WS_TEXT, .fallback = ""},
    {"kind", FIELD(kind), .kind = WS_CHOICE, .choices = "input|calibrated|predicted"},
    {"note", FIELD(note), .kind = WS_TEXT, .optional = true},
    {"experiment", FIELD(experiment), .kind = WS_NODE},
    {"set", FIELD(set), .kind = WS_NODE, .optional = true},
    {"metric", FIELD(metric), .kind = WS_TEXT},
    {"over", FIELD(over), .kind = WS_NODE, .optional = true},
    {"against", FIELD(against), .kind = WS_NODE, .optional = true},
    {"reduce", FIELD(reduce), .kind = WS_CHOICE,
     .choices = "mean|geomean|min|max|mean_error|max_error", .fallback = "mean"},
    {"published", FIELD(published), .kind = WS_NODE, .optional = true},
    {"pinned", FIELD(pinned), .kind = WS_NODE, .optional = true},
};

typedef struct {
    const ws_node *value, *at_least, *at_most;
    double within;
} target_fields;

/* A pin takes only the first two. */
static const ws_param target_params[] = {
    {"value", WS_FIELD(target_fields, value), .kind = WS_NODE, .optional = true},
    {"within", WS_FIELD(target_fields, within), .kind = WS_REAL, .min = "0", .max = "100%",
     .optional = true},
    {"at_least", WS_FIELD(target_fields, at_least), .kind = WS_NODE, .optional = true},
    {"at_most", WS_FIELD(target_fields, at_most), .kind = WS_NODE, .optional = true},
};

static const ws_schema file_schema = WS_SCHEMA("", claims_file, file_params);
static const ws_schema claim_schema = WS_SCHEMA("claim", claim_fields, claim_params);
static const ws_schema published_schema = WS_SCHEMA("published", target_fields, target_params);
static const ws_schema pinned_schema = {"pinned", sizeof(target_fields), target_params, 2};

const char *ws_claim_unit(const ws_claim *claim)
{
    return claim->has_baseline || claim->against.count ? "" : ws_unit_of_name(claim->metric);
}

bool ws_target_is_set(const ws_target *target)
{
    return !isnan(target->value) || !isnan(target->at_least) || !isnan(target->at_most);
}

/* A comparison with NaN is false, so what is not given objects to nothing. */
bool ws_target_is_met(const ws_target *target, double figure)
{
    double slack = fabs(target->value) * (target->within + 1e-12);

    return !isnan(figure) && !(fabs(figure - target->value) > slack) &&
           !(figure < target->at_least) && !(figure > target->at_most);
}

/* A bare number is in `unit`, and a quantity must be of its kind. */
static ws_status read_figure(const ws_node *node, const char *unit, double *out, ws_error *err)
{
    ws_measure measure;

    *out = NAN;
    if (!node)
        return WS_OK;
    if (!node->text || !ws_measure_parse(node->text, &measure))
        return ws_node_real(node, node->key ? node->key : "against", out, err);
    if (measure.kind != WS_REAL && strcmp(ws_measure_unit(measure.kind), unit) != 0)
        return ws_fail(err, WS_EINPUT, node->loc, "'%s' has the wrong unit: the figure is %s%s",
                       node->text, *unit ? "in " : "a plain number", unit);
    *out = ws_measure_value(measure);
    return WS_OK;
}

static ws_status read_target(const ws_schema *schema, const ws_node *node, const char *unit,
                             double within, ws_target *out, ws_error *err)
{
    target_fields fields = {.within = within};

    if (node && node->type != WS_NULL)
        WS_TRY(ws_params_read(schema, node, &fields, err));
    if (fields.value && isnan(fields.within))
        return ws_fail(err, WS_EINPUT, node->loc,
                       "%s: a value needs a tolerance, as 'within: 10%%'", schema->section);
    *out = (ws_target){.node = node, .within = fields.within};
    WS_TRY(read_figure(fields.value, unit, &out->value, err));
    WS_TRY(read_figure(fields.at_least, unit, &out->at_least, err));
    return read_figure(fields.at_most, unit, &out->at_most, err);
}

static ws_status read_against(ws_arena *arena, const ws_node *list, ws_claim *claim, ws_error *err)
{
    if (list->type != WS_SEQUENCE || list->count != claim->plan.axes.points)
        return ws_fail(err, WS_EINPUT, list->loc,
                       "against: expected a list with a figure for each of the %u points",
                       claim->plan.axes.points);
    WS_EACH_CHILD (item, list) {
        double figure;

        WS_TRY(read_figure(item, claim->has_baseline ? "" : ws_unit_of_name(claim->metric), &figure,
                           err));
        if (figure == 0)
            return ws_fail(err, WS_EINPUT, item->loc, "against: cannot divide by 0");
        if (!WS_VEC_PUSH(arena, &claim->against, figure))
            return ws_fail_memory(err);
    }
    return WS_OK;
}

/* In place, or the name of a sweep file. */
static ws_status read_experiment(ws_study *study, const ws_node *node, ws_plan *plan, ws_error *err)
{
    ws_node *root;

    if (!node->text)
        return ws_plan_read(study, node, plan, err);
    WS_TRY(ws_yaml_load(study->arena, study->inputs, node->text, node->loc, &root, err));
    return ws_plan_read(study, root, plan, err);
}

/* The command line's settings come after the claim's own, and `over` last. */
static ws_status read_settings(const ws_study *study, const claim_fields *fields, ws_claim *claim,
                               ws_error *err)
{
    WS_TRY(ws_settings_read(study->arena, fields->set, &claim->settings, err));
    if (!ws_settings_append(study->arena, &claim->settings, &study->settings) ||
        !ws_settings_append(study->arena, &claim->baseline_settings, &claim->settings))
        return ws_fail_memory(err);
    return ws_settings_read(study->arena, fields->over, &claim->baseline_settings, err);
}

static ws_status read_claim(ws_study *study, const ws_node *node, ws_claim *claim, ws_error *err)
{
    claim_fields fields = {0};

    WS_TRY(ws_params_read(&claim_schema, node, &fields, err));
    *claim = (ws_claim){.node = node,
                        .id = fields.id,
                        .source = fields.source,
                        .metric = fields.metric,
                        .note = fields.note,
                        .kind = ws_node_find(node, "kind")->text,
                        .reduce = fields.reduce,
                        .has_baseline = fields.over && fields.over->count,
                        .measured = NAN};
    WS_TRY(read_experiment(study, fields.experiment, &claim->plan, err));
    WS_TRY(read_settings(study, &fields, claim, err));
    if (fields.against)
        WS_TRY(read_against(study->arena, fields.against, claim, err));
    if (claim->reduce >= WS_REDUCE_MEAN_ERROR && !claim->has_baseline && !fields.against)
        return ws_fail(err, WS_EINPUT, ws_node_find(node, "reduce")->loc,
                       "reduce: an error needs 'against' or 'over' to compare with");
    WS_TRY(read_target(&published_schema, fields.published, ws_claim_unit(claim), NAN,
                       &claim->published, err));
    return read_target(&pinned_schema, fields.pinned, ws_claim_unit(claim), WS_PIN_TOLERANCE,
                       &claim->pinned, err);
}

/* Of all the claims read so far. */
typedef struct {
    ws_names ids;
    uint32_t runs;
} tally;

static ws_status admit(ws_arena *arena, tally *so_far, const ws_claims *claims,
                       const ws_claim *claim, ws_error *err)
{
    uint32_t twin = ws_names_get(&so_far->ids, claim->id);

    if (twin != WS_NO_NAME)
        return ws_fail(err, WS_EINPUT, claim->node->loc, "the id '%s' is also used at %s:%u",
                       claim->id, claims->items[twin].node->loc.file,
                       claims->items[twin].node->loc.line);
    so_far->runs += ws_claim_runs(claim);
    if (so_far->runs > MOST_RUNS)
        return ws_fail(err, WS_EINPUT, claim->node->loc,
                       "with this claim, the check has more than %d runs", MOST_RUNS);
    return ws_names_add(&so_far->ids, arena, claim->id, claims->count) ? WS_OK
                                                                       : ws_fail_memory(err);
}

static ws_status read_file(ws_study *study, const char *name, tally *so_far, ws_claims *claims,
                           ws_error *err)
{
    claims_file file = {0};
    const char *path;
    ws_node *root;

    WS_TRY(ws_study_load(study, name, &path, &root, err));
    WS_TRY(ws_params_read(&file_schema, root, &file, err));
    if (file.claims->type != WS_SEQUENCE || !file.claims->count)
        return ws_fail(err, WS_EINPUT, file.claims->loc, "claims: expected a list of claims");
    if (!WS_VEC_RESERVE(study->arena, claims, file.claims->count))
        return ws_fail_memory(err);
    WS_EACH_CHILD (node, file.claims) {
        ws_claim *claim = &claims->items[claims->count];

        WS_TRY(read_claim(study, node, claim, err));
        WS_TRY(admit(study->arena, so_far, claims, claim, err));
        claims->count++;
    }
    return WS_OK;
}

ws_status ws_claims_read(ws_study *study, const char *const *names, ws_claims *claims,
                         ws_error *err)
{
    tally so_far = {0};

    for (; *names; names++)
        WS_TRY(read_file(study, *names, &so_far, claims, err));
    return WS_OK;
}

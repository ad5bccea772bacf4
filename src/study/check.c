#include "study/check.h"

#include "base/json.h"
#include "base/output.h"
#include "study/batch.h"
#include "study/pins.h"
#include "study/rows.h"
#include "study/verdicts.h"

#include <math.h>

static ws_status add_runs(ws_batch *batch, ws_claim *claim, ws_error *err)
{
    claim->first_run = batch->requests.count;
    WS_TRY(ws_plan_expand(batch->study, &claim->plan, &claim->settings, &batch->requests, err));
    return claim->has_baseline ? ws_plan_expand(batch->study, &claim->plan,
                                                &claim->baseline_settings, &batch->requests, err)
                               : WS_OK;
}

/* A claim whose data is absent is skipped. Any other fault in its experiment is an error. */
static ws_status screen(const ws_batch *batch, ws_claim *claim, ws_error *err)
{
    ws_run_slot *slots = &batch->slots[claim->first_run];

    for (uint32_t run = 0; run < ws_claim_runs(claim); run++) {
        if (slots[run].state == WS_RUN_PENDING || slots[run].state == WS_RUN_STORED ||
            ws_batch_explain(batch, claim->first_run + run, err) == WS_OK)
            continue;
        if (slots[run].state == WS_RUN_INVALID) {
            ws_plan_name_run(&claim->plan, run % ws_plan_runs(&claim->plan), err);
            ws_error_append(err, ", in claim '%s'", claim->id);
            return err->status;
        }
        if (!claim->skipped)
            claim->skipped = ws_arena_strdup(batch->study->arena, err->message);
        if (!claim->skipped)
            return ws_fail_memory(err);
    }
    for (uint32_t run = 0; claim->skipped && run < ws_claim_runs(claim); run++)
        slots[run].state = WS_RUN_SKIPPED;
    return WS_OK;
}

/* Leaves NaN, and the cause with the claim, if the run failed or measured nothing. */
static ws_status read_metric_in(ws_arena *scratch, const ws_batch *batch, ws_claim *claim,
                                uint32_t run, double *out, ws_error *err)
{
    uint64_t key = batch->slots[claim->first_run + run].key;
    json_t *record, *results;

    WS_TRY(ws_store_read(&batch->store, scratch, key, WS_POINT_ROWS, &record, err));
    WS_TRY(ws_store_read(&batch->store, scratch, key, WS_POINT_RESULTS, &results, err));

    const char *cause = ws_rows_error(record);
    const json_t *value = ws_json_find(results, claim->metric);
    *out = NAN;
    if (!cause && !results)
        cause = "its stored results cannot be read";
    if (!cause && json_is_null(value))
        cause = "the metric has no value in this run";
    if (cause) {
        claim->error = ws_arena_strdup(batch->study->arena, cause);
        return claim->error ? WS_OK : ws_fail_memory(err);
    }
    if (!ws_json_figure(value, out))
        return ws_fail(err, WS_EINPUT, ws_node_find(claim->node, "metric")->loc,
                       "metric: the results have no number at '%s'; a path into the JSON looks "
                       "like jobs.0.time_ns",
                       claim->metric);
    return WS_OK;
}

static ws_status read_metric(const ws_batch *batch, ws_claim *claim, uint32_t run, double *out,
                             ws_error *err)
{
    ws_arena scratch = {0};
    ws_status status = read_metric_in(&scratch, batch, claim, run, out, err);

    ws_arena_free(&scratch);
    return status;
}

/* The mean over the seeds, as a ratio if the claim asks for one. */
static ws_status measure_point(const ws_batch *batch, ws_claim *claim, uint32_t point, double *out,
                               ws_error *err)
{
    uint32_t seeds = claim->plan.seeds.count;
    double sums[2] = {0, claim->has_baseline ? 0 : seeds};

    for (uint32_t side = 0; side <= claim->has_baseline; side++) {
        for (uint32_t seed = 0; seed < seeds; seed++) {
            WS_TRY(read_metric(batch, claim,
                               side * ws_plan_runs(&claim->plan) + point * seeds + seed, out, err));
            sums[side] += *out;
        }
    }
    *out = sums[0] / sums[1] / (claim->against.count ? claim->against.items[point] : 1);
    return WS_OK;
}

static ws_status measure(const ws_batch *batch, ws_claim *claim, ws_error *err)
{
    ws_claim_reduction how = claim->reduce;
    uint32_t points = claim->plan.axes.points;
    double sum = 0, least = INFINITY, most = -INFINITY;

    for (uint32_t point = 0; point < points && !claim->error; point++) {
        double value;

        WS_TRY(measure_point(batch, claim, point, &value, err));
        value = how >= WS_REDUCE_MEAN_ERROR ? fabs(value - 1) : value;
        sum += how == WS_REDUCE_GEOMEAN ? log(value) : value;
        least = fmin(least, value);
        most = fmax(most, value);
    }
    if (!claim->error && !isfinite(sum))
        claim->error = "the figure is not a finite number, as from a ratio to 0";
    if (claim->error)
        return WS_OK;
    claim->measured = how == WS_REDUCE_MIN                                 ? least
                      : how == WS_REDUCE_MAX || how == WS_REDUCE_MAX_ERROR ? most
                      : how == WS_REDUCE_GEOMEAN                           ? exp(sum / points)
                                                                           : sum / points;
    return WS_OK;
}

static ws_status run_claims(const ws_study *study, ws_claims *claims, ws_error *err)
{
    ws_batch batch = {.study = study};
    const char *folder = study->options.folder;

    for (uint32_t i = 0; i < claims->count; i++)
        WS_TRY(add_runs(&batch, &claims->items[i], err));
    if (!folder)
        WS_TRY(ws_make_temporary_folder(study->arena, &folder, err));
    WS_TRY(ws_batch_validate(&batch, folder, true, err));
    for (uint32_t i = 0; i < claims->count; i++)
        WS_TRY(screen(&batch, &claims->items[i], err));
    WS_TRY(ws_batch_prepare(&batch, err));
    WS_TRY(ws_batch_run(&batch, err));
    for (uint32_t i = 0; i < claims->count; i++)
        if (!claims->items[i].skipped)
            WS_TRY(measure(&batch, &claims->items[i], err));
    return WS_OK;
}

ws_status ws_check(ws_study *study, const char *const *names, const ws_check_options *options,
                   bool *failed, ws_error *err)
{
    ws_claims claims = {0};
    ws_table changes = {.arena = study->arena};
    FILE *text = study->options.text;

    *failed = false;
    WS_TRY(ws_claims_read(study, names, &claims, err));
    WS_TRY(run_claims(study, &claims, err));
    if (options->update)
        WS_TRY(ws_pins_update(&claims, &changes, err));
    for (uint32_t i = 0; i < claims.count; i++)
        *failed |= ws_claim_failed(&claims.items[i]);
    if (text)
        WS_TRY(ws_verdicts_print(text, study->arena, &claims, err));
    if (text && options->update) {
        fprintf(text, "\nPins changed: %u\n", changes.rows.count);
        ws_table_print(text, &changes, UINT32_MAX);
    }
    if (options->junit)
        ws_verdicts_write_junit(options->junit, &claims);
    return options->json ? ws_verdicts_write_json(options->json, &claims, err) : WS_OK;
}

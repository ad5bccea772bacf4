#include "study/verdicts.h"

#include "base/json.h"
#include "report/markup.h"
#include "report/measure.h"

#include <math.h>
#include <string.h>

enum { FORMAT_VERSION = 1, TEXT_BYTES = 256 };

typedef struct {
    char text[TEXT_BYTES];
} phrase;

static bool can_judge(const ws_claim *claim, const ws_target *target)
{
    return ws_target_is_set(target) && !isnan(claim->measured);
}

static bool misses(const ws_claim *claim, const ws_target *target)
{
    return can_judge(claim, target) && !ws_target_is_met(target, claim->measured);
}

bool ws_claim_failed(const ws_claim *claim)
{
    return claim->error || misses(claim, &claim->pinned);
}

/* Times, sizes and rates show their units; a fraction or a ratio needs none. */
static ws_measure_text figure_text(const ws_claim *claim, double figure)
{
    const char *unit = ws_claim_unit(claim);
    bool scales = ws_unit_for(unit, INFINITY).size > 1 || strcmp(unit, "cycles") == 0;

    if (isnan(figure))
        return (ws_measure_text){""};
    if (claim->reduce >= WS_REDUCE_MEAN_ERROR)
        return ws_measure_show(100 * figure, "%");
    return ws_measure_show(figure, scales ? unit : "");
}

static phrase target_text(const ws_claim *claim, const ws_target *target)
{
    phrase out = {""};
    ws_measure_text low = figure_text(claim, target->at_least);
    ws_measure_text high = figure_text(claim, target->at_most);

    if (!isnan(target->value))
        snprintf(out.text, sizeof out.text, "%s \xc2\xb1 %g%%",
                 figure_text(claim, target->value).text, 100 * target->within);
    else if (*low.text && *high.text)
        snprintf(out.text, sizeof out.text, "%s to %s", low.text, high.text);
    else if (*low.text || *high.text)
        snprintf(out.text, sizeof out.text, "at %s %s%s", *low.text ? "least" : "most", low.text,
                 high.text);
    return out;
}

static const char *verdict_of(const ws_claim *claim)
{
    if (claim->skipped || claim->error)
        return claim->skipped ? "skipped" : "failed";
    if (!ws_target_is_set(&claim->published))
        return "no published figure";
    return misses(claim, &claim->published) ? "not reproduced" : "reproduced";
}

static phrase pin_text(const ws_claim *claim)
{
    phrase out = {""};

    if (misses(claim, &claim->pinned))
        snprintf(out.text, sizeof out.text, "FAILED: moved from %.160s",
                 target_text(claim, &claim->pinned).text);
    else if (!isnan(claim->measured))
        snprintf(out.text, sizeof out.text, ws_target_is_set(&claim->pinned) ? "ok" : "none");
    return out;
}

static bool add_row(ws_table *table, const ws_claim *claim)
{
    ws_arena *arena = table->arena;

    return ws_table_add_row(table) && ws_table_set(table, "claim", claim->id) &&
           ws_table_set(table, "published",
                        ws_arena_strdup(arena, target_text(claim, &claim->published).text)) &&
           ws_table_set(table, "measured",
                        ws_arena_strdup(arena, figure_text(claim, claim->measured).text)) &&
           ws_table_set(table, "kind", claim->kind) &&
           ws_table_set(table, "verdict", verdict_of(claim)) &&
           ws_table_set(table, "pin", ws_arena_strdup(arena, pin_text(claim).text));
}

/* What a reader will ask about: why it was skipped, failed or was not reproduced. */
static const char *remark_on(const ws_claim *claim)
{
    if (claim->skipped || claim->error)
        return claim->skipped ? claim->skipped : claim->error;
    return misses(claim, &claim->published) ? claim->note : NULL;
}

ws_status ws_verdicts_print(FILE *out, ws_arena *arena, const ws_claims *claims, ws_error *err)
{
    ws_table table = {.arena = arena};
    uint32_t reproduced = 0, missed = 0, skipped = 0, failed = 0;

    for (uint32_t i = 0; i < claims->count; i++)
        if (!add_row(&table, &claims->items[i]))
            return ws_fail_memory(err);
    ws_table_print(out, &table, UINT32_MAX);
    fputc('\n', out);
    for (uint32_t i = 0; i < claims->count; i++) {
        const ws_claim *claim = &claims->items[i];

        missed += misses(claim, &claim->published);
        reproduced += can_judge(claim, &claim->published) && !misses(claim, &claim->published);
        skipped += claim->skipped != NULL;
        failed += ws_claim_failed(claim);
        if (remark_on(claim))
            fprintf(out, "- %s, %s: %s\n", claim->id, verdict_of(claim), remark_on(claim));
    }
    fprintf(out, "%u claim%s: %u reproduced, %u not reproduced, %u skipped; %u failed the check.\n",
            claims->count, claims->count == 1 ? "" : "s", reproduced, missed, skipped, failed);
    return WS_OK;
}

static json_t *number_or_null(double value)
{
    return isnan(value) ? json_null() : json_real(value);
}

static json_t *judgement(const ws_claim *claim, const ws_target *target)
{
    return can_judge(claim, target) ? json_boolean(!misses(claim, target)) : json_null();
}

static json_t *text_or_null(const char *text)
{
    return text ? ws_json_text(text) : json_null();
}

/* Where only a bound was published, that stands as the published figure. */
static json_t *claim_json(const ws_claim *claim)
{
    const ws_target *published = &claim->published;
    double figure =
        isnan(published->value) ? fmax(published->at_least, published->at_most) : published->value;
    const struct {
        const char *key;
        json_t *value;
    } fields[] = {
        {"id", ws_json_text(claim->id)},
        {"source", ws_json_text(claim->source)},
        {"kind", json_string(claim->kind)},
        {"metric", ws_json_text(claim->metric)},
        {"unit", json_string(ws_claim_unit(claim))},
        {"published", number_or_null(figure)},
        {"within", number_or_null(published->within)},
        {"at_least", number_or_null(published->at_least)},
        {"at_most", number_or_null(published->at_most)},
        {"measured", number_or_null(claim->measured)},
        {"reproduced", judgement(claim, published)},
        {"pinned", number_or_null(claim->pinned.value)},
        {"pinned_ok", claim->error ? json_false() : judgement(claim, &claim->pinned)},
        {"skipped", json_boolean(claim->skipped)},
        {"verdict", json_string(verdict_of(claim))},
        {"cause", text_or_null(claim->skipped ? claim->skipped : claim->error)},
        {"note", text_or_null(claim->note)},
    };
    json_t *object = json_object();
    int failed = 0;

    for (size_t i = 0; i < WS_LENGTH(fields); i++)
        failed |= json_object_set_new(object, fields[i].key, fields[i].value);
    if (failed)
        json_decref(object);
    return failed ? NULL : object;
}

ws_status ws_verdicts_write_json(FILE *out, const ws_claims *claims, ws_error *err)
{
    json_t *root = json_pack("{s:i, s:[]}", "format_version", FORMAT_VERSION, "claims");
    int failed = root == NULL;

    for (uint32_t i = 0; !failed && i < claims->count; i++)
        failed =
            json_array_append_new(json_object_get(root, "claims"), claim_json(&claims->items[i]));

    ws_status status = failed ? ws_fail_memory(err) : ws_json_write(root, out, err);
    json_decref(root);
    return status;
}

/* A claim with no pin cannot fail, so it must not look as if it had passed. */
static const char *junit_skip_cause(const ws_claim *claim)
{
    if (claim->skipped || claim->error || ws_target_is_set(&claim->pinned))
        return claim->skipped;
    return "it has no pin; run weftsim check --update";
}

static void write_case(FILE *out, const ws_claim *claim)
{
    ws_markup_wrap(out, "    <testcase classname=\"", strrchr(claim->node->loc.file, '/') + 1,
                   "\"");
    ws_markup_wrap(out, " name=\"", claim->id, "\">\n");
    if (junit_skip_cause(claim))
        ws_markup_wrap(out, "      <skipped message=\"", junit_skip_cause(claim), "\"/>\n");
    if (claim->error)
        ws_markup_wrap(out, "      <error message=\"", claim->error, "\"/>\n");
    if (misses(claim, &claim->pinned)) {
        ws_markup_wrap(out, "      <failure message=\"measured ",
                       figure_text(claim, claim->measured).text, ", but pinned at ");
        ws_markup_wrap(out, "", target_text(claim, &claim->pinned).text, "\"/>\n");
    }
    ws_markup_wrap(out, "      <system-out>published: ", target_text(claim, &claim->published).text,
                   "; measured: ");
    ws_markup_text(out, figure_text(claim, claim->measured).text);
    fprintf(out, "; %s; %s</system-out>\n    </testcase>\n", claim->kind, verdict_of(claim));
}

void ws_verdicts_write_junit(FILE *out, const ws_claims *claims)
{
    uint32_t failures = 0, errors = 0, skipped = 0;

    for (uint32_t i = 0; i < claims->count; i++) {
        failures += misses(&claims->items[i], &claims->items[i].pinned);
        errors += claims->items[i].error != NULL;
        skipped += junit_skip_cause(&claims->items[i]) != NULL;
    }
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
            "  <testsuite name=\"weftsim claims\" tests=\"%u\" failures=\"%u\" errors=\"%u\" "
            "skipped=\"%u\">\n",
            claims->count, failures, errors, skipped);
    for (uint32_t i = 0; i < claims->count; i++)
        write_case(out, &claims->items[i]);
    fputs("  </testsuite>\n</testsuites>\n", out);
}

#include "stats/stats.h"

#include "base/json.h"
#include "base/units.h"

#include <math.h>
#include <string.h>

double ws_ratio(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : (double)NAN;
}

static json_t *real_to_json(double value, bool in_ps)
{
    return isfinite(value) ? json_real(in_ps ? value / WS_PS_PER_NS : value) : json_null();
}

static json_t *integer_to_json(uint64_t value, bool in_ps)
{
    return in_ps ? real_to_json((double)value, true) : json_integer((json_int_t)value);
}

static json_t *distribution_to_json(const ws_histogram *samples, bool in_ps)
{
    if (!samples || !samples->count)
        return json_pack("{s:i, s:n, s:n, s:n, s:n, s:n, s:n}", "count", 0, "mean", "min", "p50",
                         "p90", "p99", "max");
    return json_pack("{s:I, s:o, s:o, s:o, s:o, s:o, s:o}", "count", (json_int_t)samples->count,
                     "mean", real_to_json(ws_histogram_mean(samples), in_ps), "min",
                     integer_to_json(samples->min, in_ps), "p50",
                     integer_to_json(ws_histogram_percentile(samples, 50), in_ps), "p90",
                     integer_to_json(ws_histogram_percentile(samples, 90), in_ps), "p99",
                     integer_to_json(ws_histogram_percentile(samples, 99), in_ps), "max",
                     integer_to_json(samples->max, in_ps));
}

static json_t *stat_to_json(const ws_stat *stat, const void *field)
{
    bool in_ps = stat->unit && strcmp(stat->unit, "ns") == 0;

    switch (stat->type) {
    case WS_STAT_INTEGER:
        return integer_to_json(*(const uint64_t *)field, in_ps);
    case WS_STAT_REAL:
        return real_to_json(*(const double *)field, in_ps);
    case WS_STAT_FLAG:
        return json_boolean(*(const bool *)field);
    case WS_STAT_TEXT:
        return *(const char *const *)field ? ws_json_text(*(const char *const *)field)
                                           : json_null();
    default:
        return distribution_to_json(*(ws_histogram *const *)field, in_ps);
    }
}

ws_status ws_stats_export(const ws_stat_table *table, const void *values, json_t *object,
                          ws_error *err)
{
    for (const ws_stat *stat = table->stats; stat < table->stats + table->count; stat++)
        WS_TRY(ws_json_put(object, stat->name,
                           stat_to_json(stat, (const char *)values + stat->offset), err));
    return WS_OK;
}

/* Statistics tables. A result is declared once, beside its component, with its unit and meaning;
 * the JSON and the reference of results both walk the table. */
#ifndef WS_STATS_STATS_H
#define WS_STATS_STATS_H

#include "base/error.h"
#include "stats/histogram.h"

#include <jansson.h>

typedef enum {
    WS_STAT_INTEGER,      /* uint64_t */
    WS_STAT_REAL,         /* double; NaN, such as a rate of nothing, becomes null */
    WS_STAT_FLAG,         /* bool */
    WS_STAT_TEXT,         /* const char *; NULL becomes null */
    WS_STAT_DISTRIBUTION, /* ws_histogram *: {count, mean, min, p50, p90, p99, max} */
} ws_stat_type;

typedef struct {
    const char *name; /* may hold dots: `stalls.memory` */
    size_t offset;
    ws_stat_type type;
    const char *unit; /* a value whose unit is `ns` is kept in picoseconds, and converted */
    const char *doc;
} ws_stat;

#define WS_STAT_FIELD(type, field)                                                                 \
    offsetof(type, field), _Generic(((type *)0)->field, uint64_t                                   \
                                    : WS_STAT_INTEGER, double                                      \
                                    : WS_STAT_REAL, bool                                           \
                                    : WS_STAT_FLAG, const char *                                   \
                                    : WS_STAT_TEXT, ws_histogram *                                 \
                                    : WS_STAT_DISTRIBUTION)

typedef struct {
    const char *path; /* where the values stand in the results: `jobs[].kernels[]` */
    const ws_stat *stats;
    size_t count;
} ws_stat_table;

#define WS_STAT_TABLE(path, stats)                                                                 \
    {                                                                                              \
        path, stats, sizeof(stats) / sizeof((stats)[0])                                            \
    }

/* Adds each of the table's fields of `values` to the JSON object. */
ws_status ws_stats_export(const ws_stat_table *table, const void *values, json_t *object,
                          ws_error *err);

/* part / whole, or NaN if there is no whole. */
double ws_ratio(uint64_t part, uint64_t whole);

#endif

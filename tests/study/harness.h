/* Sweeps and checks through the public API, in the fixture's scratch folder. */
#ifndef WS_TESTS_STUDY_HARNESS_H
#define WS_TESTS_STUDY_HARNESS_H

#include "base/bits.h"
#include "report/table.h"
#include "support/end_to_end.h"
#include "weftsim/study.h"

#include <string.h>

/* The start of a sweep file whose points take about a millisecond each. */
#define SMALL_PUTS                                                                                 \
    "machine: apenet.yaml\nworkloads: [bandwidth.yaml]\nset: {jobs.stream.steps.data.count: 2}\n"

typedef struct {
    ws_status status;
    bool failed;
    const char *text; /* what it printed */
} outcome;

/* Writes `yaml` as sweep.yaml, and runs it into the scratch folder's `out`. */
outcome sweep(fixture *f, const char *yaml, const char *out);

/* A sweep's CSV file, such as `out/results.csv`. */
ws_table *read_table(fixture *f, const char *name);
const char *cell_at(const ws_table *table, uint32_t row, const char *column);

/* Checks one claims file. Its JSON and JUnit go to check.json and check.xml. */
outcome check(fixture *f, const char *path, const char *setting, bool update);
json_t *checked_claims(fixture *f);

/* Compiles a C file with the command that the docs give, and returns the plug-in's path. */
const char *compile_plugin(fixture *f, const char *source_path, const char *name);

#endif

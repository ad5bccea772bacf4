/* compare [EXPERIMENT...] [--only REGEX] [--set path=value]... [--out FOLDER]
 *
 * Prints each point beside what a real card gave, and the errors of each series. With --out, also
 * writes EXPERIMENT.csv there for `weftsim plot`. */
#include "base/output.h"
#include "hardware/comparison.h"
#include "support/support.h"

#include <string.h>

static bool starts_series(const comparison *c, uint32_t index)
{
    for (uint32_t i = 0; i < index; i++)
        if (strcmp(c->points.items[i].series, c->points.items[index].series) == 0)
            return false;
    return true;
}

static bool tabulate(const comparison *c, ws_table *table)
{
    for (const point *p = c->points.items; p < c->points.items + c->points.count; p++)
        if (!ws_table_add_row(table) || !ws_table_set(table, "series", p->series) ||
            !ws_table_set(table, "point", p->name) ||
            !ws_table_set(table, "measured", ws_arena_printf(c->arena, "%.6g", p->measured)) ||
            !ws_table_set(table, "simulated", ws_arena_printf(c->arena, "%.6g", p->simulated)) ||
            !ws_table_set(
                table, "error",
                ws_arena_printf(c->arena, "%.1f%%", 100 * (p->simulated / p->measured - 1))))
            return false;
    return true;
}

static ws_status report(const comparison *c, const experiment *e, const char *folder)
{
    ws_table table = {.arena = c->arena};
    ws_output file;

    if (!tabulate(c, &table))
        return ws_fail_memory(c->err);
    printf("%s\n\n", e->title);
    ws_table_print(stdout, &table, UINT32_MAX);
    printf("\n");
    for (uint32_t i = 0; i < c->points.count; i++) {
        const char *series = c->points.items[i].series;
        errors found = errors_of(c, series);

        if (starts_series(c, i))
            printf("%s, %s: mean absolute error %.1f%%, worst %.1f%%, of %u\n", e->name, series,
                   100 * found.mean, 100 * found.worst, found.count);
    }
    printf("\n");
    fflush(stdout);
    if (!folder)
        return WS_OK;
    WS_TRY(ws_make_folder(folder, c->err));
    WS_TRY(ws_output_open(&file, ws_arena_printf(c->arena, "%s/%s.csv", folder, e->name), c->err));
    ws_csv_write(file.stream, &table);
    return ws_output_close(&file, WS_OK, c->err);
}

static const experiment *find(const char *name)
{
    const experiment *e = experiments;

    while (e->name && strcmp(e->name, name) != 0)
        e++;
    return e;
}

static ws_status run(comparison *c, int count, char **arguments)
{
    const char *folder = NULL;
    uint64_t chosen = 0;

    for (int i = 1; i < count; i++) {
        const char *word = arguments[i], *value = arguments[i + 1];

        if (find(word)->name) {
            chosen |= ws_bit((uint32_t)(find(word) - experiments));
            continue;
        }
        if (value && strcmp(word, "--only") == 0)
            c->only = value;
        else if (value && strcmp(word, "--out") == 0)
            folder = value;
        else if (!value || strcmp(word, "--set") != 0)
            return ws_fail(c->err, WS_EINPUT, WS_NOWHERE, "'%s' is no experiment or option", word);
        else if (!WS_VEC_PUSH(c->arena, &c->settings, value))
            return ws_fail_memory(c->err);
        i++;
    }
    for (const experiment *e = experiments; e->name; e++) {
        if ((chosen && !(chosen >> (e - experiments) & 1)) ||
            (e->needs_shared && shared_is_absent()))
            continue;
        c->points.count = 0;
        WS_TRY(e->run(c));
        WS_TRY(report(c, e, folder));
    }
    return WS_OK;
}

int main(int count, char **arguments)
{
    ws_arena arena = {0};
    ws_error err;
    ws_status status = run(&(comparison){.arena = &arena, .err = &err}, count, arguments);

    if (status != WS_OK)
        fprintf(stderr, "compare: %s:%u: error: %s\n", err.file, err.line, err.message);
    ws_arena_free(&arena);
    return status == WS_OK ? 0 : 2;
}

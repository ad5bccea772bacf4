/* CSV files, and plots of their first columns.
 * Seeds: tests/hardware/h100/?*.csv */
#include "fuzz/support/harness.h"
#include "report/table_plot.h"

static void plot_table(const ws_table *table, size_t style)
{
    const char *const *names = table->columns.items;
    uint32_t count = table->columns.count;
    const char *by[] = {names[2 % count], names[3 % count], NULL};
    ws_plot_request request = {.x = names[0],
                               .y = names[1 % count],
                               .by = by + style % 3,
                               .log_x = style & 1,
                               .log_y = style & 2,
                               .scatter = style & 4,
                               .diagonal = style & 8};
    ws_plot plot;
    ws_error err;

    if (fuzz_accepts(ws_table_plot(table, &request, WS_NOWHERE, &plot, &err), &err))
        ws_plot_write(fuzz_sink(), &plot);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ws_arena arena = {0};
    ws_table table = {.arena = &arena};
    ws_error err;

    if (fuzz_accepts(ws_csv_read(&table, fuzz_file(&arena, "table.csv", data, size), &err), &err)) {
        ws_csv_write(fuzz_sink(), &table);
        plot_table(&table, size);
    }
    ws_arena_free(&arena);
    return 0;
}

#include "base/c_locale.h"
#include "base/output.h"
#include "report/table_plot.h"

static ws_status plot_csv(ws_table *table, const char *csv_path, const ws_plot_request *request,
                          const char *svg_path, ws_error *err)
{
    ws_plot plot;
    ws_output output;

    WS_TRY(ws_csv_read(table, csv_path, err));
    WS_TRY(ws_table_plot(table, request, (ws_loc){.file = csv_path}, &plot, err));
    WS_TRY(ws_output_open(&output, svg_path, err));
    ws_plot_write(output.stream, &plot);
    return ws_output_close(&output, WS_OK, err);
}

ws_status ws_plot_csv(const char *csv_path, const ws_plot_request *request, const char *svg_path,
                      ws_error *err)
{
    ws_arena arena = {0};
    locale_t locale = ws_c_locale_enter();
    ws_status status = plot_csv(&(ws_table){.arena = &arena}, csv_path, request, svg_path, err);

    ws_c_locale_leave(locale);
    ws_arena_free(&arena);
    return status;
}

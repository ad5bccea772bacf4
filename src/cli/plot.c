/* weftsim plot */
#include "weftsim/plot.h"

#include "base/choices.h"
#include "cli/command.h"

#include <string.h>

static bool names_another_format(const char *path)
{
    const char *dot = strrchr(path, '.');

    return dot && ws_choice_find("png|pdf|jpg|jpeg|eps", dot + 1, &(uint32_t){0});
}

static ws_status plot(ws_arguments *arguments, ws_error *err)
{
    const char *out = ws_option_text(arguments, "out");
    ws_plot_request request = {.x = ws_option_text(arguments, "x"),
                               .y = ws_option_text(arguments, "y"),
                               .title = ws_option_text(arguments, "title"),
                               .x_label = ws_option_text(arguments, "x-label"),
                               .y_label = ws_option_text(arguments, "y-label"),
                               .log_x = ws_option_text(arguments, "log-x"),
                               .log_y = ws_option_text(arguments, "log-y"),
                               .scatter = ws_option_text(arguments, "scatter"),
                               .diagonal = ws_option_text(arguments, "diagonal")};

    if (!request.x || !request.y || !out)
        return ws_fail(err, WS_EINPUT, WS_NOWHERE, "`plot` needs --x, --y and --out");
    if (names_another_format(out))
        return ws_fail(err, WS_EINPUT, WS_NOWHERE, "`plot` writes SVG, which '%s' would hide", out);
    WS_TRY(ws_option_list(arguments, "by", &request.by, err));
    WS_TRY(ws_option_list(arguments, "where", &request.where, err));
    return ws_plot_csv(arguments->operands[0], &request, out, err);
}

static const ws_option options[] = {
    {"x", "COLUMN", "Along the bottom. Names, not numbers, make a column chart."},
    {"y", "COLUMN", "Up the side. Rows with one x give their mean and its 95% interval."},
    {"out", "FILE", "The SVG file to write."},
    {"by", "COLUMN", "A series for each value; may be repeated, and the last then picks dashes."},
    {"where", "COLUMN=VALUE", "Only such rows; may be repeated."},
    {"title", "TEXT", "Above the plot."},
    {"x-label", "TEXT", "In place of the column's name; the unit is added."},
    {"y-label", "TEXT", "The same for y."},
    {"log-x", NULL, "A logarithmic x axis."},
    {"log-y", NULL, "A logarithmic y axis."},
    {"scatter", NULL, "A dot for each row, and no lines."},
    {"diagonal", NULL, "One range for both axes, and the line y = x."},
    {0},
};

const ws_command ws_plot_command = {
    .name = "plot",
    .operands = "TABLE.csv --x COLUMN --y COLUMN --out FILE.svg",
    .least_operands = 1,
    .most_operands = 1,
    .doc = "Plot one column of a CSV file, such as a sweep's, against another.",
    .options = options,
    .run = plot,
};

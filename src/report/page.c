#include "report/page.h"

#include "report/markup.h"

static const char head[] =
    "<!DOCTYPE html>\n<html lang='en'>\n<head>\n<meta charset='utf-8'>\n"
    "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
    "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; "
    "style-src 'unsafe-inline'\">\n"
    "<style>\n"
    "body { font: 15px/1.45 system-ui, sans-serif; color: #222; background: #fff;\n"
    "       max-width: 1500px; margin: 0 auto; padding: 16px 24px; overflow-wrap: anywhere }\n"
    "h1 { margin-bottom: 0 }\n"
    "section { display: flex; flex-wrap: wrap; gap: 12px; align-items: flex-start }\n"
    "h2, p { width: 100%; margin: 0 }\n"
    "h2 { margin-top: 28px; border-bottom: 1px solid #ddd }\n"
    "p, .figure span { color: #555 }\n"
    "svg { max-width: min(100%, 720px); height: auto }\n"
    ".figure { background: #f2f6fa; border-radius: 6px; padding: 10px 16px; min-width: 130px }\n"
    ".figure b { display: block; font-size: 22px }\n"
    ".table { width: 100%; overflow-x: auto; overflow-wrap: normal }\n"
    "table { border-collapse: collapse; font-variant-numeric: tabular-nums }\n"
    "th, td { text-align: left; padding: 3px 16px 3px 0; border-bottom: 1px solid #eee;\n"
    "         white-space: pre }\n"
    "</style>\n";

void ws_page_open(FILE *out, const char *title, const char *subtitle)
{
    fputs(head, out);
    ws_markup_wrap(out, "<title>", title, "</title>\n</head>\n<body>\n");
    ws_markup_wrap(out, "<h1>", title, "</h1>\n");
    ws_markup_wrap(out, "<section>\n<p>", subtitle, "</p>\n");
}

void ws_page_close(FILE *out)
{
    fputs("</section>\n</body>\n</html>\n", out);
}

void ws_page_section(FILE *out, const char *heading, const char *note)
{
    ws_markup_wrap(out, "</section>\n<section>\n<h2>", heading, "</h2>\n");
    if (note)
        ws_markup_wrap(out, "<p>", note, "</p>\n");
}

void ws_page_figure(FILE *out, const char *value, const char *label)
{
    ws_markup_wrap(out, "<div class='figure'><b>", value, "</b>");
    ws_markup_wrap(out, "<span>", label, "</span></div>\n");
}

void ws_page_table(FILE *out, const ws_table *table, uint32_t most_rows)
{
    fputs("<div class='table'><table>\n<tr>", out);
    for (uint32_t column = 0; column < table->columns.count; column++)
        ws_markup_wrap(out, "<th>", table->columns.items[column], "</th>");
    for (uint32_t row = 0; row < table->rows.count && row < most_rows; row++) {
        fputs("</tr>\n<tr>", out);
        for (uint32_t column = 0; column < table->columns.count; column++)
            ws_markup_wrap(out, "<td>", ws_table_cell(table, row, column), "</td>");
    }
    fputs("</tr>\n</table></div>\n", out);
    if (table->rows.count > most_rows)
        fprintf(out, "<p>and %u more rows</p>\n", table->rows.count - most_rows);
}

/* The parts of an HTML report. A page has no scripts and loads nothing, so it works offline. */
#ifndef WS_REPORT_PAGE_H
#define WS_REPORT_PAGE_H

#include "report/table.h"

void ws_page_open(FILE *out, const char *title, const char *subtitle);
void ws_page_close(FILE *out);

/* Ends the section before it. What follows flows side by side. `note` may be NULL. */
void ws_page_section(FILE *out, const char *heading, const char *note);

/* One headline figure. */
void ws_page_figure(FILE *out, const char *value, const char *label);

/* Shows at most `most_rows`, and says how many it left out. */
void ws_page_table(FILE *out, const ws_table *table, uint32_t most_rows);

#endif

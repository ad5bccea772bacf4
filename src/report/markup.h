/* Users' text inside HTML, SVG and XML. */
#ifndef WS_REPORT_MARKUP_H
#define WS_REPORT_MARKUP_H

#include <stdio.h>

/* Writes text that is safe as content and in a quoted attribute. What XML cannot hold becomes '?'.
 */
void ws_markup_text(FILE *out, const char *text);

/* Writes `before` and `after` as they are, and `text` between them as above. */
void ws_markup_wrap(FILE *out, const char *before, const char *text, const char *after);

#endif

/* Quantities as people write them: `124 ns`, `64KiB`, `34 Gbit/s`, `1e6`. */
#ifndef WS_BASE_UNITS_H
#define WS_BASE_UNITS_H

#include "weftsim/param.h"

#define WS_PS_PER_NS UINT64_C(1000)
#define WS_PS_PER_S UINT64_C(1000000000000)

/* As in text that was copied from a web page. */
#define WS_NO_BREAK_SPACE "\xc2\xa0"

enum { WS_QUANTITY_TEXT_MAX = 48 };

/* Reads a whole-number kind into its base unit: bytes, picoseconds, cycles, hertz or bytes a
 * second. A time may stand for WS_CYCLES if `clock_hz` is not 0. Returns NULL, or else the cause
 * of the failure, worded to follow the text: "needs a unit, such as 124 ns". */
const char *ws_quantity_parse(ws_param_kind kind, const char *text, uint64_t clock_hz,
                              uint64_t *out);

/* Reads `0.8`, `8e-1` or `80%`, whatever the locale. Returns NULL or the cause, as above. */
const char *ws_real_parse(const char *text, double *out);

/* Writes a value in the largest unit that holds it exactly, so that it reads back unchanged. */
void ws_quantity_format(ws_param_kind kind, uint64_t value, char text[WS_QUANTITY_TEXT_MAX]);

#endif

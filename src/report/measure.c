#include "report/measure.h"

#include "base/bits.h"
#include "base/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PREFIXES = 4 };

typedef struct {
    ws_param_kind kind;
    double step;
    const char *names[MOST_PREFIXES];
} unit_ladder;

static const unit_ladder ladders[] = {
    {WS_BYTES, 1024, {"B", "KiB", "MiB", "GiB"}},
    {WS_TIME, 1000, {"ns", "\xc2\xb5s", "ms", "s"}},
    {WS_FREQUENCY, 1000, {"Hz", "kHz", "MHz", "GHz"}},
    {WS_RATE, 1000, {"B/s", "kB/s", "MB/s", "GB/s"}},
    {WS_CYCLES, 1, {"cycles"}},
};

bool ws_measure_parse(const char *text, ws_measure *out)
{
    uint64_t whole;

    out->kind = WS_REAL;
    if (!ws_real_parse(text, &out->value))
        return true;
    for (size_t i = 0; i < WS_LENGTH(ladders); i++) {
        if (!ws_quantity_parse(ladders[i].kind, text, 0, &whole)) {
            *out = (ws_measure){(double)whole, ladders[i].kind};
            return true;
        }
    }
    return false;
}

double ws_measure_value(ws_measure measure)
{
    return measure.kind == WS_TIME ? measure.value / (double)WS_PS_PER_NS : measure.value;
}

const char *ws_measure_unit(ws_param_kind kind)
{
    for (size_t i = 0; i < WS_LENGTH(ladders); i++)
        if (ladders[i].kind == kind)
            return ladders[i].names[0];
    return "";
}

static bool ends_with(const char *text, size_t length, const char *end)
{
    return length >= strlen(end) && strncmp(text + length - strlen(end), end, strlen(end)) == 0;
}

const char *ws_unit_of_name(const char *name)
{
    /* The first that fits wins. */
    static const char *const endings[][2] = {
        {"bytes_per_s", "B/s"},
        {"_ns", "ns"},
        {"bytes", "B"},
        {"size", "B"},
        {"_hz", "Hz"},
        {"cycles", "cycles"},
        {"traffic.load", "flits/node/cycle"},
        {"accepted_load", "flits/node/cycle"},
        {"offered_load", "flits/node/cycle"},
        {"_load", "fraction"},
        {"_rate", "fraction"},
        {"_share", "fraction"},
        {"fairness", "fraction"},
        {"slowdown", "times its time alone"},
        {"antt", "times the time alone"},
        {"stp", "jobs' worth of progress"},
        {"ipc", "instructions/cycle"},
        {"vc_depth", "flits"},
    };
    static const char *const statistics[] = {".mean", ".min", ".p50", ".p90", ".p99", ".max"};
    size_t length = strlen(name);

    for (size_t i = 0; i < WS_LENGTH(statistics); i++)
        if (ends_with(name, strlen(name), statistics[i]))
            length -= strlen(statistics[i]);
    for (size_t i = 0; i < WS_LENGTH(endings); i++)
        if (ends_with(name, length, endings[i][0]))
            return endings[i][1];
    return "";
}

ws_prefixed_unit ws_unit_for(const char *unit, double value)
{
    ws_prefixed_unit best = {unit, 1};

    for (const unit_ladder *ladder = ladders; ladder < ladders + WS_LENGTH(ladders); ladder++) {
        if (strcmp(ladder->names[0], unit) != 0)
            continue;
        for (int rung = 1; rung < MOST_PREFIXES && ladder->names[rung]; rung++)
            if (fabs(value) >= best.size * ladder->step)
                best = (ws_prefixed_unit){ladder->names[rung], best.size * ladder->step};
    }
    return best;
}

ws_measure_text ws_measure_show(double value, const char *unit)
{
    ws_prefixed_unit shown = ws_unit_for(unit, value);
    double scaled = value / shown.size;
    ws_measure_text out;

    snprintf(out.text, sizeof out.text,
             fabs(scaled) >= 1e3 && fabs(scaled) < 1e10 ? "%.0f%s%s" : "%.4g%s%s", scaled,
             *unit ? " " : "", shown.name);
    return out;
}

ws_measure_text ws_number_text(double value)
{
    ws_measure_text out;

    if (value >= 1 && value < 1e15 && value == floor(value)) { /* the usual case, and quicker */
        snprintf(out.text, sizeof out.text, "%" PRIu64, (uint64_t)value);
        return out;
    }
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(out.text, sizeof out.text, "%.*g", digits, value);
        if (strtod(out.text, NULL) == value)
            break;
    }
    return out;
}

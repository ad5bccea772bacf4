#include "base/suggest.h"

#include "base/bits.h"

#include <ctype.h>
#include <string.h>

/* Levenshtein's distance, blind to case. `length` is below WS_SUGGESTION_MAX. */
static size_t edit_distance(const char *typed, const char *name, size_t length)
{
    size_t row[WS_SUGGESTION_MAX];

    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; typed[i] && i < WS_SUGGESTION_MAX; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            bool differ = tolower((unsigned char)typed[i]) != tolower((unsigned char)name[j - 1]);
            size_t best = WS_MIN(diagonal + differ, WS_MIN(row[j], row[j - 1]) + 1);
            diagonal = row[j];
            row[j] = best;
        }
    }
    return row[length];
}

void ws_suggestion_offer(ws_suggestion *suggestion, const char *name, size_t length)
{
    if (length >= WS_SUGGESTION_MAX)
        return;

    size_t distance = edit_distance(suggestion->typed, name, length);
    if (suggestion->best[0] && distance >= suggestion->distance)
        return;
    memcpy(suggestion->best, name, length);
    suggestion->best[length] = '\0';
    suggestion->distance = distance;
}

void ws_suggestion_append(const ws_suggestion *suggestion, ws_error *err)
{
    enum { SLIP = 2 }; /* edits, as when two letters change places */
    size_t longer = WS_MAX(strlen(suggestion->typed), strlen(suggestion->best));

    if (!suggestion->best[0])
        return;
    if (suggestion->distance <= WS_MAX(SLIP, longer / 2))
        ws_error_append(err, "; did you mean '%s'?", suggestion->best);
    else
        ws_error_append(err, "; nothing is like it, and the nearest is '%s'", suggestion->best);
}

/* Finds the known name that a mistyped one most likely meant. */
#ifndef WS_BASE_SUGGEST_H
#define WS_BASE_SUGGEST_H

#include "base/error.h"

enum { WS_SUGGESTION_MAX = 96 };

/* Start with {.typed = "..."} and offer each known name. */
typedef struct {
    const char *typed;
    char best[WS_SUGGESTION_MAX];
    size_t distance;
} ws_suggestion;

void ws_suggestion_offer(ws_suggestion *suggestion, const char *name, size_t length);

/* Appends the nearest name to the message, if any was offered. */
void ws_suggestion_append(const ws_suggestion *suggestion, ws_error *err);

#endif

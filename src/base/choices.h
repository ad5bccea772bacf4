/* The names in a list such as `torus|mesh|ideal`. */
#ifndef WS_BASE_CHOICES_H
#define WS_BASE_CHOICES_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const char *name; /* not followed by a zero, unless it is the last */
    size_t length;
    uint32_t index;
} ws_choice;

static inline ws_choice ws_choice_at(const char *rest, uint32_t index)
{
    rest += *rest == '|';
    return (ws_choice){rest, strcspn(rest, "|"), index};
}

#define WS_EACH_CHOICE(choice, choices)                                                            \
    for (ws_choice(choice) = ws_choice_at(choices, 0); (choice).length;                            \
         (choice) = ws_choice_at((choice).name + (choice).length, (choice).index + 1))

static inline bool ws_choice_find(const char *choices, const char *text, uint32_t *index)
{
    WS_EACH_CHOICE (choice, choices) {
        if (strncmp(choice.name, text, choice.length) == 0 && !text[choice.length]) {
            *index = choice.index;
            return true;
        }
    }
    return false;
}

#endif

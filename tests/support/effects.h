/* Table-driven proof that parameters do something: each row changes one on a small scenario, and
 * says which result moves, and which way. */
#ifndef WS_TESTS_EFFECTS_H
#define WS_TESTS_EFFECTS_H

#include "support/end_to_end.h"

#define SCENARIO(name, ...) static const char *const name[] = {__VA_ARGS__, NULL}

typedef enum {
    RISES,
    FALLS,
    DIFFERS, /* for what has no direction: text, a list, or a result that appears */
    REFUSES, /* the run fails, and `result` is a part of the message */
} direction;

typedef struct {
    const char *const *scenario; /* WORDS, as for `simulate` */
    const char *setting;         /* `path=value`, for the second of two runs */
    const char *result;          /* a dotted path */
    direction moves;
    const char *given;  /* a further setting for both runs, or NULL */
    const char *covers; /* the parameter, as `section.name`, if the path does not end in that */
} effect;

/* Runs every row, and fails after listing all that do not hold. Adjacent rows with the same
 * `scenario` and `given` share their first run. */
void assert_effects(fixture *f, const effect *rows, size_t count);

/* Fails, after listing them, if any of the table's parameters has no row. */
void assert_schema_has_rows(fixture *f, const effect *rows, size_t count, const ws_schema *schema);

/* The same for every table of a machine's section, such as `nic`, and of the policies in it. */
void assert_section_has_rows(fixture *f, const effect *rows, size_t count, const char *section);

#endif

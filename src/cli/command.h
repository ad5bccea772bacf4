/* A command of the program: its options, and what it was given. Help, completion and the manual
 * page all walk the table of commands. */
#ifndef WS_CLI_COMMAND_H
#define WS_CLI_COMMAND_H

#include "base/vec.h"

typedef struct {
    const char *name;  /* without the dashes */
    const char *value; /* what it takes, such as FILE; NULL for a flag */
    const char *doc;
} ws_option;

#define WS_PLUGIN_OPTION                                                                           \
    {                                                                                              \
        "plugin", "FILE.so", "Load the policies of a plug-in; may be repeated."                    \
    }

typedef struct {
    const ws_option *option;
    const char *value; /* "" for a flag */
} ws_given_option;

typedef struct {
    ws_arena arena;        /* freed once the command has ended */
    char *const *operands; /* followed by NULL */
    uint32_t operand_count;
    WS_VEC(ws_given_option) options; /* in the order given */
    bool wants_help;
    bool found_failure; /* a command sets this when a claim or a point fails, for exit status 1 */
} ws_arguments;

#define WS_ANY_NUMBER UINT32_MAX

typedef struct {
    const char *name;
    const char *operands; /* for the usage line */
    uint32_t least_operands, most_operands;
    const char *doc;
    const ws_option *options; /* ends with one that is zeroed */
    ws_status (*run)(ws_arguments *arguments, ws_error *err);
} ws_command;

/* Ends with NULL. */
extern const ws_command *const ws_commands[];

/* `argv[0]` is the command's name. */
ws_status ws_arguments_parse(const ws_command *command, int argc, char **argv, ws_arguments *out,
                             ws_error *err);

/* The value last given for the option, or NULL. */
const char *ws_option_text(const ws_arguments *arguments, const char *name);

/* Every value given for the option, in order and followed by NULL. */
ws_status ws_option_list(ws_arguments *arguments, const char *name, const char *const **out,
                         ws_error *err);

/* Leaves `*out` as it was if the option was not given. */
ws_status ws_option_number(const ws_arguments *arguments, const char *name, uint64_t min,
                           uint64_t max, uint64_t *out, ws_error *err);

#endif

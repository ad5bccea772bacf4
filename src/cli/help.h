/* The program's help, from the table of commands. */
#ifndef WS_CLI_HELP_H
#define WS_CLI_HELP_H

#include "cli/command.h"

#include <stdio.h>

void ws_help_write(FILE *to);
void ws_help_write_command(const ws_command *command, FILE *to);

/* The manual page, in roff. */
void ws_help_write_manual(FILE *to);

#endif

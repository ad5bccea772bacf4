#include "cli/help.h"

void ws_help_write(FILE *to)
{
    fputs("weftsim simulates clusters of GPUs, RDMA NICs and FPGA switches, cycle by cycle.\n\n"
          "Usage: weftsim COMMAND ARGUMENT... [OPTION]...\n\nCommands:\n",
          to);
    for (const ws_command *const *command = ws_commands; *command; command++)
        fprintf(to, "  %-10s%s\n", (*command)->name, (*command)->doc);
    fputs("\nTry:  weftsim run cluster.yaml demo.yaml\n"
          "      weftsim COMMAND --help\n"
          "      weftsim --version\n\n"
          "Exit status: 0 done; 1 a claim or a sweep point failed; 2 bad input or usage;\n"
          "3 the simulated system deadlocked; 4 out of memory, or a fault in weftsim.\n",
          to);
}

void ws_help_write_command(const ws_command *command, FILE *to)
{
    enum { DOC_COLUMN = 24 };

    fprintf(to, "Usage: weftsim %s %s%s\n\n%s\n", command->name, command->operands,
            command->options->name ? " [OPTION]..." : "", command->doc);
    if (command->options->name)
        fputs("\nOptions:\n", to);
    for (const ws_option *option = command->options; option->name; option++) {
        int width = fprintf(to, "  --%s %s", option->name, option->value ? option->value : "");
        fprintf(to, "%*s%s\n", width < DOC_COLUMN ? DOC_COLUMN - width : 1, "", option->doc);
    }
}

#include "cli/help.h"

#include "weftsim/weftsim.h"

#define EXIT_STATUSES                                                                              \
    "0 done; 1 a claim or a sweep point failed; 2 bad input or usage;\n"                           \
    "3 the simulated system deadlocked; 4 out of memory, or a fault in weftsim.\n"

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
          "Exit status: " EXIT_STATUSES,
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

static void write_roff_line(const char *request, const char *text, FILE *to)
{
    fprintf(to, "%s\\&", request);
    for (; *text; text++) {
        if (*text == '-' || *text == '\\')
            fputs(*text == '-' ? "\\-" : "\\e", to);
        else
            fputc(*text, to);
    }
    fputc('\n', to);
}

void ws_help_write_manual(FILE *to)
{
    fprintf(to,
            ".TH WEFTSIM 1 \"\" \"weftsim %s\"\n"
            ".SH NAME\nweftsim \\- simulate clusters of GPUs, RDMA NICs and FPGA switches\n"
            ".SH SYNOPSIS\n.B weftsim\nCOMMAND ARGUMENT... [OPTION]...\n"
            ".SH DESCRIPTION\nA machine is a YAML file. A workload is a YAML file, an Accel\\-Sim "
            "trace, a PTX launch file, a GOAL file or a folder of Chakra files. A file that is not "
            "in the working folder is looked for among the presets.\n"
            ".SH COMMANDS\n",
            ws_version());
    for (const ws_command *const *command = ws_commands; *command; command++) {
        fprintf(to, ".SS weftsim %s ", (*command)->name);
        write_roff_line("", (*command)->operands, to);
        write_roff_line("", (*command)->doc, to);
        for (const ws_option *option = (*command)->options; option->name; option++) {
            char tag[128];
            snprintf(tag, sizeof tag, "--%s %s", option->name, option->value ? option->value : "");
            write_roff_line(".TP\n.B ", tag, to);
            write_roff_line("", option->doc, to);
        }
    }
    fputs(".SH EXIT STATUS\n" EXIT_STATUSES ".SH FILES\n"
          ".TP\n.I PREFIX/share/weftsim\nPresets, workloads, and JSON Schemas for editors.\n"
          ".TP\n.I PREFIX/share/doc/weftsim\nThe manual, and examples.\n"
          ".SH EXAMPLE\nweftsim run cluster.yaml demo.yaml \\-\\-set nic.tlb.enabled=false\n",
          to);
}

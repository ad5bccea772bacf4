/* The program: finds the command, and turns its outcome into an exit status. */
#include "base/output.h"
#include "base/suggest.h"
#include "cli/diagnostics.h"
#include "cli/help.h"
#include "cli/result_file.h"
#include "weftsim/weftsim.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { DONE, FOUND_FAILURE, BAD_INPUT, DEADLOCKED, FAULT, INTERRUPTED = 128 + SIGINT };

static int exit_status(ws_status status)
{
    switch (status) {
    case WS_EINPUT:
    case WS_EIO:
        return BAD_INPUT;
    case WS_EDEADLOCK:
        return DEADLOCKED;
    case WS_ECANCELLED:
        return INTERRUPTED;
    default:
        return FAULT;
    }
}

static ws_status find_command(const char *name, const ws_command **out, ws_error *err)
{
    ws_suggestion nearest = {.typed = name};

    for (const ws_command *const *command = ws_commands; *command; command++) {
        *out = *command;
        if (strcmp((*command)->name, name) == 0)
            return WS_OK;
        ws_suggestion_offer(&nearest, (*command)->name, strlen((*command)->name));
    }
    ws_error_set(err, WS_EINPUT, WS_NOWHERE, "there is no command '%s'", name);
    ws_suggestion_append(&nearest, err);
    return WS_EINPUT;
}

static ws_status obey(int argc, char **argv, ws_arguments *arguments, ws_error *err)
{
    bool asks_help =
        !strcmp(argv[0], "--help") || !strcmp(argv[0], "-h") || !strcmp(argv[0], "help");
    const ws_command *command;

    if (strcmp(argv[0], "--version") == 0) {
        printf("weftsim %s\n", ws_version());
        return WS_OK;
    }
    if (strcmp(argv[0], "--manual") == 0) {
        ws_help_write_manual(stdout);
        return WS_OK;
    }
    if (asks_help && argc == 1) {
        ws_help_write(stdout);
        return WS_OK;
    }
    WS_TRY(find_command(argv[asks_help], &command, err));
    if (!asks_help)
        WS_TRY(ws_arguments_parse(command, argc, argv, arguments, err));
    if (!asks_help && !arguments->wants_help) {
        WS_TRY(ws_result_files_keep_apart(arguments, err));
        return command->run(arguments, err);
    }
    ws_help_write_command(command, stdout);
    return WS_OK;
}

/* A result file must not take the place of a standard stream that was closed. Writes still fail. */
static void fill_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
}

int main(int argc, char **argv)
{
    ws_arguments arguments = {0};
    ws_error err;

    fill_closed_streams();
    /* A closed pipe and a file too large are then errors like any other. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    if (argc < 2) {
        ws_help_write(stderr);
        return BAD_INPUT;
    }

    ws_status status = obey(argc - 1, argv + 1, &arguments, &err);
    ws_arena_free(&arguments.arena);
    if (status == WS_OK)
        status = ws_stream_check(stdout, "to standard output", &err);
    if (status == WS_OK)
        return arguments.found_failure ? FOUND_FAILURE : DONE;
    ws_print_error(&err);
    return exit_status(status);
}

#include "study/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

enum { CHUNK_BYTES = 4096 };

/* Returns an errno value, or 0. The child must not inherit the signals that we hold. */
static int spawn(ws_child *child, const char *const *argv, int output)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none;
    int cause = ENOMEM;

    sigemptyset(&none);
    if (posix_spawn_file_actions_init(&actions) != 0)
        return cause;
    if (posix_spawnattr_init(&attributes) == 0) {
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
        posix_spawnattr_setsigmask(&attributes, &none);
        if (posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) == 0 &&
            posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO) == 0)
            cause = posix_spawnp(&child->pid, argv[0], &actions, &attributes, (char *const *)argv,
                                 environ);
        posix_spawnattr_destroy(&attributes);
    }
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

ws_status ws_child_start(ws_child *child, ws_arena *arena, const char *const *argv, ws_error *err)
{
    int ends[2];

    *child = (ws_child){.arena = arena, .pipe = -1};
    if (!WS_VEC_RESERVE(arena, &child->text, 1))
        return ws_fail_memory(err);

    int cause = pipe(ends) == 0 ? 0 : errno;
    if (!cause) {
        fcntl(ends[0], F_SETFD, FD_CLOEXEC);
        fcntl(ends[1], F_SETFD, FD_CLOEXEC);
        cause = spawn(child, argv, ends[1]);
        close(ends[1]);
        if (cause)
            close(ends[0]);
        else
            child->pipe = ends[0];
    }
    return cause ? ws_fail(err, WS_EIO, WS_NOWHERE, "cannot run %s: %s", argv[0], strerror(cause))
                 : WS_OK;
}

ws_status ws_child_read(ws_child *child, int milliseconds, ws_error *err)
{
    if (poll(&(struct pollfd){.fd = child->pipe, .events = POLLIN}, 1, milliseconds) <= 0)
        return WS_OK;
    if (!WS_VEC_RESERVE(child->arena, &child->text, CHUNK_BYTES + 1))
        return ws_fail_memory(err);

    ssize_t got = read(child->pipe, child->text.items + child->text.count, CHUNK_BYTES);
    if (got > 0) {
        child->text.count += (uint32_t)got;
    } else if (got == 0 || errno != EINTR) {
        close(child->pipe);
        child->pipe = -1;
        while (waitpid(child->pid, &child->status, 0) < 0 && errno == EINTR)
            continue;
    }
    return WS_OK;
}

ws_status ws_child_finish(ws_child *child, ws_error *err)
{
    while (child->pipe >= 0)
        WS_TRY(ws_child_read(child, -1, err));
    return WS_OK;
}

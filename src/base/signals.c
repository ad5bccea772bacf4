#include "base/signals.h"

#include "base/bits.h"

#include <stddef.h>

static const int endings[] = {SIGINT, SIGTERM, SIGHUP};

sigset_t ws_endings_hold(void)
{
    sigset_t held, before;
    struct sigaction action;

    sigemptyset(&held);
    /* One that is ignored, as under nohup, would count as pending if it were held. */
    for (size_t i = 0; i < WS_LENGTH(endings); i++)
        if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&held, endings[i]);
    pthread_sigmask(SIG_BLOCK, &held, &before);
    return before;
}

void ws_endings_release(const sigset_t *before)
{
    pthread_sigmask(SIG_SETMASK, before, NULL);
}

bool ws_ending_is_pending(void)
{
    sigset_t pending;
    bool any = false;

    sigpending(&pending);
    for (size_t i = 0; i < WS_LENGTH(endings); i++)
        any |= sigismember(&pending, endings[i]) == 1;
    return any;
}

/* For MAP_ANONYMOUS, which POSIX gained only in 2024. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier) */

#include "study/workers.h"

#include "base/bits.h"
#include "base/signals.h"

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define IDLE UINT32_MAX

typedef struct {
    atomic_uint next, done;
    atomic_bool stop;
    uint32_t working_on[]; /* for each worker */
} board;

typedef struct {
    const ws_tasks *tasks;
    board *shared;
    uint32_t count, alive;
    pid_t *pids;
    struct pollfd *lifelines; /* a pipe from each worker, which closes when it ends; or -1 */
} pool;

typedef struct {
    void *address;
    size_t bytes;
} mapping;

static void unmap(void *object)
{
    const mapping *map = object;

    munmap(map->address, map->bytes);
}

void *ws_shared_alloc(ws_arena *arena, size_t count, size_t size)
{
    mapping *map = WS_NEW(arena, mapping, 1);

    if (!map)
        return NULL;
    map->bytes = WS_MAX(count * size, 1);
    map->address =
        mmap(NULL, map->bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return map->address != MAP_FAILED && ws_arena_defer(arena, unmap, map) ? map->address : NULL;
}

ws_status ws_progress_report(ws_study_progress progress, const char *stage, uint32_t done,
                             uint32_t total, ws_error *err)
{
    if (!progress.report || progress.report(progress.context, stage, done, total))
        return WS_OK;
    return ws_fail(err, WS_ECANCELLED, WS_NOWHERE, "interrupted");
}

void ws_describe_exit(int status, char *text, size_t size)
{
    if (WIFSIGNALED(status))
        snprintf(text, size, "was killed by signal %d (%s)", WTERMSIG(status),
                 strsignal(WTERMSIG(status)));
    else
        snprintf(text, size, "exited with status %d", WEXITSTATUS(status));
}

/* Ctrl-C reaches the whole process group, and is left to the parent. If that is killed, so is this.
 */
_Noreturn static void serve(const pool *p, uint32_t worker, pid_t parent)
{
    board *shared = p->shared;
    sigset_t none;

    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_DFL);
    sigemptyset(&none);
    ws_endings_release(&none);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    while (!shared->stop && getppid() == parent) {
        uint32_t task = shared->next++;

        if (task >= p->tasks->count)
            break;
        shared->working_on[worker] = task;
        if (!p->tasks->work(p->tasks->context, task))
            shared->stop = true;
        shared->working_on[worker] = IDLE;
        shared->done++;
    }
    fflush(NULL);
    _exit(0);
}

static ws_status spawn(pool *p, uint32_t worker, ws_error *err)
{
    pid_t parent = getpid();
    int ends[2];

    if (pipe(ends) != 0)
        return ws_fail(err, WS_ENOMEM, WS_NOWHERE, "cannot start a worker: %s", strerror(errno));
    p->shared->working_on[worker] = IDLE;
    fflush(NULL);
    sigset_t before = ws_endings_hold(); /* until the child has dropped the parent's handler */
    p->pids[worker] = fork();
    if (p->pids[worker] == 0)
        serve(p, worker, parent);

    int cause = errno;
    ws_endings_release(&before);
    close(ends[1]);
    if (p->pids[worker] < 0) {
        close(ends[0]);
        return ws_fail(err, WS_ENOMEM, WS_NOWHERE, "cannot start a worker: %s", strerror(cause));
    }
    p->lifelines[worker] = (struct pollfd){.fd = ends[0], .events = POLLIN};
    p->alive++;
    return WS_OK;
}

static int reap(pool *p, uint32_t worker)
{
    int status = 0;

    while (waitpid(p->pids[worker], &status, 0) < 0 && errno == EINTR)
        continue;
    close(p->lifelines[worker].fd);
    p->lifelines[worker] = (struct pollfd){.fd = -1};
    p->alive--;
    return status;
}

static ws_status on_end(pool *p, uint32_t worker, ws_error *err)
{
    int status = reap(p, worker);
    uint32_t task = p->shared->working_on[worker];
    char how[128];

    if (task != IDLE) {
        ws_describe_exit(status, how, sizeof how);
        p->shared->done++;
        WS_TRY(p->tasks->died(p->tasks->context, task, how, err));
    }
    return p->shared->next < p->tasks->count && !p->shared->stop ? spawn(p, worker, err) : WS_OK;
}

static ws_status supervise(pool *p, ws_error *err)
{
    const ws_tasks *tasks = p->tasks;

    for (uint32_t worker = 0; worker < p->count; worker++)
        WS_TRY(spawn(p, worker, err));
    while (p->alive) {
        int ended = poll(p->lifelines, p->count, WS_PROGRESS_MS);

        WS_TRY(
            ws_progress_report(tasks->progress, tasks->stage, p->shared->done, tasks->count, err));
        for (uint32_t worker = 0; ended > 0 && worker < p->count; worker++)
            if (p->lifelines[worker].revents)
                WS_TRY(on_end(p, worker, err));
    }
    return ws_progress_report(tasks->progress, tasks->stage, tasks->count, tasks->count, err);
}

ws_status ws_workers_run(const ws_tasks *tasks, ws_error *err)
{
    ws_arena arena = {0};
    uint32_t count = WS_MIN(tasks->jobs, tasks->count);
    pool p = {
        .tasks = tasks,
        .shared = ws_shared_alloc(&arena, 1, sizeof(board) + count * sizeof(uint32_t)),
        .count = count,
        .pids = WS_NEW(&arena, pid_t, count),
        .lifelines = WS_NEW(&arena, struct pollfd, count),
    };
    ws_status status = p.shared && p.pids && p.lifelines ? WS_OK : ws_fail_memory(err);

    if (status == WS_OK) {
        for (uint32_t worker = 0; worker < count; worker++)
            p.lifelines[worker].fd = -1;
        status = supervise(&p, err);
        for (uint32_t worker = 0; worker < count; worker++) {
            if (p.lifelines[worker].fd >= 0) {
                kill(p.pids[worker], SIGTERM);
                reap(&p, worker);
            }
        }
    }
    ws_arena_free(&arena);
    return status;
}

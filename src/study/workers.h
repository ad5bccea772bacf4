/* Numbered tasks, shared out among child processes. A task that crashes takes only itself down. */
#ifndef WS_STUDY_WORKERS_H
#define WS_STUDY_WORKERS_H

#include "base/arena.h"
#include "weftsim/study.h"

typedef struct {
    const char *stage; /* for the progress report */
    uint32_t count;
    uint32_t jobs; /* at least 1 */
    ws_study_progress progress;
    void *context;
    /* In a child, which sees memory as it was at the start. Only shared memory carries news back.
     * Returning false keeps further tasks from starting. */
    bool (*work)(void *context, uint32_t task);
    /* In the parent, for a task whose process died; `how` says so in words. */
    ws_status (*died)(void *context, uint32_t task, const char *how, ws_error *err);
} ws_tasks;

/* Tasks start in order. */
ws_status ws_workers_run(const ws_tasks *tasks, ws_error *err);

/* Zeroed memory that children share with their parent, for the life of `arena`; or NULL. */
void *ws_shared_alloc(ws_arena *arena, size_t count, size_t size);

/* Whether the study should go on; if not, fills `err`. */
ws_status ws_progress_report(ws_study_progress progress, const char *stage, uint32_t done,
                             uint32_t total, ws_error *err);

/* Such as "was killed by signal 9 (Killed)", from the status that waitpid gives. */
void ws_describe_exit(int status, char *text, size_t size);

enum { WS_PROGRESS_MS = 100 };

#endif
